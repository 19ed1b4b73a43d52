//! Sending jobs, steering them and taking them back.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bytes::Bytes;
use rushes_runtime::lock;

use crate::connection::{BELL, Connection};
use crate::error::Result;
use crate::messages::{Report, Steering};
use crate::queues::{Queue, Route};
use crate::reports::Reports;
use crate::store::Records;
use crate::ticket::Ticket;

/// How long a queue or an attachment is taken to be there without another look.
const TRUSTED_FOR: Duration = Duration::from_secs(600);

/// One source of jobs. Any number of processes may act for it at once.
///
/// A job is named by its ticket and by its `sequence` number on the server, which the sender keeps.
pub struct Sender {
    connection: Connection,
    id: String,
    /// When each queue and attachment was last made sure of.
    made: Mutex<HashMap<String, Instant>>,
}

impl Sender {
    /// `id` is a [`random_id`](crate::random_id) that it keeps.
    pub fn new(connection: Connection, id: String) -> Self {
        Self { connection, id, made: Mutex::default() }
    }

    /// Its connection.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Makes the streams that are not there, and takes nothing else to be.
    pub async fn start_afresh(&self) -> Result<()> {
        lock(&self.made).clear();
        self.connection.make_streams().await
    }

    /// Puts a job in its route's queue, and gives its sequence number.
    pub async fn send(&self, ticket: &Ticket, route: &Route, job: impl Into<Bytes>) -> Result<u64> {
        let queue = route.queue_of(&self.id);
        self.make_sure(&queue, self.connection.make_queue(&queue, route)).await?;
        self.connection.put_job(&queue, ticket, job.into()).await
    }

    /// Stores once what many jobs [need](crate::Job::attachment). Its name must stand for its content.
    pub async fn attach(&self, name: &str, content: &[u8]) -> Result<()> {
        let put =
            async { self.connection.put_attachment(name, Bytes::copy_from_slice(content)).await };
        self.make_sure(name, put).await
    }

    async fn make_sure(&self, name: &str, make: impl Future<Output = Result<()>>) -> Result<()> {
        if lock(&self.made).get(name).is_none_or(|when| when.elapsed() > TRUSTED_FOR) {
            make.await?;
            lock(&self.made).insert(name.into(), Instant::now());
        }
        Ok(())
    }

    /// Sends an urgent copy of a job, unless it is urgent or has ended, and gives that one's sequence
    /// number. The first is then to be [removed](Self::remove).
    pub async fn hurry(
        &self,
        ticket: &Ticket,
        sequence: u64,
        queues: &[Queue],
    ) -> Result<Option<u64>> {
        let Some(job) = self.connection.job_at(sequence, ticket).await? else { return Ok(None) };
        let queue = queues.iter().find(|queue| queue.holds(&job) && !queue.route.is_urgent);
        let Some(Queue { route, .. }) = queue else { return Ok(None) };
        self.send(ticket, &Route { is_urgent: true, ..route.clone() }, job.payload).await.map(Some)
    }

    /// Takes a job out of its queue, if it is there. Whoever holds it soon stops.
    pub async fn remove(&self, ticket: &Ticket, sequence: u64) -> Result<()> {
        match self.connection.job_at(sequence, ticket).await? {
            Some(_) => self.connection.delete_job_at(sequence).await,
            None => Ok(()),
        }
    }

    /// Removes what a job has stored.
    pub async fn clear(&self, ticket: &Ticket, report: Option<&Report>) -> Result<()> {
        self.connection.clear_store_of(ticket, report).await
    }

    /// Its queues.
    pub async fn queues(&self) -> Result<Vec<Queue>> {
        let mut all = self.connection.queues().await?;
        all.retain(|queue| queue.sender() == self.id);
        Ok(all)
    }

    /// Whether a job waits or runs, in one of the `queues` that were listed after it was sent.
    pub async fn is_queued(
        &self,
        ticket: &Ticket,
        sequence: u64,
        queues: &[Queue],
    ) -> Result<bool> {
        let job = self.connection.job_at(sequence, ticket).await?;
        let queue = job.and_then(|job| queues.iter().find(|queue| queue.holds(&job)));
        Ok(queue.is_some_and(|it| !it.has_skipped(sequence)))
    }

    /// Waits for those that it has now. A job that had left its queue and still has none is lost, as a
    /// worker puts its report before it removes the job.
    pub async fn until_reports_are_settled(&self) -> Result<()> {
        self.connection.until_reports_are_settled(&self.id).await
    }

    /// Tells the workers, now and to come.
    pub async fn steer(&self, steering: Steering) -> Result<()> {
        self.connection.put_steering(&self.id, steering).await?;
        self.connection.announce(BELL, Bytes::new()).await;
        Ok(())
    }

    /// What a job has stored.
    pub fn records(&self, ticket: &Ticket) -> Records {
        Records::new(&self.connection, ticket)
    }

    /// Whether a report waits for it.
    pub async fn has_reports(&self) -> Result<bool> {
        Ok(self.connection.first_report(&self.id).await?.is_some())
    }

    /// The reports for it.
    pub async fn reports(&self) -> Result<Reports> {
        Reports::open(&self.connection, &self.id).await
    }
}
