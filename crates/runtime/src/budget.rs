//! Admission of jobs against limits on cores and memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{oneshot, watch};

use crate::{Priority, lock};

/// How long a long job runs before it gives short work another turn.
const TURN: Duration = Duration::from_millis(250);
/// A short job that has run this long may be stuck on a drive, so no long job waits for it.
const OVERDUE_AFTER: Duration = Duration::from_secs(2);

/// So many streams always have a place, and more only while memory allows.
const LEAST_STREAMS: usize = 2;
const MOST_STREAMS: usize = 4;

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
/// - One extra place is kept for an interactive job, which therefore never waits for a batch, and
///   a few for [streams](Self::admit_stream).
/// - A [long job](Self::run_long) takes turns with the others, and holds no core while it is
///   paused. It cannot give back its memory, so one short job at a time may go over that limit.
///   Beside a short job that is overdue, it takes the cores that are left.
#[derive(Clone, Debug)]
pub struct Budget(Arc<Mutex<Ledger>>);

/// What a claim is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    Short(Priority),
    /// The place kept for an interactive job.
    ExtraPlace,
    Stream,
    Reserved,
    /// A long job's memory, and the right to take turns on its cores.
    Long,
    /// One of those turns.
    Turn,
}

#[derive(Debug, Default)]
struct Ledger {
    limit: Demand,
    claims: Vec<Held>,
    waiting: VecDeque<Waiter>,
    /// Whether long jobs should end their turns.
    is_turn_wanted: watch::Sender<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Held {
    purpose: Purpose,
    demand: Demand,
    since: Instant,
}

#[derive(Debug)]
struct Waiter {
    purpose: Purpose,
    demand: Demand,
    admit: oneshot::Sender<Claim>,
}

impl Purpose {
    fn is_short(self) -> bool {
        matches!(self, Self::Short(_))
    }

    fn holds_cores(self) -> bool {
        matches!(self, Self::Short(_) | Self::Turn)
    }
}

impl Ledger {
    fn total(&self, is_counted: impl Fn(Purpose) -> bool) -> Demand {
        let counted = self.claims.iter().filter(|held| is_counted(held.purpose));
        counted.fold(Demand::default(), |sum, Held { demand, .. }| Demand {
            cores: sum.cores + demand.cores,
            bytes: sum.bytes.saturating_add(demand.bytes),
        })
    }

    fn claimed(&self) -> Demand {
        Demand { cores: self.total(Purpose::holds_cores).cores, bytes: self.total(|_| true).bytes }
    }

    fn count(&self, purpose: Purpose) -> usize {
        self.claims.iter().filter(|held| held.purpose == purpose).count()
    }

    fn has_place_for_stream(&self, demand: Demand) -> bool {
        let streams = self.count(Purpose::Stream);
        streams < LEAST_STREAMS
            || (streams < MOST_STREAMS && self.has_bytes_for(demand, self.claimed()))
    }

    fn overdue_cores(&self, now: Instant) -> usize {
        let is_overdue = |held: &&Held| held.purpose.is_short() && now - held.since > OVERDUE_AFTER;
        self.claims.iter().filter(is_overdue).map(|held| held.demand.cores).sum()
    }

    fn has_cores_for(&self, demand: Demand, taken: Demand) -> bool {
        taken.cores == 0 || taken.cores + demand.cores <= self.limit.cores
    }

    fn has_bytes_for(&self, demand: Demand, taken: Demand) -> bool {
        demand.bytes == 0 || taken.bytes.saturating_add(demand.bytes) <= self.limit.bytes
    }

    fn has_room_among_long_jobs(&self, demand: Demand) -> bool {
        let long = self.total(|purpose| purpose == Purpose::Long);
        long.cores == 0 || (self.has_cores_for(demand, long) && self.has_bytes_for(demand, long))
    }

    /// Takes out of the line each waiter that may start, with what it is granted.
    ///
    /// A waiter holds up those behind it only if it will start soon. One that waits for a stream or
    /// a long job to end is passed by all but its own kind.
    fn admit_waiters(&mut self) -> Vec<(Held, oneshot::Sender<Claim>)> {
        let now = Instant::now();
        let overdue_cores = self.overdue_cores(now);
        let (mut admitted, mut is_turn_wanted) = (Vec::new(), false);
        let (mut is_line_blocked, mut are_long_jobs_full) = (false, false);
        for waiter in std::mem::take(&mut self.waiting) {
            let Waiter { purpose, mut demand, .. } = waiter;
            if waiter.admit.is_closed() {
                continue;
            }
            if purpose == Purpose::Turn && overdue_cores > 0 {
                demand.cores =
                    demand.cores.min(self.limit.cores.saturating_sub(overdue_cores).max(1));
            }
            are_long_jobs_full |=
                purpose == Purpose::Long && !self.has_room_among_long_jobs(demand);
            let granted = match purpose {
                Purpose::Short(Priority::Interactive) if self.count(Purpose::ExtraPlace) == 0 => {
                    Some(Purpose::ExtraPlace)
                }
                Purpose::Stream => self.has_place_for_stream(demand).then_some(purpose),
                Purpose::Long if are_long_jobs_full => None,
                _ if is_line_blocked => None,
                _ => {
                    let (claimed, short) = (self.claimed(), self.total(Purpose::is_short));
                    let has_cores = purpose == Purpose::Long || self.has_cores_for(demand, claimed);
                    let has_bytes = short.cores == 0 || self.has_bytes_for(demand, claimed);
                    // With half of the cores, short work has its share.
                    is_turn_wanted =
                        !has_cores && 2 * (short.cores - overdue_cores) < self.limit.cores;
                    is_line_blocked = !(has_cores && has_bytes);
                    (!is_line_blocked).then_some(purpose)
                }
            };
            match granted {
                Some(purpose) => {
                    let held = Held { purpose, demand, since: now };
                    self.claims.push(held);
                    admitted.push((held, waiter.admit));
                }
                None => self.waiting.push_back(waiter),
            }
        }
        let set = |was: &mut bool| std::mem::replace(was, is_turn_wanted) != is_turn_wanted;
        self.is_turn_wanted.send_if_modified(set);
        admitted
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
        BudgetUse { limit: ledger.limit, claimed: ledger.claimed(), waiting: ledger.waiting.len() }
    }

    /// The cores each of `jobs` jobs of `bytes` should ask for, so that together they fill the
    /// core limit even when memory or their number lets only a few run at once.
    pub fn fair_cores(&self, jobs: usize, bytes: u64) -> usize {
        let limit = lock(&self.0).limit;
        let fit_in_memory = usize::try_from(limit.bytes / bytes.max(1)).unwrap_or(usize::MAX);
        (limit.cores / jobs.min(fit_in_memory).max(1)).max(1)
    }

    /// Waits until a short job may run. Dropping the future gives up its place in the line.
    ///
    /// A short job must not ask for a second claim while it holds one.
    pub async fn admit(&self, demand: Demand, priority: Priority) -> Claim {
        self.wait_for(Purpose::Short(priority), demand).await
    }

    /// Counts memory against the budget at once, for work that cannot wait and that its caller
    /// keeps few. Other jobs make room for it as they end.
    pub fn reserve(&self, bytes: u64) -> Claim {
        let demand = Demand { cores: 0, bytes };
        let held = Held { purpose: Purpose::Reserved, demand, since: Instant::now() };
        lock(&self.0).claims.push(held);
        Claim { budget: self.clone(), held }
    }

    /// Waits for one of the few places that are kept for work which goes at a person's pace, such as
    /// playback. It takes no core from the others, however long it lasts.
    pub async fn admit_stream(&self, demand: Demand) -> Claim {
        self.wait_for(Purpose::Stream, demand).await
    }

    /// Runs a job that may last for hours, once there is room.
    ///
    /// It gives up its cores while `paused` is true, and for a turn whenever other work lacks
    /// them. `set_suspended` is told so, and must stop the job's children or let them go on. `work`
    /// itself is still polled, so it may wait for short jobs of its own.
    pub async fn run_long<T>(
        &self,
        demand: Demand,
        mut paused: watch::Receiver<bool>,
        set_suspended: impl Fn(bool),
        work: impl Future<Output = T>,
    ) -> T {
        let _memory = self.wait_for(Purpose::Long, demand).await;
        let cores = Demand { bytes: 0, ..demand };
        let mut turn = self.next_turn(cores, &mut paused).await;
        let mut is_turn_wanted = lock(&self.0).is_turn_wanted.subscribe();
        let take_turns = async {
            loop {
                let turn_is_over = async {
                    tokio::time::sleep(TURN).await;
                    until(&mut is_turn_wanted, true).await;
                };
                tokio::select! {
                    () = turn_is_over => {}
                    () = self.watch_for_overdue() => {}
                    () = until(&mut paused, true) => {}
                }
                set_suspended(true);
                drop(turn);
                turn = self.next_turn(cores, &mut paused).await;
                set_suspended(false);
            }
        };
        tokio::select! {
            biased;
            never = take_turns => never,
            output = work => output,
        }
    }

    async fn next_turn(&self, cores: Demand, paused: &mut watch::Receiver<bool>) -> Claim {
        loop {
            until(paused, false).await;
            tokio::select! {
                biased;
                () = until(paused, true) => {}
                turn = self.wait_for(Purpose::Turn, cores) => return turn,
                () = self.watch_for_overdue() => {}
            }
        }
    }

    /// Never ends. A job becomes overdue with no event to say so.
    async fn watch_for_overdue(&self) {
        loop {
            tokio::time::sleep(TURN).await;
            self.settle(|_| ());
        }
    }

    async fn wait_for(&self, purpose: Purpose, demand: Demand) -> Claim {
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
            let place = match purpose {
                Purpose::Short(Priority::Interactive) => {
                    ledger.waiting.partition_point(|other| other.purpose == purpose)
                }
                _ => ledger.waiting.len(),
            };
            ledger.waiting.insert(place, Waiter { purpose, demand, admit });
        });
        admitted.await.expect("a waiter leaves the line only when it is admitted or gone")
    }

    /// Applies a change, then admits every waiter that now fits.
    fn settle(&self, change: impl FnOnce(&mut Ledger)) {
        let mut ledger = lock(&self.0);
        change(&mut ledger);
        let admitted = ledger.admit_waiters();
        // A claim that finds no receiver is dropped, which takes the lock again.
        drop(ledger);
        for (held, admit) in admitted {
            let _ = admit.send(Claim { budget: self.clone(), held });
        }
    }
}

/// Waits for ever if the flag can no longer change.
async fn until(flag: &mut watch::Receiver<bool>, wanted: bool) {
    if flag.wait_for(|&now| now == wanted).await.is_err() {
        std::future::pending().await
    }
}

/// A job's part of a [`Budget`], given back when dropped.
#[derive(Debug)]
#[must_use = "the claim is given back as soon as it is dropped"]
pub struct Claim {
    budget: Budget,
    held: Held,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.budget.settle(|ledger| {
            if let Some(at) = ledger.claims.iter().position(|claim| *claim == self.held) {
                ledger.claims.swap_remove(at);
            }
        });
    }
}
