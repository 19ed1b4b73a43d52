//! What is said and seen in clips: storing it, and keeping it with its pictures.
//!
//! Results belong to a *part*, which is a clip's content or one chapter of a take, and are stored a
//! *stretch* at a time. A clip is linked to the parts that it has, so a copy, a move or a chapter
//! that comes or goes changes only links.

pub(crate) mod centres;
mod corrections;
mod coverage;
pub(crate) mod letters;
mod links;
mod packing;
pub(crate) mod parts;
mod pictures;
pub(crate) mod seen;
mod sequences;
pub(crate) mod spans;
mod speech;
mod storing;
pub(crate) mod stretches;
mod subtitles;
pub(crate) mod transcript;
pub(crate) mod vectors;
pub(crate) mod words;

pub(crate) use self::coverage::is_due;
pub(crate) use self::links::{hand_over, hand_over_to_twin, relink};
pub use self::pictures::SeenMoment;
pub use self::spans::{AnalysisKind, Stretch, TakeTime};
pub use self::transcript::{MAX_CORRECTION_BYTES, Transcript, TranscriptSource};
pub use self::words::Word;
