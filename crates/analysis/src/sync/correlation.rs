//! Whitened cross-correlation (GCC-PHAT) of one window of two sounds.

use std::ops::Range;

use super::SAMPLE_RATE_HZ;
use super::mixdown::power;
use super::transform::{Complex32, Transform};

const BAND_HZ: Range<usize> = 150..3600;
/// No bin counts for more than so many usual ones, so that a whine cannot decide.
const MOST_BIN_WEIGHT: f32 = 3.0;
/// A window is a tone if this share of its power is so near one frequency.
const TONE_SHARE: f32 = 0.9;
pub(super) const TONE_REACH_HZ: usize = 40;
/// Chance is measured over three runs of so many lags.
const RUN_LAGS: usize = 128;

/// How well two sounds agree at each lag, in standard deviations of chance.
pub(super) struct Correlation {
    /// The middle one is for no lag. Further on, the second sound is later.
    scores: Vec<f32>,
    /// If either sound is little but a tone, which any other of that pitch would fit.
    pub(super) tone_hz: Option<usize>,
}

impl Correlation {
    /// Both are as long as the transform. It has lags of up to a quarter of that.
    pub(super) fn of(transform: &Transform, mut sounds: [Vec<f32>; 2]) -> Self {
        let samples = transform.samples();
        for sound in &mut sounds {
            let gain = power(sound).sqrt().recip();
            if !gain.is_normal() || gain > 1e9 {
                return Self { scores: vec![0.0; samples / 2], tone_hz: None };
            }
            sound.iter_mut().for_each(|it| *it *= gain);
        }
        let bin = |hz: usize| hz * samples / SAMPLE_RATE_HZ;
        let spectra = transform.spectra(&sounds[0], &sounds[1]);
        let band = &spectra[bin(BAND_HZ.start)..bin(BAND_HZ.end)];
        let tone = |which: usize| {
            let powers = Vec::from_iter(band.iter().map(|it| it[which].norm_sqr()));
            Some(BAND_HZ.start + tone_bin(&powers, bin(TONE_REACH_HZ))? * SAMPLE_RATE_HZ / samples)
        };
        let below = std::iter::repeat_n(Complex32::ZERO, bin(BAND_HZ.start));
        let circle = transform.inverse(below.chain(whitened_products(band)));
        let mut scores = [&circle[samples - samples / 4..], &circle[..samples / 4]].concat();
        standardise(&mut scores);
        Self { scores, tone_hz: tone(0).or_else(|| tone(1)) }
    }

    /// The scores of the lags within `reach` of one.
    pub(super) fn around(&self, lag: isize, reach: usize) -> &[f32] {
        let middle = (self.scores.len() / 2).saturating_add_signed(lag);
        &self.scores[middle - reach..=middle + reach]
    }
}

/// A bin keeps the fourth root of its size. Whitened fully, those with only noise count too much.
fn whitened_products(band: &[[Complex32; 2]]) -> impl Iterator<Item = Complex32> {
    let products = Vec::from_iter(band.iter().map(|[first, second]| first.conj() * second));
    let sizes = Vec::from_iter(products.iter().map(|it| it.norm_sqr().sqrt() + 1e-12));
    let weights = Vec::from_iter(sizes.iter().map(|it| it.sqrt().sqrt()));
    let most = MOST_BIN_WEIGHT * weights.iter().sum::<f32>() / weights.len() as f32;
    let bins = products.into_iter().zip(sizes).zip(weights);
    bins.map(move |((product, size), weight)| product * (weight.min(most) / size))
}

fn tone_bin(powers: &[f32], reach: usize) -> Option<usize> {
    let (top, _) = powers.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
    let near: f32 = powers[top.saturating_sub(reach)..powers.len().min(top + reach)].iter().sum();
    (near > TONE_SHARE * powers.iter().sum::<f32>()).then_some(top)
}

/// Divides by the spread of the lags nearby, or of all if that is more. Any two claps agree a
/// little at every lag at which they overlap, and that must not look like a peak.
pub(super) fn standardise(scores: &mut [f32]) {
    // A normal deviate's mean size is 0.8 deviations, and a peak hardly moves it.
    let spread =
        |run: &[f32]| run.iter().map(|it| it.abs()).sum::<f32>() / (0.8 * run.len() as f32);
    let mean = |spreads: &[f32]| spreads.iter().sum::<f32>() / spreads.len() as f32;
    let spreads = Vec::from_iter(scores.chunks(RUN_LAGS).map(spread));
    let least = mean(&spreads).max(1e-12);
    for (at, run) in scores.chunks_mut(RUN_LAGS).enumerate() {
        let nearby = mean(&spreads[at.saturating_sub(1)..spreads.len().min(at + 2)]);
        let gain = nearby.max(least).recip();
        run.iter_mut().for_each(|it| *it *= gain);
    }
}
