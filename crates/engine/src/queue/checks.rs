//! Running offloads and verifications to their end, as a command does.

use std::sync::Arc;

use rushes_catalog::jobs::JobKind;

use super::dispatcher::Scope;
use super::state::QueueState;
use super::status::JobInfo;
use super::whole_jobs::{Show, run_own, run_showing};
use crate::checks::{CheckOutcome, Listener};
use crate::error::Result;
use crate::library::Library;
use crate::offload::{OffloadHandler, OffloadRequest, queue_offload};
use crate::verify::{VerifyHandler, VerifyRequest, queue_verify};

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
        run_own(self, queue, |state, scope| {
            run_checks(state, JobKind::Offload, scope, show, report)
        })
        .await
    }

    /// The same for a verification.
    pub async fn verify(
        &self,
        request: VerifyRequest,
        show: &(dyn Fn(JobInfo) + Sync),
        report: &(dyn Fn(CheckOutcome) + Sync),
    ) -> Result<()> {
        let queue = |owner| queue_verify(self, request, Some(owner));
        run_own(self, queue, |state, scope| run_checks(state, JobKind::Verify, scope, show, report))
            .await
    }
}

/// Returns whether any came to a verdict or a failure.
pub(super) async fn run_checks(
    state: Arc<QueueState>,
    kind: JobKind,
    scope: Scope,
    show: Show<'_>,
    report: Report<'_>,
) -> Result<bool> {
    let report = |outcome| {
        let is_an_end = !matches!(outcome, CheckOutcome::Finding(_));
        report(outcome);
        is_an_end
    };
    match kind {
        JobKind::Offload => {
            run_showing(&state, |it| OffloadHandler(Listener(Some(it))), scope, show, report).await
        }
        _ => run_showing(&state, |it| VerifyHandler(Listener(Some(it))), scope, show, report).await,
    }
}
