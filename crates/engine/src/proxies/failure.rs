//! What a proxy's failure means: for its job, or for the whole queue.

use std::path::Path;

use rushes_catalog::jobs::{Ending, Stage};
use rushes_catalog::{Clip, Status};
use rushes_worker::storage::drives;
use rushes_worker::{ErrorKind, FREE_SPACE};

use super::drive::absence_of;
use super::request::ProxyRequest;
use crate::error::{Error, Result};
use crate::jobs::{ActiveJob, Verdict, ending_after_failure, failure, may_pass};
use crate::library::{Library, reachable};

/// Why a job must wait before it writes, wherever it could read.
pub(super) async fn awaited_drive(job: &ActiveJob, clip: &Clip) -> Result<Option<Error>> {
    let (batch, copy) = (&job.queued.request, clip.location());
    match ProxyRequest::of_batch(batch)?.beside && copy.status == Status::Offline {
        true => Ok(reachable(copy).err()),
        false => absence_of(&job.library, batch.output.as_ref(), "proxy").await,
    }
}

/// Whether the fault is the clip's, or one that will pass when a drive returns or has room. `tried`
/// is the clip as the job had it, and `clip` as it is now.
pub(super) async fn verdict_for(
    job: &ActiveJob,
    tried: Option<&Clip>,
    clip: Option<&Clip>,
    error: &Error,
) -> Verdict {
    let (library, request) = (&job.library, ProxyRequest::of_batch(&job.queued.request));
    let failed = || Verdict::End(failure(error, error.reason().into()));
    let held = |error: &Error| Verdict::End(Ending::At(Stage::Held, vec![error.reason().into()]));
    let (Ok(request), Some(clip)) = (request, clip.filter(|clip| may_pass(clip, error))) else {
        return failed();
    };
    if let Ok(Some(absence)) = awaited_drive(job, clip).await {
        return held(&absence);
    }
    let source = clip.location().path();
    let elsewhere = if request.beside { source.parent() } else { request.out.as_deref() };
    let folder = elsewhere.unwrap_or(&library.folder);
    if let Some(error) = obstacle_at(library, folder, error, request.beside).await {
        return Verdict::Blocked { error, folder: folder.into() };
    }
    let tried = tried.unwrap_or(clip);
    let ending = ending_after_failure(library, Some((tried, clip)), error).await;
    Verdict::End(match (ending, request.sound.synced(tried).zip(request.sound.synced(clip))) {
        // The drive at fault may be the sound's.
        (Ending::At(Stage::Failed, _), Some((tried, now))) => {
            ending_after_failure(library, Some((&tried.clip, &now.clip)), error).await
        }
        (ending, _) => ending,
    })
}

/// What would fail every job that writes in a folder. A source's own drive is checked as such.
pub(crate) async fn obstacle_at(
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
