//! What else is looked at when a take is read: whether it finishes a copy, and which of its files are proxies.

use std::path::{Path, PathBuf};

use rushes_catalog::{ClipId, LocationId, Reading};
use rushes_media::cards::has_extension;
use rushes_media::{FileStamp, ProxyFile, ProxyMark};
use rushes_runtime::Drive;
use rushes_worker::jobs::proxy::{Occupant, occupant_at};
use rushes_worker::storage::{beside, fingerprint};

use crate::library::Library;

/// Fills in the rest of the reading of the file at `path`, which the catalog may have as `known`.
pub(super) async fn complete(
    library: &Library,
    drive: &Drive,
    reading: &mut Reading,
    path: &Path,
    known: Option<LocationId>,
) {
    if let Some(location) = known {
        reading.completes = completed_clip(library, drive, reading, path, location).await;
    }
    let (finding, folder) = (&reading.finding, path.parent().unwrap_or(path));
    reading.as_proxy = ProxyMark::of(&finding.metadata).map(|mark| {
        let stamp = FileStamp { modified_ns: reading.written_ns, ..finding.stamp };
        let frames = finding.metadata.video.as_ref().and_then(|video| video.frames);
        (path.into(), ProxyFile::new(mark, stamp, frames, Vec::new()))
    });
    let movies = finding.companions.iter().filter(|it| has_extension(it, &["mov"]));
    let movies = Vec::from_iter(movies.map(|it| beside(folder, it)));
    if !movies.is_empty() {
        let look = move || movies.into_iter().filter_map(proxy_at).collect();
        reading.proxies = drive.run(look).await.unwrap_or_default();
    }
}

/// Blocks.
fn proxy_at(path: PathBuf) -> Option<(PathBuf, ProxyFile)> {
    let Occupant::Proxy(file) = occupant_at(&path, &[]) else { return None };
    Some((path, file))
}

/// The clip at a location, if all that its file had then is still the start of that file.
async fn completed_clip(
    library: &Library,
    drive: &Drive,
    reading: &Reading,
    path: &Path,
    location: LocationId,
) -> Option<ClipId> {
    let earlier = library.with_catalog(move |it| it.earlier_file(location)).await.ok()??;
    let (size_bytes, filled_bytes, path) =
        (earlier.size_bytes, earlier.filled_bytes, path.to_owned());
    if earlier.fingerprint == reading.finding.lead
        || filled_bytes >= reading.finding.stamp.size_bytes
    {
        return None;
    }
    let then = drive.run(move || fingerprint::of_beginning(&path, size_bytes, filled_bytes)).await;
    (then.ok()?.ok()? == earlier.fingerprint).then_some(earlier.clip)
}
