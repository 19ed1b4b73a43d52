//! Budgets and I/O permits.

#![allow(clippy::unwrap_used)]

use std::collections::HashSet;
use std::pin::{Pin, pin};
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::Duration;

use rushes_runtime::Priority::{Background, Interactive};
use rushes_runtime::*;
use tokio::sync::watch;

fn poll<F: Future>(future: Pin<&mut F>) -> Option<F::Output> {
    match future.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

fn try_admit(budget: &Budget, cores: usize, bytes: u64, priority: Priority) -> Option<Claim> {
    poll(pin!(budget.admit(Demand { cores, bytes }, priority)))
}

#[test]
fn memory_limits_jobs_even_when_cores_are_free() {
    let budget = Budget::new(Demand { cores: 8, bytes: 100 });
    let first = try_admit(&budget, 1, 60, Background).unwrap();
    assert!(try_admit(&budget, 1, 60, Background).is_none());
    drop(first);
    assert!(try_admit(&budget, 1, 60, Background).is_some());
    assert_eq!(budget.fair_cores(100, 45), 4, "two jobs fit, so each gets half the cores");
}

#[test]
fn a_job_larger_than_the_budget_runs_alone_and_is_not_starved() {
    let budget = Budget::new(Demand { cores: 8, bytes: 100 });
    let small = try_admit(&budget, 1, 10, Background).unwrap();
    let mut huge = pin!(budget.admit(Demand { cores: 1, bytes: 500 }, Background));
    assert!(poll(huge.as_mut()).is_none());
    assert!(try_admit(&budget, 1, 10, Background).is_none(), "no overtaking");
    drop(small);
    let _huge = poll(huge).unwrap();
    assert!(try_admit(&budget, 1, 1, Background).is_none());
}

#[test]
fn a_waiting_job_holds_nothing_and_can_leave_the_line() {
    let budget = Budget::new(Demand { cores: 2, bytes: 100 });
    let _running = try_admit(&budget, 1, 60, Background).unwrap();
    let mut blocked = Box::pin(budget.admit(Demand { cores: 1, bytes: 60 }, Background));
    let mut behind = pin!(budget.admit(Demand { cores: 1, bytes: 10 }, Background));
    assert!(poll(blocked.as_mut()).is_none() && poll(behind.as_mut()).is_none());
    assert_eq!(budget.usage().claimed, Demand { cores: 1, bytes: 60 });
    drop(blocked);
    assert!(poll(behind).is_some());
}

#[test]
fn cores_limit_the_batch_and_one_place_is_kept_for_a_person() {
    let budget = Budget::new(Demand { cores: 2, bytes: 100 });
    let _batch = [(); 2].map(|()| try_admit(&budget, 1, 1, Background).unwrap());
    assert!(try_admit(&budget, 1, 1, Background).is_none());
    let urgent = try_admit(&budget, 1, 1, Interactive).unwrap();
    assert!(try_admit(&budget, 1, 1, Interactive).is_none());
    drop(urgent);
    assert!(try_admit(&budget, 1, 1, Interactive).is_some());
    budget.set_cores(3);
    assert!(try_admit(&budget, 1, 1, Background).is_some());
}

#[test]
fn a_stream_takes_neither_a_core_nor_the_place_of_a_frame() {
    let budget = Budget::new(Demand { cores: 1, bytes: 100 });
    let demand = Demand { cores: 1, bytes: 1 };
    let playing = poll(pin!(budget.admit_stream(demand))).unwrap();
    let _in_another_window =
        poll(pin!(budget.admit_stream(Demand { bytes: 99, ..demand }))).unwrap();
    let mut next = pin!(budget.admit_stream(demand));
    assert!(poll(next.as_mut()).is_none());
    let _batch = try_admit(&budget, 1, 1, Background).unwrap();
    assert!(try_admit(&budget, 1, 1, Interactive).is_some());
    drop(playing);
    assert!(poll(next).is_some());
}

/// A long job that never ends, and whether it is suspended once it has begun.
fn start_long(
    budget: &Budget,
    demand: Demand,
    paused: &watch::Sender<bool>,
) -> watch::Receiver<Option<bool>> {
    let (budget, paused, (state, seen)) =
        (budget.clone(), paused.subscribe(), watch::channel(None));
    tokio::spawn(async move {
        let set_suspended = |is_suspended| _ = state.send(Some(is_suspended));
        let work = async {
            set_suspended(false);
            std::future::pending::<()>().await;
        };
        budget.run_long(demand, paused, set_suspended, work).await;
    });
    seen
}

/// The limit only ends a test that would otherwise hang.
async fn eventually<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future).await.expect("it hangs")
}

async fn becomes(job: &mut watch::Receiver<Option<bool>>, is_suspended: bool) {
    eventually(job.wait_for(|&state| state == Some(is_suspended))).await.unwrap();
}

#[tokio::test]
async fn short_work_gets_a_turn_beside_a_long_job_that_has_every_core_and_byte() {
    let (budget, paused) =
        (Budget::new(Demand { cores: 1, bytes: 100 }), watch::Sender::new(false));
    let mut running = start_long(&budget, Demand { cores: 1, bytes: 100 }, &paused);
    becomes(&mut running, false).await;
    let next = start_long(&budget, Demand { cores: 1, bytes: 1 }, &paused);
    for _ in 0..3 {
        let short = eventually(budget.admit(Demand { cores: 1, bytes: 10 }, Background)).await;
        assert_eq!((*running.borrow(), budget.usage().claimed.cores), (Some(true), 1));
        drop(short);
        assert!(try_admit(&budget, 1, 10, Background).is_none(), "the long job is next");
        becomes(&mut running, false).await;
    }
    assert_eq!(*next.borrow(), None, "a turn is no room for another long job");
}

#[tokio::test]
async fn a_paused_job_keeps_its_memory_and_no_core() {
    let (budget, paused) =
        (Budget::new(Demand { cores: 2, bytes: 100 }), watch::Sender::new(false));
    let mut job = start_long(&budget, Demand { cores: 2, bytes: 50 }, &paused);
    becomes(&mut job, false).await;
    paused.send_replace(true);
    becomes(&mut job, true).await;
    assert_eq!(budget.usage().claimed, Demand { cores: 0, bytes: 50 });
    paused.send_replace(false);
    becomes(&mut job, false).await;
    assert_eq!(budget.usage().claimed, Demand { cores: 2, bytes: 50 });
}

#[tokio::test]
async fn a_short_job_that_hangs_stops_neither_a_long_job_nor_other_short_ones() {
    for cores in [2, 8] {
        let (budget, paused) =
            (Budget::new(Demand { cores, bytes: 100 }), watch::Sender::new(false));
        let mut long = start_long(&budget, Demand { cores, bytes: 1 }, &paused);
        becomes(&mut long, false).await;
        let admit_short = || eventually(budget.admit(Demand { cores: 1, bytes: 1 }, Background));
        let _hung = admit_short().await;
        for _ in 0..2 {
            becomes(&mut long, false).await;
            assert_eq!(budget.usage().claimed.cores, cores);
            drop(admit_short().await);
        }
    }
}

#[tokio::test]
async fn a_long_job_may_wait_for_a_short_one_of_its_own() {
    let (budget, demand) =
        (Budget::new(Demand { cores: 1, bytes: 1 }), Demand { cores: 1, bytes: 1 });
    let work = async { drop(budget.admit(demand, Background).await) };
    eventually(budget.run_long(demand, watch::channel(false).1, drop, work)).await;
    assert_eq!((budget.usage().claimed, budget.usage().waiting), (Demand::default(), 0));
}

#[tokio::test]
async fn a_read_that_nobody_polls_holds_up_no_other() {
    let pool = IoPool::new(1, Duration::from_secs(600));
    let drive = pool.drive(1);
    let mut neglected = [1, 2].map(|number| Box::pin(drive.run(move || number)));
    let first = neglected.each_mut().map(|read| poll(read.as_mut()));
    assert_eq!(eventually(drive.run(|| 3)).await, Ok(3));
    for ((read, first), number) in neglected.into_iter().zip(first).zip(1..) {
        assert_eq!(if let Some(first) = first { first } else { read.await }, Ok(number));
    }
}

#[tokio::test]
async fn a_drive_is_not_dead_because_a_slow_read_was_given_up() {
    let pool = IoPool::new(1, Duration::from_secs(600));
    let (drive, (revive, revived)) = (pool.drive(1), mpsc::sync_channel::<()>(0));
    let hasty = Duration::from_millis(1);
    assert_eq!(drive.run_within(hasty, move || revived.recv()).await, Err(Stalled::Read(hasty)));
    // However long this waits, it is for a permit, and ends in no error.
    let mut next = pin!(drive.run(|| 7));
    assert!(tokio::time::timeout(Duration::from_millis(600), &mut next).await.is_err());
    drop(revive);
    assert_eq!(eventually(next).await, Ok(7));
}

/// Starts reads that hang until the returned senders are dropped.
fn hang(
    drive: &Drive,
    reads: usize,
) -> (Vec<mpsc::SyncSender<()>>, tokio::task::JoinSet<Result<bool, Stalled>>) {
    let mut outcomes = tokio::task::JoinSet::new();
    let start = |_| {
        let (revive, revived) = mpsc::sync_channel::<()>(0);
        let drive = drive.clone();
        outcomes.spawn(async move { drive.run(move || revived.recv().is_ok()).await });
        revive
    };
    ((0..reads).map(start).collect(), outcomes)
}

async fn reaches(pool: &IoPool, in_use: usize, waiting: usize) {
    eventually(async {
        while (pool.usage().in_use, pool.usage().waiting) != (in_use, waiting) {
            tokio::task::yield_now().await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_hung_drive_leaves_permits_for_the_others() {
    let pool = IoPool::new(4, Duration::from_secs(600));
    let _hung = hang(&pool.drive(1), 50);
    reaches(&pool, 3, 47).await;
    assert_eq!(eventually(pool.drive(2).run(|| 7)).await, Ok(7));
}

#[tokio::test]
async fn threads_left_over_from_a_burst_are_kept_alive_by_no_later_read() {
    let pool = IoPool::new(8, Duration::from_secs(600));
    let burst = hang(&pool.drive(1), 6);
    reaches(&pool, 6, 0).await;
    drop(burst.0);
    let mut threads = HashSet::new();
    for _ in 0..20 {
        reaches(&pool, 0, 0).await;
        threads.insert(eventually(pool.drive(1).run(|| thread::current().id())).await.unwrap());
    }
    assert_eq!(threads.len(), 1);
}

#[tokio::test]
async fn stuck_threads_are_written_off_and_the_drive_recovers() {
    let deadline = Duration::from_millis(500);
    let pool = IoPool::new(1, deadline);
    let dead = pool.drive(1);
    let (revive, outcomes) = hang(&dead, 2);
    let outcomes = outcomes.join_all().await;
    assert!(
        [Stalled::Read(deadline), Stalled::Drive].iter().all(|&it| outcomes.contains(&Err(it)))
    );
    assert_eq!(eventually(pool.drive(2).run_within(Duration::MAX, || 7)).await, Ok(7));
    drop(revive);
    eventually(async { while dead.run(|| ()).await.is_err() {} }).await;
    assert_eq!(eventually(dead.run_within(Duration::MAX, || 8)).await, Ok(8));
}

#[tokio::test]
async fn the_heartbeat_ends_on_the_final_count() {
    let (progress, has_published) = (Progress::default(), tokio::sync::Notify::new());
    let mut published = Vec::new();
    let work = async {
        progress.add_found(10_000);
        has_published.notified().await;
        progress.complete_discovery();
        (0..10_000).for_each(|_| progress.add_done(1));
    };
    let publish = || {
        published.push(progress.snapshot());
        has_published.notify_one();
    };
    heartbeat(work, publish).await;
    let (first, last) = (published[0], published[published.len() - 1]);
    assert_eq!((first.done, first.discovery_complete), (0, false));
    assert_eq!((last.done, last.discovery_complete), (10_000, true));
}
