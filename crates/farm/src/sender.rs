//! Sending jobs, taking them back, and hearing how they ended.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use rushes_runtime::lock;

use crate::connection::{BELL, Connection, JOBS, REPORTS, WORKERS};
use crate::error::{Error, Result};
use crate::messages::{Report, Steering, WorkerState};
use crate::queues::{Queue, Route, UNUSED_FOR};
use crate::store::Records;
use crate::ticket::Ticket;

/// How long a queue or an attachment is taken to be there without another look.
const TRUSTED_FOR: Duration = Duration::from_secs(600);
/// A report that a dead process had in hand comes again after this.
const REPORT_LEASE: Duration = Duration::from_secs(2);
const WAIT_FOR_REPORT: Duration = Duration::from_secs(1);

/// One source of jobs. Any number of processes may act for it at once.
pub struct Sender {
    connection: Connection,
    id: String,
    /// When each queue and attachment was last made sure of.
    made: Mutex<HashMap<String, Instant>>,
}

impl Route {
    /// A new ticket, for a sender whose id is a [`random_id`](crate::random_id).
    pub fn ticket(&self, sender: &str) -> Ticket {
        Ticket::new(&self.queue_of(sender))
    }

    /// Whether a ticket is one that [`ticket`](Self::ticket) could have given.
    pub fn has_given(&self, sender: &str, ticket: &Ticket) -> bool {
        ticket.queue() == self.queue_of(sender)
    }
}

impl Sender {
    /// `id` is that of its tickets.
    pub fn new(connection: Connection, id: String) -> Self {
        Self { connection, id, made: Mutex::default() }
    }

    /// Its connection.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Puts a job in the queue of the route that gave its ticket.
    pub async fn send(&self, ticket: &Ticket, route: &Route, job: Vec<u8>) -> Result<()> {
        self.make_sure(ticket.queue(), self.connection.make_queue(ticket.queue(), route)).await?;
        self.connection.put(format!("{JOBS}.{ticket}"), job.into()).await?;
        self.connection.announce(BELL, Bytes::new()).await;
        Ok(())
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

    /// Takes a job out of its queue, if it is there. Whoever holds it soon stops.
    pub async fn withdraw(&self, ticket: &Ticket) -> Result<()> {
        let (connection, subject) = (&self.connection, format!("{JOBS}.{ticket}"));
        let mut failed_at = None;
        // One that is being handed back is there twice, and one that ends meanwhile cannot be deleted.
        while let Some(job) = connection.last(&connection.jobs, &subject).await? {
            if let Err(error) = connection.ask(connection.jobs.delete_message(job.sequence)).await
                && failed_at.replace(job.sequence) == Some(job.sequence)
            {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Its queues.
    pub async fn queues(&self) -> Result<Vec<Queue>> {
        let mut all = self.connection.queues().await?;
        all.retain(|queue| queue.sender() == self.id);
        Ok(all)
    }

    /// Whether nothing will come of a ticket, unless its report has been [settled](Delivery::settle).
    /// `queues` were listed after it was sent.
    pub async fn has_lost(&self, ticket: &Ticket, queues: &[Queue]) -> Result<bool> {
        let connection = &self.connection;
        // In this order, as a worker puts its report before it removes the job.
        let is_lost = !(queues.iter().any(|queue| queue.is_for(ticket))
            && connection.last(&connection.jobs, &format!("{JOBS}.{ticket}")).await?.is_some())
            && connection
                .last(&connection.reports, &format!("{REPORTS}.{ticket}"))
                .await?
                .is_none();
        if is_lost {
            lock(&self.made).clear();
        }
        Ok(is_lost)
    }

    /// Tells the workers, now and to come.
    pub async fn steer(&self, steering: Steering) -> Result<()> {
        self.connection.put_steering(&self.id, steering).await?;
        self.connection.announce(BELL, Bytes::new()).await;
        Ok(())
    }

    /// What a job has stored.
    pub fn records(&self, ticket: &Ticket) -> Records {
        Records { connection: self.connection.clone(), ticket: ticket.clone() }
    }

    /// What every worker says of itself from now on.
    pub async fn workers(&self) -> Result<impl Stream<Item = WorkerState> + use<>> {
        let heard = self.connection.ask(self.connection.client.subscribe(WORKERS)).await?;
        Ok(heard.filter_map(async |it| serde_json::from_slice(&it.payload).ok()))
    }

    /// The reports for it. Each goes to one of the processes that ask.
    pub async fn reports(&self) -> Result<Reports> {
        let config = pull::Config {
            durable_name: Some(self.id.clone()),
            filter_subject: format!("{REPORTS}.{}.>", self.id),
            ack_policy: AckPolicy::Explicit,
            ack_wait: REPORT_LEASE,
            inactive_threshold: UNUSED_FOR,
            ..pull::Config::default()
        };
        let connection = self.connection.clone();
        let consumer = connection.ask(connection.reports.get_or_create_consumer(&self.id, config));
        Ok(Reports { consumer: consumer.await?, connection })
    }
}

/// A sender's reports, in order of arrival.
pub struct Reports {
    connection: Connection,
    consumer: PullConsumer,
}

/// A report, which comes again unless it is settled.
pub struct Delivery {
    /// What it is about.
    pub ticket: Ticket,
    /// What it says.
    pub report: Report,
    connection: Connection,
    message: Message,
}

impl Reports {
    /// The next, or `None` if none comes within a second.
    pub async fn next(&self) -> Result<Option<Delivery>> {
        let connection = self.connection.clone();
        let one = self.consumer.batch().max_messages(1).expires(WAIT_FOR_REPORT).messages();
        let mut one = connection.ask(one).await?;
        let next = connection.ask(async { one.next().await.transpose() });
        let Some(message) = next.await? else { return Ok(None) };
        let ticket = message.subject.get(REPORTS.len() + 1..).and_then(|it| it.parse().ok());
        match ticket.zip(serde_json::from_slice(&message.payload).ok()) {
            Some((ticket, report)) => Ok(Some(Delivery { ticket, report, connection, message })),
            // Its job will then count as lost.
            None => connection.ask(message.ack()).await.map(|()| None),
        }
    }
}

impl Delivery {
    /// Removes it from the server, once it has been stored elsewhere.
    pub async fn settle(self) -> Result<(), Error> {
        self.connection.ask(self.message.ack()).await
    }
}
