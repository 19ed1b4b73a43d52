//! The files of a sound take that has one for each track.

use std::path::PathBuf;

use rushes_catalog::{Clip, Status};
use rushes_media::has_sound_extension;
use rushes_worker::storage::beside;

use crate::library::Library;

/// Whether it is sound alone, or a sound file that cannot be read.
pub(super) fn is_sound(clip: &Clip) -> bool {
    clip.is_sound_file() || clip.metadata.is_sound() && clip.error.is_none()
}

/// Those after its first, in order of track. `None` if their headers cannot be read now.
pub(super) async fn by_track(library: &Library, clip: &Clip) -> Option<Vec<PathBuf>> {
    let location = Some(clip.location()).filter(|it| it.status <= Status::Unreadable)?;
    Some(library.storage().take_at(&location.path()).await.ok()?.sound_atoms().collect())
}

/// The same as the last scan left them, in order of name, with 2 before 10.
pub(super) fn by_name(clip: &Clip) -> Vec<PathBuf> {
    let lead = clip.location().path();
    let folder = lead.parent().unwrap_or(&lead);
    let names = clip.location().companions.iter().filter(|it| has_sound_extension(it));
    let mut files = Vec::from_iter(names.map(|name| beside(folder, name)));
    files.sort_by_key(|it| it.as_os_str().len());
    files
}
