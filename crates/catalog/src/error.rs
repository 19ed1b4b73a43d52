//! The catalog's errors, each with its remedy.

use rusqlite::ErrorCode;

use crate::formats::FORMAT_VERSION;
use crate::ids::ClipId;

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
    /// Its file could not be made.
    Io(#[from] std::io::Error),
    /// SQLite failed.
    Sqlite(#[source] rusqlite::Error),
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
            Self::Io(error) => error.to_string(),
            Self::Sqlite(error) => error.to_string(),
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
            (_, Some(ErrorCode::DiskFull)) => "Free some space on the library's disk",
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
