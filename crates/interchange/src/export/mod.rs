//! Writes clips in a format.

use crate::{Clip, Format, Refusal};

/// A finished export.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exported {
    /// The file.
    pub bytes: Vec<u8>,
    /// How many clips it holds.
    pub clips: usize,
    /// What was left out or changed, each naming its clip.
    pub warnings: Vec<String>,
}

/// Writes `clips`, in the order given.
pub fn export(format: Format, _title: &str, _clips: &[Clip]) -> Result<Exported, Refusal> {
    Err(Refusal(format!("{} cannot be written yet. Use a later build", format.name())))
}
