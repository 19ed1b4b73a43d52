//! What a search for moments asks, and what it finds.

use serde::Serialize;

use crate::analyses::AnalysisKind;
use crate::ids::ClipId;
use crate::search::Phrase;

/// A vector to compare pictures with.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// The model that made it. No other's vectors are compared with it.
    pub model: String,
    /// Its length is 1.
    pub vector: Vec<f32>,
    /// The least cosine that is a match.
    pub least_score: f32,
}

/// A search for moments.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MomentSearch {
    /// Where any of these is said.
    pub phrases: Vec<Phrase>,
    /// Where the picture is like any of these, which are all by one model.
    pub probes: Vec<Probe>,
    /// Only in these clips, which are in order.
    pub clips: Option<Vec<ClipId>>,
    /// But not the picture that has this frame of this clip.
    pub except: Option<(ClipId, u64)>,
}

/// Where something is said or seen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Moment {
    /// Its clip.
    pub id: ClipId,
    /// Whether it is said or seen.
    pub kind: AnalysisKind,
    /// Where a phrase starts, or the picture that matches best.
    pub frame: u64,
    /// Where it starts.
    pub first_frame: u64,
    /// Where it ends.
    pub last_frame: u64,
    /// When the phrase starts, or that picture is shown.
    pub time_s: f64,
    /// A picture's cosine. A phrase has 1, or 0.5 if it ends inside a word.
    pub score: f32,
    /// The words that matched.
    pub text: Option<String>,
    /// A few that come before them.
    pub before: String,
    /// A few that come after.
    pub after: String,
}

/// Some of what a search finds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MomentPage {
    /// How many there are in all.
    pub total: usize,
    /// What is said, by clip and time, and then what is seen, the best first.
    pub moments: Vec<Moment>,
}
