//! Trimming: a file for each excerpt, with its source timecode and all of its sound.

mod pieces;
mod run;
mod sound;
mod spec;
mod timecode;

pub(super) use self::run::run;
pub use self::spec::{TrimSpec, Trimmed};
