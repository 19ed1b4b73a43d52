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
}

impl Cadence {
    pub(super) fn add(&mut self, count: u64, ticks: u32) {
        // A track with more different durations than this has no usual one to find.
        const MOST_DURATIONS: usize = 1024;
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

    #[test]
    fn a_variable_clip_gives_its_average() {
        assert_eq!(rate_of(600, &[(56, 20), (1, 40)]), ("855/29".into(), true));
        assert_eq!(rate_of(600, &[(30, 20), (20, 30)]), ("25/1".into(), true));
    }
}
