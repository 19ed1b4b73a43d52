//! What else is looked at when a take is read: whether it finishes a copy, and which of its files are proxies.

use std::path::{Path, PathBuf};

use rushes_catalog::{ClipId, EarlierFile, LocationId, Reading};
use rushes_media::cards::has_extension;
use rushes_media::{ProxyFile, ProxyMark};
use rushes_runtime::Drive;
use rushes_worker::jobs::proxy::proxy_at;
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
        reading.completes =
            completed_clips(library, drive, reading, path, location).await.unwrap_or_default();
    }
    let (finding, folder) = (&reading.finding, path.parent().unwrap_or(path));
    if ProxyMark::of(&finding.metadata).is_some() {
        let path = path.to_owned();
        reading.as_proxy = drive.run(move || as_proxy(path)).await.unwrap_or_default();
    }
    let movies = finding.companions.iter().filter(|it| has_extension(it, &["mov"]));
    let movies = Vec::from_iter(movies.map(|it| beside(folder, it)));
    if !movies.is_empty() {
        let look = move || movies.into_iter().filter_map(as_proxy).collect();
        reading.proxies = drive.run(look).await.unwrap_or_default();
    }
}

/// Blocks.
fn as_proxy(path: PathBuf) -> Option<(PathBuf, ProxyFile)> {
    proxy_at(&path).map(|file| (path, file))
}

/// The clips at a location whose files, as far as they were filled, are the start of this one.
async fn completed_clips(
    library: &Library,
    drive: &Drive,
    reading: &Reading,
    path: &Path,
    location: LocationId,
) -> Option<Vec<ClipId>> {
    let mut earlier = library.with_catalog(move |it| it.earlier_files(location)).await.ok()?;
    let (finding, path) = (&reading.finding, path.to_owned());
    earlier
        .retain(|it| it.fingerprint != finding.lead && it.filled_bytes < finding.stamp.size_bytes);
    earlier.first()?;
    let is_its_start = move |file: &EarlierFile| {
        fingerprint::of_beginning(&path, file.size_bytes, file.filled_bytes)
            .is_ok_and(|then| then == file.fingerprint)
    };
    let look = move || earlier.into_iter().filter(is_its_start).map(|it| it.clip).collect();
    drive.run(look).await.ok()
}
