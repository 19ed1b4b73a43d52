//! Errors that name the file, the cause and the remedy.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use futures_util::FutureExt;
use rushes_runtime::{JoinError, Stalled};
use serde::{Deserialize, Serialize};

use crate::wording::without_os_codes;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The remedy for a full disk.
pub const FREE_SPACE: &str = "Free some space, or choose another folder";

/// What is at fault, which decides whether trying again can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file's content: it is damaged, or not footage that can be decoded.
    Damaged,
    /// The file may be sound, but nothing here can decode it.
    Unsupported,
    /// The file could not be had this time, which says nothing about its content.
    Unavailable,
    /// FFmpeg or another tool is missing, too old, or lacks a part.
    Setup,
    /// An output could not be written.
    Output,
    /// The catalog could not be read or written.
    Library,
    /// What was asked for cannot be done, or not with this clip.
    Request,
    /// No clip or job has that number.
    Unknown,
    /// Rushes itself failed, which says nothing about the file.
    Internal,
    /// Something else has that name.
    Taken,
}

/// Why something failed.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Error {
    /// What is at fault.
    pub kind: ErrorKind,
    /// What went wrong, as a clause with no full stop.
    pub cause: String,
    /// What to do about it, as a sentence with no full stop. The app shows it, so it names no flag.
    pub remedy: Option<String>,
    /// The flag that applies the remedy at the command line of this process.
    #[serde(skip)]
    pub flag: Option<&'static str>,
    /// Whether every job after this one would fail in the same way.
    pub is_disk_full: bool,
    /// Empty until a file is named.
    #[serde(with = "crate::serde_path")]
    path: PathBuf,
}

impl Error {
    /// An error that names no file yet.
    pub fn new(kind: ErrorKind, cause: impl fmt::Display, remedy: impl Into<String>) -> Self {
        Self::without_remedy(kind, cause).with_remedy(remedy)
    }

    /// For a cause that says all there is to say.
    pub fn without_remedy(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        let (cause, path) = (without_os_codes(cause), PathBuf::new());
        Self { kind, cause, remedy: None, flag: None, is_disk_full: false, path }
    }

    /// What was asked for cannot be done.
    pub fn request(cause: impl fmt::Display, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Request, cause, remedy)
    }

    /// A fault in Rushes itself.
    pub fn internal(cause: impl fmt::Display) -> Self {
        let remedy = "Please report this fault, and try a newer Rushes";
        Self::new(ErrorKind::Internal, format_args!("Rushes failed on it ({cause})"), remedy)
    }

    pub(crate) fn damaged(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Damaged, cause, "Copy it again from its card or a backup")
    }

    /// Something has taken longer than the stall timeout allows.
    pub(crate) fn stalled(cause: impl fmt::Display) -> Self {
        let remedy = "Check the drive or network, or raise stall-timeout in the settings file";
        Self::new(ErrorKind::Unavailable, cause, remedy).with_flag("--stall-timeout")
    }

    /// The file that it names.
    pub fn path(&self) -> Option<&Path> {
        Some(&*self.path).filter(|it| !it.as_os_str().is_empty())
    }

    /// A failed read.
    pub fn reading(error: io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::UnexpectedEof => return Self::damaged("the file is cut short"),
            io::ErrorKind::NotFound => "Check the name, and that its drive is connected",
            io::ErrorKind::PermissionDenied => "Give your user permission to read it",
            _ => "Check its drive, then try again",
        };
        Self::new(ErrorKind::Unavailable, format_args!("it cannot be read: {error}"), remedy)
    }

    /// A failed write.
    pub fn writing(output: &Path, error: impl Into<Box<dyn std::error::Error>>) -> Self {
        let error = error.into();
        let inner = match error.downcast_ref() {
            Some(rushes_media::Error::Io(inner)) => Some(inner),
            _ => error.downcast_ref::<io::Error>(),
        };
        let is_disk_full = inner.is_some_and(|it| {
            matches!(it.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
        });
        let remedy = match inner.map(io::Error::kind) {
            _ if is_disk_full => FREE_SPACE,
            Some(io::ErrorKind::InvalidFilename) => "Shorten the name, or the folders above it",
            _ => "Check that the folder is writable and that its disk has room",
        };
        let cause = format!("cannot write {}: {error}", output.display());
        Self::new(ErrorKind::Output, cause, remedy).blaming_full_disk(is_disk_full)
    }

    /// Sets [`is_disk_full`](Self::is_disk_full).
    pub fn blaming_full_disk(self, is_disk_full: bool) -> Self {
        Self { is_disk_full, ..self }
    }

    pub(crate) fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), flag: None, ..self }
    }

    /// Sets [`flag`](Self::flag).
    pub fn with_flag(self, flag: &'static str) -> Self {
        Self { flag: Some(flag), ..self }
    }

    /// Says which of a take's files is at fault.
    pub(crate) fn in_part(self, part: &Path) -> Self {
        let name = part.file_name().unwrap_or_default().display();
        Self { cause: format!("in its part {name}, {}", self.cause), ..self }
    }

    /// Says that the fault is in the sound that a clip is synced to. The clip is still to be named.
    pub fn in_synced_sound(self, sound: &Path) -> Self {
        let cause = format!("its synced sound {} cannot be used: {}", sound.display(), self.cause);
        Self { cause, path: PathBuf::new(), ..self }
    }

    /// Names the file, unless one is named already.
    pub fn at(self, path: &Path) -> Self {
        if self.path.as_os_str().is_empty() { Self { path: path.into(), ..self } } else { self }
    }

    /// The cause and the remedy, without the file's name.
    pub fn reason(&self) -> String {
        match &self.remedy {
            Some(remedy) => format!("{}. {remedy}", self.cause),
            None => self.cause.clone(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.as_os_str().is_empty() {
            write!(out, "{}: ", self.path.display())?;
        }
        out.write_str(&self.reason())
    }
}

/// Makes a panic in `work` an error, so that it costs only one file.
pub fn catch_panic<T, E: From<JoinError>>(
    work: impl Future<Output = Result<T, E>>,
) -> impl Future<Output = Result<T, E>> {
    // Boxed, as whole jobs come here and are too large for their callers' stacks.
    let outcome = AssertUnwindSafe(Box::pin(work)).catch_unwind();
    outcome.map(|it| it.unwrap_or_else(|payload| Err(JoinError::from_panic(payload).into())))
}

impl From<Stalled> for Error {
    fn from(stalled: Stalled) -> Self {
        Self::stalled(stalled)
    }
}

impl From<JoinError> for Error {
    fn from(error: JoinError) -> Self {
        Self::internal(error)
    }
}

impl From<rushes_media::Error> for Error {
    fn from(error: rushes_media::Error) -> Self {
        match error {
            rushes_media::Error::Io(error) => Self::reading(error),
            damage => Self::damaged(damage),
        }
    }
}

impl From<rushes_raw::Error> for Error {
    fn from(error: rushes_raw::Error) -> Self {
        match error {
            rushes_raw::Error::Unsupported(_) => {
                let remedy = "Try a newer Rushes, or the camera maker's software";
                Self::new(ErrorKind::Unsupported, error, remedy)
            }
            rushes_raw::Error::Gpu(_) => {
                let remedy = "Install or update its Vulkan driver, or set backend to 'cpu' in the settings file";
                Self::new(ErrorKind::Setup, error, remedy).with_flag("--backend cpu")
            }
            damage => Self::damaged(damage),
        }
    }
}
