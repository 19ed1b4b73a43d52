//! Which thumbnails are due, and in what order.

use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt, stream};
use rushes_catalog::jobs::MOST_CRASHES;
use rushes_catalog::{Clip, ClipId, Thumbnail};
use rushes_runtime::{Priority, Progress, spawn_local_io};

use super::make::make_and_keep;
use crate::error::{Notify, Result};
use crate::library::{FoundClip, Library};

const CLIPS_PER_CHECK: usize = 4096;
const CLIPS_PER_JOB: usize = 48;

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
pub(crate) async fn make_due_thumbnails(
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
    // In whole rounds, so that no core stands idle during the last job.
    let rounds = due.len().div_ceil(threads * CLIPS_PER_JOB).max(2);
    let clips_per_job = due.len().div_ceil(rounds * threads).max(1);
    let make = |ids| {
        make_some(library, ids, 0, Priority::Background, notify)
            .inspect_ok(|_| progress.add_done(ids.len() as u64))
    };
    let jobs = stream::iter(due.chunks(clips_per_job)).map(make).buffer_unordered(threads + 1);
    let most_crashes = if is_unattended { MOST_CRASHES - 1 } else { u32::MAX };
    for suspect in jobs.try_concat().boxed().await? {
        for clip in
            make_some(library, &[suspect.id], most_crashes, Priority::Background, notify).await?
        {
            let reason = format!(
                "Rushes has died {MOST_CRASHES} times while making its thumbnail. \
                 To try again, run `rushes scan` in a terminal"
            );
            let record = move |it: &rushes_catalog::Catalog| {
                it.record_thumbnails(&[(&clip, Thumbnail::AwaitingSoftware, Some(reason))], |_| {
                    Ok(())
                })
            };
            library.with_catalog(record).await?;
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
) -> Result<Vec<Clip>> {
    let (mut ids, mut suspects) = (ids.to_vec(), Vec::new());
    // A clip whose LUT or content changes meanwhile goes round again.
    while !ids.is_empty() {
        let (owned, mut clips) = (library.clone(), library.clips(&ids).await?);
        let is_wanted = move |clip: &Clip| {
            clip.reachable_copies().next().is_some() && is_due(&owned, clip.id, clip.thumbnail)
        };
        clips = spawn_local_io(move || clips.into_iter().filter(is_wanted).collect()).await;
        suspects.extend(clips.extract_if(.., |clip| clip.crashes > most_crashes));
        if clips.is_empty() {
            break;
        }
        ids = make_and_keep(library, clips, priority, notify).await?;
    }
    Ok(suspects)
}
