//! One job in a worker's hands: its lease, its report, and giving it back.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use async_nats::jetstream::AckKind;
use bytes::Bytes;
use futures_util::StreamExt;
use rushes_runtime::lock;
use tokio::time::{sleep, timeout};

use crate::connection::BELL;
use crate::error::Result;
use crate::job::Job;
use crate::machine::{Machine, News};
use crate::messages::{Holder, Outcome, Report};
use crate::worker::{BEAT, Held, LEAVING_PATIENCE, Worker};

/// After so many workers have died with a job, no other tries it.
pub const MOST_ATTEMPTS: u32 = 3;
/// A worker that is alive has reconnected and spoken within so many beats.
const BEATS_TO_ANSWER: usize = 5;
const FIRST_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(60);

impl<M: Machine> Worker<M> {
    /// Keeps a job's lease until it has ended one way or another.
    pub(crate) async fn hold(self: Arc<Self>, held: Arc<Held<M>>) {
        let Held { job, task, attempt } = &*held;
        let outcome = tokio::select! {
            biased;
            () = self.cancel.cancelled() => {
                if let Ok(Ok(())) = timeout(LEAVING_PATIENCE, self.hand_back(job)).await {
                    self.machine.tell(News::HandedBack(task));
                }
                None
            }
            outcome = Box::pin(self.run_and_report(&held)) => outcome,
            () = self.until_unwanted(job) => {
                self.machine.tell(News::Dropped(task));
                None
            }
            never = self.renew_lease(job) => match never {},
        };
        if let Some(outcome) = outcome {
            self.machine.tell(News::Ended(task, &outcome));
            // If this is lost, the sender removes the job when it has the report.
            let _ = timeout(LEAVING_PATIENCE, job.message.double_ack()).await;
            attempt.store(0, Relaxed);
            self.cancel.run_until_cancelled(self.rest_after(job, &outcome)).await;
        }
        lock(&self.held).retain(|it| !Arc::ptr_eq(it, &held));
    }

    /// `None` if another worker is still at it, whose lease lapsed only because the server was away.
    async fn run_and_report(&self, held: &Held<M>) -> Option<Outcome> {
        let Held { job, task, attempt } = held;
        let mut holders = self.persist(|| self.dead_holders(job)).await?;
        let deaths = holders.len() as u32;
        let outcome = if deaths >= MOST_ATTEMPTS {
            Outcome::Crashed
        } else {
            // A last attempt runs alone, so that a crash is its own.
            while deaths + 1 == MOST_ATTEMPTS && lock(&self.held).len() > 1 {
                sleep(BEAT).await;
            }
            let (worker_id, server_id) = (self.identity.id.clone(), self.connection.server_id());
            holders.push(Holder { worker_id, server_id });
            attempt.store(deaths + 1, Relaxed);
            // If it dies now, its sender must know which job it had.
            if deaths > 0 {
                self.announce(false).await;
            }
            self.persist(|| self.connection.put_holders(&job.ticket, &holders)).await;
            self.machine.run(job, task).await.map_or_else(Outcome::Declined, Outcome::Done)
        };
        let (ticket, records) = (job.ticket.clone(), job.records().numbers());
        let report = Report { ticket, worker: self.identity.clone(), outcome, records };
        self.persist(|| self.connection.put_report(&job.sender, &report)).await;
        Some(report.outcome)
    }

    /// Makes a request until it works.
    async fn persist<T, F: Future<Output = Result<T>>>(&self, request: impl Fn() -> F) -> T {
        loop {
            match self.note(request().await) {
                Some(answer) => return answer,
                None => sleep(BEAT).await,
            }
        }
    }

    /// Those that have started a job and are no longer heard, or `None` if any worker says that it has it.
    ///
    /// The server's own count of deliveries would do, but that it rises whenever the server sleeps.
    async fn dead_holders(&self, job: &Job) -> Result<Option<Vec<Holder>>> {
        let mut holders = self.connection.holders_of(&job.ticket).await?.unwrap_or_default();
        if !holders.is_empty() {
            let (mut states, mut alive, mut own_beats) =
                (self.connection.workers().await?, HashSet::new(), 0);
            // Silence counts only while this worker can hear itself.
            while own_beats < BEATS_TO_ANSWER
                && let Some(state) = states.next().await
            {
                if state
                    .jobs
                    .iter()
                    .any(|it| it.ticket == job.ticket && it.sequence == job.sequence)
                {
                    return Ok(None);
                }
                own_beats += usize::from(state.worker == self.identity);
                alive.insert(state.worker.id);
            }
            // One that was stopped while the server was off had nobody to hand its job back to.
            let server_id = self.connection.server_id();
            holders.retain(|it| !alive.contains(&it.worker_id) && it.server_id == server_id);
        }
        Ok(Some(holders))
    }

    async fn renew_lease(&self, job: &Job) -> Infallible {
        loop {
            sleep(BEAT).await;
            let _ = self.connection.ask(job.message.ack_with(AckKind::Progress)).await;
        }
    }

    /// Follows its sender's steering meanwhile. While the server is away, the job goes on.
    async fn until_unwanted(&self, job: &Job) {
        loop {
            sleep(BEAT).await;
            // The server tells nobody that a job was deleted, or that another worker has finished it.
            if let Ok(None) = self.connection.job_at(job.sequence, &job.ticket).await {
                return;
            }
            if let Ok(steering) = self.connection.steering_of(&job.sender).await {
                let set = |it: &mut bool| std::mem::replace(it, steering.is_paused) != *it;
                job.is_paused.send_if_modified(set);
            }
        }
    }

    async fn hand_back(&self, job: &Job) -> Result<()> {
        if let Some(mut holders) = self.connection.holders_of(&job.ticket).await? {
            holders.retain(|it| it.worker_id != self.identity.id);
            self.connection.put_holders(&job.ticket, &holders).await?;
        }
        self.connection.ask(job.message.double_ack_with(AckKind::Nak(None))).await?;
        self.connection.announce(BELL, Bytes::new()).await;
        Ok(())
    }

    /// Only its sender can pass on a job that was declined. While that is away, a machine that fails at
    /// once must not take every job from those that work.
    async fn rest_after(&self, job: &Job, outcome: &Outcome) {
        if let Outcome::Declined(_) = outcome {
            let factor = 2_u32.saturating_pow(self.declines.fetch_add(1, Relaxed));
            let passed_on = self.connection.until_reports_are_settled(&job.sender);
            let _ = timeout((FIRST_REST * factor).min(LONGEST_REST), passed_on).await;
        } else {
            self.declines.store(0, Relaxed);
        }
    }
}
