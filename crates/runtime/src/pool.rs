//! The decode pool: fixed Rayon threads behind a two-level queue.
//!
//! Rayon has no priorities, so work waits here and Rayon only runs loops that drain this queue.

use std::any::Any;
use std::collections::VecDeque;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, Weak};
use std::task::{Context, Poll};

use tokio::sync::{Notify, oneshot};

use crate::{Priority, lock};

/// Work that has not started. Whoever takes it out first decides whether it runs.
type Unit = Mutex<Option<Box<dyn FnOnce() + Send>>>;

static POOL: OnceLock<rayon::ThreadPool> = OnceLock::new();
static QUEUE: LazyLock<Mutex<Queue>> = LazyLock::new(Mutex::default);
static WENT_IDLE: Notify = Notify::const_new();

#[derive(Default)]
struct Queue {
    interactive: VecDeque<Arc<Unit>>,
    background: VecDeque<Arc<Unit>>,
    background_limit: Option<usize>,
    headroom: usize,
    running_background: usize,
    drain_loops: usize,
}

impl Queue {
    fn free_background_slots(&self) -> usize {
        let limit = self.background_limit.unwrap_or(usize::MAX);
        let limit = limit.min(pool_threads().saturating_sub(self.headroom)).max(1);
        limit.saturating_sub(self.running_background)
    }

    fn next(&mut self) -> Option<(Arc<Unit>, Priority)> {
        if let Some(unit) = self.interactive.pop_front() {
            return Some((unit, Priority::Interactive));
        }
        if self.free_background_slots() == 0 {
            return None;
        }
        let unit = self.background.pop_front()?;
        self.running_background += 1;
        Some((unit, Priority::Background))
    }

    fn wake_threads(&mut self) {
        let runnable =
            self.interactive.len() + self.background.len().min(self.free_background_slots());
        for _ in 0..runnable.min(pool_threads() - self.drain_loops) {
            self.drain_loops += 1;
            pool().spawn(drain);
        }
    }
}

fn pool() -> &'static rayon::ThreadPool {
    POOL.get_or_init(|| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(pool_threads())
            .thread_name(|index| format!("rushes-dec-{index}"))
            .start_handler(|_| crate::child::lower_thread_priority())
            .build()
            .expect("the system refused to start the decode threads")
    })
}

fn drain() {
    let mut queue = lock(&QUEUE);
    while let Some((unit, priority)) = queue.next() {
        drop(queue);
        let work = lock(&unit).take();
        if let Some(work) = work {
            work();
        }
        queue = lock(&QUEUE);
        queue.running_background -= usize::from(priority == Priority::Background);
    }
    queue.drain_loops -= 1;
    if queue.drain_loops == 0 {
        WENT_IDLE.notify_waiters();
    }
}

/// The pool's size, which never changes: one thread a core, at least 2, or 4 if unknown.
pub fn pool_threads() -> usize {
    static THREADS: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(4, NonZero::get).max(2));
    *THREADS
}

/// Limits how many background units run at once. Interactive work may still use every thread.
pub fn set_background_limit(units: usize) {
    let mut queue = lock(&QUEUE);
    queue.background_limit = Some(units);
    queue.wake_threads();
}

/// Keeps one core clear of background units while it lives, for an interactive child to run on.
#[derive(Debug)]
pub(crate) struct Headroom(());

impl Headroom {
    pub(crate) fn take() -> Self {
        lock(&QUEUE).headroom += 1;
        Self(())
    }
}

impl Drop for Headroom {
    fn drop(&mut self) {
        let mut queue = lock(&QUEUE);
        queue.headroom -= 1;
        queue.wake_threads();
    }
}

/// How busy the pool is at one moment.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PoolUse {
    /// Threads at work.
    pub busy_threads: usize,
    /// Units waiting for a thread.
    pub queued_units: usize,
}

/// Samples the pool.
pub fn pool_use() -> PoolUse {
    let queue = lock(&QUEUE);
    PoolUse {
        busy_threads: queue.drain_loops,
        queued_units: queue.interactive.len() + queue.background.len(),
    }
}

/// Resolves when nothing is queued or running. Dropping a Rayon pool would not wait for that.
pub(crate) async fn idle() {
    loop {
        let went_idle = WENT_IDLE.notified();
        if lock(&QUEUE).drain_loops == 0 {
            return;
        }
        went_idle.await;
    }
}

/// Runs CPU work on the pool at background priority: a drop-in for `spawn_blocking`.
///
/// Running work is never interrupted, so keep it to a few milliseconds, and never wait in it.
pub fn spawn_decode<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    spawn_decode_at(Priority::Background, work)
}

/// [`spawn_decode`] at a chosen priority.
pub fn spawn_decode_at<T: Send + 'static>(
    priority: Priority,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    let (sender, result) = oneshot::channel();
    let unit: Arc<Unit> = Arc::new(Mutex::new(Some(Box::new(move || {
        // A panic that reached Rayon would abort the process.
        let _ = sender.send(catch_unwind(AssertUnwindSafe(work)).map_err(JoinError::from_panic));
    }))));
    let handle = JoinHandle { result, unit: Arc::downgrade(&unit) };
    let mut queue = lock(&QUEUE);
    match priority {
        Priority::Interactive => queue.interactive.push_back(unit),
        Priority::Background => queue.background.push_back(unit),
    }
    queue.wake_threads();
    handle
}

/// Runs every unit on the pool and returns their results in order.
///
/// Units that have not started are withdrawn if one panics or the future is dropped.
pub async fn decode_all<T: Send + 'static>(
    priority: Priority,
    units: impl IntoIterator<Item = impl FnOnce() -> T + Send + 'static>,
) -> Result<Vec<T>, JoinError> {
    struct Withdraw<T>(Vec<JoinHandle<T>>);
    impl<T> Drop for Withdraw<T> {
        fn drop(&mut self) {
            self.0.iter().for_each(JoinHandle::abort);
        }
    }

    let mut handles =
        Withdraw(units.into_iter().map(|unit| spawn_decode_at(priority, unit)).collect());
    let mut results = Vec::with_capacity(handles.0.len());
    // Waiting for the last unit first wakes this task once or twice, not once a unit.
    for handle in handles.0.iter_mut().rev() {
        results.push(handle.await?);
    }
    results.reverse();
    Ok(results)
}

/// The result of work on the pool. As with Tokio's, dropping it leaves the work to run.
#[derive(Debug)]
pub struct JoinHandle<T> {
    result: oneshot::Receiver<Result<T, JoinError>>,
    unit: Weak<Unit>,
}

impl<T> JoinHandle<T> {
    /// Withdraws the work, and frees what it captured, unless it has started.
    pub fn abort(&self) {
        drop(self.unit.upgrade().and_then(|unit| lock(&unit).take()));
    }
}

impl<T> Future for JoinHandle<T> {
    type Output = Result<T, JoinError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.result).poll(context).map(|sent| sent.unwrap_or(Err(JoinError::Aborted)))
    }
}

/// Why work on the pool gave no result.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum JoinError {
    /// It panicked, with this message.
    #[error("the work panicked: {0}")]
    Panicked(String),
    /// It was withdrawn before it started.
    #[error("the work was withdrawn")]
    Aborted,
}

impl JoinError {
    /// The error for a panic that was caught elsewhere.
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or_else(|| payload.downcast_ref::<&str>().copied());
        Self::Panicked(message.unwrap_or("no message").to_owned())
    }
}
