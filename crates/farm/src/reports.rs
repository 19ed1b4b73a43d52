//! Reports on their way from workers to a sender.

use std::time::Duration;

use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use futures_util::StreamExt;
use tokio::time::sleep;

use crate::connection::{Connection, REPORTS};
use crate::error::Result;
use crate::messages::{Report, encoded};
use crate::queues::UNUSED_FOR;

/// One that a dead process had in hand comes again after this.
const LEASE: Duration = Duration::from_secs(2);
const WAIT_FOR_NEXT: Duration = Duration::from_secs(1);
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(50);

/// A sender's reports, in order of arrival. Each goes to one of the processes that ask.
pub struct Reports {
    connection: Connection,
    consumer: PullConsumer,
}

/// A report, which comes again unless it is settled.
pub struct Delivery {
    /// What it says.
    pub report: Report,
    connection: Connection,
    message: Message,
}

fn subject_of(sender: &str) -> String {
    format!("{REPORTS}.{sender}")
}

impl Connection {
    pub(crate) async fn put_report(&self, sender: &str, report: &Report) -> Result<()> {
        self.put(subject_of(sender), encoded(report)).await.map(drop)
    }

    /// Waits until a sender has settled all the reports that it has now. An early one may be the last
    /// to go, if a process stopped with it in hand.
    pub(crate) async fn until_reports_are_settled(&self, sender: &str) -> Result<()> {
        // The stream's, as NATS 2.9 and 2.10 may not find a subject's last once a later one has gone.
        let last = self.ask(self.reports.get_info()).await?.state.last_sequence;
        while let Some(first) = self.next(&self.reports, &subject_of(sender), 1).await?
            && first.sequence <= last
        {
            sleep(LOOK_AGAIN_AFTER).await;
        }
        Ok(())
    }
}

impl Reports {
    pub(crate) async fn open(connection: &Connection, sender: &str) -> Result<Self> {
        let config = pull::Config {
            durable_name: Some(sender.into()),
            filter_subject: subject_of(sender),
            ack_policy: AckPolicy::Explicit,
            ack_wait: LEASE,
            inactive_threshold: UNUSED_FOR,
            ..pull::Config::default()
        };
        let open =
            || connection.ask(connection.reports.get_or_create_consumer(sender, config.clone()));
        let mut consumer = open().await?;
        // NATS 2.9.10 steps back each time that it finds nobody to deliver to again, even past zero.
        if consumer.cached_info().delivered.stream_sequence.cast_signed() < 0 {
            connection.ask(connection.reports.delete_consumer(sender)).await?;
            consumer = open().await?;
        }
        Ok(Self { consumer, connection: connection.clone() })
    }

    /// How many were waiting when it was opened.
    pub fn waiting(&self) -> u64 {
        self.consumer.cached_info().num_pending
    }

    /// The next, or `None` if none comes within a second.
    pub async fn next(&self) -> Result<Option<Delivery>> {
        let connection = self.connection.clone();
        let one = self.consumer.batch().max_messages(1).expires(WAIT_FOR_NEXT).messages();
        let mut one = connection.ask(one).await?;
        let next = connection.ask(async { one.next().await.transpose() });
        let Some(message) = next.await? else { return Ok(None) };
        match serde_json::from_slice(&message.payload) {
            Ok(report) => Ok(Some(Delivery { report, connection, message })),
            // Its job will then count as lost.
            Err(_) => connection.ask(message.ack()).await.map(|()| None),
        }
    }
}

impl Delivery {
    /// Removes it from the server, once it has been stored elsewhere.
    pub async fn settle(self) -> Result<()> {
        self.connection.ask(self.message.ack()).await
    }
}
