//! The workers that have been heard from.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rushes_farm::{Identity, MOST_ATTEMPTS, Route, Ticket, WorkerState};

/// Every worker has spoken within this.
pub(super) const SETTLES_AFTER: Duration = Duration::from_millis(900);
/// One that is silent for this long is not shown, though it may still hold its jobs.
const ABSENT_AFTER: Duration = Duration::from_secs(3);

/// It starts afresh whenever listening has been interrupted, as silence then says nothing.
pub(super) struct Roster {
    since: Instant,
    workers: BTreeMap<String, (WorkerState, Instant)>,
}

impl Default for Roster {
    fn default() -> Self {
        Self { since: Instant::now(), workers: BTreeMap::new() }
    }
}

impl Roster {
    pub(super) fn hear(&mut self, state: WorkerState) {
        match state.is_leaving {
            true => self.workers.remove(&state.worker.id),
            false => self.workers.insert(state.worker.id.clone(), (state, Instant::now())),
        };
    }

    pub(super) fn until_settled(&self) -> Duration {
        SETTLES_AFTER.saturating_sub(self.since.elapsed())
    }

    pub(super) fn present(&self) -> impl Iterator<Item = &WorkerState> {
        self.workers.values().filter(|(_, heard)| heard.elapsed() < ABSENT_AFTER).map(|it| &it.0)
    }

    pub(super) fn has_worker_for(&self, route: &Route) -> bool {
        self.present().any(|it| route.suits(&it.worker, &it.abilities))
    }

    /// Forgets those whose leases have run out, and gives the jobs that they had on a last attempt.
    /// The next worker to take one would say the same, but there may be none left.
    pub(super) fn remove_dead(&mut self) -> Vec<(Ticket, Identity)> {
        let is_dead = |_: &String, (state, heard): &mut (WorkerState, Instant)| {
            heard.elapsed().as_secs_f64() > state.lease_s + ABSENT_AFTER.as_secs_f64()
        };
        let mut crashed = Vec::new();
        for (_, (WorkerState { worker, jobs, .. }, _)) in self.workers.extract_if(.., is_dead) {
            let last = jobs.into_iter().filter(|job| job.attempt == MOST_ATTEMPTS);
            crashed.extend(last.map(|job| (job.ticket, worker.clone())));
        }
        crashed
    }
}
