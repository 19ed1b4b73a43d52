//! Running renders and trims to their end, as a command does.

use std::sync::Arc;

use rushes_catalog::jobs::JobKind;
use rushes_runtime::Progress;

use super::dispatcher::Scope;
use super::state::QueueState;
use super::status::JobInfo;
use super::whole_jobs::{run_own, run_showing};
use crate::cut_media::{MediaHandler, MediaOutcome, MediaRequest, queue_media};
use crate::cuts::Cut;
use crate::error::Result;
use crate::library::Library;

/// What progress counts a job as.
const STEPS: u64 = 1000;

pub(super) type Report<'a> = &'a (dyn Fn(MediaOutcome) + Sync);

impl Library {
    /// Renders or trims cuts, and reports each result.
    ///
    /// The job is in the queue, where it stays if it is not done: if a drive is away, if the future
    /// is dropped, or if the disk fills, which is an error.
    pub async fn make_media(
        &self,
        cuts: &[Cut],
        request: MediaRequest,
        progress: &Progress,
        report: &(dyn Fn(MediaOutcome) + Sync),
    ) -> Result<()> {
        let kind = request.kind();
        let queue = |owner| queue_media(self, cuts, request, Some(owner));
        run_own(self, queue, |state, scope| run_media(state, kind, scope, progress, report)).await
    }
}

/// Returns whether any outcome was reported.
pub(super) async fn run_media(
    state: Arc<QueueState>,
    kind: JobKind,
    scope: Scope,
    progress: &Progress,
    report: Report<'_>,
) -> Result<bool> {
    let before = progress.snapshot().found;
    progress.add_found(STEPS);
    progress.complete_discovery();
    let show = &|job: JobInfo| {
        let steps = before + (job.share.unwrap_or(0.0) * STEPS as f64) as u64;
        progress.add_done(steps.saturating_sub(progress.snapshot().done));
    };
    let report = |outcome| {
        report(outcome);
        true
    };
    match kind {
        JobKind::Render => {
            run_showing(
                &state,
                |it| MediaHandler::<true> { outcomes: Some(it) },
                scope,
                show,
                report,
            )
            .await
        }
        _ => {
            run_showing(
                &state,
                |it| MediaHandler::<false> { outcomes: Some(it) },
                scope,
                show,
                report,
            )
            .await
        }
    }
}
