//! Stand-ins for FFmpeg, which keep work going for as long as a test needs.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::path::PathBuf;

use super::Bench;

/// Patterns for the arguments of the FFmpeg that makes a proxy, and of the one that plays a preview.
pub(crate) const PROXY: &str = "*-progress?pipe*";
pub(crate) const PREVIEW: &str = "*empty_moov*";

/// Does the work, and then never ends.
pub(crate) const LINGER: &str = "ffmpeg \"$@\"; exec sleep 600";

/// Holds an FFmpeg back until it is dropped.
pub(crate) struct Gate {
    lock: File,
    /// What a stand-in does to wait here. It stays one process, whose state can be read.
    pub(crate) wait: String,
}

impl Drop for Gate {
    fn drop(&mut self) {
        // Closing it would not do while a child that is being started has a copy.
        let _ = self.lock.unlock();
    }
}

impl Bench {
    /// An FFmpeg that first does what goes with the first pattern that its arguments match.
    pub(crate) fn ffmpeg_that(&self, cases: &[(&str, &str)]) -> PathBuf {
        let cases = cases.iter().map(|(pattern, does)| format!("{pattern}) {does};; "));
        self.script(
            "tool",
            &format!("case \"$*\" in {}esac; exec ffmpeg \"$@\"", String::from_iter(cases)),
        )
    }

    pub(crate) fn closed_gate(&self, name: &str) -> Gate {
        let lock = File::create(self.path(name)).unwrap();
        lock.lock().unwrap();
        let path = self.path(name).display().to_string();
        Gate { lock, wait: format!("exec flock --shared --no-fork '{path}' ffmpeg \"$@\"") }
    }
}
