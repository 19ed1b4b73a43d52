//! Drives that fail, and real ones that are small.

#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use super::{Bench, Run};

impl Bench {
    pub(crate) fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Rushes with the faults of `faulty_disk.c` that the caller's variables turn on.
    pub(crate) fn faulty(&self, line: &str) -> Command {
        let (source, library) = (self.path("faulty_disk.c"), self.path("faulty_disk.so"));
        if !library.exists() {
            fs::write(&source, include_str!("faulty_disk.c")).unwrap();
            Run::of(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]))
                .exits(0);
        }
        let mut command = self.command(line);
        command.env("LD_PRELOAD", library);
        command
    }

    /// A shell script that may mount file systems, which only it and its children see. `$0` is
    /// Rushes. `None`, having said so, where the system allows no such thing.
    pub(crate) fn with_own_mounts(&self, script: &str) -> Option<Command> {
        let unshare = |script: &str| {
            let mut command = self.command_of("unshare".as_ref(), "--map-root-user --mount sh -ec");
            command.args([script, env!("CARGO_BIN_EXE_rushes")]);
            command
        };
        if !unshare("mount -t tmpfs none .").output().is_ok_and(|it| it.status.success()) {
            eprintln!("skipped: this system does not let a test mount a file system");
            return None;
        }
        Some(unshare(script))
    }
}
