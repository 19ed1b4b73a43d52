//! Carries jobs to other machines over NATS JetStream.
//!
//! **This crate is internal.** It may change in any release.
//!
//! A job is bytes, and this crate does not know what it does. A [`Sender`] puts it in the queue for
//! its [`Route`]. A machine that [works](work) takes it from there under a lease, and answers with a
//! [`Report`]. JetStream keeps the queues and the leases.
//! `docs/developers/farm.md` has the streams and the reasons.

#![forbid(unsafe_code)]

mod address;
mod connection;
mod error;
mod holding;
mod job;
mod machine;
mod messages;
mod presence;
mod queues;
mod reports;
mod sender;
mod server_files;
mod store;
mod taking;
mod ticket;
mod worker;

pub use address::{Address, Key};
pub use connection::Connection;
pub use error::Error;
pub use holding::MOST_ATTEMPTS;
pub use job::Job;
pub use machine::{Machine, News};
pub use messages::{HeldJob, Identity, Outcome, Progress, Report, Steering, WorkerState};
pub use queues::{Abilities, DEFAULT_LEASE, Queue, Route};
pub use reports::{Delivery, Reports};
pub use sender::Sender;
pub use server_files::{CONFIGURATION_FILE, KEY_FILE, server_files};
pub use store::Records;
pub use taking::work;
pub use ticket::{Ticket, random_id};
