//! What the analysis of a stretch is given, and what it gives.

use serde::{Deserialize, Serialize};

use super::model::IdleModels;
use crate::decode::{Footage, IndexFile};
use crate::jobs::input::{Input, SoundInput};
use crate::models::ModelKind;

/// A place in a take. Speech goes by its time, and pictures by its frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The frame that is shown then, or 0 if there is no picture.
    pub frame: u64,
    /// From the first frame.
    pub time_us: i64,
}

/// The next minute or two of a clip.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnalysisSpec {
    /// The clip.
    pub input: Input,
    /// The recorder's sound, which is listened to in place of its own for as long as it lasts.
    #[serde(default)]
    pub sound: Option<SoundInput>,
    /// What to look for.
    pub kind: ModelKind,
    /// The id of the model that must do it.
    pub model: String,
    /// Where to start.
    pub start: Place,
    /// Where to stop at the latest, if that is not the clip's end.
    pub end: Option<Place>,
    /// Whether damage should fail it, as another copy may be whole.
    pub has_other_copy: bool,
    /// Where this machine keeps the clip's index, which spares each stretch a pass over the file.
    #[serde(skip)]
    pub index_file: Option<IndexFile>,
    /// Where it finds a model that is loaded already, and leaves its own.
    #[serde(skip)]
    pub idle_models: IdleModels,
}

impl AnalysisSpec {
    pub(super) fn keeping_index(&self, footage: Footage) -> Footage {
        self.index_file.iter().cloned().fold(footage, Footage::keeping_index)
    }
}

/// What was found from a spec's start on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnalysisOutput {
    /// Where the next stretch starts, unless this one has reached the spec's end.
    pub next: Option<Place>,
    /// What is in it.
    pub findings: Findings,
    /// What to know of them, such as a sound track left out.
    pub warnings: Vec<String>,
}

/// What is in a stretch, by its spec's kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Findings {
    /// What is said.
    Speech {
        /// Each utterance is whole, so where two people talk at once their times step back.
        words: Vec<SpokenWord>,
        /// A language that was heard, and that the model lacks.
        foreign: Option<String>,
    },
    /// What is seen, in order.
    Pictures(Vec<Moment>),
}

/// A word, with its capitals and punctuation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpokenWord {
    /// The word.
    pub text: String,
    /// Where it starts.
    pub start: Place,
    /// When it ends, and the last frame that is shown while it lasts.
    pub end: Place,
}

/// A run of frames that look alike.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moment {
    /// Its first. A moment is taken to start halfway between two samples.
    pub first_frame: u64,
    /// The sample that the vector and the JPEG are of.
    pub sample: Place,
    /// Its last.
    pub last_frame: u64,
    /// What the model makes of it.
    pub vector: Vec<f32>,
    /// A small picture in the clip's shape, if there is room for it.
    pub jpeg: Option<Vec<u8>>,
}
