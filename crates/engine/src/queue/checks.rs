//! Running offloads and verifications to their end, as a command does.

use std::sync::Arc;

use rushes_catalog::jobs::{Added, JobKind};
use rushes_runtime::{heartbeat, lock};
use tokio::sync::mpsc;

use super::batch::run_to_end;
use super::dispatcher::Scope;
use super::state::QueueState;
use super::status::{JobInfo, describe};
use super::supervisor::recover;
use crate::checks::{CheckOutcome, Listener};
use crate::error::{Error, Result};
use crate::library::Library;
use crate::offload::{OffloadHandler, OffloadRequest, queue_offload};
use crate::verify::{VerifyHandler, VerifyRequest, queue_verify};

const OUTCOMES_WAITING: usize = 256;

pub(super) type Show<'a> = &'a (dyn Fn(JobInfo) + Sync);
pub(super) type Report<'a> = &'a (dyn Fn(CheckOutcome) + Sync);

impl Library {
    /// Copies a card to its destinations and verifies each copy. `show` is given the job several times a second.
    ///
    /// The job is in the queue, where it stays if a drive is away or the future is dropped.
    pub async fn offload(
        &self,
        request: OffloadRequest,
        show: &(dyn Fn(JobInfo) + Sync),
        report: &(dyn Fn(CheckOutcome) + Sync),
    ) -> Result<()> {
        let queue = |owner| queue_offload(self, request, Some(owner));
        run_own(self, JobKind::Offload, queue, show, report).await
    }

    /// The same for a verification.
    pub async fn verify(
        &self,
        request: VerifyRequest,
        show: &(dyn Fn(JobInfo) + Sync),
        report: &(dyn Fn(CheckOutcome) + Sync),
    ) -> Result<()> {
        let queue = |owner| queue_verify(self, request, Some(owner));
        run_own(self, JobKind::Verify, queue, show, report).await
    }
}

/// `queue` adds the job, kept for the process that it is given.
async fn run_own<Adding: Future<Output = Result<Added>>>(
    library: &Library,
    kind: JobKind,
    queue: impl FnOnce(String) -> Adding,
    show: Show<'_>,
    report: Report<'_>,
) -> Result<()> {
    let owner = library.storage().scratch().await?.name();
    recover(library).await?;
    let batch = queue(owner).await?.batch;
    let state = Arc::new(QueueState::new(library.clone()));
    let has_ended = run_checks(&state, kind, Scope::Batch(batch), show, report).await?;
    // Its results have been reported.
    library.with_catalog(move |catalog| catalog.clear_jobs(Some(batch))).await?;
    let cause = "it was cancelled, or a later request took its place";
    has_ended.then_some(()).ok_or_else(|| Error::request(cause, "Look in the queue"))
}

/// Returns whether any came to a verdict or a failure.
pub(super) async fn run_checks(
    state: &Arc<QueueState>,
    kind: JobKind,
    scope: Scope,
    show: Show<'_>,
    report: Report<'_>,
) -> Result<bool> {
    let (sender, mut outcomes) = mpsc::channel(OUTCOMES_WAITING);
    let report_each = async {
        let mut has_ended = false;
        while let Some(outcome) = outcomes.recv().await {
            has_ended |= !matches!(outcome, CheckOutcome::Finding(_));
            report(outcome);
        }
        has_ended
    };
    let run = async move {
        match kind {
            JobKind::Offload => {
                run_to_end(state, OffloadHandler(Listener(Some(sender))), scope).await
            }
            _ => run_to_end(state, VerifyHandler(Listener(Some(sender))), scope).await,
        }
    };
    let publish = || {
        let first = lock(&state.running)
            .values_mut()
            .min_by_key(|it| it.job.queued.id)
            .map(|it| describe(&it.job.clone().queued, Some(it), &[]));
        first.into_iter().for_each(show);
    };
    let (outcome, has_ended) = heartbeat(async { tokio::join!(run, report_each) }, publish).await;
    outcome.map(|()| has_ended)
}
