//! A running Rushes and its children, as Linux's `/proc` shows them.

#![cfg(target_os = "linux")]
// The runtime's own child type would kill what these tests must see die by itself.
#![allow(clippy::disallowed_methods)]

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::Run;

/// Only ends a test that would otherwise hang.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);
/// The rest between two looks at something.
pub(crate) const POLL: Duration = Duration::from_millis(10);

pub(crate) struct Running(pub(crate) Child);

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
    }

    pub(crate) fn signal(&self, name: &str) {
        Run::of(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())])).exits(0);
    }

    pub(crate) fn children(&self) -> Vec<u32> {
        let ids = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|it| it.file_name().to_str()?.parse().ok());
        let mut all =
            Vec::from_iter(ids.filter(|&id| stat(id, 4) == Some(self.0.id().to_string())));
        // Only once all are listed: the guard has its name by the time that another child is started.
        all.retain(|&id| !is_guard(id) && is_alive(id));
        all
    }

    /// The children that make proxies.
    pub(crate) fn encoders(&self) -> Vec<u32> {
        self.children().into_iter().filter(|&id| is_encoder(id)).collect()
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        wait_until("Rushes ends", || self.has_ended());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A field of `/proc/PID/stat`, counted as in proc(5).
pub(crate) fn stat(id: u32, field: usize) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(field - 3).map(str::to_owned)
}

fn is_guard(id: u32) -> bool {
    command_line(id).ends_with("rushes-guard ")
}

pub(crate) fn command_line(id: u32) -> String {
    let mut line = Vec::new();
    // It is empty for a moment while a process starts another program.
    wait_until("a process has its arguments", || {
        line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        !line.is_empty() || !is_alive(id)
    });
    String::from_utf8_lossy(&line).replace('\0', " ")
}

pub(crate) fn has_argument(id: u32, part: &str) -> bool {
    command_line(id).contains(part)
}

pub(crate) fn is_encoder(id: u32) -> bool {
    has_argument(id, "-progress pipe")
}

pub(crate) fn is_stopped(id: u32) -> bool {
    stat(id, 3).is_some_and(|state| state == "T")
}

pub(crate) fn is_alive(id: u32) -> bool {
    stat(id, 3).is_some_and(|state| state != "Z")
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(POLL);
    }
}
