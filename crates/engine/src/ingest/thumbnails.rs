//! Which thumbnails are due, and keeping those that the worker makes.

use std::fs;
use std::path::Path;

use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt, stream};
use rushes_catalog::jobs::MOST_CRASHES;
use rushes_catalog::{Catalog, Clip, ClipId, Status, Thumbnail};
use rushes_runtime::{Priority, Progress, spawn_local_io};
use rushes_worker::jobs::thumbnails::{ThumbnailOutput, ThumbnailSpec};
use rushes_worker::jobs::{JobOutput, JobSpec, Work};
use rushes_worker::{ErrorKind, JobControl};

use crate::error::{Error, Notice, Notify, Result};
use crate::jobs::wrong_output;
use crate::library::{FoundClip, Library, job_input, luts};

const CLIPS_PER_CHECK: usize = 4096;
const CLIPS_PER_JOB: usize = 12;

impl Library {
    /// Makes the thumbnails that these clips lack.
    pub async fn make_thumbnails(
        &self,
        clips: &[FoundClip],
        progress: &Progress,
        notify: Notify<'_>,
    ) -> Result<()> {
        let clips = clips.iter().map(|it| (it.id, it.thumbnail)).collect();
        make_due_thumbnails(self, clips, false, progress, notify).await
    }

    /// Makes, ahead of all background work, whichever of these clips' thumbnails are still due.
    pub async fn hurry_thumbnails(&self, ids: &[ClipId]) -> Result<()> {
        // A failure that may pass is left for the scan to meet and report.
        make_some(self, ids, 0, Priority::Interactive, &drop).await.map(drop)
    }
}

/// Clips that were in progress at a crash go last and alone, so a second crash shows which it was.
pub(super) async fn make_due_thumbnails(
    library: &Library,
    clips: Vec<(ClipId, Thumbnail)>,
    is_unattended: bool,
    progress: &Progress,
    notify: Notify<'_>,
) -> Result<()> {
    let due_among = |clips: &[(ClipId, Thumbnail)]| {
        let (library, clips) = (library.clone(), clips.to_vec());
        let due = clips.into_iter().filter(move |&(clip, state)| is_due(&library, clip, state));
        spawn_local_io(move || Vec::from_iter(due.map(|(clip, _)| clip)))
    };
    let due = stream::iter(clips.chunks(CLIPS_PER_CHECK))
        .map(due_among)
        .buffered(4)
        .concat()
        .boxed()
        .await;
    progress.add_found(due.len() as u64);
    progress.complete_discovery();

    let threads = library.worker().threads();
    let clips_per_job = due.len().div_ceil(2 * threads).clamp(1, CLIPS_PER_JOB);
    let make = |ids| {
        make_some(library, ids, 0, Priority::Background, notify)
            .inspect_ok(|_| progress.add_done(ids.len() as u64))
    };
    let jobs = stream::iter(due.chunks(clips_per_job)).map(make).buffer_unordered(threads + 1);
    let most_crashes = if is_unattended { MOST_CRASHES - 1 } else { u32::MAX };
    for suspect in jobs.try_concat().boxed().await? {
        for clip in
            make_some(library, &[suspect], most_crashes, Priority::Background, notify).await?
        {
            let reason = format!(
                "Rushes has died {MOST_CRASHES} times while making its thumbnail. \
                 Run `rushes scan` to try again"
            );
            let outcome = [(clip, Thumbnail::AwaitingSoftware, Some(reason))];
            library.with_catalog(move |catalog| catalog.record_thumbnails(&outcome)).await?;
        }
    }
    Ok(())
}

/// Blocks.
fn is_due(library: &Library, clip: ClipId, thumbnail: Thumbnail) -> bool {
    let is_there = || library.thumbnail_path(clip).metadata().is_ok_and(|file| file.len() > 0);
    matches!(thumbnail, Thumbnail::Pending | Thumbnail::AwaitingSoftware)
        || (thumbnail == Thumbnail::Made && !is_there())
}

/// Makes those that are still due, and returns those left out for having seen more crashes than
/// `most_crashes`. An error is the library's; a clip's is a notice.
async fn make_some(
    library: &Library,
    ids: &[ClipId],
    most_crashes: u32,
    priority: Priority,
    notify: Notify<'_>,
) -> Result<Vec<ClipId>> {
    let (owned, mut clips) = (library.clone(), library.clips(ids).await?);
    let is_wanted = move |clip: &Clip| {
        clip.location().status <= Status::Unreadable && is_due(&owned, clip.id, clip.thumbnail)
    };
    clips = spawn_local_io(move || clips.into_iter().filter(is_wanted).collect()).await;
    let suspects =
        clips.extract_if(.., |clip| clip.crashes > most_crashes).map(|it| it.id).collect();
    if !clips.is_empty() {
        let in_progress = Vec::from_iter(clips.iter().map(|clip| clip.id));
        let _in_progress =
            library.storage().scratch().await?.note_clips_in_progress(&in_progress).await?;
        let spec = prepare(library, &clips).await?;
        match spec.run(library.worker(), &JobControl::new(priority)).await? {
            JobOutput::Thumbnails(outputs) => commit(library, &clips, outputs, notify).await?,
            _ => return Err(wrong_output()),
        }
    }
    Ok(suspects)
}

async fn prepare(library: &Library, clips: &[Clip]) -> Result<JobSpec> {
    let mut specs = Vec::new();
    for clip in clips {
        let lut = luts::table(library, clip.lut.as_ref()).await?;
        specs.push(ThumbnailSpec::new(job_input(clip, clip.location()), lut, clip.error.is_some()));
    }
    Ok(Work::Thumbnails(specs).into())
}

async fn commit(
    library: &Library,
    clips: &[Clip],
    outputs: Vec<ThumbnailOutput>,
    notify: Notify<'_>,
) -> Result<()> {
    let (mut jpegs, mut outcomes) = (Vec::new(), Vec::new());
    for (clip, output) in clips.iter().zip(outputs) {
        let (state, reason) = match output.map_err(Error::from) {
            Ok(Some(jpeg)) => {
                jpegs.push((clip.id, library.thumbnail_path(clip.id), jpeg));
                (Thumbnail::Made, None)
            }
            Ok(None) => (Thumbnail::Impossible, None),
            Err(error) => {
                let reason = error.reason().into();
                let Some(state) = report_failure(clip, error, notify) else { continue };
                (state, Some(reason))
            }
        };
        outcomes.push((clip.id, state, reason));
    }
    let scratch = library.storage().scratch().await?;
    // One step that cannot be dropped halfway, or a clip that has been removed could keep its file.
    let save_all = move |catalog: &Catalog| {
        for (_, path, jpeg) in &jpegs {
            if let Err(error) = save(jpeg, &scratch.new_path(), path) {
                return Ok(Err(Error::writing(path, error)));
            }
        }
        let removed = catalog.record_thumbnails(&outcomes)?;
        for (_, path, _) in jpegs.iter().filter(|(clip, ..)| removed.contains(clip)) {
            let _ = fs::remove_file(path);
        }
        Ok(Ok(()))
    };
    library.with_catalog(save_all).await?
}

/// Returns what to record, or `None` for a failure that may pass.
fn report_failure(clip: &Clip, error: Error, notify: Notify<'_>) -> Option<Thumbnail> {
    let state = match error.kind() {
        ErrorKind::Damaged => Some(Thumbnail::Impossible),
        ErrorKind::Unsupported | ErrorKind::Internal => Some(Thumbnail::AwaitingSoftware),
        _ => None,
    };
    if state.is_none() || error.kind() == ErrorKind::Internal {
        notify(Notice::Failure(error));
    } else if clip.error.is_none() && clip.no_picture.is_none() {
        notify(Notice::Warning(error));
    }
    state
}

/// It is not flushed: a scan makes again any thumbnail that a power cut left empty.
fn save(jpeg: &[u8], part: &Path, path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(part, jpeg)?;
    fs::rename(part, path)
}
