//! Which sound a picture is synced to, as its log keeps that.

use rushes_media::Metadata;
use serde::{Deserialize, Serialize};

use super::pinned::Pinned;
use crate::ids::ClipId;

/// What gave a pair its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SyncMethod {
    Timecode,
    Waveform,
    Hand,
}

/// What the camera's own sound says of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Certainty {
    /// It matches.
    Confirmed,
    /// It was not compared, or there is none that could be.
    Unchecked,
    /// It was compared, and no match was heard.
    Doubtful,
}

/// A picture's place in a sound clip. Catalogs store it as JSON, so a field is never renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SoundPair {
    /// The sound.
    pub clip: ClipId,
    /// The time in it at the picture's first frame, which is negative if it starts later.
    pub offset_ns: i64,
    /// What gave that.
    pub by: SyncMethod,
    /// How sure it is.
    pub certainty: Certainty,
    /// How many times the waveforms' match was stronger than the next best, in tenths.
    pub strength_tenths: Option<u32>,
    /// How fast the offset grows along the clip, in millionths.
    pub drift_ppm: Option<i32>,
    /// The offset that the waveforms give, less the one that the timecodes give.
    pub timecode_error_ns: Option<i64>,
}

impl SoundPair {
    /// It has not been checked.
    pub fn new(clip: ClipId, offset_ns: i64, by: SyncMethod) -> Self {
        let (strength_tenths, drift_ppm, timecode_error_ns) = Default::default();
        let certainty = Certainty::Unchecked;
        Self { clip, offset_ns, by, certainty, strength_tenths, drift_ppm, timecode_error_ns }
    }

    /// Its offset, to the nearest.
    pub fn offset_us(&self) -> i64 {
        self.offset_ns.saturating_add(500).div_euclid(1000)
    }

    /// What stands for a model in a transcript that it made from this sound. A slip of a few frames
    /// moves no word far enough to matter.
    pub fn heard_by(&self, model: &str) -> String {
        format!("{model} in sound {} at {:.0} s", self.clip, self.offset_ns as f64 / 1e9)
    }
}

impl Pinned<SoundPair> {
    /// For a take that may have gained or lost its start since it was paired.
    pub(super) fn at_start_of(&self, picture: &Metadata) -> SoundPair {
        let fps = picture.video.as_ref().and_then(|it| it.rate).map(|it| it.fps());
        let later_ns = fps.map_or(0, |fps| (self.start_frame as f64 * 1e9 / fps).round() as i64);
        SoundPair { offset_ns: self.value.offset_ns.saturating_add(later_ns), ..self.value }
    }
}
