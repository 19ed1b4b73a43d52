//! Where sound and pictures lie in the day.

use crate::{Metadata, Rate, Ratio, Timecode};

const NANOSECONDS: u128 = 1_000_000_000;

/// Where a clip starts on its timecode's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimeOfDay {
    /// Since midnight, to the nearest. A sound's may run on past the next.
    pub start_ns: i64,
    /// How long that clock takes from one midnight to the next: at 23.976, 86.4 s more than a day.
    pub day_ns: i64,
}

fn nanoseconds(count: u64, a_second: Ratio) -> i64 {
    let (upper, lower) = (u128::from(a_second.numerator()), u128::from(a_second.denominator()));
    let rounded = (u128::from(count) * NANOSECONDS * lower + upper / 2) / upper;
    rounded.try_into().unwrap_or(i64::MAX)
}

impl Metadata {
    /// By its timecode, corrected or not. Sound keeps its place inside that frame.
    pub fn time_of_day(&self) -> Option<TimeOfDay> {
        let timecode = self.timecode?;
        // Timecode advances with the pictures, even where 23.976 is written as 24.
        let is_alike = |it: &Rate| (it.fps() / timecode.rate().fps() - 1.0).abs() < 0.002;
        let steady =
            self.video.as_ref().filter(|it| !it.variable_rate).and_then(|it| it.steady_rate());
        let rate = steady.filter(is_alike).unwrap_or(timecode.rate());
        let time_of = |timecode: Timecode| nanoseconds(timecode.frame().into(), rate.0);
        let from_stamp = || {
            let stamp = self.recording.as_ref()?.start?;
            let own = stamp.timecode(rate, timecode.is_drop_frame())?;
            let stamp_ns = nanoseconds(stamp.samples, Ratio::new(stamp.rate_hz.into(), 1)?);
            stamp_ns.checked_add(time_of(timecode) - time_of(own))
        };
        let frames_a_day = u64::from(timecode.plus(-1 - i64::from(timecode.frame())).frame()) + 1;
        Some(TimeOfDay {
            start_ns: from_stamp().unwrap_or_else(|| time_of(timecode)),
            day_ns: nanoseconds(frames_a_day, rate.0),
        })
    }
}
