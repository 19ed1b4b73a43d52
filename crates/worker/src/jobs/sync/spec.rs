//! What a sync by waveform is given, and what it gives.

use rushes_analysis::sync::Hearing;
use serde::{Deserialize, Serialize};

use crate::decode::IndexFile;
use crate::error::{Error, Result};
use crate::jobs::input::Input;

/// Some pictures, and the sounds among which each is sought.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SyncSpec {
    /// Clips with a picture.
    pub pictures: Vec<SyncPicture>,
    /// Clips with sound alone.
    pub sounds: Vec<Input>,
}

/// A clip whose own sound is sought.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SyncPicture {
    /// The clip.
    pub input: Input,
    /// Where this machine keeps its index, which may spare a pass over the file.
    #[serde(skip)]
    pub index_file: Option<IndexFile>,
    /// If any of these is confirmed, it is sought nowhere else.
    pub guesses: Vec<Guess>,
}

/// Where timecode puts a picture. It may be a second out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    /// A place among the spec's sounds.
    pub sound: usize,
    /// The time in that sound at the clip's first frame. Negative if the clip starts first.
    pub offset_s: f64,
}

/// What was found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SyncOutput {
    /// One for each picture, in the order asked.
    pub pictures: Vec<Result<Hearing>>,
    /// Each sound that was needed and could not be read, by its place, in order.
    pub sound_errors: Vec<(usize, Error)>,
}
