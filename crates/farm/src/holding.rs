//! One job in a worker's hands: its lease, its report, and giving it back.

use std::time::Duration;

use async_nats::jetstream::{AckKind, Message};
use bytes::Bytes;
use rushes_runtime::CancellationToken;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::connection::{BELL, Connection, JOBS, REPORTS};
use crate::error::{Error, Result};
use crate::messages::{Identity, Outcome, Progress, Report, encoded};
use crate::queues::{Abilities, Queue};
use crate::store::Records;
use crate::ticket::Ticket;

/// After so many workers have died with a job, no other tries it.
pub const MOST_ATTEMPTS: u32 = 3;
/// It is well within any lease, as another worker may have set the queue's.
pub(crate) const BEAT: Duration = Duration::from_millis(400);
/// A worker that is stopping waits no longer for its server.
pub(crate) const LEAVING_PATIENCE: Duration = Duration::from_millis(400);

/// What does the jobs.
pub trait Machine: Send + Sync + 'static {
    /// What it keeps of each job that it has.
    type Task: Send + Sync;

    /// What it has now. It is asked every few seconds.
    fn abilities(&self) -> impl Future<Output = Abilities> + Send;

    /// Whether another job could start at once beside these.
    fn has_room(&self, tasks: &[&Self::Task]) -> bool;

    /// Takes note of a job that is one of `jobs_at_once`, counting those that it is likely to get.
    fn accept(&self, job: &Job, jobs_at_once: usize) -> Self::Task;

    /// Gives the output, or why this machine cannot. It is dropped if the job is no longer wanted.
    fn run(
        &self,
        job: &Job,
        task: &Self::Task,
    ) -> impl Future<Output = Result<serde_json::Value, String>> + Send;

    /// How far it has got.
    fn progress(&self, task: &Self::Task) -> Progress;

    /// Hears something that a person may want to know. It must return at once.
    fn tell(&self, news: News<'_, Self::Task>);
}

/// What has happened to a worker.
pub enum News<'a, Task> {
    /// It has reported a job.
    Ended(&'a Task, &'a Outcome),
    /// It has dropped one that was cancelled, or that another has done.
    Dropped(&'a Task),
    /// It is stopping, and has put one back in its queue.
    HandedBack(&'a Task),
    /// It cannot use its server.
    Cut(&'a Error),
    /// It can again.
    Restored,
}

/// A job that has been taken.
pub struct Job {
    pub(crate) ticket: Ticket,
    pub(crate) attempt: u32,
    sender: String,
    message: Message,
    connection: Connection,
    is_paused: watch::Sender<bool>,
}

impl Job {
    /// `None` if no sender wrote the message.
    pub(crate) fn new(connection: &Connection, queue: &Queue, message: Message) -> Option<Self> {
        Some(Self {
            ticket: message.subject.get(JOBS.len() + 1..)?.parse().ok()?,
            attempt: message.info().ok()?.delivered.try_into().ok()?,
            sender: queue.sender().into(),
            message,
            connection: connection.clone(),
            is_paused: watch::Sender::new(false),
        })
    }

    /// Its ticket.
    pub fn ticket(&self) -> &Ticket {
        &self.ticket
    }

    /// What its sender wrote.
    pub fn payload(&self) -> &[u8] {
        &self.message.payload
    }

    /// Whether it is to stand still.
    pub fn is_paused(&self) -> watch::Receiver<bool> {
        self.is_paused.subscribe()
    }

    /// What it has stored, in this attempt or an earlier one.
    pub fn records(&self) -> Records {
        Records { connection: self.connection.clone(), ticket: self.ticket.clone() }
    }

    /// What its sender has [attached](crate::Sender::attach), unless that is gone.
    pub async fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.connection.patiently(|| self.connection.attachment(name)).await
    }

    /// Keeps the lease until the job has ended one way or another. Gives its outcome, if it reported
    /// one. `until_ready` says when it may start.
    pub(crate) async fn hold<M: Machine>(
        &self,
        (machine, task): (&M, &M::Task),
        worker: &Identity,
        until_ready: impl Future<Output = ()>,
        cancel: &CancellationToken,
    ) -> Option<Outcome> {
        let run_and_report = async {
            let outcome = if self.attempt > MOST_ATTEMPTS {
                Outcome::Crashed
            } else {
                until_ready.await;
                machine.run(self, task).await.map_or_else(Outcome::Declined, Outcome::Done)
            };
            let report = Report { worker: worker.clone(), outcome };
            let subject = format!("{REPORTS}.{}", self.ticket);
            while self.connection.put(subject.clone(), encoded(&report)).await.is_err() {
                sleep(BEAT).await;
            }
            report.outcome
        };
        let outcome = tokio::select! {
            biased;
            () = cancel.cancelled() => None,
            outcome = Box::pin(run_and_report) => Some(outcome),
            () = self.until_unwanted() => None,
            never = self.renew_lease() => never,
        };
        match &outcome {
            Some(outcome) => {
                machine.tell(News::Ended(task, outcome));
                // If this is lost, the sender withdraws the job when it has the report.
                let _ = timeout(LEAVING_PATIENCE, self.message.double_ack()).await;
            }
            None if !cancel.is_cancelled() => machine.tell(News::Dropped(task)),
            None => {
                if let Ok(Ok(true)) = timeout(LEAVING_PATIENCE, self.hand_back()).await {
                    machine.tell(News::HandedBack(task));
                }
            }
        }
        outcome
    }

    async fn renew_lease(&self) -> Option<Outcome> {
        loop {
            sleep(BEAT).await;
            let _ = self.connection.ask(self.message.ack_with(AckKind::Progress)).await;
        }
    }

    /// Follows its sender's steering meanwhile. While the server is away, the job goes on.
    async fn until_unwanted(&self) {
        loop {
            sleep(BEAT).await;
            if let Ok(false) = self.is_wanted().await {
                return;
            }
            if let Ok(steering) = self.connection.steering_of(&self.sender).await {
                let set = |it: &mut bool| std::mem::replace(it, steering.is_paused) != *it;
                self.is_paused.send_if_modified(set);
            }
        }
    }

    /// The server tells nobody that a job was deleted, or that another worker has finished it.
    async fn is_wanted(&self) -> Result<bool> {
        Ok(self.connection.last(&self.connection.jobs, &self.message.subject).await?.is_some())
    }

    /// A refusal would count as an attempt, so a copy of the job takes its place.
    async fn hand_back(&self) -> Result<bool> {
        if !self.is_wanted().await? {
            return Ok(false);
        }
        self.connection.put(self.message.subject.to_string(), self.message.payload.clone()).await?;
        self.connection.announce(BELL, Bytes::new()).await;
        self.connection.ask(self.message.double_ack()).await.map(|()| true)
    }
}
