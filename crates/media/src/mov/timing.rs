//! When samples are shown (the `stts` and `ctts` tables), and the frame rate that follows.

use std::collections::BTreeMap;

use super::atom::Table;
use super::track::Track;
use crate::window::Window;
use crate::{Rate, Result};

/// Consecutive samples of one duration.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub(super) count: u64,
    pub(super) ticks: u32,
    /// The media time at which the first is shown.
    pub(super) shown_at: i64,
}

impl Run {
    pub(super) fn last_shown_at(self) -> i64 {
        self.shown_at + (self.count as i64 - 1) * i64::from(self.ticks)
    }
}

/// Visits the first `samples` samples, in stored order, as runs that are never empty.
pub(super) fn for_each_run(
    file: &mut Window<'_>,
    track: &Track,
    mut samples: u64,
    mut visit: impl FnMut(Run),
) -> Result<()> {
    let mut table = |kind| match track.tables.find(kind) {
        Some(atom) => Table::new(file, atom, 8, 8),
        None => Ok(Table::default()),
    };
    let (mut durations, mut delays) = (table(b"stts")?, table(b"ctts")?);
    let (mut decoded_at, mut delay_row, mut delayed, mut delay) = (0, 0, 0, 0);
    for row in 0..durations.rows {
        let Some((count, ticks)) = durations.pair(file, row)? else { break };
        // Some writers store a negative duration; FFmpeg reads it as one tick.
        let ticks = if ticks.cast_signed() < 0 { 1 } else { ticks };
        let mut left = u64::from(count).min(samples);
        samples -= left;
        while left > 0 {
            while delayed == 0 {
                let (count, offset) = delays.pair(file, delay_row)?.unwrap_or((u32::MAX, 0));
                (delayed, delay) = (u64::from(count), i64::from(offset.cast_signed()));
                delay_row += 1;
            }
            let count = left.min(delayed);
            visit(Run { count, ticks, shown_at: decoded_at + delay });
            decoded_at += count as i64 * i64::from(ticks);
            (left, delayed) = (left - count, delayed - count);
        }
    }
    Ok(())
}

/// How long a track's samples last.
#[derive(Clone, Debug, Default)]
pub(super) struct Cadence {
    pub(super) samples: u64,
    pub(super) ticks: u64,
    samples_by_duration: BTreeMap<u32, u64>,
    /// Over all samples, the sum of each one's start, and of that times its number.
    start_sums: [f64; 2],
}

impl Cadence {
    pub(super) fn add(&mut self, count: u64, ticks: u32) {
        // A track with more different durations than this has no usual one to find.
        const MOST_DURATIONS: usize = 1024;
        if count > 0 {
            let (count, step) = (count as f64, f64::from(ticks));
            let middle = (count - 1.0) / 2.0;
            let (number, start) = (self.samples as f64 + middle, self.ticks as f64 + middle * step);
            self.start_sums[0] += count * start;
            self.start_sums[1] += count * number * start + step * spread(count);
        }
        self.samples = self.samples.saturating_add(count);
        self.ticks = self.ticks.saturating_add(count.saturating_mul(ticks.into()));
        let durations = &mut self.samples_by_duration;
        if ticks > 0 && (durations.len() < MOST_DURATIONS || durations.contains_key(&ticks)) {
            *durations.entry(ticks).or_default() += count;
        }
    }

    /// The rate to report, and whether it is the average of a variable one.
    pub(super) fn rate(&self, timescale: u32) -> Option<(Rate, bool)> {
        let average = Rate::new(self.samples.checked_mul(timescale.into())?, self.ticks)?;
        let (&usual_ticks, _) = self.samples_by_duration.iter().max_by_key(|(_, count)| **count)?;
        let usual = Rate::new(timescale.into(), usual_ticks.into())?;
        if let Some(nominal) = self.rate_before_rounding(timescale, usual_ticks) {
            // The last frame's length is rounded too, which counts in a very short clip.
            let slack = 0.01 + f64::from(timescale) / 1000.0 / self.ticks as f64;
            let is_variable = (average.fps() / nominal.fps() - 1.0).abs() > slack;
            return Some((if is_variable { average } else { nominal }, is_variable));
        }
        if self.samples_by_duration.len() == 1 && average == usual {
            return Some((usual.tidied(), false));
        }
        // A coarse clock cannot hold every rate: 29.97 in milliseconds is a mix of 33 and 34.
        let one_tick = (1.0 / f64::from(usual_ticks)).clamp(0.01, 0.07);
        let is_near = |rate: Rate, tolerance| (rate.fps() / usual.fps() - 1.0).abs() <= tolerance;
        let exact = usual.nearest_standard(0.0).filter(|_| usual_ticks > 100);
        let standard = average.nearest_standard(0.01).filter(|&rate| is_near(rate, one_tick));
        Some(match (exact.filter(|_| is_near(average, 0.01))).or(standard) {
            Some(nominal) => (nominal, false),
            None => (average, !is_near(average, 0.01)),
        })
    }

    /// The nominal rate of a track whose times were rounded to milliseconds, as Matroska's and FLV's
    /// are, and then copied to a clock that may be finer. At 60 a second its frames last 16 or 17 ms.
    fn rate_before_rounding(&self, timescale: u32, usual_ticks: u32) -> Option<Rate> {
        let millisecond = f64::from(timescale) / 1000.0;
        let usual = f64::from(usual_ticks);
        if millisecond < 1.0 || (usual - (usual / millisecond).round() * millisecond).abs() > 1.0 {
            return None;
        }
        let is_steady = |ticks: u32| f64::from(ticks.abs_diff(usual_ticks)) < millisecond + 1.0;
        let steady = self.samples_by_duration.iter().filter(|(ticks, _)| is_steady(**ticks));
        let (count, ticks) = steady.fold((0.0, 0.0), |(count, sum), (&ticks, &more)| {
            (count + more as f64, sum + more as f64 * f64::from(ticks))
        });
        // 59.94 and 60 are only a millisecond apart after a second, and the lengths at a track's
        // ends are often guesses. A line fitted to every start is closer than their mean, unless
        // frames were dropped, when the two are further apart than those guesses can explain.
        let (samples, [starts, weighted]) = (self.samples as f64, self.start_sums);
        let fitted = (weighted - starts * (samples - 1.0) / 2.0) / spread(samples);
        let is_fit = (fitted * count - ticks).abs() <= 3.0 * millisecond;
        let frame_ticks = if is_fit { fitted } else { ticks / count };
        let (fps, rounding) = (f64::from(timescale) / frame_ticks, millisecond / ticks);
        // Frames that all last the same have that rate, unless they are too few to tell.
        let jitter = if self.samples_by_duration.len() > 1 { 0.01 } else { 0.0 };
        let measured = Rate::new((fps * 1e6).round() as u64, 1_000_000)?;
        let whole = Rate::new(fps.round() as u64, 1);
        (measured.nearest_standard(rounding.max(jitter)))
            .or(whole.filter(|whole| (fps / whole.fps() - 1.0).abs() <= rounding))
    }
}

/// The sum of the squared distances of `count` consecutive numbers from their mean.
fn spread(count: f64) -> f64 {
    count * (count * count - 1.0) / 12.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate_of(timescale: u32, runs: &[(u64, u32)]) -> (String, bool) {
        let mut cadence = Cadence::default();
        runs.iter().for_each(|&(count, ticks)| cadence.add(count, ticks));
        let (rate, variable) = cadence.rate(timescale).unwrap();
        (rate.to_string(), variable)
    }

    #[test]
    fn jitter_and_coarse_clocks_give_the_nominal_rate() {
        assert_eq!(rate_of(1000, &[(633, 33), (367, 34)]), ("30000/1001".into(), false));
        assert_eq!(rate_of(600, &[(390, 25), (10, 26)]), ("24000/1001".into(), false));
        assert_eq!(rate_of(90_000, &[(50, 2999), (50, 3001)]), ("30/1".into(), false));
        assert_eq!(rate_of(24_000, &[(500, 1000), (1, 1400)]), ("24/1".into(), false));
    }

    /// Frames at a rate, less those that are dropped, with their times rounded to milliseconds.
    fn rounded(rate: Rate, frames: u64, timescale: u32, drop_every: u64) -> (String, bool) {
        let ticks = |frame: u64| {
            let milliseconds = (frame as f64 * 1000.0 / rate.fps()).round();
            (milliseconds * f64::from(timescale) / 1000.0).round() as u32
        };
        let kept = (0..frames).filter(|frame| frame % drop_every != drop_every - 1);
        let starts = Vec::from_iter(kept.map(ticks));
        let runs = starts.windows(2).map(|pair| (1, pair[1] - pair[0]));
        // Matroska's default duration is rounded down.
        let last = (1000.0 / rate.fps()) as u32 * timescale / 1000;
        rate_of(timescale, &Vec::from_iter(runs.chain([(1, last)])))
    }

    #[test]
    fn every_rate_is_found_again_after_rounding_to_milliseconds() {
        let ntsc = [24, 30, 48, 60, 120, 240].map(|fps| Rate::new(fps * 1000, 1001));
        let whole = [12, 15, 24, 25, 30, 48, 50, 60, 72, 90, 100, 120, 144, 165, 200, 240];
        for rate in ntsc.into_iter().chain(whole.map(|fps| Rate::new(fps, 1))).flatten() {
            for timescale in [1000, 15_360, 16_000, 90_000] {
                let second = rate.fps().round() as u64;
                for frames in (second..3 * second).step_by(5).chain([10 * second, 60 * second]) {
                    let found = rounded(rate, frames, timescale, u64::MAX);
                    assert_eq!(found, (rate.to_string(), false), "{frames} at {timescale}");
                }
                // Too few frames cannot tell 59.94 from 60, but are still not variable.
                for frames in 2..second {
                    let (found, is_variable) = rounded(rate, frames, timescale, u64::MAX);
                    assert!(!is_variable, "{frames} of {rate} at {timescale}: {found}");
                }
            }
        }
    }

    #[test]
    fn rounded_times_are_variable_once_over_1_percent_of_frames_are_dropped() {
        let rate = Rate::new(60, 1).unwrap();
        assert_eq!(rounded(rate, 36_000, 16_000, 301), ("60/1".into(), false));
        for drop_every in [7, 40, 61] {
            assert!(rounded(rate, 36_000, 16_000, drop_every).1, "{drop_every}");
        }
        assert_eq!(rate_of(16_000, &[(90, 33 * 16)]), ("1000/33".into(), false));
    }

    #[test]
    fn a_variable_clip_gives_its_average() {
        assert_eq!(rate_of(600, &[(56, 20), (1, 40)]), ("855/29".into(), true));
        assert_eq!(rate_of(600, &[(30, 20), (20, 30)]), ("25/1".into(), true));
    }
}
