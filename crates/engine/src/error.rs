//! Errors that name the file, the cause and the remedy.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use rushes_runtime::{JoinError, Stalled};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) const FREE_SPACE: &str = "Free some space, or choose another folder";
const COPY_AGAIN: &str = "Copy it again from its card or a backup";

/// What is at fault, which decides whether trying again can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

/// Why something failed.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    reason: String,
    is_disk_full: bool,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, reason: impl Into<String>) -> Self {
        Self { kind, path: None, reason: reason.into(), is_disk_full: false }
    }

    pub(crate) fn request(reason: impl Into<String>) -> Self {
        Self::new(ErrorKind::Request, reason)
    }

    pub(crate) fn damaged(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Damaged, format!("{cause}. {COPY_AGAIN}"))
    }

    pub(crate) fn reading(error: io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::UnexpectedEof => return Self::damaged("the file is cut short"),
            io::ErrorKind::NotFound => "Check the name, and that its drive is connected",
            io::ErrorKind::PermissionDenied => "Give your user permission to read it",
            _ => "Check its drive, then try again",
        };
        Self::new(ErrorKind::Unavailable, format!("it cannot be read: {error}. {remedy}"))
    }

    pub(crate) fn writing(output: &Path, error: impl Into<Box<dyn std::error::Error>>) -> Self {
        let error = error.into();
        let inner = match error.downcast_ref() {
            Some(rushes_media::Error::Io(inner)) => Some(inner),
            _ => error.downcast_ref::<io::Error>(),
        };
        let is_disk_full = inner.is_some_and(|it| {
            matches!(it.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
        });
        let remedy = match is_disk_full {
            true => FREE_SPACE,
            false => "Check that the folder is writable and that its disk has room",
        };
        let reason = format!("cannot write {}: {error}. {remedy}", output.display());
        Self::new(ErrorKind::Output, reason).blaming_full_disk(is_disk_full)
    }

    pub(crate) fn blaming_full_disk(self, is_disk_full: bool) -> Self {
        Self { is_disk_full, ..self }
    }

    /// Whether every job after this one would fail in the same way.
    pub(crate) fn is_disk_full(&self) -> bool {
        self.is_disk_full
    }

    pub(crate) fn with_remedy(self, remedy: &str) -> Self {
        Self { reason: format!("{}. {remedy}", self.cause()), ..self }
    }

    /// The reason without its remedy.
    pub(crate) fn cause(&self) -> &str {
        self.reason.rsplit_once(". ").map_or(&self.reason, |(cause, _)| cause)
    }

    /// Says which of a take's files is at fault.
    pub(crate) fn in_part(self, part: &Path) -> Self {
        Self {
            reason: format!(
                "in its part {}, {}",
                part.file_name().unwrap_or_default().display(),
                self.reason
            ),
            ..self
        }
    }

    /// Names the file, unless one is named already.
    pub(crate) fn at(self, path: &Path) -> Self {
        Self { path: self.path.or_else(|| Some(path.into())), ..self }
    }

    /// What is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause and the remedy, without the file's name.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(out, "{}: {}", path.display(), self.reason),
            None => out.write_str(&self.reason),
        }
    }
}

impl From<Stalled> for Error {
    fn from(stalled: Stalled) -> Self {
        let remedy = "Check the drive or network, or raise --stall-timeout";
        Self::new(ErrorKind::Unavailable, format!("{stalled}. {remedy}"))
    }
}

impl From<JoinError> for Error {
    fn from(error: JoinError) -> Self {
        let reason =
            format!("decoding failed: {error}. This is a fault in Rushes; please report it");
        Self::new(ErrorKind::Damaged, reason)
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
            rushes_raw::Error::Unsupported(_) => Self::new(
                ErrorKind::Unsupported,
                format!("{error}. Try a newer Rushes, or the camera maker's software"),
            ),
            rushes_raw::Error::Gpu(_) => {
                let remedy = "Install or update its Vulkan driver, or use --backend cpu";
                Self::new(ErrorKind::Setup, format!("{error}. {remedy}"))
            }
            damage => Self::damaged(damage),
        }
    }
}

impl From<rushes_catalog::Error> for Error {
    fn from(error: rushes_catalog::Error) -> Self {
        if let rushes_catalog::Error::LogFull { .. } = error {
            return Self::request(error.to_string());
        }
        Self::new(ErrorKind::Library, format!("the catalog cannot be used: {error}"))
            .blaming_full_disk(error.is_disk_full())
    }
}

/// Something to tell the user while a batch goes on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Notice {
    /// Worth knowing, but the work was done: a damaged file was recorded, or a link passed over.
    Warning(Error),
    /// Part of the work was not done.
    Failure(Error),
}

/// Receives each [`Notice`]. It must return at once.
pub type Notify<'a> = &'a (dyn Fn(Notice) + Sync);
