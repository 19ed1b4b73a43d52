//! What a proxy's failure means: for its job, or for the whole queue.

use std::path::Path;

use rushes_catalog::jobs::{Ending, Stage};
use rushes_catalog::{ClipId, Status};
use rushes_worker::storage::drives;
use rushes_worker::{ErrorKind, FREE_SPACE};

use super::request::ProxyRequest;
use crate::error::{Error, Result};
use crate::jobs::{ActiveJob, TRY_LATER, Verdict, absent_drive, failure};
use crate::library::Library;
use crate::sources::recheck_source;

/// Whether the fault is the clip's, or one that will pass when a drive returns or has room.
pub(super) async fn verdict_for(job: &ActiveJob, source: &Path, error: &Error) -> Verdict {
    let (library, batch) = (&job.library, &job.queued.request);
    let failed = || Verdict::End(failure(error, error.reason().into()));
    let is_final =
        matches!(error.kind(), ErrorKind::Request | ErrorKind::Setup | ErrorKind::Internal);
    let (false, Ok(request)) = (is_final, ProxyRequest::of_batch(batch)) else { return failed() };
    if let Some(drive) = absent_drive(batch) {
        return Verdict::End(Ending::At(Stage::Held, vec![drive_is_away(drive).reason().into()]));
    }
    let elsewhere = if request.beside { source.parent() } else { request.out.as_deref() };
    let folder = elsewhere.unwrap_or(&library.folder);
    if let Some(error) = obstacle_at(library, folder, error, request.beside).await {
        return Verdict::Blocked { error, folder: folder.into() };
    }
    match stage_after_failure(library, job.clip_id(), source).await {
        Ok(Stage::Waiting) => Verdict::End(TRY_LATER),
        Ok(Stage::Held) => Verdict::End(Ending::At(Stage::Held, vec![error.reason().into()])),
        _ => failed(),
    }
}

pub(super) fn drive_is_away(mount_point: &Path) -> Error {
    let remedy = format!("Connect {}", mount_point.display());
    Error::new(ErrorKind::Unavailable, "its proxy's drive is away", remedy)
}

/// What would fail every job that writes in a folder. A source's own drive is checked as such.
async fn obstacle_at(
    library: &Library,
    folder: &Path,
    error: &Error,
    is_source: bool,
) -> Option<Error> {
    let (drive, path, name) =
        (library.storage().drive_of(folder), folder.to_owned(), folder.display());
    let (cause, remedy) = match (error.kind(), error.details.is_disk_full) {
        (ErrorKind::Library, is_disk_full) => return is_disk_full.then(|| error.clone()),
        (_, true) => (format!("the disk that holds {name} is full"), FREE_SPACE),
        _ if is_source || drive.run(move || drives::is_answering(&path)).await == Ok(true) => {
            return None;
        }
        _ => (
            format!("the drive that holds {name} has stopped answering"),
            "Check it, or its network",
        ),
    };
    Some(Error::new(ErrorKind::Output, cause, remedy))
}

/// FFmpeg says much the same of a drive that is pulled out as of a damaged file.
async fn stage_after_failure(library: &Library, id: ClipId, tried: &Path) -> Result<Stage> {
    let clip = library.clip(id).await?;
    if clip.error.is_some() {
        return Ok(Stage::Failed);
    }
    if clip.location().status == Status::Offline {
        return Ok(Stage::Held);
    }
    let copy = clip.locations.iter().find(|it| it.path() == tried).unwrap_or(clip.location());
    // Another copy may serve. If none does, the next try holds the job.
    let has_left = recheck_source(library, copy.source.id).await?.is_some();
    Ok(if has_left && copy.status != Status::Missing { Stage::Waiting } else { Stage::Failed })
}
