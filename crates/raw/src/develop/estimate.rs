//! White balance and exposure for a codec that records neither, guessed from one picture.

use crate::{Colour, Sensor};

/// The share of the picture that may be brighter than diffuse white.
const HIGHLIGHTS: f32 = 0.02;
/// Where that white is put, as scene light.
const WHITE: f32 = 0.8;
const CLIPPED: f32 = 0.95;
/// A picture of one strong colour must not be turned grey, nor a night scene into day.
const MOST_IMBALANCE: f32 = 3.0;
const MOST_GAIN: f32 = 32.0;

impl Colour {
    /// Sets the balance that makes a reduced picture grey on average, and a gain to suit it.
    #[must_use]
    pub fn estimated(self, sensor: &Sensor) -> Self {
        let (width, height) = sensor.geometry.picture_size(sensor.detail);
        let [left, _, top, _] = sensor.geometry.crop.map(|px| px / sensor.detail.divisor());
        let light = |at: usize| {
            let sample = |channel| sensor.row(top + at / width, channel)[left + at % width];
            [0, 1, 2]
                .map(|channel| ((f32::from(sample(channel)) - self.black) / self.range).max(0.0))
        };
        let pixels = Vec::from_iter((0..width * height).map(light));

        let unclipped = pixels.iter().filter(|pixel| pixel.iter().all(|&light| light < CLIPPED));
        let sums = [0, 1, 2].map(|at| unclipped.clone().map(|pixel| pixel[at]).sum::<f32>() + 1e-6);
        let factors = sums.map(|sum| (sums[1] / sum).clamp(1.0 / MOST_IMBALANCE, MOST_IMBALANCE));
        let least = factors.into_iter().fold(1.0, f32::min);
        let white_balance = factors.map(|factor| factor / least);

        let brightest =
            |pixel: &[f32; 3]| (0..3).map(|at| pixel[at] * white_balance[at]).fold(0.0, f32::max);
        let mut levels = Vec::from_iter(pixels.iter().map(brightest));
        let rank = ((levels.len() - 1) as f32 * (1.0 - HIGHLIGHTS)) as usize;
        let white = *levels.select_nth_unstable_by(rank, f32::total_cmp).1;
        Self { white_balance, gain: (WHITE / white).clamp(1.0, MOST_GAIN), ..self }
    }
}
