//! Having the worker make thumbnails, and keeping them.

use std::cell::Cell;

use rushes_catalog::{Catalog, Clip, ClipId, Location, Thumbnail};
use rushes_runtime::{Priority, spawn_local_io};
use rushes_worker::jobs::thumbnails::ThumbnailSpec;
use rushes_worker::jobs::{JobOutput, JobSpec, Work};
use rushes_worker::{ErrorKind, JobControl};

use crate::error::{Error, Notice, Notify, Result};
use crate::jobs::wrong_output;
use crate::library::{Library, first_reachable, is_fault_of_copy, job_input, luts};

/// A JPEG, or `None` for a clip that has no picture.
type Outcome = Result<Option<Vec<u8>>>;

async fn run(
    library: &Library,
    copies: &[(&Clip, &Location)],
    priority: Priority,
) -> Result<Vec<Outcome>> {
    let mut specs = Vec::new();
    for (clip, copy) in copies {
        let lut = luts::table(library, clip.lut.as_ref()).await?;
        specs.push(ThumbnailSpec::new(job_input(clip, copy), lut, clip.error.is_some()));
    }
    let spec = JobSpec::from(Work::Thumbnails(specs));
    match spec.run(library.worker(), &JobControl::new(priority)).await? {
        JobOutput::Thumbnails(outputs) => Ok(outputs.into_iter().map(|it| Ok(it?)).collect()),
        _ => Err(wrong_output()),
    }
}

/// Returns the clips whose thumbnails were not kept, as they have changed or gone meanwhile.
pub(super) async fn make_and_keep(
    library: &Library,
    clips: Vec<Clip>,
    priority: Priority,
    notify: Notify<'_>,
) -> Result<Vec<ClipId>> {
    let (scratch, ids) =
        (library.storage().scratch().await?, Vec::from_iter(clips.iter().map(|it| it.id)));
    let _in_progress = scratch.note_clips_in_progress(&ids).await?;
    let first_copies = Vec::from_iter(
        clips.iter().map(|clip| (clip, first_reachable(clip).unwrap_or(clip.location()))),
    );
    let mut outcomes = run(library, &first_copies, priority).await?;
    for (clip, outcome) in clips.iter().zip(&mut outcomes).filter(|(clip, _)| clip.error.is_none())
    {
        for copy in clip.reachable_copies().skip(1) {
            if outcome.as_ref().is_err_and(is_fault_of_copy)
                && let Some(made @ Ok(_)) = run(library, &[(clip, copy)], priority).await?.pop()
            {
                *outcome = made;
            }
        }
    }
    keep(library, clips.into_iter().zip(outcomes), notify).await
}

async fn keep(
    library: &Library,
    made: impl Iterator<Item = (Clip, Outcome)>,
    notify: Notify<'_>,
) -> Result<Vec<ClipId>> {
    let (mut jpegs, mut outcomes) = (Vec::new(), Vec::new());
    for (clip, outcome) in made {
        let (state, reason) = match outcome {
            Ok(Some(jpeg)) => {
                jpegs.push((clip.id, library.thumbnail_path(clip.id), jpeg));
                (Thumbnail::Made, None)
            }
            Ok(None) => (Thumbnail::Impossible, None),
            Err(error) => {
                let reason = error.reason().into();
                let Some(state) = report_failure(&clip, error, notify) else { continue };
                (state, Some(reason))
            }
        };
        outcomes.push((clip, state, reason));
    }
    let scratch = library.storage().scratch().await?;
    let save_all = move |catalog: &Catalog| {
        let outcomes = Vec::from_iter(
            outcomes.iter().map(|(clip, state, reason)| (clip, *state, reason.clone())),
        );
        let last_saved = Cell::new(None);
        let save_one = |id| {
            jpegs.iter().filter(|(clip, ..)| *clip == id).try_for_each(|(_, path, jpeg)| {
                last_saved.set(Some(path));
                scratch.put(jpeg, path)
            })
        };
        match (catalog.record_thumbnails(&outcomes, save_one), last_saved.get()) {
            (Err(rushes_catalog::Error::Io(error)), Some(path)) => {
                Ok(Err(Error::writing(path, error)))
            }
            (outcome, _) => outcome.map(Ok),
        }
    };
    library.with_catalog(save_all).await?
}

/// Makes and keeps the thumbnail of a copy whose LUT is not its clip's usual one.
pub(crate) async fn make_other_look(library: &Library, clip: &Clip) -> Result<()> {
    let copy = (clip, first_reachable(clip)?);
    let Some(jpeg) =
        run(library, &[copy], Priority::Interactive).await?.pop().unwrap_or(Ok(None))?
    else {
        return Ok(());
    };
    let path = library.other_thumbnail_path(clip.id, clip.lut.as_ref().map(|lut| lut.id));
    let scratch = library.storage().scratch().await?;
    spawn_local_io(move || scratch.put(&jpeg, &path).map_err(|error| Error::writing(&path, error)))
        .await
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
