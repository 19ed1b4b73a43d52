//! When something happens on a channel, whatever its level.
//!
//! Room tone, hum and timecode are steady, and speech is not. So this measures how far each band
//! stands above its own recent floor. Music and footsteps pass too, and are left to the models, as a
//! word that is missed here is lost for good.

use std::ops::Range;

use super::spectrum::{HOP_SAMPLES, MelSpectrum, SAMPLE_RATE_HZ, WINDOW_SAMPLES};

pub(super) const fn steps(milliseconds: usize) -> usize {
    milliseconds * SAMPLE_RATE_HZ / 1000 / HOP_SAMPLES
}

const BANDS: usize = 16;
/// Those up to 4.5 kHz.
const SPEECH_BANDS: usize = 13;
const SMOOTHING: usize = steps(30);
/// Within so long, speech has a gap in every band.
const FLOOR_REACH: usize = steps(1200);
/// Below the noise of 16-bit samples.
const LEAST_POWER: f32 = 1e-9;
/// Steady noise of any colour reaches 3 dB.
const STARTS_AT_DB: f32 = 4.5;
pub(super) const QUIET_DB: f32 = 3.0;
/// Anything shorter is a click.
pub(super) const LEAST_BURST: usize = steps(120);
const LEAST_PAUSE: usize = steps(320);

/// For each 10 ms of a channel, its mean height above its floor, in decibels.
pub(super) struct Activity(pub(super) Vec<f32>);

pub(super) struct ActivityMeter(MelSpectrum);

impl ActivityMeter {
    pub(super) fn new() -> Self {
        Self(MelSpectrum::new(WINDOW_SAMPLES, WINDOW_SAMPLES, BANDS))
    }

    pub(super) fn measure(&self, samples: &[f32]) -> Activity {
        let count = samples.len() / HOP_SAMPLES;
        let mut heights_db = vec![0.0; count];
        if count == 0 || samples.iter().all(|&it| it == 0.0) {
            return Activity(heights_db);
        }
        for band in self.0.powers(samples).transposed().iter().take(SPEECH_BANDS) {
            let smoothed = |step: usize| {
                let near = &band[step.saturating_sub(SMOOTHING)..count.min(step + SMOOTHING + 1)];
                10.0 * (mean(near) + LEAST_POWER).log10()
            };
            let levels_db = Vec::from_iter((0..count).map(smoothed));
            let lowest = |steps: Range<usize>| {
                levels_db[steps].iter().fold(f32::MAX, |least, it| it.min(least))
            };
            for (step, height_db) in heights_db.iter_mut().enumerate() {
                // Of the floors before and after, the higher, so that a fan which starts is no event.
                let before = lowest(step.saturating_sub(FLOOR_REACH)..step + 1);
                let floor_db = before.max(lowest(step..count.min(step + FLOOR_REACH)));
                *height_db += (levels_db[step] - floor_db) / SPEECH_BANDS as f32;
            }
        }
        Activity(heights_db)
    }
}

pub(super) fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

impl Activity {
    /// Its runs between pauses, in the steps before an end.
    pub(super) fn bursts(&self, end: usize) -> Vec<Range<usize>> {
        let mut bursts = Vec::<Range<usize>>::new();
        for step in (0..end).filter(|&step| self.0[step] > QUIET_DB) {
            match bursts.last_mut() {
                Some(open) if step < open.end + LEAST_PAUSE => open.end = step + 1,
                _ => bursts.push(step..step + 1),
            }
        }
        let loud = |burst: &Range<usize>| {
            self.0[burst.clone()].iter().filter(|&&it| it > STARTS_AT_DB).count()
        };
        bursts.retain(|burst| loud(burst) >= LEAST_BURST);
        bursts
    }

    /// From -1 to 1, how two rise and fall together. Gain, phase and a little delay do not change it.
    pub(super) fn correlation(&self, other: &Self, steps: Range<usize>) -> f32 {
        let [ours, theirs] = [self, other].map(|activity| {
            let heights_db = &activity.0[steps.clone()];
            let mean_db = mean(heights_db);
            Vec::from_iter(heights_db.iter().map(|it| it - mean_db))
        });
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        dot(&ours, &theirs)
            / (dot(&ours, &ours) * dot(&theirs, &theirs)).sqrt().max(f32::MIN_POSITIVE)
    }
}
