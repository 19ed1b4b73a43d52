//! Running renders and trims to their end, as a command does.

use std::sync::Arc;

use rushes_catalog::jobs::JobKind;
use rushes_runtime::{Progress, heartbeat, lock};
use tokio::sync::mpsc;

use super::batch::run_to_end;
use super::dispatcher::Scope;
use super::state::QueueState;
use super::supervisor::recover;
use crate::cut_media::{MediaHandler, MediaOutcome, MediaRequest, queue_media};
use crate::cuts::Cut;
use crate::error::{Error, Result};
use crate::library::Library;

const OUTCOMES_WAITING: usize = 64;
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
        let (owner, kind) = (self.storage().scratch().await?.name(), request.kind());
        recover(self).await?;
        let batch = queue_media(self, cuts, request, Some(owner)).await?.batch;
        let state = Arc::new(QueueState::new(self.clone()));
        let reported = run_media(&state, kind, Scope::Batch(batch), progress, report).await?;
        // Its results have been reported.
        self.with_catalog(move |catalog| catalog.clear_jobs(Some(batch))).await?;
        let cause = "it was cancelled, or a later request took its place";
        (reported > 0).then_some(()).ok_or_else(|| Error::request(cause, "Look in the queue"))
    }
}

/// Returns how many outcomes were reported.
pub(super) async fn run_media(
    state: &Arc<QueueState>,
    kind: JobKind,
    scope: Scope,
    progress: &Progress,
    report: Report<'_>,
) -> Result<usize> {
    let (sender, mut outcomes) = mpsc::channel(OUTCOMES_WAITING);
    let report_each = async {
        let mut count = 0;
        while let Some(outcome) = outcomes.recv().await {
            report(outcome);
            count += 1;
        }
        count
    };
    let run = async move {
        let outcomes = Some(sender);
        match kind {
            JobKind::Render => run_to_end(state, MediaHandler::<true> { outcomes }, scope).await,
            _ => run_to_end(state, MediaHandler::<false> { outcomes }, scope).await,
        }
    };
    let before = progress.snapshot().found;
    progress.add_found(STEPS);
    progress.complete_discovery();
    let publish = || {
        let running = lock(&state.running);
        let share = running.values().find_map(|it| it.job.control.progress().share).unwrap_or(0.0);
        let steps = before + (share * STEPS as f64) as u64;
        progress.add_done(steps.saturating_sub(progress.snapshot().done));
    };
    let (outcome, count) = heartbeat(async { tokio::join!(run, report_each) }, publish).await;
    outcome.map(|()| count)
}
