//! What senders and workers tell each other, as JSON.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::queues::Abilities;
use crate::ticket::Ticket;

/// One worker process.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// New at each start.
    pub id: String,
    /// What people call it.
    pub name: String,
}

/// How a job ended. There may be several for one ticket, and the first counts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// What it is about.
    pub ticket: Ticket,
    /// Who says so.
    pub worker: Identity,
    /// What became of it.
    pub outcome: Outcome,
    /// The numbers of its [records](crate::Records).
    pub records: Vec<u64>,
}

/// What became of a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It gave this.
    Done(serde_json::Value),
    /// That worker could not do it, for this reason. Another machine may.
    Declined(String),
    /// [Every worker](crate::MOST_ATTEMPTS) that took it has died.
    Crashed,
}

/// What a worker says of itself, twice a second.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkerState {
    /// Who it is.
    pub worker: Identity,
    /// What it can do.
    pub abilities: Abilities,
    /// How long it may be silent before its jobs go to others.
    pub lease_s: f64,
    /// What it is doing.
    pub jobs: Vec<HeldJob>,
    /// Whether this is its last word.
    pub is_leaving: bool,
}

/// A job that a worker has started.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldJob {
    /// Which.
    pub ticket: Ticket,
    /// Which copy of it, as one that is made urgent is moved.
    pub sequence: u64,
    /// One more than the workers that have died with it.
    pub attempt: u32,
    /// How far it has got.
    pub progress: Progress,
}

/// A worker that has started a job and not given it up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Holder {
    pub(crate) worker_id: String,
    /// The server's own id at the time, which is new at each start.
    pub(crate) server_id: String,
}

/// How far a job has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// What it is counting.
    pub unit: String,
    /// How many of those it has got through.
    pub count: u64,
    /// From 0 to 1.
    pub share: Option<f64>,
    /// Those a second, of late.
    pub speed: Option<f64>,
    /// At that speed.
    pub seconds_left: Option<f64>,
}

/// What a sender asks of all who work for it. It holds while the sender is away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steering {
    /// Whether its jobs are to stand still.
    pub is_paused: bool,
    /// How many workers it has heard from, among which its jobs will be shared.
    pub workers: usize,
}

pub(crate) fn encoded(message: &impl Serialize) -> Bytes {
    serde_json::to_vec(message).expect("messages have only text for keys").into()
}
