//! The files of a sound take that has one for each track.

use std::path::PathBuf;

use rushes_catalog::Clip;
use rushes_media::has_sound_extension;
use rushes_worker::storage::beside;

/// Whether it is sound alone, or a sound file that cannot be read.
pub(super) fn is_sound(clip: &Clip) -> bool {
    clip.is_sound_file() || clip.metadata.is_sound() && clip.error.is_none()
}

/// Those after its first, in order of track.
pub(super) fn later_files(clip: &Clip) -> Vec<PathBuf> {
    let lead = clip.location().path();
    let names = clip.location().companions.iter().filter(|it| has_sound_extension(it));
    names.map(|name| beside(lead.parent().unwrap_or(&lead), name)).collect()
}
