//! The queue: batches of jobs that outlast the process that asked for them.
//!
//! A running job carries the name of its *owner*, a process. The catalog cannot tell whether that
//! is alive: whoever finds it dead calls [`Catalog::recover_jobs`](crate::Catalog::recover_jobs).
//!
//! A later release may add kinds of job. Nothing here lists, counts or changes one of those.

#[allow(deprecated)]
pub use crate::deprecated::{Job, Kind, Order, Overview, Taker};
pub use crate::queue::*;
