//! What a camera's numbers mean.

use crate::{Error, Result};

/// Row by row.
pub(crate) type Matrix = [[f32; 3]; 3];

pub(crate) const REC709_TO_XYZ: Matrix = [
    [0.412_391, 0.357_584, 0.180_481],
    [0.212_639, 0.715_169, 0.072_192],
    [0.019_331, 0.119_195, 0.950_532],
];

pub(crate) fn product(left: Matrix, right: Matrix) -> Matrix {
    left.map(|row| [0, 1, 2].map(|column| (0..3).map(|at| row[at] * right[at][column]).sum()))
}

/// How linear samples become scene light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour {
    /// The sample value of black.
    pub black: f32,
    /// The sample value at which the sensor clips, less `black`.
    pub range: f32,
    /// Red, green and blue factors that make grey neutral.
    pub white_balance: [f32; 3],
    /// Balanced camera RGB to CIE XYZ with a D65 white, row by row.
    pub to_xyz: [[f32; 3]; 3],
    /// What brings mid grey to 0.18. The sensor clips at about this value.
    pub gain: f32,
}

impl Colour {
    /// Levels alone, with the camera's colours taken for Rec.709's.
    pub fn uncalibrated(black: f32, range: f32) -> Self {
        Self { black, range, white_balance: [1.0; 3], to_xyz: REC709_TO_XYZ, gain: 1.0 }
    }

    pub(crate) fn from_rec709(black: f32, range: f32, to_rec709: Matrix) -> Self {
        Self { to_xyz: product(REC709_TO_XYZ, to_rec709), ..Self::uncalibrated(black, range) }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let factors = self.white_balance.into_iter().chain([self.gain, self.range]);
        let is_sane = factors.into_iter().all(|factor| factor > 0.0 && factor < 1e6)
            && self.to_xyz.as_flattened().iter().chain([&self.black]).all(|cell| cell.abs() < 1e6);
        is_sane.then_some(self).ok_or(Error::Malformed("its colour values are impossible"))
    }
}
