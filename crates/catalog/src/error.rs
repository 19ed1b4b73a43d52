//! The catalog's errors, each with its remedy.

use std::io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};

use rusqlite::ErrorCode;

use crate::formats::FORMAT_VERSION;
use crate::ids::ClipId;
use crate::refusal::StringOutRefusal;

/// Why the catalog could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}. {}", self.problem(), self.remedy())]
#[non_exhaustive]
pub enum Error {
    /// It was made by a later release, and has been left untouched.
    TooNew {
        /// Its format version.
        found: i64,
    },
    /// It is some other program's database, and has been left untouched.
    Foreign,
    /// It is damaged, and nothing more is written to it.
    Damaged(String),
    /// An edit would take a clip's log past its limits.
    LogFull {
        /// Its number.
        clip: ClipId,
    },
    /// A string-out cannot be changed in that way, and is as it was.
    StringOut(StringOutRefusal),
    /// Its file could not be made, or its folder cannot be written to.
    Io(#[from] std::io::Error),
    /// SQLite failed.
    Sqlite(#[source] rusqlite::Error),
    /// It cannot be written to, and nor can the temporary copy that was to stand in for it.
    NoCopy(String),
    /// It had to be read without locks, and another process wrote to it.
    ChangedMeanwhile,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What went wrong.
    pub fn problem(&self) -> String {
        match self {
            Self::TooNew { found } => format!(
                "it has format {found}, and this version of Rushes reads up to {FORMAT_VERSION}"
            ),
            Self::Foreign => "it is not a Rushes catalog".into(),
            Self::Damaged(how) => format!("it is damaged ({how}), and has been left as it is"),
            Self::LogFull { clip } => format!("the log of clip {clip} is full"),
            Self::StringOut(refusal) => refusal.to_string(),
            Self::Io(error) => error.to_string(),
            Self::Sqlite(error) => error.to_string(),
            Self::NoCopy(why) => {
                format!("it cannot be written to, and a temporary copy of it failed too ({why})")
            }
            Self::ChangedMeanwhile => "another program changed it while it was being read".into(),
        }
    }

    /// What to do about it.
    pub fn remedy(&self) -> &'static str {
        match (self, self.sqlite_code()) {
            (Self::TooNew { .. }, _) => "Upgrade Rushes",
            (Self::Foreign, _) => "Choose another folder for the library",
            (Self::Damaged(_), _) => {
                "Use a copy made by `rushes backup`, or choose another folder for a new library"
            }
            (Self::LogFull { .. }, _) => "Remove some of its marks, keywords or note",
            (Self::StringOut(refusal), _) => refusal.remedy(),
            (Self::NoCopy(_), _) => {
                "Free some space, or set TMPDIR (on Windows, TMP) to a folder on a disk with room"
            }
            (Self::ChangedMeanwhile, _) => "Try again",
            _ if self.is_disk_full() => "Free some space on the library's disk",
            _ if self.is_read_only() => {
                "Make the library's disk, folder and files writable, or work in a copy made by \
                 `rushes backup`"
            }
            (_, Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked)) => {
                "Wait for the other program that is writing to it"
            }
            _ => "Check that the library's folder is writable and that its disk has room",
        }
    }

    fn sqlite_code(&self) -> Option<ErrorCode> {
        if let Self::Sqlite(error) = self { error.sqlite_error_code() } else { None }
    }

    /// Whether the library's disk has no room.
    pub fn is_disk_full(&self) -> bool {
        self.sqlite_code() == Some(ErrorCode::DiskFull)
            || matches!(self, Self::Io(it) if matches!(it.kind(), StorageFull | QuotaExceeded))
    }

    fn is_read_only(&self) -> bool {
        self.sqlite_code() == Some(ErrorCode::ReadOnly)
            || matches!(self, Self::Io(it) if matches!(it.kind(), ReadOnlyFilesystem | PermissionDenied))
    }

    /// Whether a full or read-only disk could be the cause. SQLite has vague codes for both.
    pub(crate) fn is_unwritable(&self) -> bool {
        self.is_disk_full()
            || self.is_read_only()
            || matches!(
                self.sqlite_code(),
                Some(ErrorCode::CannotOpen | ErrorCode::SystemIoFailure)
            )
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Sqlite(error),
        }
    }
}
