//! Admission of jobs against limits on cores and memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;

use crate::{Priority, lock};

/// All that a job needs, its children included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    /// Cores it keeps busy.
    pub cores: usize,
    /// Peak memory.
    pub bytes: u64,
}

/// A budget's state at one moment.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BudgetUse {
    /// The limits in force.
    pub limit: Demand,
    /// What running jobs hold.
    pub claimed: Demand,
    /// Jobs waiting to be admitted.
    pub waiting: usize,
}

/// Limits on cores and memory, shared by every job.
///
/// - A job gets its cores and bytes together or waits for both, so jobs cannot deadlock.
/// - Jobs start in order of arrival, interactive ones first, so a large job is never starved.
/// - A job larger than the budget runs alone.
/// - One extra place is kept for an interactive job, which therefore never waits for a batch.
#[derive(Clone, Debug)]
pub struct Budget(Arc<Mutex<Ledger>>);

#[derive(Debug, Default)]
struct Ledger {
    limit: Demand,
    claimed: Demand,
    extra_place_taken: bool,
    waiting: VecDeque<Waiter>,
}

#[derive(Debug)]
struct Waiter {
    demand: Demand,
    priority: Priority,
    admit: oneshot::Sender<Claim>,
}

impl Ledger {
    fn has_room_for(&self, demand: Demand) -> bool {
        let runs_alone = self.claimed.cores == 0;
        runs_alone
            || (self.claimed.cores + demand.cores <= self.limit.cores
                && self.claimed.bytes.saturating_add(demand.bytes) <= self.limit.bytes)
    }
}

impl Budget {
    /// A budget with these limits.
    pub fn new(limit: Demand) -> Self {
        Self(Arc::new(Mutex::new(Ledger { limit, ..Ledger::default() })))
    }

    /// Changes the core limit. Running jobs keep what they hold.
    pub fn set_cores(&self, cores: usize) {
        self.settle(|ledger| ledger.limit.cores = cores);
    }

    /// Samples the budget.
    pub fn usage(&self) -> BudgetUse {
        let ledger = lock(&self.0);
        BudgetUse { limit: ledger.limit, claimed: ledger.claimed, waiting: ledger.waiting.len() }
    }

    /// The cores each of `jobs` jobs of `bytes` should ask for, so that together they fill the
    /// core limit even when memory or their number lets only a few run at once.
    pub fn fair_cores(&self, jobs: usize, bytes: u64) -> usize {
        let limit = self.usage().limit;
        let fit_in_memory = usize::try_from(limit.bytes / bytes.max(1)).unwrap_or(usize::MAX);
        (limit.cores / jobs.min(fit_in_memory).max(1)).max(1)
    }

    /// Waits until the job may run. Dropping the future gives up its place in the line.
    pub async fn admit(&self, demand: Demand, priority: Priority) -> Claim {
        struct SettleOnDrop<'a>(&'a Budget);
        impl Drop for SettleOnDrop<'_> {
            fn drop(&mut self) {
                self.0.settle(|_| ());
            }
        }

        // Declared first, so that it runs after the receiver has closed.
        let _unblock_those_behind = SettleOnDrop(self);
        let (admit, admitted) = oneshot::channel();
        let demand = Demand { cores: demand.cores.max(1), ..demand };
        self.settle(|ledger| {
            let place = match priority {
                Priority::Interactive => {
                    ledger.waiting.partition_point(|other| other.priority == priority)
                }
                Priority::Background => ledger.waiting.len(),
            };
            ledger.waiting.insert(place, Waiter { demand, priority, admit });
        });
        admitted.await.expect("a waiter leaves the line only when it is admitted or gone")
    }

    /// Applies a change, then admits every waiter at the head of the line that now fits.
    fn settle(&self, change: impl FnOnce(&mut Ledger)) {
        let mut admitted = Vec::new();
        let mut ledger = lock(&self.0);
        change(&mut ledger);
        ledger.waiting.retain(|waiter| !waiter.admit.is_closed());
        while let Some(waiter) = ledger.waiting.pop_front() {
            let extra = waiter.priority == Priority::Interactive && !ledger.extra_place_taken;
            if !extra && !ledger.has_room_for(waiter.demand) {
                ledger.waiting.push_front(waiter);
                break;
            }
            let held = if extra { Demand { cores: 0, ..waiter.demand } } else { waiter.demand };
            ledger.extra_place_taken |= extra;
            ledger.claimed.cores += held.cores;
            ledger.claimed.bytes += held.bytes;
            admitted.push((waiter.admit, Claim { budget: self.clone(), held }));
        }
        // A claim that finds no receiver is dropped, which takes the lock again.
        drop(ledger);
        for (admit, claim) in admitted {
            let _ = admit.send(claim);
        }
    }
}

/// A job's part of a [`Budget`], given back when dropped.
#[derive(Debug)]
#[must_use = "the claim is given back as soon as it is dropped"]
pub struct Claim {
    budget: Budget,
    /// No cores are held in the extra place.
    held: Demand,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.budget.settle(|ledger| {
            ledger.extra_place_taken &= self.held.cores != 0;
            ledger.claimed.cores -= self.held.cores;
            ledger.claimed.bytes -= self.held.bytes;
        });
    }
}
