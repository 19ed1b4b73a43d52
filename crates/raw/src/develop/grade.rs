//! The colour path: levels, white balance, matrix, highlight roll-off and the Rec.709 curve.

use super::{Row, at_least, at_most};
use crate::Colour;
use crate::colour::product;

const XYZ_TO_REC709: [[f32; 3]; 3] = [
    [3.240_97, -1.537_383, -0.498_611],
    [-0.969_244, 1.875_968, 0.041_555],
    [0.055_63, -0.203_977, 1.056_972],
];

/// Light up to here is left alone, which keeps mid grey and skin where Rec.709 puts them.
const KNEE: f32 = 0.45;

#[derive(Clone, Copy)]
pub(crate) struct Grade {
    black: f32,
    /// For each channel, what brings a sample above black to balanced light with the clip at 1.
    pub(super) scales: [f32; 3],
    to_rec709: [[f32; 3]; 3],
    /// The scene light at which the sensor clips, which becomes white.
    peak: f32,
    /// Bends the shoulder so that it reaches white exactly at `peak`.
    shoulder: f32,
}

impl Grade {
    pub(crate) fn new(colour: &Colour) -> Self {
        let to_rec709 =
            product(XYZ_TO_REC709, colour.to_xyz).map(|row| row.map(|it| it * colour.gain));
        let peak = colour.gain.max(1.0);
        Self {
            black: colour.black,
            scales: colour.white_balance.map(|factor| factor / colour.range),
            to_rec709,
            peak,
            shoulder: ((1.0 - KNEE) / (peak - KNEE)).powi(2),
        }
    }

    /// In the order of the shaders' `Job`.
    #[cfg(feature = "gpu")]
    pub(crate) fn numbers(&self) -> [f32; 16] {
        let mut numbers = [self.black; 16];
        numbers[1..4].copy_from_slice(&self.scales);
        numbers[4..13].copy_from_slice(self.to_rec709.as_flattened());
        numbers[13..].copy_from_slice(&[KNEE, self.peak, self.shoulder]);
        numbers
    }

    /// All channels clip at the same level, or blown highlights would turn magenta. Noise below
    /// black is kept, so that shadows average to black.
    #[inline(always)]
    pub(super) fn balance(&self, sample: u16, scale: f32) -> f32 {
        at_most((f32::from(sample) - self.black) * scale, 1.0)
    }

    /// Turns balanced camera light into Rec.709 values from 0 to 1.
    #[inline(always)]
    pub(super) fn to_display<const EXACT: bool>(self, row: &mut Row) {
        let [red, green, blue] = row;
        for ((red, green), blue) in red.iter_mut().zip(green).zip(blue) {
            let camera = [*red, *green, *blue];
            *red = self.channel::<EXACT>(self.to_rec709[0], camera);
            *green = self.channel::<EXACT>(self.to_rec709[1], camera);
            *blue = self.channel::<EXACT>(self.to_rec709[2], camera);
        }
    }

    #[inline(always)]
    fn channel<const EXACT: bool>(&self, weights: [f32; 3], camera: [f32; 3]) -> f32 {
        let light = fused::<EXACT>(weights[1], camera[1], weights[0] * camera[0]);
        let light = fused::<EXACT>(weights[2], camera[2], light);
        let light = self.roll_off::<EXACT>(at_most(at_least(light, 0.0), self.peak));
        let power = if EXACT { 1.099 * light.powf(0.45) - 0.099 } else { power_segment(light) };
        if light < 0.018 { 4.5 * light } else { power }
    }

    /// Above the knee, Reinhard's curve with a white point. Its slope at the knee is 1.
    #[inline(always)]
    fn roll_off<const EXACT: bool>(&self, light: f32) -> f32 {
        let under = at_most(light, KNEE);
        let over = light - under;
        let bend = fused::<EXACT>(over, self.shoulder / (1.0 - KNEE), 1.0);
        fused::<EXACT>(over, bend / fused::<EXACT>(over, 1.0 / (1.0 - KNEE), 1.0), under)
    }
}

/// `a * b + c`. Fusing is one instruction in a fast kernel, and a slow call in the plain one.
#[inline(always)]
fn fused<const EXACT: bool>(a: f32, b: f32, c: f32) -> f32 {
    if EXACT { a * b + c } else { a.mul_add(b, c) }
}

/// Rec.709's power segment as a polynomial in the square root, to a fifth of a 10-bit step.
#[inline(always)]
fn power_segment(light: f32) -> f32 {
    const TERMS: [f32; 6] = [-0.087_384, 1.320_798, -0.544_841, 0.590_491, -0.383_179, 0.104_132];
    let root = light.sqrt();
    let mut sum = TERMS[5];
    for at in (0..5).rev() {
        sum = sum.mul_add(root, TERMS[at]);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_polynomial_follows_the_power_law() {
        for step in 180..=10_000 {
            let light = step as f32 / 10_000.0;
            let error = power_segment(light) - (1.099 * light.powf(0.45) - 0.099);
            assert!(error.abs() < 0.2 / 876.0, "{error} at {light}");
        }
    }
}
