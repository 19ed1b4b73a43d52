//! The library's log files: what happened while nobody was looking.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::{Library, Notice};

const FOLDER: &str = "logs";
const MOST_FILE_BYTES: u64 = 2 << 20;
const OLD_FILES_KEPT: u32 = 4;

impl Library {
    /// Adds a line. It is one short write to a local disk, and a failure is no reason to stop work.
    pub(crate) fn journal(&self, event: impl Display) {
        let text = event.to_string().replace(char::is_control, " ");
        let line = format!("{:.3} [{}] {text}\n", jiff::Timestamp::now(), std::process::id());
        let _ = append(&self.folder.join(FOLDER), &line);
    }

    pub(crate) fn journal_notice(&self, notice: &Notice) {
        match notice {
            Notice::Warning(error) => self.journal(format_args!("warning: {error}")),
            Notice::Failure(error) => self.journal(format_args!("error: {error}")),
        }
    }
}

fn append(folder: &Path, line: &str) -> io::Result<()> {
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
    File::options().create(true).append(true).open(name(0))?.write_all(line.as_bytes())
}
