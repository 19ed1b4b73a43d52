//! Errors that name the file, the cause and the remedy.

use std::path::Path;
use std::{fmt, io};

use rushes_worker::{ErrorKind, without_os_codes};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed.
// The worker's error cannot be this type itself, as it may not convert from the catalog's.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{details}")]
pub struct Error {
    pub(crate) details: rushes_worker::Error,
    reason: Box<str>,
}

impl Error {
    pub(crate) fn new(
        kind: ErrorKind,
        cause: impl fmt::Display,
        remedy: impl Into<String>,
    ) -> Self {
        rushes_worker::Error::new(kind, cause, remedy).into()
    }

    /// For a cause that says all there is to say, or text that was stored with its remedy in it.
    pub(crate) fn without_remedy(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        rushes_worker::Error::without_remedy(kind, cause).into()
    }

    pub(crate) fn request(cause: impl fmt::Display, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Request, cause, remedy)
    }

    /// As in "there is no clip 7".
    pub(crate) fn unknown(what: &str, number: i64) -> Self {
        Self::without_remedy(ErrorKind::Unknown, format_args!("there is no {what} {number}"))
    }

    /// For a copy that a verification has failed.
    pub(crate) fn damaged_copy() -> Self {
        let remedy = "Restore it from a good copy and verify it, or accept it as it is";
        Self::new(ErrorKind::Damaged, "it is damaged, as it failed its verification", remedy)
    }

    pub(crate) fn reading(error: io::Error) -> Self {
        rushes_worker::Error::reading(error).into()
    }

    pub(crate) fn writing(output: &Path, error: impl Into<Box<dyn std::error::Error>>) -> Self {
        rushes_worker::Error::writing(output, error).into()
    }

    /// Names the file, unless one is named already.
    pub(crate) fn at(self, path: &Path) -> Self {
        Self { details: self.details.at(path), ..self }
    }

    pub(crate) fn with_flag(self, flag: &'static str) -> Self {
        Self { details: self.details.with_flag(flag), ..self }
    }

    /// What is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.details.kind
    }

    /// The cause and the remedy, without the file's name.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// What to do about it, if the cause leaves that to be said.
    pub fn remedy(&self) -> Option<&str> {
        self.details.remedy.as_deref()
    }

    /// The flag of the `rushes` command that applies the remedy. The error's text names none.
    pub fn flag(&self) -> Option<&str> {
        self.details.flag
    }
}

/// A message from the catalog, where an earlier release may have left it with codes and flags.
pub(crate) fn reworded(stored: &str) -> String {
    const ENDINGS: [&str; 4] = [
        ", or allow that with --into-cards",
        ", or raise --stall-timeout",
        ", or use --backend cpu",
        ", then run `rushes scan --reread`",
    ];
    without_os_codes(ENDINGS.iter().find_map(|it| stored.strip_suffix(it)).unwrap_or(stored))
}

impl From<rushes_worker::Error> for Error {
    fn from(details: rushes_worker::Error) -> Self {
        Self { reason: details.reason().into(), details }
    }
}

macro_rules! from_as_the_worker_does {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                rushes_worker::Error::from(error).into()
            }
        }
    )*};
}

from_as_the_worker_does!(
    rushes_runtime::Stalled,
    rushes_runtime::JoinError,
    rushes_media::Error,
    rushes_raw::Error
);

impl From<rushes_farm::Error> for Error {
    fn from(error: rushes_farm::Error) -> Self {
        Self::new(ErrorKind::Unavailable, error.cause, error.remedy)
    }
}

impl From<rushes_catalog::Error> for Error {
    fn from(error: rushes_catalog::Error) -> Self {
        use rushes_catalog::Error::{LogFull, StringOut};
        use rushes_catalog::StringOutRefusal::{NameTaken, NoClip, NoEntry, NoStringOut};
        let refusal = match error {
            StringOut(NoStringOut(_) | NoEntry { .. } | NoClip(_)) => Some(ErrorKind::Unknown),
            StringOut(NameTaken(_)) => Some(ErrorKind::Taken),
            StringOut(_) | LogFull { .. } => Some(ErrorKind::Request),
            _ => None,
        };
        if let Some(kind) = refusal {
            return Self::new(kind, error.problem(), error.remedy());
        }
        let cause = format!("the catalog cannot be used: {}", error.problem());
        let details = rushes_worker::Error::new(ErrorKind::Library, cause, error.remedy());
        details.blaming_full_disk(error.is_disk_full()).into()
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
