//! The guard process. On Linux a child has a parent-death signal too, so its child is the proof.

use crate::os;
use crate::stand_in::{Parent, until};

/// The parent's only guard.
fn guard_of(parent: &Parent) -> u32 {
    let parent = parent.process.id().unwrap().to_string();
    let rows = os::ps(&["-A", "-ww", "-o", "ppid=,pid=,args="]);
    let rows = rows.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let guards: Vec<_> =
        rows.filter(|row| row[0] == parent && row.ends_with(&["rushes-guard"])).collect();
    assert_eq!(guards.len(), 1);
    guards[0][1].parse().unwrap()
}

async fn ends(id: u32) {
    until("the guard ends", || matches!(os::state(id), None | Some('Z'))).await;
}

#[tokio::test]
async fn one_guard_serves_every_child_and_is_not_counted() {
    let mut parent = Parent::start();
    parent.start_family().await;
    let guard = guard_of(&parent);
    parent.order("fail").await;
    parent.start_family().await;
    assert_eq!(guard_of(&parent), guard);
    assert_eq!(parent.ask("count", "count").await, "2");
    parent.kill().await.all_end().await;
    ends(guard).await;
}

#[tokio::test]
async fn the_guard_ignores_requests_to_stop() {
    let mut parent = Parent::start();
    parent.start_family().await;
    let guard = guard_of(&parent);
    os::REQUESTS_TO_STOP.into_iter().for_each(|signal| os::send(guard, signal));
    parent.kill().await.all_end().await;
}

#[tokio::test]
async fn the_guard_survives_the_killing_of_our_whole_group() {
    let mut parent = Parent::start();
    parent.start_family().await;
    parent.order(&format!("raise {}", libc::SIGKILL)).await;
    parent.output.all_end().await;
}

#[tokio::test]
async fn a_dead_guard_is_replaced_by_one_that_knows_the_earlier_children() {
    let mut parent = Parent::start();
    parent.start_family().await;
    let guard = guard_of(&parent);
    os::send(guard, libc::SIGKILL);
    ends(guard).await;
    parent.start_family().await;
    parent.kill().await.all_end().await;
}

/// A process id cannot be reused at will, so what the child leaves in its group is the stranger.
#[tokio::test]
async fn the_group_of_a_reaped_child_is_not_killed() {
    let mut parent = Parent::start();
    parent.order("spawn deserter\nwait").await;
    let stranger = parent.output.member("grandchild").await;
    parent.ask("count", "count").await;
    let guard = guard_of(&parent);
    let _output = parent.kill().await;
    ends(guard).await;
    os::send(stranger.id, libc::SIGSTOP);
    until("it shows that it lives, by stopping", || os::is_paused(&stranger)).await;
    os::send(stranger.id, libc::SIGKILL);
}

#[tokio::test]
async fn shutdown_reaps_the_guard() {
    let mut parent = Parent::start();
    parent.start_family().await;
    let guard = guard_of(&parent);
    assert_eq!(parent.ask("fail\ndrop\nshutdown", "clean").await, "true");
    assert_eq!(os::state(guard), None);
}

#[tokio::test]
async fn a_shutdown_that_leaves_children_leaves_the_guard() {
    let mut parent = Parent::start();
    parent.start_family().await;
    assert_eq!(parent.ask("hurry", "clean").await, "false");
    parent.kill().await.all_end().await;
}
