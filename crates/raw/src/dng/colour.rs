//! From a DNG's calibration to ours (DNG 1.6, chapter 6), by its daylight matrix alone.

use rushes_media::dng::Calibration;

use crate::Colour;
use crate::colour::{Matrix, REC709_TO_XYZ, product};

/// A raw file leaves room above white, which every developer takes some of back.
const HEADROOM_STOPS: f32 = 1.0;

pub(super) fn of(calibration: &Calibration) -> Colour {
    let [black, white] = calibration.levels.map(|level| level as f32);
    let mut colour = Colour::uncalibrated(black, white - black);
    if let Some(to_camera) = from_rec709(calibration) {
        // Scaled so that white stays white, whatever the balance was.
        let balanced = to_camera.map(|row| row.map(|cell| cell / row.iter().sum::<f32>()));
        colour = Colour::from_rec709(black, white - black, inverse(balanced));
    }
    let gain = (HEADROOM_STOPS + calibration.exposure_stops as f32).clamp(-8.0, 8.0).exp2();
    let neutral = calibration.neutral.unwrap_or([1.0; 3]).map(|level| level as f32);
    let white_balance = neutral.map(|level| neutral.into_iter().fold(0.0, f32::max) / level);
    Colour { white_balance, gain, ..colour }
}

fn from_rec709(calibration: &Calibration) -> Option<Matrix> {
    let cells = calibration.from_xyz?;
    let from_xyz = [0, 3, 6].map(|row| [0, 1, 2].map(|column| cells[row + column] as f32));
    Some(product(from_xyz, REC709_TO_XYZ))
}

fn inverse(matrix: Matrix) -> Matrix {
    let cell = |row: usize, column: usize| matrix[row % 3][column % 3];
    let cofactor = |r: usize, c: usize| {
        cell(r + 1, c + 1) * cell(r + 2, c + 2) - cell(r + 1, c + 2) * cell(r + 2, c + 1)
    };
    let determinant: f32 = (0..3).map(|column| cell(0, column) * cofactor(0, column)).sum();
    [0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(column, row) / determinant))
}
