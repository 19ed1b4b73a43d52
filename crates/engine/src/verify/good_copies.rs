//! Where a file that is damaged or missing could be restored from.

use std::path::{Path, PathBuf};

use rushes_catalog::{Catalog, Clip, Location, Source, SourceId, Status};
use rushes_media::is_same_time;
use rushes_worker::storage::{QUICK_TIMEOUT, drives, fingerprint};

use crate::checks::{GoodCopy, text};
use crate::error::Result;
use crate::library::Library;

async fn clips_at(library: &Library, (source, path): (SourceId, PathBuf)) -> Result<Vec<Clip>> {
    library
        .with_catalog(move |catalog| catalog.clips(&catalog.clips_known_at(source, &path)?))
        .await
}

/// The copy of a clip that lies at a path in a source.
pub(super) async fn copy_at(
    library: &Library,
    key: (SourceId, PathBuf),
) -> Result<Option<Location>> {
    let mut copies = clips_at(library, key.clone()).await?.into_iter().flat_map(|it| it.locations);
    Ok(copies.find(|it| {
        (it.source.id, &it.relative_path) == (key.0, &key.1) && it.status != Status::Missing
    }))
}

/// `key` is how the catalog names the file at `path`, and `xxh64` what its checksum should be.
pub(super) async fn good_copy_of(
    library: &Library,
    path: &Path,
    key: Option<(SourceId, PathBuf)>,
    xxh64: Option<u64>,
) -> Result<Option<GoodCopy>> {
    // Each with whether it is verified, and the stamp that it should still have.
    let mut candidates = Vec::<(Source, PathBuf, bool, _)>::new();
    if let Some(xxh64) = xxh64 {
        let look = move |catalog: &Catalog| {
            let with_source = |it: rushes_catalog::checks::GoodCopy| {
                Ok(catalog
                    .source(it.source)?
                    .map(|source| (source, it.path, true, Some(it.file.stamp))))
            };
            catalog.good_copies(xxh64)?.into_iter().map(with_source).collect::<Result<Vec<_>, _>>()
        };
        candidates.extend(library.with_catalog(look).await?.into_iter().flatten());
    }
    if let Some(key) = key.clone() {
        for copy in clips_at(library, key).await?.into_iter().flat_map(|it| it.locations) {
            let verified = copy.check.map(|it| it.verdict.is_good());
            if copy.status != Status::Missing && verified != Some(false) {
                candidates.push((copy.source, copy.relative_path, verified.is_some(), None));
            }
        }
    }
    candidates.retain(|(source, inside, ..)| {
        key.as_ref().is_none_or(|it| (it.0, &it.1) != (source.id, inside))
    });
    candidates.sort_by_key(|(source, inside, verified, _)| {
        (!verified, !source.online, inside.file_name() != path.file_name())
    });
    for (source, inside, verified, stamp) in candidates {
        let (other, own) = (source.root.join(inside), path.to_owned());
        let found = GoodCopy {
            path: text(&other),
            volume: source.drive(),
            online: source.online,
            verified,
        };
        let drive = library.storage().drive_of(&other);
        let is_intact = move || {
            let is_as_checked = |now: rushes_catalog::FileStamp| {
                stamp.is_none_or(|it| {
                    it.size_bytes == now.size_bytes && is_same_time(it.modified_ns, now.modified_ns)
                })
            };
            fingerprint::stamp_of(&other).is_ok_and(is_as_checked)
                && drives::future_path(&other) != drives::future_path(&own)
        };
        if !source.online || drive.run_within(QUICK_TIMEOUT, is_intact).await != Ok(false) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}
