//! What a sound recorder notes of a take, and where sound and pictures lie in the day.

use serde::{Deserialize, Serialize};

use crate::{Metadata, Rate, Ratio, Timecode};

const NANOSECONDS: u128 = 1_000_000_000;

/// What a WAV file says beyond the rest of its [`Metadata`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Recording {
    /// Its length, in samples of each channel.
    pub samples: u64,
    /// When it starts, which may be in the middle of a frame.
    pub start: Option<SampleStamp>,
    /// Whether it states a rate for its timecode, which otherwise counts at [`Self::USUAL_RATE`].
    pub has_timecode_rate: bool,
    /// One for each channel, which may be empty, or none at all.
    pub track_names: Vec<String>,
    /// Whether the recordist marked it as a take to keep.
    pub is_circled: bool,
    /// How many files the recorder wrote of its take.
    pub take_files: Option<u32>,
}

impl Recording {
    /// The rate at which the frames of sound alone are counted, for marks and for the viewer.
    pub const USUAL_RATE: Rate = Rate(Ratio::whole(25));
}

/// A time of day in samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleStamp {
    /// Since midnight.
    pub samples: u64,
    /// The rate at which they count. A recording that was made to be slowed down plays at another.
    pub rate_hz: u32,
}

impl SampleStamp {
    /// The frame that it falls in.
    pub fn timecode(self, rate: Rate, drop_frame: bool) -> Option<Timecode> {
        let frames = (u128::from(self.samples) * u128::from(rate.0.numerator()))
            .checked_div(u128::from(self.rate_hz) * u128::from(rate.0.denominator()))?;
        Timecode::new(frames.try_into().ok()?, rate, drop_frame)
    }
}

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
    /// Whether it has sound and no picture.
    pub fn is_sound(&self) -> bool {
        self.video.is_none() && !self.audio.is_empty()
    }

    /// The name of each channel, counted across the tracks, or none at all.
    pub fn track_names(&self) -> &[String] {
        self.recording.as_ref().map_or(&[], |it| &it.track_names)
    }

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
