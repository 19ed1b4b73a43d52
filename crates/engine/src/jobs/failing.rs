//! What becomes of a job on one clip that could not be read.

use rushes_catalog::Clip;
use rushes_catalog::jobs::{Ending, Stage};
use rushes_worker::ErrorKind;

use super::handler::{START_AGAIN, failure};
use crate::error::{Error, Result};
use crate::library::{Library, awaits_drive};
use crate::sources::recheck_source;

/// Whether the fault is the clip's, or one that will pass when a drive returns. `clips` is the clip
/// as the job had it and as it is now, unless it has gone.
pub(crate) async fn ending_after_failure(
    library: &Library,
    clips: Option<(&Clip, &Clip)>,
    error: &Error,
) -> Ending {
    let stage = match clips {
        Some((tried, clip)) if may_pass(clip, error) => stage_after(library, tried, clip).await,
        _ => Ok(Stage::Failed),
    };
    match stage {
        Ok(Stage::Waiting) => START_AGAIN,
        Ok(Stage::Held) => Ending::At(Stage::Held, vec![error.reason().into()]),
        _ => failure(error, error.reason().into()),
    }
}

/// Whether a drive could be to blame.
pub(crate) fn may_pass(clip: &Clip, error: &Error) -> bool {
    clip.error.is_none()
        && !matches!(error.kind(), ErrorKind::Request | ErrorKind::Setup | ErrorKind::Internal)
}

/// FFmpeg says much the same of a drive that is pulled out as of a damaged file.
async fn stage_after(library: &Library, tried: &Clip, clip: &Clip) -> Result<Stage> {
    let files =
        |it: &Clip| Vec::from_iter(it.reachable_copies().map(|copy| (copy.path(), copy.stamp)));
    if files(clip).is_empty() {
        return Ok(if awaits_drive(clip) { Stage::Held } else { Stage::Failed });
    }
    // A scan has found it changed, moved or elsewhere meanwhile.
    let mut has_changed = files(clip) != files(tried);
    for copy in clip.reachable_copies() {
        has_changed |= recheck_source(library, copy.source.id).await?.is_some();
    }
    // If no copy serves then, the next try holds the job.
    Ok(if has_changed { Stage::Waiting } else { Stage::Failed })
}
