//! Process control on Unix.

#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::guard::Registration;
use crate::Priority;

const LOW_NICE: i32 = 10;
/// Far enough below [`LOW_NICE`] that an interactive frame gets most of a core during a batch.
const LOWEST_NICE: i32 = 19;

/// A child and all that it starts, in a process group of their own that the guard watches.
///
/// The group's id is ours only until the child is reaped, so this must not be kept after that.
#[derive(Debug)]
pub(super) struct Family {
    leader: u32,
    _registration: Registration,
}

impl Family {
    pub(super) fn spawn(
        mut command: Command,
        priority: Priority,
    ) -> io::Result<(tokio::process::Child, Self)> {
        contain(&mut command, priority);
        let registration = Registration::arrange(&mut command);
        let process = super::start(command)?;
        let leader = process.id().expect("it has not been waited for");
        registration.record(leader);
        Ok((process, Self { leader, _registration: registration }))
    }

    pub(super) fn kill(self) {
        self.signal(libc::SIGKILL);
    }

    pub(super) fn set_paused(&self, paused: bool) {
        self.signal(if paused { libc::SIGSTOP } else { libc::SIGCONT });
    }

    fn signal(&self, signal: i32) {
        // SAFETY: `killpg` takes plain integers and touches no memory.
        unsafe { libc::killpg(self.leader.cast_signed(), signal) };
    }
}

fn contain(command: &mut Command, priority: Priority) {
    let nice = match priority {
        Priority::Interactive => LOW_NICE,
        Priority::Background => LOWEST_NICE,
    };
    let parent = std::process::id();
    // A group of its own lets one signal reach its children, and keeps the terminal's Ctrl-C
    // from reaching it before we have decided what to do.
    command.process_group(0);
    // SAFETY: the closure runs between fork and exec. It makes only system calls, and neither
    // allocates nor takes a lock.
    unsafe {
        command.pre_exec(move || {
            raise_nice_to(nice);
            #[cfg(target_os = "linux")]
            if libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) != 0 {
                return Err(io::Error::last_os_error());
            }
            // The parent may have died before the request above was made.
            if std::os::unix::process::parent_id() != parent {
                libc::_exit(1);
            }
            Ok(())
        });
    }
}

/// Only Linux can, and to 1 MiB without a privilege.
pub(super) fn widen_pipe(_pipe: &impl std::os::fd::AsRawFd) {
    #[cfg(target_os = "linux")]
    // SAFETY: the descriptor is open, and this request takes a plain integer.
    unsafe {
        libc::fcntl(_pipe.as_raw_fd(), libc::F_SETPIPE_SZ, 1 << 20)
    };
}

pub(super) fn lower_process_priority() {
    raise_nice_to(LOW_NICE);
}

/// Only on Linux does a nice value belong to one thread.
pub(crate) fn lower_thread_priority() {
    if cfg!(target_os = "linux") {
        raise_nice_to(LOW_NICE);
    }
}

fn raise_nice_to(nice: i32) {
    // SAFETY: both calls take plain integers and touch no memory.
    unsafe {
        if libc::getpriority(libc::PRIO_PROCESS, 0) < nice {
            libc::setpriority(libc::PRIO_PROCESS, 0, nice);
        }
    }
}

pub(crate) fn ignores_hangup() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and a null new action makes the call a pure query.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
