//! Offloading a card: what is asked for, its job, its verdict, and what its copies go on to.

mod cards;
mod expected;
mod job;
mod joining;
mod journals;
mod order;
mod page;
mod preview;
mod request;
mod separation;
mod verdict;

pub(crate) use self::cards::look_for_cards;
pub(crate) use self::job::OffloadHandler;
pub(crate) use self::order::queue_offload;
pub use self::preview::{CopyPreview, OffloadPreview};
pub use self::request::OffloadRequest;
