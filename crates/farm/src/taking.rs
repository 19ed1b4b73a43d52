//! A worker's main loop: it takes a job whenever it has room.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use async_nats::Subscriber;
use async_nats::jetstream::AckKind;
use futures_util::StreamExt;
use rushes_runtime::{CancellationToken, TaskSet, lock};
use tokio::time::{sleep, timeout};

use crate::connection::{BELL, Connection};
use crate::error::Result;
use crate::holding::MOST_ATTEMPTS;
use crate::job::Job;
use crate::machine::Machine;
use crate::messages::Identity;
use crate::ticket::random_id;
use crate::worker::{BEAT, Held, LEAVING_PATIENCE, Worker};

const ABILITIES_EVERY: Duration = Duration::from_secs(2);
/// No bell rings when a lease runs out.
const IDLE_POLL: Duration = Duration::from_millis(500);
/// Bells for jobs that it cannot do must not keep it busy.
const LEAST_IDLE_POLL: Duration = Duration::from_millis(10);
const MOST_RINGS: usize = 256;

/// Does jobs until it is cancelled, and then hands back those that it has.
pub async fn work(
    connection: Connection,
    machine: impl Machine,
    name: String,
    lease: Duration,
    cancel: CancellationToken,
) {
    let Some(abilities) = cancel.run_until_cancelled(machine.abilities()).await else { return };
    let (identity, abilities) = (Identity { id: random_id(), name }, abilities.into());
    let (held, is_cut, declines) = Default::default();
    let worker =
        Worker { connection, machine, identity, lease, cancel, abilities, held, is_cut, declines };
    let worker = Arc::new(worker);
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
        let (mut tasks, mut bell, mut last_taken) = (TaskSet::default(), None, Instant::now());
        while !self.cancel.is_cancelled() {
            // A job that has just been taken soon knows how much room it needs.
            let mut look_again = last_taken.elapsed().clamp(Duration::from_millis(1), IDLE_POLL);
            if self.has_room() {
                if let Some(Some(held)) = self.note(self.take_unless_leaving(&mut bell).await) {
                    let held = Arc::new(held);
                    lock(&self.held).push(held.clone());
                    tasks.spawn(self.clone().hold(held));
                    last_taken = Instant::now();
                    continue;
                }
                look_again = IDLE_POLL;
            }
            tokio::select! {
                Some(()) = tasks.join_next() => {}
                () = until_rung(&mut bell) => {}
                () = sleep(look_again) => {}
                () = self.cancel.cancelled() => {}
            }
        }
        while tasks.join_next().await.is_some() {}
    }

    /// It takes none beside one that has yet to start, or that is on its last attempt.
    fn has_room(&self) -> bool {
        let held = lock(&self.held);
        held.iter().all(|it| (1..MOST_ATTEMPTS).contains(&it.attempt.load(Relaxed)))
            && self.machine.has_room(&Vec::from_iter(held.iter().map(|it| &it.task)))
    }

    /// A request is not dropped at once, as a job that it brought would wait out its lease.
    async fn take_unless_leaving(&self, bell: &mut Option<Subscriber>) -> Result<Option<Held<M>>> {
        let take = async {
            if self.is_cut.load(Relaxed) {
                self.connection.make_streams().await?;
            }
            let mut taken = self.take().await?;
            // Only an idle worker listens for the bell, which rings for every job.
            if taken.is_none() && bell.is_none() {
                *bell = Some(self.connection.ask(self.connection.client.subscribe(BELL)).await?);
                taken = self.take().await?;
            }
            bell.take_if(|_| taken.is_some());
            Ok(taken)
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
            {
                let Some(job) = Job::new(connection, queue, &message) else {
                    connection.ask(message.ack_with(AckKind::Term)).await?;
                    continue;
                };
                let waiting = queues.iter().map(|it| it.waiting() as usize).sum::<usize>();
                let to_come = waiting.div_ceil(steering.workers.max(1)).max(1);
                let task = self.machine.accept(&job, lock(&self.held).len() + to_come);
                return Ok(Some(Held { job, task, attempt: 0.into() }));
            }
        }
        Ok(None)
    }

    async fn beat(&self) -> Infallible {
        loop {
            self.announce(false).await;
            sleep(BEAT).await;
        }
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
