//! What one worker's tasks share, and what it says of itself.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rushes_runtime::{CancellationToken, lock};

use crate::connection::Connection;
use crate::error::Result;
use crate::job::Job;
use crate::machine::{Machine, News};
use crate::messages::{HeldJob, Identity, WorkerState};
use crate::queues::Abilities;

/// It is well within any lease, as another worker may have set the queue's.
pub(crate) const BEAT: Duration = Duration::from_millis(400);
/// A worker that is stopping waits no longer for its server.
pub(crate) const LEAVING_PATIENCE: Duration = Duration::from_millis(400);

pub(crate) struct Worker<M: Machine> {
    pub(crate) connection: Connection,
    pub(crate) machine: M,
    pub(crate) identity: Identity,
    pub(crate) lease: Duration,
    pub(crate) cancel: CancellationToken,
    pub(crate) abilities: Mutex<Abilities>,
    pub(crate) held: Mutex<Vec<Arc<Held<M>>>>,
    /// Whether its last request failed.
    pub(crate) is_cut: AtomicBool,
    /// How many it has declined since it last did one.
    pub(crate) declines: AtomicU32,
}

pub(crate) struct Held<M: Machine> {
    pub(crate) job: Job,
    pub(crate) task: M::Task,
    /// Counted from 1, and 0 unless it is running.
    pub(crate) attempt: AtomicU32,
}

impl<M: Machine> Worker<M> {
    pub(crate) async fn announce(&self, is_leaving: bool) {
        let describe = |held: &Arc<Held<M>>| {
            let attempt = Some(held.attempt.load(Relaxed)).filter(|&it| it > 0)?;
            let progress = self.machine.progress(&held.task);
            let Job { ticket, sequence, .. } = &held.job;
            Some(HeldJob { ticket: ticket.clone(), sequence: *sequence, attempt, progress })
        };
        let jobs = lock(&self.held).iter().filter_map(describe).collect();
        let (worker, abilities) = (self.identity.clone(), lock(&self.abilities).clone());
        let state =
            WorkerState { worker, abilities, lease_s: self.lease.as_secs_f64(), jobs, is_leaving };
        self.connection.announce_worker(&state).await;
    }

    /// Tells its machine when requests begin to fail, and when they work again.
    pub(crate) fn note<T>(&self, answer: Result<T>) -> Option<T> {
        match (&answer, self.is_cut.swap(answer.is_err(), Relaxed)) {
            (Err(error), false) => self.machine.tell(News::Cut(error)),
            (Ok(_), true) => self.machine.tell(News::Restored),
            _ => {}
        }
        answer.ok()
    }
}
