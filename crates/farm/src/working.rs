//! A worker: it takes a job whenever it has room, and tells all who listen how it is doing.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_nats::Subscriber;
use futures_util::StreamExt;
use rushes_runtime::{CancellationToken, TaskSet, lock};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::connection::{BELL, Connection, WORKERS};
use crate::error::{Error, Result};
use crate::holding::{BEAT, Job, LEAVING_PATIENCE, MOST_ATTEMPTS, Machine, News};
use crate::messages::{HeldJob, Identity, Outcome, WorkerState, encoded};
use crate::queues::Abilities;
use crate::ticket::random_id;

const ABILITIES_EVERY: Duration = Duration::from_secs(2);
/// No bell rings when a lease runs out.
const IDLE_POLL: Duration = Duration::from_millis(500);
/// Bells for jobs that it cannot do must not keep it busy.
const LEAST_IDLE_POLL: Duration = Duration::from_millis(10);
const MOST_RINGS: usize = 256;
const FIRST_REST: Duration = Duration::from_millis(50);
const LONGEST_REST: Duration = Duration::from_secs(10);

type Held<M> = Arc<(Job, <M as Machine>::Task)>;

struct Worker<M: Machine> {
    connection: Connection,
    machine: M,
    identity: Identity,
    lease: Duration,
    abilities: Mutex<Abilities>,
    held: Mutex<Vec<Held<M>>>,
    cancel: CancellationToken,
}

/// Does jobs until it is cancelled, and then hands back those that it has.
pub async fn work(
    connection: Connection,
    machine: impl Machine,
    name: String,
    lease: Duration,
    cancel: CancellationToken,
) {
    let Some(abilities) = cancel.run_until_cancelled(machine.abilities()).await else { return };
    let (identity, abilities, held) =
        (Identity { id: random_id(), name }, abilities.into(), Mutex::default());
    let worker = Arc::new(Worker { connection, machine, identity, lease, abilities, held, cancel });
    tokio::select! {
        () = worker.take_jobs() => {}
        never = worker.beat() => match never {},
        never = worker.follow_abilities() => match never {},
    }
    let leave = async {
        worker.announce(true).await;
        worker.connection.client.flush().await
    };
    let _ = timeout(LEAVING_PATIENCE, leave).await;
}

impl<M: Machine> Worker<M> {
    async fn take_jobs(self: &Arc<Self>) {
        let (mut tasks, mut bell, mut is_cut) = (TaskSet::default(), None, false);
        let (mut last_taken, mut rest) = (Instant::now(), Duration::ZERO);
        let mut rests_until = Instant::now();
        while !self.cancel.is_cancelled() {
            // A job that has just been taken soon knows how much room it needs.
            let mut look_again = last_taken.elapsed().clamp(Duration::from_millis(1), IDLE_POLL);
            if Instant::now() >= rests_until && self.has_room() {
                let taken = self.take_unless_leaving(&mut bell, is_cut).await;
                match (&taken, std::mem::replace(&mut is_cut, taken.is_err())) {
                    (Err(error), false) => self.machine.tell(News::Cut(error)),
                    (Ok(_), true) => self.machine.tell(News::Restored),
                    _ => {}
                }
                if let Ok(Some(held)) = taken {
                    lock(&self.held).push(held.clone());
                    tasks.spawn(self.clone().hold(held));
                    last_taken = Instant::now();
                    continue;
                }
                look_again = IDLE_POLL;
            }
            tokio::select! {
                Some(outcome) = tasks.join_next() => {
                    // A machine that fails at once would otherwise take every job from those that work.
                    rest = match outcome {
                        Some(Outcome::Declined(_)) => (rest * 2).clamp(FIRST_REST, LONGEST_REST),
                        _ => Duration::ZERO,
                    };
                    rests_until = Instant::now() + rest;
                }
                () = until_rung(&mut bell) => {}
                () = sleep_until(rests_until.max(Instant::now() + look_again)) => {}
                () = self.cancel.cancelled() => {}
            }
        }
        while tasks.join_next().await.is_some() {}
    }

    /// A job on its last attempt runs alone, so that a crash is its own.
    fn has_room(&self) -> bool {
        let held = lock(&self.held);
        held.iter().all(|it| it.0.attempt != MOST_ATTEMPTS)
            && self.machine.has_room(&Vec::from_iter(held.iter().map(|it| &it.1)))
    }

    /// A request is not dropped at once, as a job that it brought would wait out its lease.
    async fn take_unless_leaving(
        &self,
        bell: &mut Option<Subscriber>,
        was_cut: bool,
    ) -> Result<Option<Held<M>>> {
        let take = async {
            if was_cut {
                self.connection.make_streams().await?;
            }
            let mut taken = self.take().await?;
            // Only an idle worker listens for the bell, which rings for every job.
            if taken.is_none() && bell.is_none() {
                *bell = Some(self.connection.ask(self.connection.client.subscribe(BELL)).await?);
                taken = self.take().await?;
            }
            bell.take_if(|_| taken.is_some());
            Ok::<_, Error>(taken)
        };
        let give_up = async {
            self.cancel.cancelled().await;
            sleep(LEAVING_PATIENCE).await;
        };
        tokio::select! {
            taken = take => taken,
            () = give_up => Ok(None),
        }
    }

    async fn take(&self) -> Result<Option<Held<M>>> {
        let (connection, mut queues) = (&self.connection, self.connection.queues().await?);
        queues.retain(|it| it.has_jobs() && it.route.suits(&self.identity, &lock(&self.abilities)));
        queues.sort_by_key(|queue| queue.turn());
        for queue in &queues {
            let steering = connection.steering_of(queue.sender()).await?;
            if !steering.is_paused
                && let Some(message) = connection.take_from(queue, self.lease).await?
                && let Some(job) = Job::new(connection, queue, message)
            {
                let waiting = queues.iter().map(|it| it.waiting() as usize).sum::<usize>();
                let to_come = waiting.div_ceil(steering.workers.max(1)).max(1);
                let task = self.machine.accept(&job, lock(&self.held).len() + to_come);
                return Ok(Some(Arc::new((job, task))));
            }
        }
        Ok(None)
    }

    async fn hold(self: Arc<Self>, held: Held<M>) -> Option<Outcome> {
        let (job, task) = &*held;
        let until_ready = async {
            if job.attempt == MOST_ATTEMPTS {
                while lock(&self.held).len() > 1 {
                    sleep(BEAT).await;
                }
                // If it dies now, its sender must know which job it had.
                self.announce(false).await;
                let _ = self.connection.ask(self.connection.client.flush()).await;
            }
        };
        let outcome =
            job.hold((&self.machine, task), &self.identity, until_ready, &self.cancel).await;
        lock(&self.held).retain(|it| !Arc::ptr_eq(it, &held));
        outcome
    }

    async fn beat(&self) -> Infallible {
        loop {
            self.announce(false).await;
            sleep(BEAT).await;
        }
    }

    async fn announce(&self, is_leaving: bool) {
        let describe = |held: &Held<M>| HeldJob {
            ticket: held.0.ticket.clone(),
            attempt: held.0.attempt,
            progress: self.machine.progress(&held.1),
        };
        let jobs = lock(&self.held).iter().map(describe).collect();
        let (worker, abilities) = (self.identity.clone(), lock(&self.abilities).clone());
        let state =
            WorkerState { worker, abilities, lease_s: self.lease.as_secs_f64(), jobs, is_leaving };
        self.connection.announce(WORKERS, encoded(&state)).await;
    }

    async fn follow_abilities(&self) -> Infallible {
        loop {
            sleep(ABILITIES_EVERY).await;
            let abilities = self.machine.abilities().await;
            *lock(&self.abilities) = abilities;
        }
    }
}

/// Rings that come together count as one.
async fn until_rung(bell: &mut Option<Subscriber>) {
    let Some(rings) = bell else { return std::future::pending().await };
    sleep(LEAST_IDLE_POLL).await;
    if rings.ready_chunks(MOST_RINGS).next().await.is_none() {
        *bell = None;
    }
}
