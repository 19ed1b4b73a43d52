//! Reads from drives that can hang.
//!
//! A read on a dead network share cannot be interrupted. It can only be walked away from, so
//! these reads have threads of their own: a stuck one is written off and replaced, and never
//! costs Tokio a blocking thread.

use std::collections::{HashMap, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::timeout;

use crate::lock;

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

/// A fixed number of permits for blocking reads, shared by all drives.
#[derive(Clone)]
pub struct IoPool {
    shared: Arc<Shared>,
    lanes: Arc<Mutex<HashMap<u64, Arc<Lane>>>>,
}

struct Shared {
    permit_count: usize,
    permits: Semaphore,
    deadline: Duration,
    abandoned: AtomicUsize,
    threads: Mutex<Threads>,
    work_arrived: Condvar,
}

#[derive(Default)]
struct Threads {
    queue: VecDeque<Box<dyn FnOnce() + Send>>,
    alive: usize,
    idle: usize,
}

struct Lane {
    permit_count: usize,
    permits: Arc<Semaphore>,
    abandoned: AtomicUsize,
}

impl IoPool {
    /// Allows `permits` reads at once, and gives up on one after `deadline`.
    pub fn new(permits: usize, deadline: Duration) -> Self {
        let permit_count = permits.max(1);
        let shared = Shared {
            permit_count,
            permits: Semaphore::new(permit_count),
            deadline,
            abandoned: AtomicUsize::new(0),
            threads: Mutex::default(),
            work_arrived: Condvar::new(),
        };
        Self { shared: Arc::new(shared), lanes: Arc::default() }
    }

    /// The drive known by `key`. It may use three quarters of the permits, so that the others
    /// keep moving from the moment it hangs.
    pub fn drive(&self, key: u64) -> Drive {
        let permit_count = self.shared.permit_count - self.shared.permit_count / 4;
        let mut lanes = lock(&self.lanes);
        lanes.retain(|_, lane| Arc::strong_count(lane) > 1);
        let lane = lanes.entry(key).or_insert_with(|| {
            let permits = Arc::new(Semaphore::new(permit_count));
            Arc::new(Lane { permit_count, permits, abandoned: AtomicUsize::new(0) })
        });
        Drive { shared: self.shared.clone(), lane: lane.clone() }
    }
}

/// One drive's access to an [`IoPool`].
#[derive(Clone)]
pub struct Drive {
    shared: Arc<Shared>,
    lane: Arc<Lane>,
}

impl Drive {
    /// Takes a permit, then runs `read` on an I/O thread. A panic in `read` is resumed here.
    pub async fn run<T: Send + 'static>(
        &self,
        read: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Stalled> {
        self.run_within(self.shared.deadline, read).await
    }

    /// Runs clearing up from a destructor, which cannot await. It blocks until that is done, but on
    /// a dead drive only for a moment.
    pub fn tidy(&self, work: impl FnOnce() + Send + 'static) {
        let (done, finished) = std::sync::mpsc::sync_channel(1);
        let tidy = move || (work(), done.send(()));
        if std::thread::Builder::new().name("rushes-tidy".into()).spawn(tidy).is_ok() {
            let _ = finished.recv_timeout(DEAD_DRIVE_CHECK);
        }
    }

    /// [`run`](Self::run) with a deadline of its own.
    pub async fn run_within<T: Send + 'static>(
        &self,
        deadline: Duration,
        read: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Stalled> {
        // The drive's permit stays with the read for as long as it takes; the pool's stays here.
        let drive_permit = self.drive_permit().await?;
        let _pool_permit = self.shared.permits.acquire().await;

        let (sender, result) = oneshot::channel();
        let state = Arc::new(Mutex::new(ReadState::Running));
        let _abandon_unless_done = AbandonOnDrop { drive: self, state: state.clone() };
        self.shared.submit(Box::new(move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(read));
            *lock(&state) = ReadState::Done;
            drop(drive_permit);
            let _ = sender.send(outcome);
        }));
        match timeout(deadline, result).await {
            Ok(Ok(Ok(output))) => Ok(output),
            Ok(Ok(Err(payload))) => panic::resume_unwind(payload),
            Ok(Err(_)) | Err(_) => Err(Stalled::Read(deadline)),
        }
    }

    async fn drive_permit(&self) -> Result<OwnedSemaphorePermit, Stalled> {
        let mut acquire = std::pin::pin!(self.lane.permits.clone().acquire_owned());
        loop {
            if let Ok(permit) = timeout(DEAD_DRIVE_CHECK, &mut acquire).await {
                return permit.map_err(|_| Stalled::Drive);
            }
            if self.lane.abandoned.load(SeqCst) >= self.lane.permit_count {
                return Err(Stalled::Drive);
            }
        }
    }
}

enum ReadState {
    Running,
    Abandoned { _until_it_returns: WrittenOff },
    Done,
}

/// Counts a thread as lost for as long as it lives.
struct WrittenOff(Drive);

impl Drop for WrittenOff {
    fn drop(&mut self) {
        self.0.shared.abandoned.fetch_sub(1, SeqCst);
        self.0.lane.abandoned.fetch_sub(1, SeqCst);
    }
}

struct AbandonOnDrop<'a> {
    drive: &'a Drive,
    state: Arc<Mutex<ReadState>>,
}

impl Drop for AbandonOnDrop<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.state);
        if matches!(*state, ReadState::Running) {
            self.drive.shared.abandoned.fetch_add(1, SeqCst);
            self.drive.lane.abandoned.fetch_add(1, SeqCst);
            *state = ReadState::Abandoned { _until_it_returns: WrittenOff(self.drive.clone()) };
        }
    }
}

impl Shared {
    fn submit(self: &Arc<Self>, read: Box<dyn FnOnce() + Send>) {
        let mut threads = lock(&self.threads);
        threads.queue.push_back(read);
        let allowed = self.permit_count + self.abandoned.load(SeqCst);
        if threads.queue.len() > threads.idle && threads.alive < allowed {
            let shared = self.clone();
            let builder = std::thread::Builder::new().name("rushes-io".into());
            // If no thread can be had, the read waits for one that exists, or for its deadline.
            threads.alive += usize::from(builder.spawn(move || shared.serve()).is_ok());
        }
        drop(threads);
        self.work_arrived.notify_one();
    }

    fn serve(&self) {
        let mut threads = lock(&self.threads);
        loop {
            threads.idle += 1;
            (threads, _) = self
                .work_arrived
                .wait_timeout_while(threads, IDLE_THREAD_LIFE, |threads| threads.queue.is_empty())
                .unwrap_or_else(PoisonError::into_inner);
            threads.idle -= 1;
            let Some(read) = threads.queue.pop_front() else { break };
            drop(threads);
            read();
            threads = lock(&self.threads);
        }
        threads.alive -= 1;
    }
}
