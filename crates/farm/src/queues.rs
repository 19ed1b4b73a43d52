//! The queues: one JetStream consumer for each sender and route, shared by all who can do its jobs.

use std::collections::BTreeSet;
use std::time::Duration;

use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::{AckPolicy, Consumer, Info, pull};
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use crate::connection::{Connection, JOBS};
use crate::error::Result;
use crate::messages::{Identity, encoded};
use crate::ticket::Ticket;

/// How long a worker may be silent before its jobs go to others.
pub const DEFAULT_LEASE: Duration = Duration::from_secs(60);
/// A consumer that nobody has taken from for so long is removed. Its sender makes it again if need be.
pub(crate) const UNUSED_FOR: Duration = Duration::from_hours(7 * 24);

/// What a machine has, each thing in words that can be shown, such as `the share nas`.
pub type Abilities = BTreeSet<String>;

/// Who may take a job, and how soon.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    /// Whether it goes before all that are not.
    pub is_urgent: bool,
    /// What a worker must have.
    pub needs: Abilities,
    /// The id of a worker that must leave it.
    pub avoids: Option<String>,
}

impl Route {
    /// Whether a worker may take its jobs.
    pub fn suits(&self, worker: &Identity, abilities: &Abilities) -> bool {
        self.needs.is_subset(abilities) && self.avoids.as_ref() != Some(&worker.id)
    }

    /// `SENDER.ROUTE`.
    pub(crate) fn queue_of(&self, sender: &str) -> String {
        format!("{sender}.{}", &blake3::hash(&encoded(self)).to_hex()[..16])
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

    pub(crate) fn is_for(&self, ticket: &Ticket) -> bool {
        self.info.name == consumer_name(ticket.queue())
    }

    /// Urgent ones come first, and then the one that is furthest behind in the stream.
    pub(crate) fn turn(&self) -> impl Ord + use<> {
        (!self.route.is_urgent, self.info.delivered.stream_sequence)
    }
}

fn consumer_name(queue: &str) -> String {
    queue.replace('.', "-")
}

fn config(queue: &str, route: &Route, lease: Duration) -> pull::Config {
    pull::Config {
        durable_name: Some(consumer_name(queue)),
        description: Some(String::from_utf8_lossy(&encoded(route)).into()),
        filter_subject: format!("{JOBS}.{queue}.*"),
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

    pub(crate) async fn make_queue(&self, queue: &str, route: &Route) -> Result<()> {
        let (name, config) = (consumer_name(queue), config(queue, route, DEFAULT_LEASE));
        self.ask(self.jobs.get_or_create_consumer(&name, config)).await.map(drop)
    }

    /// Takes a job if there is one now. The lease is the queue's, so the last worker to take sets it.
    pub(crate) async fn take_from(
        &self,
        queue: &Queue,
        lease: Duration,
    ) -> Result<Option<Message>> {
        let config = config(&queue.info.name.replace('-', "."), &queue.route, lease);
        let consumer = match queue.info.config.ack_wait == lease {
            true => Consumer::new(config, queue.info.clone(), self.context.clone()),
            false => self.ask(self.jobs.create_consumer(config)).await?,
        };
        let mut one = self.ask(consumer.fetch().max_messages(1).messages()).await?;
        self.ask(async { one.next().await.transpose() }).await
    }
}
