//! Learning what a take is.

mod file;
mod inspection;
mod parts;
mod red;
mod tracks;

use std::path::{Path, PathBuf};

use rushes_media::Metadata;
use rushes_runtime::Drive;

pub use self::inspection::Inspection;
pub use self::red::{count_frames, needs_counting};
pub(crate) use self::red::{walk_r3d, with_file};
use crate::error::{Error, Result, catch_panic};
use crate::storage::Take;
use crate::worker::Worker;

/// Rises when the readers learn something new, so that the next scan reads every file again.
pub const READERS_VERSION: u32 = 4;

/// Reads headers only, so a RED clip may be left without its length.
pub async fn read_headers(worker: &Worker, drive: &Drive, take: &Take) -> Inspection {
    let mut found = file::inspect_file(worker, drive, &take.lead()).await;
    let joined = catch_panic(parts::join_parts(worker, drive, take, &mut found)).await;
    found.error = found.error.or(joined.err());
    found
}

/// The take at an absolute path, and all that can be learnt of it.
pub async fn inspect_at(worker: &Worker, path: &Path) -> (Take, Inspection) {
    let take = match worker.storage.take_at(path).await {
        Ok(take) => take,
        Err(error) => {
            return (
                Take::alone(path),
                Inspection { error: Some(error), ..Inspection::blank(path) },
            );
        }
    };
    let drive = worker.storage.drive_of(path);
    let mut found = read_headers(worker, &drive, &take).await;
    if found.error.is_none() && needs_counting(&found.metadata) {
        found.error = count_frames(&drive, &take, &mut found.metadata).await.err();
    }
    (take, found)
}

/// The take at a path, and its description. A damaged one will do if it has a picture.
pub async fn open_file(worker: &Worker, input: &Path) -> Result<(Take, Metadata)> {
    match inspect_at(worker, &std::path::absolute(input).map_err(Error::reading)?).await {
        (_, Inspection { metadata: Metadata { video: None, .. }, error: Some(error), .. }) => {
            Err(error)
        }
        (take, found) => Ok((take, found.metadata)),
    }
}

/// Movies as the chapters of one take, and its description.
pub async fn open_chapters(worker: &Worker, paths: &[PathBuf]) -> Result<(Take, Metadata)> {
    let take = Take::of_chapters(paths);
    let found = read_headers(worker, &worker.storage.drive_of(&take.lead()), &take).await;
    Ok((take, found.into_result()?))
}

/// One file's description, whatever take it is part of.
pub(crate) async fn describe_file(worker: &Worker, path: &Path) -> Result<Metadata> {
    read_headers(worker, &worker.storage.drive_of(path), &Take::alone(path)).await.into_result()
}
