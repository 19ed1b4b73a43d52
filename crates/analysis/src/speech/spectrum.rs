//! Sound as the power in each mel band, a hundred times a second.

use std::f32::consts::TAU;

use crate::network::{Linear, Rows};

/// The rate of all the sound that the models take.
pub const SAMPLE_RATE_HZ: usize = 16_000;
pub(super) const HOP_SAMPLES: usize = 160;
pub(super) const WINDOW_SAMPLES: usize = 400;

pub(super) struct MelSpectrum {
    /// A row for the cosine of each frequency and one for its sine, under the window. As a product of
    /// matrices the transform costs under a hundredth of what the model does.
    transform: Linear,
    bands: Linear,
}

impl MelSpectrum {
    /// The Hann window has a period of `hann_samples`, and is padded to `transform_samples`.
    pub(super) fn new(hann_samples: usize, transform_samples: usize, bands: usize) -> Self {
        let bins = transform_samples / 2 + 1;
        let transform = Rows::zeros(2 * bins, WINDOW_SAMPLES).map(|index, row| {
            for (at, value) in row.iter_mut().enumerate() {
                let hann = 0.5 - 0.5 * (TAU * at as f32 / hann_samples as f32).cos();
                let angle =
                    TAU * (index / 2 * at % transform_samples) as f32 / transform_samples as f32;
                *value = hann * if index % 2 == 0 { angle.cos() } else { angle.sin() };
            }
        });
        let edge_hz = |edge: usize| {
            hz_of(mel_of(SAMPLE_RATE_HZ as f32 / 2.0) * edge as f32 / (bands + 1) as f32)
        };
        // Triangles of equal area. A bin's power is the sum of two squares, so each weight comes twice.
        let triangles = Rows::zeros(bands, 2 * bins).map(|band, row| {
            let [low, middle, high] = [band, band + 1, band + 2].map(edge_hz);
            for (at, weight) in row.iter_mut().enumerate() {
                let hz = (at / 2 * SAMPLE_RATE_HZ) as f32 / transform_samples as f32;
                let height = ((hz - low) / (middle - low)).min((high - hz) / (high - middle));
                *weight = height.max(0.0) * 2.0 / (high - low);
            }
        });
        Self { transform: Linear::new(&transform, None), bands: Linear::new(&triangles, None) }
    }

    /// Row N is centred on sample N × 160.
    pub(super) fn powers(&self, samples: &[f32]) -> Rows {
        let margin = [0.0; WINDOW_SAMPLES / 2];
        let padded = [&margin, samples, &margin].concat();
        let windows = Rows::zeros(samples.len() / HOP_SAMPLES, WINDOW_SAMPLES).map(|index, row| {
            row.copy_from_slice(&padded[index * HOP_SAMPLES..][..WINDOW_SAMPLES])
        });
        self.bands.apply(
            &self.transform.apply_then(&windows, |row| row.iter_mut().for_each(|it| *it *= *it)),
        )
    }
}

// Slaney's scale: 15 even steps to 1 kHz, and then 27 for each factor of 6.4.

fn mel_of(hz: f32) -> f32 {
    if hz < 1000.0 { hz * 0.015 } else { 15.0 + 27.0 * (hz / 1000.0).log(6.4) }
}

fn hz_of(mel: f32) -> f32 {
    if mel < 15.0 { mel / 0.015 } else { 1000.0 * 6.4f32.powf((mel - 15.0) / 27.0) }
}
