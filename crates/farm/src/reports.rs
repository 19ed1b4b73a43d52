//! Reports on their way from workers to a sender.
//!
//! They are read from the stream itself, the oldest first, and deleted once stored. A consumer would add
//! a position, which a power cut can leave past reports that are still to come.

use std::time::Duration;

use async_nats::Subscriber;
use async_nats::jetstream::message::StreamMessage;
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt};
use tokio::time::{sleep, timeout};

use crate::connection::{Connection, REPORTED, REPORTS};
use crate::error::Result;
use crate::messages::{Report, encoded};

/// A ring is lost if either side is reconnecting.
const IDLE_POLL: Duration = Duration::from_millis(500);
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(50);

/// A sender's reports, in order of arrival. Several processes may each get the same one.
pub struct Reports {
    connection: Connection,
    sender: String,
    bell: Subscriber,
}

/// A report, which comes again unless it is settled.
pub struct Delivery {
    /// What it says.
    pub report: Report,
    connection: Connection,
    sequence: u64,
}

fn subject_of(sender: &str) -> String {
    format!("{REPORTS}.{sender}")
}

fn bell_of(sender: &str) -> String {
    format!("{REPORTED}.{sender}")
}

impl Connection {
    pub(crate) async fn put_report(&self, sender: &str, report: &Report) -> Result<()> {
        self.put(subject_of(sender), encoded(report)).await?;
        self.announce(bell_of(sender), Bytes::new()).await;
        Ok(())
    }

    /// NATS 2.9 finds it for certain only while a sender's reports are deleted in order.
    pub(crate) async fn first_report(&self, sender: &str) -> Result<Option<StreamMessage>> {
        self.next(&self.reports, &subject_of(sender), 1).await
    }

    /// Waits until a sender has settled all the reports that it has now.
    pub(crate) async fn until_reports_are_settled(&self, sender: &str) -> Result<()> {
        // The stream's, as NATS 2.9 and 2.10 may not find a subject's last once a later one has gone.
        let last = self.last_sequence(&self.reports).await?;
        while self.first_report(sender).await?.is_some_and(|first| first.sequence <= last) {
            sleep(LOOK_AGAIN_AFTER).await;
        }
        Ok(())
    }
}

impl Reports {
    pub(crate) async fn open(connection: &Connection, sender: &str) -> Result<Self> {
        let bell = connection.ask(connection.client.subscribe(bell_of(sender))).await?;
        Ok(Self { connection: connection.clone(), sender: sender.into(), bell })
    }

    /// Waits for the next.
    pub async fn next(&mut self) -> Result<Delivery> {
        loop {
            // One look answers all the rings so far.
            while let Some(Some(_)) = self.bell.next().now_or_never() {}
            let first = self.connection.first_report(&self.sender).await?;
            let Some(StreamMessage { sequence, payload, .. }) = first else {
                let _ = timeout(IDLE_POLL, self.bell.next()).await;
                continue;
            };
            match serde_json::from_slice(&payload) {
                Ok(report) => {
                    return Ok(Delivery { report, connection: self.connection.clone(), sequence });
                }
                // Its job will then count as lost.
                Err(_) => self.connection.delete_report_at(sequence).await?,
            }
        }
    }
}

impl Delivery {
    /// Removes it from the server, once it has been stored elsewhere.
    pub async fn settle(self) -> Result<()> {
        self.connection.delete_report_at(self.sequence).await
    }
}
