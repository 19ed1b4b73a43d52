//! Running syncs to their end, as a command does.

use std::sync::Arc;

use super::dispatcher::Scope;
use super::state::QueueState;
use super::status::JobInfo;
use super::whole_jobs::{Show, run_own, run_showing};
use crate::error::Result;
use crate::library::{FoundClip, Library};
use crate::sync::{SyncHandler, SyncOutcome, SyncRequest, queue_sync};

impl Library {
    /// Pairs the pictures among some clips with the sounds among them, as one change that can be
    /// undone. If there are none of one kind, the library's serve. `show` is given the job several
    /// times a second.
    ///
    /// The job is in the queue, where it stays if the future is dropped.
    pub async fn sync(
        &self,
        clips: &[FoundClip],
        request: SyncRequest,
        show: &(dyn Fn(JobInfo) + Sync),
        report: &(dyn Fn(SyncOutcome) + Sync),
    ) -> Result<()> {
        let queue = |owner| queue_sync(self, clips, request, Some(owner));
        run_own(self, queue, |state, scope| run_syncs(state, scope, show, report)).await
    }
}

/// Returns whether any outcome was reported.
pub(super) async fn run_syncs(
    state: Arc<QueueState>,
    scope: Scope,
    show: Show<'_>,
    report: &(dyn Fn(SyncOutcome) + Sync),
) -> Result<bool> {
    let report = |outcome| {
        report(outcome);
        true
    };
    run_showing(&state, |it| SyncHandler { outcomes: Some(it) }, scope, show, report).await
}
