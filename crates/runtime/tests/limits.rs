//! Budgets and I/O permits.

#![allow(clippy::unwrap_used)]

use std::pin::{Pin, pin};
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use rushes_runtime::Priority::{Background, Interactive};
use rushes_runtime::*;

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

#[tokio::test]
async fn a_hung_drive_leaves_permits_for_the_others() {
    let pool = IoPool::new(4, Duration::from_secs(600));
    let _hung = hang(&pool.drive(1), 50);
    tokio::time::sleep(Duration::from_millis(50)).await;
    let healthy = tokio::time::timeout(Duration::from_secs(20), pool.drive(2).run(|| 7)).await;
    assert_eq!(healthy, Ok(Ok(7)));
}

#[tokio::test]
async fn stuck_threads_are_written_off_and_the_drive_recovers() {
    let deadline = Duration::from_millis(500);
    let pool = IoPool::new(1, deadline);
    let dead = pool.drive(1);
    let (revive, outcomes) = hang(&dead, 2);
    let outcomes = outcomes.join_all().await;
    assert_eq!(outcomes, [Err(Stalled::Read(deadline)), Err(Stalled::Drive)]);
    assert_eq!(pool.drive(2).run(|| 7).await, Ok(7));
    drop(revive);
    assert_eq!(dead.run(|| 8).await, Ok(8));
}

#[tokio::test]
async fn the_heartbeat_ends_on_the_final_count() {
    let progress = Progress::default();
    let mut published = Vec::new();
    let work = async {
        progress.add_found(10_000);
        tokio::time::sleep(HEARTBEAT).await;
        progress.complete_discovery();
        (0..10_000).for_each(|_| progress.add_done(1));
    };
    heartbeat(work, || published.push(progress.snapshot())).await;
    let (first, last) = (published[0], published[published.len() - 1]);
    assert_eq!((first.done, first.discovery_complete), (0, false));
    assert_eq!((last.done, last.discovery_complete), (10_000, true));
}
