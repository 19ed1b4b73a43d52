//! Progress that costs the workers one atomic addition, however slow its reader is.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use tokio::time::MissedTickBehavior;

/// How often [`heartbeat`] publishes.
pub const HEARTBEAT: Duration = Duration::from_millis(200);

/// Counters for work whose size is learnt while it runs.
#[derive(Debug, Default)]
pub struct Progress {
    found: AtomicU64,
    done: AtomicU64,
    discovery_complete: AtomicBool,
}

/// [`Progress`] at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Items known so far.
    pub found: u64,
    /// Items finished, well or badly.
    pub done: u64,
    /// Whether `found` is final: show a spinner until it is, then a bar.
    pub discovery_complete: bool,
}

impl Progress {
    /// Counts newly found items.
    pub fn add_found(&self, items: u64) {
        self.found.fetch_add(items, SeqCst);
    }

    /// Counts finished items.
    pub fn add_done(&self, items: u64) {
        self.done.fetch_add(items, SeqCst);
    }

    /// Declares that nothing more will be found.
    pub fn complete_discovery(&self) {
        self.discovery_complete.store(true, SeqCst);
    }

    /// Reads the counters. `done` is read before `found`, so that it never seems to be ahead.
    pub fn snapshot(&self) -> Snapshot {
        let discovery_complete = self.discovery_complete.load(SeqCst);
        let done = self.done.load(SeqCst);
        Snapshot { found: self.found.load(SeqCst), done, discovery_complete }
    }
}

/// Runs `work`, calling `publish` every [`HEARTBEAT`] and once more at the end.
pub async fn heartbeat<T>(work: impl Future<Output = T>, mut publish: impl FnMut()) -> T {
    let mut ticks = tokio::time::interval(HEARTBEAT);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut work = std::pin::pin!(work);
    loop {
        tokio::select! {
            output = &mut work => {
                publish();
                return output;
            }
            _ = ticks.tick() => publish(),
        }
    }
}
