//! The builds of FFmpeg that are at hand, and what they can do.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Bench, Run};

/// The one that `FFMPEG9` names, or that `scripts/test` has fetched.
pub(crate) fn ffmpeg9() -> PathBuf {
    let fetched = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/ffmpeg9/bin/ffmpeg");
    std::env::var_os("FFMPEG9").map_or_else(fetched, PathBuf::from)
}

pub(crate) fn is_installed(program: &Path) -> bool {
    Command::new(program).arg("-version").output().is_ok()
}

/// The system's FFmpeg, and FFmpeg 9 unless it says that it skipped that.
pub(crate) fn each_ffmpeg() -> Vec<PathBuf> {
    if !is_installed(&ffmpeg9()) {
        eprintln!("SKIPPED a run with FFmpeg 9: set FFMPEG9 to it");
        return vec!["ffmpeg".into()];
    }
    vec!["ffmpeg".into(), ffmpeg9()]
}

/// Whether to start FFmpeg for every case, which is half of all these tests' time.
#[cfg(target_os = "linux")]
pub(crate) fn is_thorough() -> bool {
    std::env::var_os("RUSHES_EVERY_FFMPEG").is_some()
}

/// Each FFmpeg with its share of the cases. They take them in turn, unless the run [`is_thorough`].
#[cfg(target_os = "linux")]
pub(crate) fn ffmpegs_in_turn<T>(cases: &[T]) -> Vec<(PathBuf, Vec<&T>)> {
    let ffmpegs = each_ffmpeg();
    let step = if is_thorough() { 1 } else { ffmpegs.len() };
    let share = |turn: usize| Vec::from_iter(cases.iter().skip(turn % step).step_by(step));
    ffmpegs.into_iter().enumerate().map(|(turn, ffmpeg)| (ffmpeg, share(turn))).collect()
}

/// Whether the system's FFmpeg has `drawtext`, which Homebrew's lacks. If not, it says that it skipped.
pub(crate) fn has_drawtext() -> bool {
    let filters = Run::of(Command::new("ffmpeg").arg("-filters")).exits(0).stdout;
    let has_it = String::from_utf8_lossy(&filters).contains(" drawtext ");
    if !has_it {
        eprintln!("SKIPPED a test with a burn-in: this FFmpeg has no drawtext filter");
    }
    has_it
}

impl Bench {
    /// Runs with this FFmpeg, and the ffprobe beside it.
    pub(crate) fn run_with(&self, ffmpeg: &Path, line: &str) -> Run {
        Run::of(&mut self.command_with(ffmpeg, line))
    }

    pub(crate) fn command_with(&self, ffmpeg: &Path, line: &str) -> Command {
        let mut command = self.command(line);
        command
            .env("RUSHES_FFMPEG", ffmpeg)
            .env("RUSHES_FFPROBE", ffmpeg.with_file_name("ffprobe"));
        command
    }
}
