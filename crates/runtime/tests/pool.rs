//! The decode pool is one per process, so these tests take turns.

#![allow(clippy::unwrap_used)]

use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Waker};
use std::time::Duration;

use rushes_runtime::*;

static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(60);

/// Occupies a pool thread until the sender is dropped, and then does something.
fn occupy_thread(then: impl FnOnce() + Send + 'static) -> mpsc::SyncSender<()> {
    let (release, released) = mpsc::sync_channel::<()>(0);
    spawn_decode(move || {
        while released.recv().is_ok() {}
        then();
    });
    release.send(()).unwrap();
    release
}

fn occupy_pool() -> Vec<mpsc::SyncSender<()>> {
    (0..pool_threads()).map(|_| occupy_thread(|| ())).collect()
}

/// Polls a future once.
fn is_pending(future: Pin<&mut impl Future>) -> bool {
    future.poll(&mut Context::from_waker(Waker::noop())).is_pending()
}

#[tokio::test]
async fn a_panic_is_the_handles_error_and_the_pool_goes_on() {
    let _turn = TURN.lock().await;
    for round in 0..=pool_threads() {
        let outcome = spawn_decode(move || -> () { panic!("bad tile {round}") }).await;
        assert_eq!(outcome, Err(JoinError::Panicked(format!("bad tile {round}"))));
    }
    let name = spawn_decode(|| std::thread::current().name().map(str::to_owned)).await;
    assert!(name.unwrap().unwrap().starts_with("rushes-dec-"));
}

#[tokio::test]
async fn interactive_work_overtakes_the_batch() {
    let _turn = TURN.lock().await;
    let mut occupied = occupy_pool();
    let order = Arc::new(Mutex::new(Vec::new()));
    let record = |priority| {
        let order = order.clone();
        spawn_decode_at(priority, move || lock(&order).push(priority))
    };
    let mut handles: Vec<_> = (0..20).map(|_| record(Priority::Background)).collect();
    handles.push(record(Priority::Interactive));
    occupied.pop();
    for handle in handles {
        handle.await.unwrap();
    }
    assert_eq!(lock(&order)[0], Priority::Interactive);
}

#[tokio::test]
async fn aborting_withdraws_work_that_has_not_started() {
    let _turn = TURN.lock().await;
    let occupied = occupy_pool();
    let ran = Arc::new(AtomicBool::new(false));
    let unit = || {
        let ran = ran.clone();
        move || ran.store(true, SeqCst)
    };
    let handle = spawn_decode(unit());
    handle.abort();
    let batch = decode_all(Priority::Background, [unit(), unit()]);
    assert!(is_pending(pin!(batch)));
    assert_eq!(Arc::strong_count(&ran), 1, "withdrawn work frees what it captured");

    drop(occupied);
    assert_eq!(handle.await, Err(JoinError::Aborted));
    assert!(AppTasks::new().shutdown(PATIENCE).await);
    assert!(!ran.load(SeqCst));
}

#[tokio::test]
async fn the_background_limit_bounds_units_in_flight() {
    let _turn = TURN.lock().await;
    set_background_limit(1);
    let running = Arc::new(AtomicUsize::new(1));
    let in_first = running.clone();
    let first = occupy_thread(move || _ = in_first.fetch_sub(1, SeqCst));
    let units = (0..20).map(|index| {
        let running = running.clone();
        move || {
            let at_once = running.fetch_add(1, SeqCst) + 1;
            std::thread::yield_now();
            running.fetch_sub(1, SeqCst);
            (index, at_once)
        }
    });
    let mut batch = pin!(decode_all(Priority::Background, units));
    assert!(is_pending(batch.as_mut()));
    // Another thread comes for this, and must leave without taking any of the batch.
    spawn_decode_at(Priority::Interactive, || ()).await.unwrap();
    let others_leave = async {
        while pool_use().busy_threads > 1 {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(PATIENCE, others_leave).await.unwrap();
    assert_eq!(pool_use().queued_units, 20);

    drop(first);
    let results = batch.await.unwrap();
    set_background_limit(usize::MAX);
    assert_eq!(results, (0..20).map(|index| (index, 1)).collect::<Vec<_>>());
}

#[tokio::test]
async fn shutdown_lets_tasks_tidy_up_and_covers_the_pool() {
    let _turn = TURN.lock().await;
    let (tasks, finished) = (AppTasks::new(), Arc::new(AtomicUsize::new(0)));
    let (in_task, in_pool) = (finished.clone(), finished.clone());
    let (release_task, released) = tokio::sync::oneshot::channel();
    let task = tasks.spawn_cancellable(|cancel| async move {
        cancel.cancelled().await;
        released.await.unwrap();
        in_task.fetch_add(1, SeqCst);
    });
    let mut shutdown = pin!(tasks.shutdown(PATIENCE));
    assert!(is_pending(shutdown.as_mut()), "it waits for the task");

    let unit = occupy_thread(move || _ = in_pool.fetch_add(1, SeqCst));
    release_task.send(()).unwrap();
    task.await.unwrap();
    assert!(is_pending(shutdown.as_mut()), "it waits for the pool");

    drop(unit);
    assert!(shutdown.await);
    assert_eq!(finished.load(SeqCst), 2);
}

#[tokio::test]
async fn shutdown_waits_for_tidying_that_a_destructor_gave_up_on() {
    let _turn = TURN.lock().await;
    let (release, released) = mpsc::sync_channel::<()>(0);
    IoPool::new(1, PATIENCE).drive(0).tidy(move || _ = released.recv());
    let tasks = AppTasks::new();
    let mut shutdown = pin!(tasks.shutdown(PATIENCE));
    assert!(is_pending(shutdown.as_mut()));
    drop(release);
    assert!(shutdown.await);
}

#[tokio::test]
async fn shutdown_gives_up_on_a_stuck_task() {
    let tasks = AppTasks::new();
    tasks.spawn_cancellable(|_| std::future::pending::<()>());
    assert!(!tasks.shutdown(Duration::from_millis(20)).await);
}
