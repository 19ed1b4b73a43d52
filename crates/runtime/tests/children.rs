//! Containment and signals. Some tests run this test program again, as a parent to kill.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::print_stdout)]

use std::process::{Command, Stdio};
use std::time::Duration;

use rushes_runtime::*;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::ChildStdout;

const ROLE: &str = "RUSHES_TEST_PARENT";

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

/// A field of `/proc/PID/stat`, counted as in proc(5).
fn stat_field(pid: u32, field: usize) -> Option<String> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(field - 3).map(str::to_owned)
}

fn is_running(pid: u32) -> bool {
    stat_field(pid, 3).is_some_and(|state| state != "Z")
}

async fn ends(pid: u32) -> bool {
    for _ in 0..1000 {
        if !is_running(pid) {
            return true;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    false
}

async fn spawn_piped(mut command: Command) -> (Child, Lines<BufReader<ChildStdout>>) {
    command.stdout(Stdio::piped());
    let mut child = Child::spawn(command, Priority::Background).await.unwrap();
    let stdout = child.take_pipes().1.unwrap();
    (child, BufReader::new(stdout).lines())
}

async fn read_after(lines: &mut Lines<BufReader<ChildStdout>>, marker: &str) -> String {
    loop {
        let line = lines.next_line().await.unwrap().expect("the child ended early");
        if let Some((_, rest)) = line.split_once(marker) {
            return rest.to_owned();
        }
    }
}

async fn send_signal(name: &str, pid: u32) {
    let (mut kill, _) = spawn_piped(shell(&format!("kill -{name} {pid}"))).await;
    assert!(kill.wait().await.unwrap().success());
}

/// Runs the named test again in a process of its own, where [`play_parent`] takes over.
async fn start_parent(test: &str) -> (Child, Lines<BufReader<ChildStdout>>) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--nocapture"]).env(ROLE, "1");
    spawn_piped(command).await
}

/// A program with one child, whose shutdown never finishes.
async fn play_parent() {
    if std::env::var_os(ROLE).is_none() {
        return;
    }
    let tasks = AppTasks::new();
    tasks.cancel_on_signal().unwrap();
    let child = Child::spawn(shell("exec sleep 60"), Priority::Background).await.unwrap();
    println!("child={}", child.id().unwrap());
    tasks.token().cancelled().await;
    println!("cancelled");
    std::future::pending::<()>().await;
}

#[tokio::test]
async fn a_child_dies_with_a_killed_parent() {
    play_parent().await;
    let (parent, mut lines) = start_parent("a_child_dies_with_a_killed_parent").await;
    let child = read_after(&mut lines, "child=").await.parse().unwrap();
    assert!(is_running(child));
    send_signal("KILL", parent.id().unwrap()).await;
    assert!(ends(child).await);
}

#[tokio::test]
async fn a_second_interrupt_exits_at_once() {
    play_parent().await;
    let (mut parent, mut lines) = start_parent("a_second_interrupt_exits_at_once").await;
    read_after(&mut lines, "child=").await;
    send_signal("INT", parent.id().unwrap()).await;
    read_after(&mut lines, "cancelled").await;
    send_signal("INT", parent.id().unwrap()).await;
    let status = tokio::time::timeout(Duration::from_secs(20), parent.wait()).await;
    assert_eq!(status.unwrap().unwrap().code(), Some(130));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_child_outlives_the_thread_that_asked_for_it() {
    let runtime = tokio::runtime::Handle::current();
    let spawn = move || runtime.block_on(Child::spawn(shell("sleep 0.3"), Priority::Background));
    let mut child = std::thread::Builder::new().spawn(spawn).unwrap().join().unwrap().unwrap();
    assert!(child.wait().await.unwrap().success());
}

#[tokio::test]
async fn dropping_a_child_ends_its_children_too() {
    let (child, mut lines) = spawn_piped(shell("sleep 60 & echo grandchild=$!; wait")).await;
    let grandchild = read_after(&mut lines, "grandchild=").await.parse().unwrap();
    assert_eq!(stat_field(grandchild, 19).as_deref(), Some("19"), "nice value");
    drop(child);
    assert!(ends(grandchild).await);
}
