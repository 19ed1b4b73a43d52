//! What an export learns of its sound as clips are added.

use std::collections::HashSet;

use rushes_catalog::{Clip, ClipId};

/// What is kept of the sound until every clip has been added.
#[derive(Default)]
pub(super) struct SoundTally {
    /// Each synced picture's place, its sound, and its offset in that.
    pub(super) pairs: Vec<(usize, ClipId, i64)>,
    /// Each of those sounds once, in order of first use.
    pub(super) synced: Vec<Clip>,
    pub(super) synced_ids: HashSet<ClipId>,
    /// The takes that an editor will not find, each with what to say of it.
    pub(super) absences: Vec<(ClipId, String)>,
    pub(super) takes: usize,
}

impl SoundTally {
    /// Synced sound is spoken of as a picture is, and the rest all at once.
    pub(super) fn warnings(self) -> Vec<String> {
        let (synced, others): (Vec<_>, Vec<_>) =
            self.absences.into_iter().partition(|(id, _)| self.synced_ids.contains(id));
        let mut warnings = Vec::from_iter(synced.into_iter().map(|(_, absence)| absence));
        warnings.extend(others.first().map(|(_, first)| match others.len() {
            1 => first.clone(),
            all => format!("{all} of the sound takes need relinking. The first: {first}"),
        }));
        warnings
    }
}
