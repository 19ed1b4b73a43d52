//! Pairing pictures with the sound that was recorded apart from them.
//!
//! ```text
//! timecodes -> the takes that overlap a picture -> worker: check those, or search all -> choose -> one change
//! ```

mod by_hand;
mod choice;
mod job;
mod listening;
mod overlaps;
mod plan;
mod request;
mod scope;

pub use self::by_hand::PairRequest;
pub(crate) use self::job::SyncHandler;
pub use self::job::{SyncOutcome, SyncedPicture};
pub(crate) use self::request::queue_sync;
pub use self::request::{SyncBy, SyncRequest};
