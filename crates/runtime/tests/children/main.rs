//! Containment, priority and signals, on every system.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

#[cfg(unix)]
mod guard;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod stand_in;

use std::process::Stdio;

use rushes_runtime::*;
use stand_in::{Output, Parent, command, patiently, until};

async fn spawn(role: &str, priority: Priority) -> (Child, Output) {
    let mut command = command(role);
    command.stdout(Stdio::piped());
    let mut child = Child::spawn(command, priority).await.unwrap();
    let output = Output::of(child.take_pipes().1);
    (child, output)
}

#[tokio::test]
async fn a_child_and_a_grandchild_die_with_a_killed_parent() {
    let mut parent = Parent::start();
    parent.start_family().await;
    parent.kill().await.all_end().await;
}

#[tokio::test]
async fn paused_children_die_with_a_killed_parent() {
    let mut parent = Parent::start();
    let family = parent.start_family().await;
    parent.order("pause").await;
    until("both are paused", || family.iter().all(os::is_paused)).await;
    parent.kill().await.all_end().await;
}

#[tokio::test]
async fn dropping_a_child_ends_its_children_too() {
    let (child, mut output) = spawn("child", Priority::Interactive).await;
    output.family().await;
    drop(child);
    output.all_end().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_child_outlives_the_thread_that_asked_for_it() {
    let (runtime, mut command) = (tokio::runtime::Handle::current(), command("reader"));
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    let spawn = move || runtime.block_on(Child::spawn(command, Priority::Interactive));
    let mut child = std::thread::Builder::new().spawn(spawn).unwrap().join().unwrap().unwrap();
    drop(child.take_pipes());
    assert!(patiently("it ends", child.wait()).await.unwrap().success());
}

#[tokio::test]
async fn one_resume_undoes_any_number_of_pauses_of_a_child_and_its_children() {
    let (child, mut output) = spawn("child", Priority::Interactive).await;
    let family = output.family().await;
    child.set_paused(true);
    child.set_paused(true);
    until("both are paused", || family.iter().all(os::is_paused)).await;
    child.set_paused(false);
    until("both go on", || !family.iter().any(os::is_paused)).await;
}

#[tokio::test]
async fn children_run_at_low_priority() {
    for priority in [Priority::Interactive, Priority::Background] {
        let (_child, mut output) = spawn("child", priority).await;
        let [child, grandchild] = output.family().await;
        assert_eq!(child.priority, os::low_priority(priority));
        // Wine does not pass a priority class on.
        assert!(cfg!(windows) || grandchild.priority == child.priority);
    }
}

#[tokio::test]
async fn a_process_can_lower_its_own_priority() {
    let priority = Parent::start().ask("lower", "priority").await;
    assert_eq!(priority.parse(), Ok(os::low_priority(Priority::Interactive)));
}

#[cfg(any(windows, target_os = "linux"))]
#[tokio::test]
async fn the_decode_pool_runs_at_low_priority() {
    assert!(spawn_decode(os::thread_is_low).await.unwrap());
}

#[tokio::test]
async fn every_request_to_stop_cancels_the_tasks_and_leaves_time_to_tidy_up() {
    for signal in os::REQUESTS_TO_STOP {
        let mut parent = Parent::start();
        parent.ask(&format!("raise {signal}"), "cancelled").await;
        assert_eq!(parent.ask("shutdown", "clean").await, "true", "after {signal}");
    }
}

#[tokio::test]
async fn an_interrupt_does_not_reach_children() {
    let mut parent = Parent::start();
    let family = parent.start_family().await;
    parent.ask(&format!("raise {}", os::INTERRUPT), "cancelled").await;
    // Only the living can be paused.
    parent.order("pause").await;
    until("both are paused", || family.iter().all(os::is_paused)).await;
}

#[tokio::test]
async fn a_second_interrupt_exits_at_once() {
    let (mut parent, interrupt) = (Parent::start(), format!("raise {}", os::INTERRUPT));
    parent.start_family().await;
    parent.ask(&interrupt, "cancelled").await;
    parent.order(&interrupt).await;
    // Waiting would close its input, which also ends it.
    let _stdin = parent.process.stdin.take();
    let status = patiently("it exits", parent.process.wait()).await.unwrap();
    assert_eq!(status.code(), Some(EXIT_INTERRUPTED.into()));
    parent.output.all_end().await;
}
