//! What a sync is given, and what it gives.

use serde::{Deserialize, Serialize};

use crate::decode::IndexFile;
use crate::error::{Error, Result};
use crate::jobs::input::Input;

/// Pictures, and the sounds that any of them may go with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SyncSpec {
    /// The pictures.
    pub pictures: Vec<SyncPicture>,
    /// Clips with sound alone.
    pub sounds: Vec<Input>,
}

/// One picture.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SyncPicture {
    /// The clip.
    pub input: Input,
    /// Where this machine keeps its index.
    #[serde(skip)]
    pub index_file: Option<IndexFile>,
    /// Where its timecode puts it. Only if none is confirmed is it searched for.
    pub guesses: Vec<Guess>,
}

/// A place to check.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Guess {
    /// A place among the spec's sounds.
    pub sound: usize,
    /// The time in that at the picture's first frame, which may be negative.
    pub offset_s: f64,
}

/// What was heard.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SyncOutput {
    /// One for each picture, in the order asked.
    pub pictures: Vec<Result<Hearing>>,
    /// The sounds that could not be listened to, each by its place.
    pub sound_errors: Vec<(usize, Error)>,
}

/// What one picture's own sound says.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hearing {
    /// The best first, and at most one for each sound.
    pub matches: Vec<Match>,
    /// Whether it has sound that could have matched: not silence, a tone or timecode.
    pub is_lively: bool,
    /// Whether it was refused as it fits at several offsets.
    pub repeats: bool,
    /// The guessed sounds that are surely of something else: where the guess lays them together, both
    /// have clear events such as speech, well above their noise, and nothing agrees. A camera that
    /// heard only steady noise, as one far away does, refutes nothing.
    pub refuted: Vec<usize>,
}

/// A place at which the waveforms agree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Match {
    /// A place among the spec's sounds.
    pub sound: usize,
    /// The time in that at the picture's first frame.
    pub offset_s: f64,
    /// How fast that grows along the picture, unless the match is too short to tell.
    pub drift_ppm: Option<f64>,
    /// The peak over the runner-up.
    pub strength: f64,
    /// How much of the picture was found to agree.
    pub matched_s: f64,
}
