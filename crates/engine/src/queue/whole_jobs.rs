//! Running to their end the kinds of job that are one for a whole request, as a command does.

use std::sync::Arc;

use rushes_catalog::jobs::Added;
use rushes_runtime::{heartbeat, lock};
use tokio::sync::mpsc;

use super::batch::run_to_end;
use super::dispatcher::Scope;
use super::state::QueueState;
use super::status::{JobInfo, describe};
use super::supervisor::recover;
use crate::error::{Error, Result};
use crate::jobs::JobHandler;
use crate::library::Library;

const OUTCOMES_WAITING: usize = 256;

/// It is given the first job that runs, several times a second.
pub(super) type Show<'a> = &'a (dyn Fn(JobInfo) + Sync);

/// `queue` adds the job, kept for the process that it is given. `run` returns whether it came to an end.
pub(super) async fn run_own<Adding, Running>(
    library: &Library,
    queue: impl FnOnce(String) -> Adding,
    run: impl FnOnce(Arc<QueueState>, Scope) -> Running,
) -> Result<()>
where
    Adding: Future<Output = Result<Added>>,
    Running: Future<Output = Result<bool>>,
{
    let owner = library.storage().scratch().await?.name();
    recover(library).await?;
    let batch = queue(owner).await?.batch;
    let has_ended = run(Arc::new(QueueState::new(library.clone())), Scope::Batch(batch)).await?;
    // Its results have been reported.
    library.with_catalog(move |catalog| catalog.clear_jobs(Some(batch))).await?;
    let cause = "it was cancelled, or a later request took its place";
    has_ended.then_some(()).ok_or_else(|| Error::request(cause, "Look in the queue"))
}

/// `report` says whether an outcome is one that a job ends with. Returns whether any was.
pub(super) async fn run_showing<H: JobHandler, Outcome>(
    state: &Arc<QueueState>,
    handler: impl FnOnce(mpsc::Sender<Outcome>) -> H,
    scope: Scope,
    show: Show<'_>,
    report: impl Fn(Outcome) -> bool,
) -> Result<bool> {
    let (sender, mut outcomes) = mpsc::channel(OUTCOMES_WAITING);
    let report_each = async move {
        let mut has_ended = false;
        while let Some(outcome) = outcomes.recv().await {
            has_ended |= report(outcome);
        }
        has_ended
    };
    let publish = || {
        let first = lock(&state.running)
            .values_mut()
            .min_by_key(|it| it.job.queued.id)
            .map(|it| describe(&it.job.clone().queued, Some(it), &[]));
        first.into_iter().for_each(show);
    };
    let run = run_to_end(state, handler(sender), scope);
    let (outcome, has_ended) = heartbeat(async { tokio::join!(run, report_each) }, publish).await;
    outcome.map(|()| has_ended)
}
