//! A bounded runtime for Tokio desktop programs.
//!
//! Tokio's defaults suit network services: its blocking pool grows to 512 threads, which is
//! harmless for waiting and ruinous for decoding. This crate gives each kind of work a primitive
//! with a limit, so that a heavy batch leaves the machine usable and stops cleanly.
//!
//! | Work | Primitive |
//! |---|---|
//! | The program | [`block_on`]: two workers that never block |
//! | Computing | [`spawn_decode`], [`decode_all`]: one fixed pool, urgent work first |
//! | Reading drives that can hang | [`IoPool`], [`Drive`] |
//! | Short waits on a local disk | [`spawn_local_io`] |
//! | Cores and memory | [`Budget`] |
//! | Other programs | [`Child`]: low priority, and never outlives this process |
//! | Progress | [`Progress`], [`heartbeat`] |
//! | Lifetime | [`AppTasks`], [`TaskSet`] |
//!
//! ```
//! use rushes_runtime::{block_on, spawn_decode};
//!
//! let sum = block_on(1, async { spawn_decode(|| (1..=100).sum::<u32>()).await })??;
//! assert_eq!(sum, 5050);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `examples/batch.rs` puts the parts together.

// This crate is what the workspace's other crates use in place of the banned calls.
#![allow(clippy::disallowed_methods)]

mod budget;
mod child;
#[cfg(windows)]
mod ejectable;
mod executor;
mod flush;
mod io;
mod pool;
mod progress;
mod signals;
mod task_set;
mod tasks;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use budget::{Budget, BudgetUse, Claim, Demand};
pub use child::{Child, lower_process_priority, running_children, widen_output_pipe, widen_pipe};
#[cfg(windows)]
pub use ejectable::is_ejectable;
pub use executor::{block_on, spawn_local_io};
pub use flush::flush_file;
pub use io::{Drive, IoPool, IoUse, Stalled};
pub use pool::{
    JoinError, JoinHandle, PoolUse, decode_all, pool_threads, pool_use, set_background_limit,
    spawn_decode, spawn_decode_at,
};
pub use progress::{HEARTBEAT, Progress, Snapshot, heartbeat};
pub use task_set::TaskSet;
pub use tasks::{AppTasks, EXIT_INTERRUPTED, OwedTidying};
pub use tokio_util::sync::CancellationToken;

/// Whether a person is waiting for a piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Someone is looking at the screen: goes before all background work.
    Interactive,
    /// Part of a batch.
    Background,
}

/// Locks a mutex whose data stays valid even if a holder panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
