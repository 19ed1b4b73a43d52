//! The queues: one JetStream consumer for each sender and route, shared by all who can do its jobs.
//!
//! A queue has one subject, and a job is found by its sequence number. With a subject for each job, the
//! server would go through them all at each request.

use std::collections::BTreeSet;
use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::{AckPolicy, Consumer, Info, pull};
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use crate::connection::{BELL, Connection, JOBS};
use crate::error::Result;
use crate::messages::{Identity, encoded};
use crate::ticket::Ticket;

/// How long a worker may be silent before its jobs go to others.
pub const DEFAULT_LEASE: Duration = Duration::from_secs(60);
/// A consumer that nobody has taken from for so long is removed. Its sender makes it again if need be.
const UNUSED_FOR: Duration = Duration::from_hours(7 * 24);

const TICKET_HEADER: &str = "Rushes-Ticket";

/// What a machine has, each thing in words that can be shown, such as `the share nas`.
pub type Abilities = BTreeSet<String>;

/// Who may take a job, and how soon.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    /// Whether it goes before all that are not.
    pub is_urgent: bool,
    /// What a worker must have.
    pub needs: Abilities,
    /// The ids of workers that must leave it.
    pub avoids: BTreeSet<String>,
}

impl Route {
    /// Whether a worker may take its jobs.
    pub fn suits(&self, worker: &Identity, abilities: &Abilities) -> bool {
        self.needs.is_subset(abilities) && !self.avoids.contains(&worker.id)
    }

    /// The name of a sender's queue for it.
    pub(crate) fn queue_of(&self, sender: &str) -> String {
        format!("{sender}-{}", &blake3::hash(&encoded(self)).to_hex()[..16])
    }
}

/// One sender's jobs of one route, at one moment.
#[derive(Clone, Debug)]
pub struct Queue {
    /// Who may take them.
    pub route: Route,
    info: Info,
}

impl Queue {
    /// How many have never been taken.
    pub(crate) fn waiting(&self) -> u64 {
        self.info.num_pending
    }

    /// Whether there may be one to take. One whose lease has run out still counts as held.
    pub fn has_jobs(&self) -> bool {
        self.waiting() > 0 || self.info.num_ack_pending > 0
    }

    pub(crate) fn sender(&self) -> &str {
        self.info.name.split_once('-').unwrap_or_default().0
    }

    pub(crate) fn holds(&self, job: &StreamMessage) -> bool {
        *job.subject == *subject_of(&self.info.name)
    }

    /// Whether it has gone past a job that no worker has. NATS 2.9 may, when those around it are removed.
    pub(crate) fn has_skipped(&self, sequence: u64) -> bool {
        let position = self.info.delivered.stream_sequence;
        // NATS 2.9.10 steps back each time that it finds nobody to deliver to again, even past zero.
        position.cast_signed() < 0 || (self.info.num_ack_pending == 0 && sequence <= position)
    }

    /// Urgent ones come first, and then the one that is furthest behind in the stream.
    pub(crate) fn turn(&self) -> impl Ord + use<> {
        (!self.route.is_urgent, self.info.delivered.stream_sequence)
    }
}

fn subject_of(queue: &str) -> String {
    format!("{JOBS}.{queue}")
}

pub(crate) fn ticket_in(headers: &HeaderMap) -> Option<Ticket> {
    headers.get(TICKET_HEADER)?.as_str().parse().ok()
}

fn config(queue: &str, route: &Route, lease: Duration) -> pull::Config {
    pull::Config {
        durable_name: Some(queue.into()),
        description: Some(String::from_utf8_lossy(&encoded(route)).into()),
        filter_subject: subject_of(queue),
        ack_policy: AckPolicy::Explicit,
        ack_wait: lease,
        max_ack_pending: -1,
        inactive_threshold: UNUSED_FOR,
        ..pull::Config::default()
    }
}

impl Connection {
    /// Those of every sender.
    pub(crate) async fn queues(&self) -> Result<Vec<Queue>> {
        let all: Vec<Info> = self.ask(self.jobs.consumers().try_collect()).await?;
        let queue = |info: Info| {
            Some(Queue {
                route: serde_json::from_str(info.config.description.as_ref()?).ok()?,
                info,
            })
        };
        Ok(all.into_iter().filter_map(queue).collect())
    }

    /// One that is past the end of its stream, as after a power cut, would skip new jobs, and is made again.
    pub(crate) async fn make_queue(&self, queue: &str, route: &Route) -> Result<()> {
        let config = config(queue, route, DEFAULT_LEASE);
        let make = || self.ask(self.jobs.get_or_create_consumer(queue, config.clone()));
        let position = make().await?.cached_info().delivered.stream_sequence;
        if position > self.last_sequence(&self.jobs).await? {
            // Another job may have deleted it first.
            let _ = self.ask(self.jobs.delete_consumer(queue)).await;
            make().await?;
        }
        Ok(())
    }

    /// Gives its sequence number.
    pub(crate) async fn put_job(&self, queue: &str, ticket: &Ticket, job: Bytes) -> Result<u64> {
        let message = PublishMessage::build().header(TICKET_HEADER, ticket.as_str()).payload(job);
        let sequence = self.put_message(subject_of(queue), message).await?;
        self.announce(BELL, Bytes::new()).await;
        Ok(sequence)
    }

    /// `None` if it has ended or gone. A server that has lost its store uses its numbers again.
    pub(crate) async fn job_at(
        &self,
        sequence: u64,
        ticket: &Ticket,
    ) -> Result<Option<StreamMessage>> {
        let job = self.at(&self.jobs, sequence).await?;
        Ok(job.filter(|it| ticket_in(&it.headers).as_ref() == Some(ticket)))
    }

    /// The first job of a queue, from a sequence number on: its number and its ticket.
    pub async fn next_job(
        &self,
        queue: &Queue,
        sequence: u64,
    ) -> Result<Option<(u64, Option<Ticket>)>> {
        let job = self.next(&self.jobs, &subject_of(&queue.info.name), sequence).await?;
        Ok(job.map(|it| (it.sequence, ticket_in(&it.headers))))
    }

    /// Takes a job if there is one now. The lease is the queue's, so the last worker to take sets it.
    pub(crate) async fn take_from(
        &self,
        queue: &Queue,
        lease: Duration,
    ) -> Result<Option<Message>> {
        let config = config(&queue.info.name, &queue.route, lease);
        let consumer = match queue.info.config.ack_wait == lease {
            true => Consumer::new(config, queue.info.clone(), self.context.clone()),
            false => self.ask(self.jobs.create_consumer(config)).await?,
        };
        let mut one = self.ask(consumer.fetch().max_messages(1).messages()).await?;
        self.ask(async { one.next().await.transpose() }).await
    }
}
