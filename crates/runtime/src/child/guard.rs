//! The guard: one shell that kills our children's process groups when we die, however we die.
//!
//! It reads a pipe whose write end only we hold. The line `TOKEN GROUP` registers a group, `TOKEN`
//! alone withdraws it, and at end of file it kills those that are left. The token is there because
//! a spawn that fails does not say which process id it had.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use crate::lock;

/// Builtins only, so it needs no `PATH` and works when no more processes can be started.
const SCRIPT: &str = include_str!("guard.sh");
/// Its last argument, by which it is known in a list of processes.
const NAME: &str = "rushes-guard";

static STATE: Mutex<State> =
    Mutex::new(State { guard: None, groups: BTreeMap::new(), next_token: 0 });

struct State {
    guard: Option<Guard>,
    /// By token, for a guard that replaces a dead one. `None` while the child is being started.
    groups: BTreeMap<u64, Option<u32>>,
    next_token: u64,
}

/// A child's place in the guard's list. Drop it before the child's id can be reused.
#[derive(Debug)]
pub(super) struct Registration {
    token: u64,
}

impl Registration {
    /// Makes `command`, which must lead a group, register itself before its program starts.
    ///
    /// Starts the guard if there is none, or it has died. If that fails, as on a system without
    /// `/bin/sh`, the child runs unguarded and the next one tries again.
    pub(super) fn arrange(command: &mut Command) -> Self {
        let mut state = lock(&STATE);
        if !state.guard.as_mut().is_some_and(Guard::is_alive) {
            state.guard = Guard::start(&state.groups).ok();
        }
        let token = state.next_token;
        state.next_token += 1;
        state.groups.insert(token, None);
        if let Some(pipe) = state.guard.as_ref().map(|guard| guard.pipe.clone()) {
            // SAFETY: the closure runs between fork and exec. It formats integers on the stack and
            // makes system calls, and neither allocates nor takes a lock.
            unsafe {
                // The child holds the pipe until exec, so the guard reads this even if we are dead.
                command.pre_exec(move || {
                    let _ = send(&pipe, format_args!("{token} {}\n", std::process::id()));
                    Ok(())
                });
            }
        }
        Self { token }
    }

    pub(super) fn record(&self, group: u32) {
        lock(&STATE).groups.insert(self.token, Some(group));
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut state = lock(&STATE);
        state.groups.remove(&self.token);
        // A guard that cannot be told would one day kill a stranger.
        state.guard.take_if(|guard| send(&guard.pipe, format_args!("{}\n", self.token)).is_err());
    }
}

/// Ends and reaps the guard, unless it still has a child to watch.
pub(crate) fn dismiss() {
    let mut state = lock(&STATE);
    if state.groups.is_empty() {
        state.guard = None;
    }
}

struct Guard {
    process: std::process::Child,
    pipe: Arc<PipeWriter>,
    /// While this is open, writing to a guard that has died raises no SIGPIPE.
    _read_end: PipeReader,
}

impl Guard {
    fn start(groups: &BTreeMap<u64, Option<u32>>) -> io::Result<Self> {
        let (read_end, pipe) = io::pipe()?;
        // A guard that someone has stopped must not stop us when its pipe fills.
        // SAFETY: the descriptor is open, and this request takes a plain integer.
        if unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) } != 0 {
            return Err(io::Error::last_os_error());
        }
        for (token, group) in groups.iter().filter_map(|(token, &group)| Some((token, group?))) {
            send(&pipe, format_args!("{token} {group}\n"))?;
        }
        let mut command = Command::new("/bin/sh");
        // It must keep no drive from being ejected, and no reader of our output waiting.
        command.args(["-c", SCRIPT, NAME]).env_clear().current_dir("/").process_group(0);
        command.stdin(read_end.try_clone()?).stdout(Stdio::null()).stderr(Stdio::null());
        // SAFETY: the closure runs between fork and exec, and makes only system calls.
        unsafe {
            // A `trap` in the script would come too late for a signal sent as the shell starts.
            command.pre_exec(|| {
                for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
                    libc::signal(signal, libc::SIG_IGN);
                }
                Ok(())
            });
        }
        Ok(Self { process: command.spawn()?, pipe: Arc::new(pipe), _read_end: read_end })
    }

    fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }
}

impl Drop for Guard {
    /// Kills it before the pipe closes, so that it kills nothing itself.
    fn drop(&mut self) {
        if self.process.kill().is_ok() {
            let _ = self.process.wait();
        }
    }
}

/// Does not allocate, and writes the line at once, so that two writers' lines cannot mix.
fn send(mut pipe: &PipeWriter, line: std::fmt::Arguments<'_>) -> io::Result<()> {
    let mut buffer = io::Cursor::new([0; 40]);
    buffer.write_fmt(line)?;
    pipe.write_all(&buffer.get_ref()[..buffer.position() as usize])
}
