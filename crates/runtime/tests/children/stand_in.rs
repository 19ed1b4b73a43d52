//! This test program, run again as a parent, a child or a grandchild.
//!
//! All three write to one pipe, which therefore ends only when every one of them is gone.

// `Child` would kill what these tests must see die by itself.
#![allow(clippy::disallowed_methods)]

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use rushes_runtime::*;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::ChildStdout;

use crate::os;

const ROLE: &str = "RUSHES_TEST_ROLE";
/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) fn command(role: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["stand_in::play", "--exact", "--ignored", "--nocapture"]);
    command.env(ROLE, role).stdin(Stdio::null());
    command
}

#[test]
#[ignore = "the program that the other tests start"]
fn play() {
    let Ok(role) = std::env::var(ROLE) else { return };
    if role == "parent" {
        return block_on(2, obey()).unwrap();
    }
    println!("<{role}>{} {} {}", std::process::id(), os::thread_id(), os::process_priority());
    match role.as_str() {
        "child" => drop(command("grandchild").status()),
        "deserter" => drop(command("grandchild").spawn()),
        "reader" => drop(std::io::stdin().lines().count()),
        // Longer than any test waits, yet a test that fails leaves nothing for good.
        _ => std::thread::sleep(PATIENCE * 3),
    }
}

/// A program that does what each line of its input says, and never exits when it is cancelled.
async fn obey() {
    let (tasks, mut children) = (AppTasks::new(), Vec::new());
    os::accept_interrupts();
    tasks.cancel_on_signal().unwrap();
    tasks.spawn_cancellable(|cancel| async move {
        cancel.cancelled().await;
        println!("<cancelled>");
    });
    for order in std::io::stdin().lines().map(Result::unwrap) {
        let spawn = |command| Child::spawn(command, Priority::Background);
        match order.split_once(' ').unwrap_or((&order, "")) {
            ("spawn", role) => children.push(spawn(command(role)).await.unwrap()),
            ("fail", _) => drop(spawn(Command::new("/no/such/program")).await.unwrap_err()),
            ("wait", _) => drop(children.last_mut().unwrap().wait().await),
            ("pause", _) => children.iter().for_each(|child| child.set_paused(true)),
            ("drop", _) => children.clear(),
            ("count", _) => println!("<count>{}", running_children()),
            ("shutdown", _) => println!("<clean>{}", tasks.shutdown(PATIENCE).await),
            ("hurry", _) => println!("<clean>{}", tasks.shutdown(Duration::ZERO).await),
            ("raise", signal) => os::raise(signal.parse().unwrap()),
            ("lower", _) => {
                lower_process_priority();
                println!("<priority>{}", os::process_priority());
            }
            _ => panic!("no such order: {order}"),
        }
    }
}

/// What a child or a grandchild says of itself.
pub(crate) struct Member {
    #[cfg_attr(windows, expect(dead_code))]
    pub(crate) id: u32,
    #[cfg_attr(unix, expect(dead_code))]
    pub(crate) thread: u32,
    pub(crate) priority: u32,
}

pub(crate) struct Output(Lines<BufReader<ChildStdout>>);

impl Output {
    pub(crate) fn of(stdout: Option<ChildStdout>) -> Self {
        Self(BufReader::new(stdout.unwrap()).lines())
    }

    /// What follows `<tag>`, in the next line that has it.
    pub(crate) async fn read(&mut self, tag: &str) -> String {
        loop {
            let line = patiently(tag, self.0.next_line()).await.unwrap();
            let line = line.unwrap_or_else(|| panic!("it ended before saying <{tag}>"));
            if let Some((_, rest)) = line.split_once(&format!("<{tag}>")) {
                return rest.to_owned();
            }
        }
    }

    pub(crate) async fn member(&mut self, role: &str) -> Member {
        let line = self.read(role).await;
        let number = |at| line.split(' ').nth(at).unwrap().parse().unwrap();
        Member { id: number(0), thread: number(1), priority: number(2) }
    }

    pub(crate) async fn family(&mut self) -> [Member; 2] {
        [self.member("child").await, self.member("grandchild").await]
    }

    pub(crate) async fn all_end(mut self) {
        let end = async { while self.0.next_line().await.unwrap().is_some() {} };
        if tokio::time::timeout(PATIENCE, end).await.is_err() {
            let complaint = "a child or a grandchild was left running";
            // On Windows a panic would wait for ever for the thread that reads the pipe.
            if cfg!(windows) {
                let _ = writeln!(std::io::stderr(), "{:?}: {complaint}", std::thread::current());
                std::process::exit(1);
            }
            panic!("{complaint}");
        }
    }
}

pub(crate) struct Parent {
    pub(crate) process: tokio::process::Child,
    pub(crate) output: Output,
}

impl Parent {
    pub(crate) fn start() -> Self {
        let mut command = command("parent");
        os::isolate(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let mut process =
            tokio::process::Command::from(command).kill_on_drop(true).spawn().unwrap();
        Self { output: Output::of(process.stdout.take()), process }
    }

    pub(crate) async fn order(&mut self, order: &str) {
        let stdin = self.process.stdin.as_mut().unwrap();
        stdin.write_all(format!("{order}\n").as_bytes()).await.unwrap();
        stdin.flush().await.unwrap();
    }

    pub(crate) async fn ask(&mut self, order: &str, tag: &str) -> String {
        self.order(order).await;
        self.output.read(tag).await
    }

    pub(crate) async fn start_family(&mut self) -> [Member; 2] {
        self.order("spawn child").await;
        self.output.family().await
    }

    /// SIGKILL or `TerminateProcess`: none of its code runs.
    pub(crate) async fn kill(mut self) -> Output {
        self.process.kill().await.unwrap();
        self.output
    }
}

pub(crate) async fn patiently<T>(what: &str, work: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(PATIENCE, work).await;
    outcome.unwrap_or_else(|_| panic!("gave up waiting: {what}"))
}

pub(crate) async fn until(what: &str, condition: impl Fn() -> bool) {
    let poll = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    patiently(what, poll).await;
}
