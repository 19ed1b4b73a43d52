//! A job that a worker has taken.

use async_nats::jetstream::Message;
use tokio::sync::watch;

use crate::connection::Connection;
use crate::error::Result;
use crate::queues::{Queue, ticket_in};
use crate::store::Records;
use crate::ticket::Ticket;

/// A job that has been taken.
pub struct Job {
    pub(crate) ticket: Ticket,
    pub(crate) sequence: u64,
    pub(crate) sender: String,
    pub(crate) message: Message,
    pub(crate) is_paused: watch::Sender<bool>,
    connection: Connection,
    records: Records,
}

impl Job {
    /// `None` if no sender wrote the message.
    pub(crate) fn new(connection: &Connection, queue: &Queue, message: &Message) -> Option<Self> {
        let ticket = ticket_in(message.headers.as_ref()?)?;
        Some(Self {
            records: Records::new(connection, &ticket),
            ticket,
            sequence: message.info().ok()?.stream_sequence,
            sender: queue.sender().into(),
            message: message.clone(),
            is_paused: watch::Sender::new(false),
            connection: connection.clone(),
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
    pub fn records(&self) -> &Records {
        &self.records
    }

    /// What its sender has [attached](crate::Sender::attach), unless that is gone.
    pub async fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.connection.patiently(|| self.connection.attachment(name)).await
    }
}
