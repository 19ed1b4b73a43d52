//! Reads from drives that can hang.
//!
//! A read on a dead network share cannot be interrupted. It can only be walked away from, so
//! these reads have threads of their own: a stuck one is written off and replaced, and never
//! costs Tokio a blocking thread.
//!
//! Permits belong to those threads and never to a future. A semaphore would hand one to a future
//! that nobody is polling, and everything behind it would wait for ever.

use std::collections::{HashMap, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::lock;
use crate::tasks::OwedTidying;

const IDLE_THREAD_LIFE: Duration = Duration::from_secs(10);
const DEAD_DRIVE_CHECK: Duration = Duration::from_millis(250);

/// A read that did not return in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stalled {
    /// This read passed the deadline. Others on the drive may still work.
    #[error("the drive did not answer within {} s", .0.as_secs())]
    Read(Duration),
    /// Every permit of the drive is held by a stuck read, so this one was not started.
    #[error("the drive has stopped answering")]
    Drive,
}

/// An [`IoPool`] at one moment.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct IoUse {
    /// The limit on reads at once.
    pub permits: usize,
    /// Reads that hold a permit.
    pub in_use: usize,
    /// Reads that wait for one.
    pub waiting: usize,
}

/// A fixed number of permits for blocking reads, shared by all drives.
#[derive(Clone)]
pub struct IoPool(Arc<Shared>);

struct Shared {
    deadline: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    permits: usize,
    permits_per_drive: usize,
    in_use: usize,
    /// Those with a read that waits or runs.
    drives: HashMap<u64, DriveReads>,
    last_id: u64,
    /// What wakes each idle thread. The last is woken first, so that those left over from a burst
    /// get no work, and end.
    idle_threads: Vec<Arc<Condvar>>,
    /// Threads that were started or woken, and have yet to look for a read.
    waking_threads: usize,
}

#[derive(Default)]
struct DriveReads {
    waiting: VecDeque<Waiting>,
    running: Vec<Running>,
}

struct Waiting {
    id: u64,
    stuck_after: Duration,
    work: Box<dyn FnOnce() + Send>,
}

struct Running {
    id: u64,
    since: Instant,
    stuck_after: Duration,
    /// Nobody waits for it, so it keeps its drive's permit and has given back the pool's.
    is_written_off: bool,
}

impl IoPool {
    /// Allows `permits` reads at once, and gives up on one after `deadline`.
    pub fn new(permits: usize, deadline: Duration) -> Self {
        let permits = permits.max(1);
        let state = State { permits, permits_per_drive: permits - permits / 4, ..State::default() };
        Self(Arc::new(Shared { deadline, state: Mutex::new(state) }))
    }

    /// The drive known by `key`. It may use three quarters of the permits, so that the others
    /// keep moving from the moment it hangs.
    pub fn drive(&self, key: u64) -> Drive {
        Drive { shared: self.0.clone(), key }
    }

    /// Samples the pool.
    pub fn usage(&self) -> IoUse {
        let state = lock(&self.0.state);
        let waiting = state.drives.values().map(|drive| drive.waiting.len()).sum();
        IoUse { permits: state.permits, in_use: state.in_use, waiting }
    }
}

/// One drive's access to an [`IoPool`].
#[derive(Clone)]
pub struct Drive {
    shared: Arc<Shared>,
    key: u64,
}

impl Drive {
    /// Runs `read` on an I/O thread when there is a permit. A panic in `read` is resumed here.
    pub async fn run<T: Send + 'static>(
        &self,
        read: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Stalled> {
        self.run_within(self.shared.deadline, read).await
    }

    /// Runs clearing up from a destructor, which cannot await. It blocks until that is done, but on
    /// a slow drive only for a moment, after which it is [owed](OwedTidying).
    pub fn tidy(&self, work: impl FnOnce() + Send + 'static) {
        let (done, finished) = std::sync::mpsc::sync_channel(1);
        let owed = OwedTidying::default();
        let tidy = move || (work(), drop(owed), done.send(()));
        if std::thread::Builder::new().name("rushes-tidy".into()).spawn(tidy).is_ok() {
            let _ = finished.recv_timeout(DEAD_DRIVE_CHECK);
        }
    }

    /// [`run`](Self::run) with a deadline of its own, which starts when the read does.
    pub async fn run_within<T: Send + 'static>(
        &self,
        deadline: Duration,
        read: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Stalled> {
        let (sender, mut result) = oneshot::channel();
        let work = Box::new(move || drop(sender.send(panic::catch_unwind(AssertUnwindSafe(read)))));
        let ticket = self.submit(deadline, work);
        let mut wait = deadline;
        loop {
            match timeout(wait.min(DEAD_DRIVE_CHECK), &mut result).await {
                Ok(outcome) => {
                    // Its thread gives the permits back.
                    std::mem::forget(ticket);
                    let outcome = outcome.expect("only its ticket withdraws a read");
                    return Ok(outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)));
                }
                Err(_) => wait = ticket.time_left(deadline)?,
            }
        }
    }

    fn submit(&self, deadline: Duration, work: Box<dyn FnOnce() + Send>) -> Ticket<'_> {
        let mut state = lock(&self.shared.state);
        state.last_id += 1;
        // A drive is not dead because it was too slow for one hasty question.
        let (id, stuck_after) = (state.last_id, deadline.max(self.shared.deadline));
        let read = Waiting { id, stuck_after, work };
        state.drives.entry(self.key).or_default().waiting.push_back(read);
        self.shared.wake_thread(state);
        Ticket { drive: self, id }
    }
}

/// A read's place in the pool. Dropping it withdraws the read, or writes it off if it has begun.
struct Ticket<'a> {
    drive: &'a Drive,
    id: u64,
}

impl Ticket<'_> {
    fn time_left(&self, deadline: Duration) -> Result<Duration, Stalled> {
        let state = lock(&self.drive.shared.state);
        let Some(drive) = state.drives.get(&self.drive.key) else { return Ok(deadline) };
        if let Some(read) = drive.running.iter().find(|read| read.id == self.id) {
            return deadline.checked_sub(read.since.elapsed()).ok_or(Stalled::Read(deadline));
        }
        let stuck = drive.running.iter().filter(|read| read.since.elapsed() >= read.stuck_after);
        if stuck.count() >= state.permits_per_drive { Err(Stalled::Drive) } else { Ok(deadline) }
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.drive.shared.state);
        let Some(drive) = state.drives.get_mut(&self.drive.key) else { return };
        if let Some(read) = drive.running.iter_mut().find(|read| read.id == self.id) {
            read.is_written_off = true;
            state.in_use -= 1;
            self.drive.shared.wake_thread(state);
        } else if let Ok(at) = drive.waiting.binary_search_by_key(&self.id, |read| read.id) {
            // What it captured may block as it is dropped, so the lock goes first.
            let _withdrawn = drive.waiting.remove(at);
            state.forget_if_idle(self.drive.key);
            drop(state);
        }
    }
}

impl State {
    /// How many reads could start now.
    fn startable(&self) -> usize {
        let of_drive =
            |it: &DriveReads| it.waiting.len().min(self.permits_per_drive - it.running.len());
        self.drives.values().map(of_drive).sum::<usize>().min(self.permits - self.in_use)
    }

    /// Takes the permits for the oldest read that can start, and gives it with its drive's key.
    fn start_next(&mut self) -> Option<(u64, Waiting)> {
        let has_room = |drive: &DriveReads| {
            self.in_use < self.permits && drive.running.len() < self.permits_per_drive
        };
        let (&key, drive) = (self.drives.iter_mut())
            .filter(|(_, drive)| has_room(drive) && !drive.waiting.is_empty())
            .min_by_key(|(_, drive)| drive.waiting[0].id)?;
        let read @ Waiting { id, stuck_after, .. } = drive.waiting.pop_front()?;
        let since = Instant::now();
        drive.running.push(Running { id, since, stuck_after, is_written_off: false });
        self.in_use += 1;
        Some((key, read))
    }

    fn finish(&mut self, key: u64, id: u64) {
        let running = self.drives.get_mut(&key).map(|drive| &mut drive.running);
        let read = running.and_then(|reads| reads.extract_if(.., |read| read.id == id).next());
        self.in_use -= usize::from(read.is_some_and(|read| !read.is_written_off));
        self.forget_if_idle(key);
    }

    fn forget_if_idle(&mut self, key: u64) {
        if self.drives.get(&key).is_some_and(|it| it.waiting.is_empty() && it.running.is_empty()) {
            self.drives.remove(&key);
        }
    }
}

impl Shared {
    /// Finds a thread for a read that has just become able to start.
    fn wake_thread(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        if state.startable() <= state.waking_threads {
            return;
        }
        if let Some(alarm) = state.idle_threads.pop() {
            state.waking_threads += 1;
            drop(state);
            alarm.notify_one();
        } else {
            let (shared, builder) = (self.clone(), std::thread::Builder::new());
            // If no thread can be had, the read waits for one that exists.
            let spawned = builder.name("rushes-io".into()).spawn(move || shared.serve());
            state.waking_threads += usize::from(spawned.is_ok());
        }
    }

    fn serve(&self) {
        let alarm = Arc::new(Condvar::new());
        let is_own = |it: &Arc<Condvar>| Arc::ptr_eq(it, &alarm);
        let is_idle = |state: &mut State| state.idle_threads.iter().any(is_own);
        let mut state = lock(&self.state);
        while !is_idle(&mut state) {
            state.waking_threads -= 1;
            while let Some((key, read)) = state.start_next() {
                drop(state);
                (read.work)();
                state = lock(&self.state);
                state.finish(key, read.id);
            }
            state.idle_threads.push(alarm.clone());
            (state, _) = alarm
                .wait_timeout_while(state, IDLE_THREAD_LIFE, is_idle)
                .unwrap_or_else(PoisonError::into_inner);
        }
        state.idle_threads.retain(|it| !is_own(it));
    }
}
