//! Drives that fail, and real ones that are small.

#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::process::Command;
use std::{fs, io};

use serde_json::json;

use super::app::App;
use super::{Bench, Run};

impl Bench {
    pub(crate) fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Rushes with the faults of `faulty_disk.c` that the caller's variables turn on.
    pub(crate) fn faulty(&self, line: &str) -> Command {
        let mut command = self.command(line);
        command.env("LD_PRELOAD", self.faulty_disk());
        command
    }

    /// The library to preload.
    pub(crate) fn faulty_disk(&self) -> PathBuf {
        self.compiled("faulty_disk", include_str!("faulty_disk.c"))
    }

    /// The same for `faulty_copy.c`.
    pub(crate) fn faulty_copy(&self) -> PathBuf {
        self.compiled("faulty_copy", include_str!("faulty_copy.c"))
    }

    fn compiled(&self, name: &str, text: &str) -> PathBuf {
        let [source, library] = ["c", "so"].map(|it| self.path(format!("{name}.{it}")));
        if !library.exists() {
            fs::write(&source, text).unwrap();
            Run::of(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]))
                .exits(0);
        }
        library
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

    /// Rushes with a small drive of its own at `drive`, which starts as a copy of that folder.
    pub(crate) fn with_small_drive(&self, line: &str) -> Option<Command> {
        fs::create_dir_all(self.path("drive")).unwrap();
        let mount = "mv drive staged; mkdir drive; mount -t tmpfs -o size=32m none drive";
        self.with_own_mounts(&format!("{mount}; cp -r staged/. drive; exec $0 {line}"))
    }
}

/// For an app that was started [with a small drive](Bench::with_small_drive).
impl App {
    /// The way to a path on that drive from outside.
    pub(crate) fn on_drive(&self, relative: &str) -> PathBuf {
        format!("/proc/{}/cwd/drive/{relative}", self.process.0.id()).into()
    }

    pub(crate) fn fill_drive(&self) {
        let filler = fs::File::options().create(true).append(true).open(self.on_drive("filler"));
        let error = io::copy(&mut io::repeat(0), &mut filler.unwrap()).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
    }

    pub(crate) fn make_room(&self) {
        fs::write(self.on_drive("filler"), b"").unwrap();
    }

    /// Fills the drive and queues proxies on it, which pauses the queue.
    #[track_caller]
    pub(crate) fn meet_full_drive(&self, bench: &Bench) {
        self.fill_drive();
        self.queue_all(json!({"out": bench.path("drive/proxies"), "force": true}));
        let queue = self.wait_for("queue", json!({"paused": true}));
        assert!(queue["pause_reason"].to_string().contains("Free some space"), "{queue}");
    }
}
