//! How much of the machine is in use, and the one control over it.

use serde::Serialize;

use crate::Engine;

/// The engine at one moment.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Activity {
    /// The size of the decode pool.
    pub pool_threads: usize,
    /// Its threads that are at work.
    pub busy_threads: usize,
    /// Units of work waiting for one of them.
    pub queued_units: usize,
    /// The memory budget.
    pub memory_limit_bytes: u64,
    /// What running jobs have claimed of it.
    pub memory_claimed_bytes: u64,
    /// FFmpeg processes.
    pub children: usize,
    /// The cores that background work may take.
    pub threads: usize,
}

impl Engine {
    /// Samples the pool and the budgets.
    pub fn activity(&self) -> Activity {
        let (pool, budget) = (rushes_runtime::pool_use(), self.budget.usage());
        Activity {
            pool_threads: rushes_runtime::pool_threads(),
            busy_threads: pool.busy_threads,
            queued_units: pool.queued_units,
            memory_limit_bytes: budget.limit.bytes,
            memory_claimed_bytes: budget.claimed.bytes,
            children: rushes_runtime::running_children(),
            threads: budget.limit.cores,
        }
    }

    /// Sets the cores that background work may take. An FFmpeg that is running keeps its own.
    pub(crate) fn set_threads(&self, threads: usize) {
        rushes_runtime::set_background_limit(threads);
        self.budget.set_cores(threads);
    }
}
