//! One clip as an export is told of it.

use std::path::PathBuf;

use rushes_catalog::{Clip, Mark, Status};
use rushes_interchange as interchange;

/// A drive that is away is no surprise, unless another copy could have been named.
pub(super) fn absence_of(clip: &Clip) -> Option<String> {
    let (status, path) = (clip.location().status, clip.location().path());
    match (status, clip.reachable_copies().next()) {
        (_, other) if clip.location().is_damaged() && status != Status::Missing => Some(format!(
            "{} is damaged{}",
            path.display(),
            other
                .map(|it| format!(". Relink it to its copy at {}", it.path().display()))
                .unwrap_or_default()
        )),
        (Status::Missing | Status::Offline, Some(other)) => Some(format!(
            "{} is {}. Relink it to its copy at {}",
            path.display(),
            status.name(),
            other.path().display()
        )),
        (Status::Missing, None) => Some(format!(
            "{} is missing, so an editor will not find that clip there",
            path.display()
        )),
        _ => None,
    }
}

pub(super) fn outgoing(clip: Clip, proxy: Option<PathBuf>) -> interchange::Clip {
    let (location, path) = (clip.location().clone(), clip.location().path());
    let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into();
    let mark = |Mark { frame, last_frame, text }| interchange::Mark { frame, last_frame, text };
    interchange::Clip {
        name: rushes_media::cards::sequence_name(&path)
            .filter(|name| !name.is_empty())
            .unwrap_or_else(stem),
        status: location.status.name(),
        size_bytes: location.stamp.size_bytes,
        metadata: clip.metadata,
        error: clip.error,
        proxy,
        thumbnail_jpeg: None,
        rating: clip.log.rating,
        keywords: clip.log.keywords,
        note: clip.log.note,
        fields: clip.log.fields,
        marks: clip.log.marks.into_iter().map(mark).collect(),
        path,
    }
}
