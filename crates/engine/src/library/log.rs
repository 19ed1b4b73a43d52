//! The library's log files: what happened while nobody was looking.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tracing::Dispatch;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::fmt::format::Writer;

const MOST_FILE_BYTES: u64 = 2 << 20;
const OLD_FILES_KEPT: u32 = 4;

/// A subscriber that writes in a folder. It is not the process's global one, which belongs to the
/// program, and could not tell two libraries apart.
pub(super) fn in_folder(folder: PathBuf, level: LevelFilter) -> Dispatch {
    let time_and_process: fn(&mut Writer<'_>) -> _ =
        |out| write!(out, "{:.3} [{}]", jiff::Timestamp::now(), std::process::id());
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_timer(time_and_process)
        .with_target(false)
        .with_writer(move || LogFiles(folder.clone()))
        // A log that cannot be written is no reason to stop work, or to print.
        .log_internal_errors(false)
        .into()
}

/// Files that several processes append to, and that turn over by size.
struct LogFiles(PathBuf);

impl Write for LogFiles {
    /// Each event comes whole. A file's name in it must not start another line.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = String::from_utf8_lossy(event).trim_end().replace(char::is_control, " ") + "\n";
        newest_file(&self.0)?.write_all(line.as_bytes()).map(|()| event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn newest_file(folder: &Path) -> io::Result<File> {
    let name =
        |age| folder.join(if age == 0 { "rushes.log".into() } else { format!("rushes.{age}.log") });
    let is_full = || name(0).metadata().is_ok_and(|file| file.len() >= MOST_FILE_BYTES);
    fs::create_dir_all(folder)?;
    if is_full() {
        // Only one of several processes may turn the files over.
        let gate = File::create(folder.join("lock"))?;
        if gate.try_lock().is_ok() && is_full() {
            (0..OLD_FILES_KEPT).rev().for_each(|age| drop(fs::rename(name(age), name(age + 1))));
        }
    }
    File::options().create(true).append(true).open(name(0))
}
