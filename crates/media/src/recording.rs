//! What a sound recorder notes of a take.

use serde::{Deserialize, Serialize};

use crate::{Rate, Ratio, Timecode};

/// What a WAV file says beyond the rest of its [`Metadata`](crate::Metadata).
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
