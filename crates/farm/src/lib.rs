//! Carries jobs to other machines over NATS JetStream.
//!
//! **This crate is internal.** It may change in any release.
//!
//! A job is bytes, and this crate does not know what it does. A [`Sender`] puts it in the queue for
//! its [`Route`]. A machine that [works](work) takes it from there under a lease, and answers with a
//! [`Report`]. JetStream keeps the queues, the leases and the count of attempts.
//! `docs/developers/farm.md` has the streams and the reasons.

#![forbid(unsafe_code)]

mod address;
mod connection;
mod error;
mod holding;
mod messages;
mod queues;
mod sender;
mod server_files;
mod store;
mod ticket;
mod working;

pub use address::{Address, Key};
pub use connection::Connection;
pub use error::Error;
pub use holding::{Job, MOST_ATTEMPTS, Machine, News};
pub use messages::{HeldJob, Identity, Outcome, Progress, Report, Steering, WorkerState};
pub use queues::{Abilities, DEFAULT_LEASE, Queue, Route};
pub use sender::{Delivery, Reports, Sender};
pub use server_files::{CONFIGURATION_FILE, KEY_FILE, server_files};
pub use store::Records;
pub use ticket::{Ticket, random_id};
pub use working::work;
