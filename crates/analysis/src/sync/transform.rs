//! Fourier transforms of real sound, two at the cost of one.

use std::f32::consts::PI;

use rustfft::algorithm::Radix4;
pub(super) use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection};

pub(super) struct Transform {
    fft: Radix4<f32>,
    taper: Vec<f32>,
}

impl Transform {
    /// Under a Tukey window whose flanks together are `tapered_share` of it. At 1 that is Hann's.
    pub(super) fn new(samples: usize, tapered_share: f32) -> Self {
        let flank = samples as f32 * tapered_share / 2.0;
        let gain = |at: usize| {
            let from_edge = at.min(samples - 1 - at) as f32 + 0.5;
            0.5 - 0.5 * (PI * (from_edge / flank).min(1.0)).cos()
        };
        let taper = (0..samples).map(gain).collect();
        Self { fft: Radix4::new(samples, FftDirection::Forward), taper }
    }

    pub(super) fn samples(&self) -> usize {
        self.taper.len()
    }

    /// The lower half of each one's spectrum. They must be about as loud, or rounding mixes them.
    pub(super) fn spectra(&self, first: &[f32], second: &[f32]) -> Vec<[Complex32; 2]> {
        let pairs = first.iter().zip(second).zip(&self.taper);
        let mut both = Vec::from_iter(pairs.map(|((a, b), gain)| Complex32::new(*a, *b) * gain));
        self.fft.process(&mut both);
        let part = |bin: usize| {
            let (up, down) = (both[bin], both[(both.len() - bin) & (both.len() - 1)].conj());
            [up + down, Complex32::new(up.im - down.im, down.re - up.re)]
        };
        (0..both.len() / 2).map(part).collect()
    }

    /// The sound that has this as the lower half of its spectrum, at some scale.
    pub(super) fn inverse(&self, spectrum: impl Iterator<Item = Complex32>) -> Vec<f32> {
        let mut all = Vec::from_iter(spectrum.map(|it| it.conj()));
        all.resize(self.samples(), Complex32::ZERO);
        self.fft.process(&mut all);
        all.into_iter().map(|it| it.re).collect()
    }
}
