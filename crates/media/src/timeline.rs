//! When each frame of a clip is shown.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::Rate;

const MICROS: f64 = 1e6;
/// Matroska and FLV round each time to a millisecond.
const ROUNDING_US: f64 = 1100.0;

/// The time of each frame from the first, and of the clip's end. Clones share it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timeline(Arc<[u64]>);

impl Timeline {
    /// From how long each frame lasts.
    pub fn new(durations_us: impl IntoIterator<Item = u64>) -> Self {
        let ends_us = durations_us.into_iter().scan(0u64, |end_us, duration_us| {
            *end_us = end_us.saturating_add(duration_us);
            Some(*end_us)
        });
        Self([0].into_iter().chain(ends_us).collect())
    }

    /// How many frames it has.
    pub fn frames(&self) -> u64 {
        self.0.len() as u64 - 1
    }

    /// When each frame starts, and then when the last one ends.
    pub fn times_us(&self) -> &[u64] {
        &self.0
    }

    /// When a frame starts. Any frame past the last starts at the end.
    pub fn time_s(&self, frame: u64) -> f64 {
        self.0[frame.min(self.frames()) as usize] as f64 / MICROS
    }

    /// The frame that is showing at a time. Past the end, that is the last.
    pub fn frame_showing(&self, time_us: i64) -> u64 {
        let (starts_us, time_us) = (&self.0[..self.0.len() - 1], time_us.max(0).unsigned_abs());
        starts_us.partition_point(|&start_us| start_us <= time_us).saturating_sub(1) as u64
    }

    /// The frames that are shown during some time. There is always one.
    pub fn frames_during(&self, times_us: Range<i64>) -> RangeInclusive<u64> {
        let first = self.frame_showing(times_us.start);
        first..=self.frame_showing(times_us.end.saturating_sub(1)).max(first)
    }

    pub(crate) fn clock_frame(&self, frame: u64, rate: Rate) -> u64 {
        (self.time_s(frame) * rate.fps()).round() as u64
    }

    pub(crate) fn frame_at(&self, clock_frame: u64, rate: Rate) -> Option<u64> {
        let on_clock = |time_us: &u64| (*time_us as f64 / MICROS * rate.fps()).round() as u64;
        let first = self.0.partition_point(|time_us| on_clock(time_us) < clock_frame);
        let frame = first - usize::from(on_clock(self.0.get(first)?) > clock_frame);
        Some(frame as u64).filter(|&frame| frame < self.frames())
    }

    /// Whether every frame starts where this rate puts it.
    pub fn is_steady_at(&self, rate: Rate) -> bool {
        let is_on_time = |(frame, &time_us): (usize, &u64)| {
            (time_us as f64 - frame as f64 * MICROS / rate.fps()).abs() < ROUNDING_US
        };
        self.0[..self.0.len() - 1].iter().enumerate().all(is_on_time)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_frame_of_the_clock_names_the_picture_that_a_plain_search_finds(
            durations_us in prop::collection::vec(1..200_000u64, 1..40),
        ) {
            let (timeline, rate) = (Timeline::new(durations_us), Rate::new(30_000, 1001).unwrap());
            let starts = Vec::from_iter((0..timeline.frames()).map(|it| timeline.clock_frame(it, rate)));
            let end = timeline.clock_frame(timeline.frames(), rate);
            for tick in 0..end + 3 {
                let showing = starts.iter().rposition(|&start| start < tick).filter(|_| tick < end);
                let expected = starts.iter().position(|&start| start == tick).or(showing);
                prop_assert_eq!(timeline.frame_at(tick, rate), expected.map(|it| it as u64));
            }
        }
    }
}
