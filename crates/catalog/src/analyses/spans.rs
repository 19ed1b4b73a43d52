//! Places and stretches in a take or a part.

use serde::{Deserialize, Serialize};

/// What a clip can be analysed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum AnalysisKind {
    /// What is said.
    Speech,
    /// What is seen.
    Pictures,
}

impl std::str::FromStr for AnalysisKind {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "speech" => Ok(Self::Speech),
            "pictures" => Ok(Self::Pictures),
            _ => Err("use speech or pictures"),
        }
    }
}

/// A place in a take, from its first frame. Speech goes by the time, and pictures by the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TakeTime {
    /// The frame that is shown then, or 0 if there is no picture.
    pub frame: u64,
    /// The time.
    pub time_us: i64,
}

impl TakeTime {
    /// Where a part ends, however long it is.
    pub(crate) const END: Self = Self { frame: i64::MAX as u64, time_us: i64::MAX };

    /// In a take, for a place in a part that starts at `start`.
    pub(crate) fn after(self, start: Self) -> Self {
        let time_us = self.time_us.saturating_add(start.time_us);
        Self { frame: self.frame.saturating_add(start.frame), time_us }
    }

    /// The other way. Nothing comes before a part's start.
    pub(crate) fn since(self, start: Self) -> Self {
        let time_us = self.time_us.saturating_sub(start.time_us).max(0);
        Self { frame: self.frame.saturating_sub(start.frame).min(Self::END.frame - 1), time_us }
    }
}

/// Some of a take. The default is all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    /// Where it starts.
    pub start: TakeTime,
    /// The first place after it. Without one, it runs to the end of the take.
    pub end: Option<TakeTime>,
}

/// Some of a part, from that part's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub(crate) start: TakeTime,
    pub(crate) end: TakeTime,
}

/// The numbers are stored, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Speech = 0,
    Pictures = 1,
    Subtitles = 2,
}

impl Kind {
    pub(crate) fn from_code(code: u8) -> Self {
        [Self::Speech, Self::Pictures].get(usize::from(code)).copied().unwrap_or(Self::Subtitles)
    }

    /// What its stretches are ordered by.
    pub(crate) fn position(self, at: TakeTime) -> i64 {
        if self == Self::Pictures { at.frame.cast_signed() } else { at.time_us }
    }

    pub(crate) fn range(self, bounds: Bounds) -> std::ops::Range<i64> {
        self.position(bounds.start)..self.position(bounds.end)
    }
}

impl From<AnalysisKind> for Kind {
    fn from(kind: AnalysisKind) -> Self {
        if kind == AnalysisKind::Speech { Self::Speech } else { Self::Pictures }
    }
}
