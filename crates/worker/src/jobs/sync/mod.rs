//! Where each picture's own sound lies in a recorder's takes.
//!
//! Pictures are heard first, and their guesses checked against excerpts of the takes. Only if some
//! are then left are the takes heard whole and indexed. Samples wait in scratch files, at 58 MB an
//! hour, and memory has 3 MB for each hour of takes and 1 MB for each of pictures.

mod decoder;
mod guess;
mod heard;
mod listen;
mod run;
mod spec;

pub use rushes_analysis::sync::{Hearing, Match};

pub(super) use self::run::run;
pub use self::spec::{Guess, SyncOutput, SyncPicture, SyncSpec};
