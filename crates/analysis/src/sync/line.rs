//! An offset that drifts, and finding the one along which windows agree best.

use std::ops::Range;

use super::MOST_DRIFT;
use super::correlation::Correlation;

/// Drift is sought past its limit, so that a playback at another speed is seen to be beyond it.
const SOUGHT_DRIFT: f64 = 1.3 * MOST_DRIFT;
/// A change of drift moves no window further than so many samples.
pub(super) const MOST_SHIFT: usize = 384;

/// Where the samples of one sound lie in another.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// The second's sample at the first's start.
    pub(super) offset: f64,
    /// By how much that grows with each sample.
    pub(super) drift: f64,
}

impl Line {
    pub(super) fn offset_at(self, sample: f64) -> f64 {
        self.offset + self.drift * sample
    }

    pub(super) fn place_of(self, sample: usize) -> f64 {
        sample as f64 + self.offset_at(sample as f64)
    }

    /// The samples of the first sound that lie in the second, given the length of each.
    pub(super) fn overlap(self, [first, second]: [usize; 2]) -> Range<usize> {
        let at = |place: usize| ((place as f64 - self.offset) / (1.0 + self.drift)).ceil() as usize;
        at(0).min(first)..at(second).min(first)
    }
}

/// One window of two sounds, lined up.
pub(super) struct Evidence {
    /// Its middle, in the first sound.
    pub(super) sample: f64,
    /// More for a loud one.
    pub(super) weight: f32,
    pub(super) correlation: Correlation,
}

/// A change to the line by which some windows were lined up.
#[derive(Clone, Copy)]
pub(super) struct Correction {
    /// The sample about which the line is turned.
    pivot: f64,
    pub(super) lag: isize,
    drift: f64,
    /// The windows' score together. It is negative if one sound is inverted.
    pub(super) score: f32,
}

impl Correction {
    /// The best that moves the pivot by at most `reach` samples.
    pub(super) fn best(line: Line, windows: &[Evidence], pivot: f64, reach: usize) -> Self {
        let farthest = windows.iter().map(|it| (it.sample - pivot).abs()).fold(1.0, f64::max);
        let mut best = Self { pivot, lag: 0, drift: 0.0, score: 0.0 };
        // The least change comes first, and wins a tie.
        for shift in (0..=MOST_SHIFT as i32).flat_map(|it| [it, -it]).skip(1) {
            let trial = Self { lag: 0, drift: f64::from(shift) / farthest, ..best };
            if (line.drift + trial.drift).abs() > SOUGHT_DRIFT {
                continue;
            }
            let sums = trial.sums(windows, reach);
            let height =
                f32::from_bits(sums.iter().map(|it| it.abs().to_bits()).max().unwrap_or(0));
            if height > best.score.abs()
                && let Some(at) = sums.iter().position(|it| it.abs() == height)
            {
                best =
                    Self { lag: at.cast_signed() - reach.cast_signed(), score: sums[at], ..trial };
            }
        }
        best
    }

    pub(super) fn lag_of(self, window: &Evidence) -> isize {
        self.lag + (self.drift * (window.sample - self.pivot)).round() as isize
    }

    /// The windows' score together, at each lag within `reach` of the corrected line.
    pub(super) fn sums(self, windows: &[Evidence], reach: usize) -> Vec<f32> {
        let scale = windows.iter().map(|it| it.weight.powi(2)).sum::<f32>().sqrt().max(1e-20);
        let mut sums = vec![0.0; 2 * reach + 1];
        for window in windows {
            let (scores, gain) =
                (window.correlation.around(self.lag_of(window), reach), window.weight / scale);
            sums.iter_mut().zip(scores).for_each(|(sum, it)| *sum += gain * it);
        }
        sums
    }

    /// The sample at which the corrected line is surest: the middle of the windows that bear it out.
    pub(super) fn centre(self, windows: &[Evidence]) -> f64 {
        let weight =
            |it: &Evidence| f64::from(it.correlation.around(self.lag_of(it), 0)[0]).powi(4);
        let total: f64 = windows.iter().map(weight).sum();
        windows.iter().map(|it| it.sample * weight(it)).sum::<f64>() / total.max(1e-20)
    }

    pub(super) fn applied_to(self, line: Line) -> Line {
        let offset = line.offset + self.lag as f64 - self.drift * self.pivot;
        Line { offset, drift: line.drift + self.drift }
    }
}
