//! What the tests ask of Unix.

#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;

use rushes_runtime::Priority;

use crate::stand_in::Member;

pub(crate) const INTERRUPT: i32 = libc::SIGINT;
pub(crate) const REQUESTS_TO_STOP: [i32; 3] = [INTERRUPT, libc::SIGTERM, libc::SIGHUP];

/// Keeps what it [`raise`]s from reaching the tests.
pub(crate) fn isolate(command: &mut Command) {
    command.process_group(0);
}

/// The tests may have been started by `nohup`.
pub(crate) fn accept_interrupts() {
    // SAFETY: the default action runs none of our code.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_DFL) };
}

/// Signals the whole process group, as a terminal does.
pub(crate) fn raise(signal: i32) {
    send(0, signal);
}

pub(crate) fn send(id: u32, signal: i32) {
    // SAFETY: `kill` takes plain integers and touches no memory.
    assert_eq!(unsafe { libc::kill(id.cast_signed(), signal) }, 0);
}

pub(crate) fn thread_id() -> u32 {
    0
}

/// The nice value, which on Linux is the calling thread's.
pub(crate) fn process_priority() -> u32 {
    // SAFETY: `getpriority` takes plain integers and touches no memory.
    unsafe { libc::getpriority(libc::PRIO_PROCESS, 0) }.max(0).cast_unsigned()
}

pub(crate) fn low_priority(priority: Priority) -> u32 {
    process_priority().max(if priority == Priority::Interactive { 10 } else { 19 })
}

#[cfg(target_os = "linux")]
pub(crate) fn thread_is_low() -> bool {
    process_priority() >= 10
}

pub(crate) fn ps(arguments: &[&str]) -> String {
    let output = Command::new("ps").args(arguments).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// The letter that `ps` shows, unless the process has been reaped.
pub(crate) fn state(id: u32) -> Option<char> {
    ps(&["-o", "state=", "-p", &id.to_string()]).chars().next()
}

pub(crate) fn is_paused(member: &Member) -> bool {
    state(member.id) == Some('T')
}
