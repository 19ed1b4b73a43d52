//! The queue: batches of jobs that outlast the process that asked for them.
//!
//! A running job carries the name of its *owner*, a process. The catalog cannot tell whether that
//! is alive: whoever finds it dead calls [`Catalog::recover_jobs`](crate::Catalog::recover_jobs).
//!
//! A later release may add kinds of job. Nothing here lists, counts or changes one of those.

mod adding;
mod codes;
mod job;
mod outbox;
mod running;
mod steering;
mod summary;

pub use self::adding::Added;
pub use self::codes::{JobKind, Stage, Stop};
pub use self::job::{BatchId, BatchRequest, JobId, OutputFolder, QueuedJob};
pub use self::outbox::{BatchResult, Message};
pub use self::running::{Claimant, Ending, MOST_CRASHES};
pub(crate) use self::running::{release_held, release_held_of_clip, release_scans_of};
pub(crate) use self::steering::{discard_jobs_of_clip, discard_scans};
pub use self::summary::QueueSummary;
#[allow(deprecated)]
pub use crate::deprecated::{Job, Kind, Order, Overview, Taker};
