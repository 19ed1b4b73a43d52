//! Whose fault a failed call is. A file is blamed only if the tool is known to work.

use super::process::{Exit, Ffmpeg};
use crate::error::{Error, ErrorKind, FREE_SPACE};

/// The first two mean a full disk.
const NO_ROOM: [&str; 4] =
    ["No space left", "Disk quota exceeded", "File too large", "Read-only file system"];
const MISSING_FEATURE_ERRORS: [&str; 5] = [
    "Unknown encoder",
    "Encoder not found",
    "No such filter",
    "Unrecognized option",
    "Unknown bitstream filter",
];
const TRANSIENT_ERRORS: [&str; 4] =
    ["No such file or directory", "Permission denied", "Cannot allocate memory", "Stale file"];
const NO_DECODER: [&str; 2] = ["Decoder (codec", "no decoder found"];

impl Exit {
    /// Its messages, without the memory addresses and file names that FFmpeg puts in front.
    fn lines(&self) -> impl Iterator<Item = &str> {
        fn bare(line: &str) -> &str {
            let rest = match line.contains("file:") {
                true => line.rsplit_once(": ").or(Some(("", ""))),
                false => line.rsplit_once("] ").filter(|_| line.starts_with('[')),
            };
            rest.map_or(line, |(_, rest)| rest).trim().trim_end_matches('.')
        }
        self.stderr_tail.lines().map(bare).filter(|line| !line.is_empty())
    }

    fn line_with(&self, phrases: &[&str]) -> Option<&str> {
        self.lines().find(|line| phrases.iter().any(|phrase| line.contains(phrase)))
    }

    /// It is asked to report only errors.
    pub(crate) fn has_messages(&self) -> bool {
        self.lines().next().is_some()
    }

    /// Whether a decoder hid damage in a picture. Its other complaints also come of jumping into a
    /// healthy stream.
    pub(crate) fn met_damaged_picture(&self) -> bool {
        self.line_with(&["error while decoding MB", "damaged at", "invalid slice"]).is_some()
    }

    /// A failed read is taken for the end of the file, and the call then succeeds.
    pub(crate) fn lost_its_input(&self) -> bool {
        self.line_with(&TRANSIENT_ERRORS).or(self.line_with(&["Input/output error"])).is_some()
    }

    pub(crate) fn ran_out_of_room(&self) -> bool {
        self.line_with(&NO_ROOM).is_some()
    }

    pub(crate) fn summary(&self) -> String {
        self.lines()
            .find(|line| line.contains(char::is_alphabetic))
            .map_or_else(|| self.status.to_string(), |l| l.chars().take(200).collect())
    }

    #[cfg(unix)]
    fn signal(&self) -> Option<i32> {
        std::os::unix::process::ExitStatusExt::signal(&self.status)
    }

    #[cfg(not(unix))]
    fn signal(&self) -> Option<i32> {
        None
    }
}

impl Ffmpeg {
    /// The error for a call that did not give what it should. `symptom` says what that was.
    pub(crate) async fn diagnose(&self, exit: &Exit, symptom: &str) -> Error {
        const SIGKILL: i32 = 9;
        const SIGXFSZ: i32 = 25;
        let too_large = (exit.signal() == Some(SIGXFSZ)).then_some("File too large");
        if let Some(line) = exit.line_with(&NO_ROOM).or(too_large) {
            let cause = format!("the output cannot be written: {line}");
            let is_disk_full = exit.line_with(&NO_ROOM[..2]).is_some();
            return Error::new(ErrorKind::Output, cause, FREE_SPACE)
                .blaming_full_disk(is_disk_full);
        }
        if let Some(line) = exit.line_with(&MISSING_FEATURE_ERRORS) {
            return self.unusable(exit.tool, line);
        }
        let killed = (exit.signal() == Some(SIGKILL)).then_some("FFmpeg was killed");
        if let Some(line) = exit.line_with(&TRANSIENT_ERRORS).or(killed) {
            let remedy =
                "Check that the file is still there and that memory is free, then try again";
            return Error::new(ErrorKind::Unavailable, format!("{symptom}: {line}"), remedy);
        }
        if let Err(error) = self.check_tool(exit.tool).await {
            return error;
        }
        if exit.line_with(&NO_DECODER).is_some() {
            let remedy = "Install a newer FFmpeg, or convert it with its maker's software";
            let cause = "its codec is unsupported, as this FFmpeg has no decoder for it";
            return Error::new(ErrorKind::Unsupported, cause, remedy);
        }
        match (exit.status.success(), exit.lines().next()) {
            (true, None) => Error::damaged(symptom),
            _ => Error::damaged(format_args!("{symptom} ({})", exit.summary())),
        }
    }
}
