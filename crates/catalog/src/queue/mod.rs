//! The queue's tables. [`crate::jobs`] is their public face.

mod adding;
mod analyses;
mod codes;
mod farm;
mod job;
mod listing;
mod outbox;
mod running;
mod steering;
mod summary;

pub use self::adding::Added;
pub use self::codes::{JobKind, Stage, Stop};
pub use self::farm::FarmJob;
pub use self::job::{BatchId, BatchRequest, JobId, OutputFolder, QueuedJob};
pub use self::outbox::{BatchResult, Message};
pub use self::running::{Claimant, Ending, MOST_CRASHES};
pub(crate) use self::running::{
    hand_over_jobs, release_held, release_held_of_clip, release_scans_of,
};
pub(crate) use self::steering::{discard_jobs_of_clip, discard_scans};
pub use self::summary::QueueSummary;
