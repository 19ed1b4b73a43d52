//! What is kept beside the jobs: steering, attachments, records and holders. Each subject has one message.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Mutex;

use async_nats::jetstream::message::PublishMessage;
use bytes::Bytes;
use rushes_runtime::lock;

use crate::connection::{Connection, STORE};
use crate::error::Result;
use crate::messages::{Holder, Outcome, Report, Steering, encoded};
use crate::ticket::Ticket;

/// Far above a LUT, which is the largest that is sent.
const MOST_ATTACHMENT_BYTES: usize = 256 << 20;

/// The pieces of a job's output, for one that is too large for a report or too long to start over.
///
/// Of two workers that hold the job, the first to add a piece decides what it is. Reading and
/// adding wait for a server that is away.
pub struct Records {
    connection: Connection,
    ticket: Ticket,
    /// Those that have been asked for.
    numbers: Mutex<BTreeSet<u64>>,
}

impl Records {
    pub(crate) fn new(connection: &Connection, ticket: &Ticket) -> Self {
        Self { connection: connection.clone(), ticket: ticket.clone(), numbers: Mutex::default() }
    }

    pub(crate) fn numbers(&self) -> Vec<u64> {
        lock(&self.numbers).iter().copied().collect()
    }

    fn subject(&self, number: u64) -> String {
        lock(&self.numbers).insert(number);
        record_subject(&self.ticket, number)
    }

    /// The piece with a number.
    pub async fn get(&self, number: u64) -> Result<Option<Bytes>> {
        let subject = self.subject(number);
        self.connection.patiently(|| self.connection.stored(&subject)).await
    }

    /// Adds a piece unless one has its number, and gives whichever is there.
    pub async fn add(&self, number: u64, piece: Vec<u8>) -> Result<Bytes> {
        let piece = Bytes::from(piece);
        let first =
            PublishMessage::build().payload(piece.clone()).expected_last_subject_sequence(0);
        let put = || self.connection.put_message(self.subject(number), first.clone());
        match self.connection.patiently(put).await {
            Ok(_) => Ok(piece),
            Err(error) => self.get(number).await?.ok_or(error),
        }
    }
}

fn record_subject(ticket: &Ticket, number: impl Display) -> String {
    format!("{STORE}.records.{ticket}.{number}")
}

fn holders_subject(ticket: &Ticket) -> String {
    format!("{STORE}.holders.{ticket}")
}

fn attachment_subject(name: &str, piece: impl Display) -> String {
    format!("{STORE}.attachments.{}.{piece}", blake3::hash(name.as_bytes()).to_hex())
}

impl Connection {
    async fn stored(&self, subject: &str) -> Result<Option<Bytes>> {
        Ok(self.last(&self.store, subject).await?.map(|it| it.payload))
    }

    /// `None` if no worker has ever started the job.
    pub(crate) async fn holders_of(&self, ticket: &Ticket) -> Result<Option<Vec<Holder>>> {
        let stored = self.stored(&holders_subject(ticket)).await?;
        Ok(stored.and_then(|it| serde_json::from_slice(&it).ok()))
    }

    pub(crate) async fn put_holders(&self, ticket: &Ticket, holders: &[Holder]) -> Result<()> {
        self.put(holders_subject(ticket), encoded(&holders)).await.map(drop)
    }

    /// Removes its records and holders. A wildcard makes NATS 2.9 go through every subject, so it is
    /// kept for the few jobs that stop short.
    pub(crate) async fn clear_store_of(
        &self,
        ticket: &Ticket,
        report: Option<&Report>,
    ) -> Result<()> {
        let records = match report {
            Some(Report { outcome: Outcome::Done(_), records, .. }) => {
                records.iter().map(|number| record_subject(ticket, number)).collect()
            }
            _ if self.holders_of(ticket).await?.is_none() => return Ok(()),
            _ => vec![record_subject(ticket, '*')],
        };
        for subject in records.into_iter().chain([holders_subject(ticket)]) {
            self.ask(self.store.purge().filter(subject)).await?;
        }
        Ok(())
    }

    pub(crate) async fn put_steering(&self, sender: &str, steering: Steering) -> Result<()> {
        self.put(format!("{STORE}.steering.{sender}"), encoded(&steering)).await.map(drop)
    }

    pub(crate) async fn steering_of(&self, sender: &str) -> Result<Steering> {
        let stored = self.stored(&format!("{STORE}.steering.{sender}")).await?;
        Ok(stored.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default())
    }

    /// One name always has the same bytes, so two senders may put them at once.
    pub(crate) async fn put_attachment(&self, name: &str, bytes: Bytes) -> Result<()> {
        let piece_bytes = self.most_bytes().max(1);
        for start in (0..bytes.len()).step_by(piece_bytes) {
            let piece = bytes.slice(start..bytes.len().min(start + piece_bytes));
            self.put(attachment_subject(name, start), piece).await?;
        }
        self.put(attachment_subject(name, "size"), encoded(&bytes.len())).await.map(drop)
    }

    pub(crate) async fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let size = self.stored(&attachment_subject(name, "size")).await?;
        let size_bytes = size.and_then(|it| serde_json::from_slice(&it).ok());
        let Some(size_bytes) = size_bytes.filter(|&it| it <= MOST_ATTACHMENT_BYTES) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        while bytes.len() < size_bytes {
            match self.stored(&attachment_subject(name, bytes.len())).await? {
                Some(piece) if !piece.is_empty() => bytes.extend(piece),
                _ => return Ok(None),
            }
        }
        Ok(Some(bytes))
    }
}
