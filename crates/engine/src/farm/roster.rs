//! The workers that have been heard from.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use rushes_farm::{Connection, Identity, MOST_ATTEMPTS, Route, Ticket, WorkerState};
use rushes_runtime::lock;
use rushes_worker::ErrorKind;

use crate::error::{Error, Result};

/// Every worker has spoken within this.
const SETTLES_AFTER: Duration = Duration::from_millis(900);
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
    /// Keeps it up to date, from its first poll until the line is closed.
    pub(super) async fn listen(
        roster: &Mutex<Self>,
        connection: &Connection,
    ) -> Result<Infallible> {
        *lock(roster) = Self::default();
        let mut states = connection.workers().await?;
        while let Some(state) = states.next().await {
            lock(roster).hear(state);
        }
        Err(Error::without_remedy(ErrorKind::Unavailable, "the farm's server has closed the line"))
    }

    /// Listens for as long as some work takes, and until every worker has spoken.
    pub(super) async fn listen_during(
        roster: &Mutex<Self>,
        connection: &Connection,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let work = async {
            work.await?;
            Self::settle(roster).await;
            Ok(())
        };
        tokio::select! {
            biased;
            Err(error) = Self::listen(roster, connection) => Err(error),
            done = work => done,
        }
    }

    /// Waits until every worker has had time to speak.
    pub(super) async fn settle(roster: &Mutex<Self>) {
        let until_settled = lock(roster).until_settled();
        tokio::time::sleep(until_settled).await;
    }

    fn hear(&mut self, state: WorkerState) {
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

    /// Those of the jobs that are running now.
    pub(super) fn tickets(&self) -> Vec<String> {
        self.present().flat_map(|it| &it.jobs).map(|job| job.ticket.to_string()).collect()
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
