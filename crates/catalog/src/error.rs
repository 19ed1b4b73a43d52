//! The catalog's errors, each with its remedy.

use rusqlite::ErrorCode;

use crate::formats::FORMAT_VERSION;
use crate::ids::ClipId;

/// Why the catalog could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It was made by a later release, and has been left untouched.
    #[error(
        "it has format {found}, and this version of Rushes reads up to {FORMAT_VERSION}. \
         Upgrade Rushes"
    )]
    TooNew {
        /// Its format version.
        found: i64,
    },
    /// It is some other program's database, and has been left untouched.
    #[error("it is not a Rushes catalog. Choose another folder for the library")]
    Foreign,
    /// It is damaged, and nothing more is written to it.
    #[error(
        "it is damaged ({0}), and has been left as it is. Use a copy made by `rushes backup`, or \
         choose another folder for a new library"
    )]
    Damaged(String),
    /// An edit would take a clip's log past its limits.
    #[error("the log of clip {clip} is full. Remove some of its marks, keywords or note")]
    LogFull {
        /// Its number.
        clip: ClipId,
    },
    /// Its file could not be made.
    #[error("{0}. {CHECK_FOLDER}")]
    Io(#[from] std::io::Error),
    /// SQLite failed.
    #[error("{0}. {remedy}", remedy = remedy(.0))]
    Sqlite(#[source] rusqlite::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

const CHECK_FOLDER: &str = "Check that the library's folder is writable and that its disk has room";

impl Error {
    /// Whether the library's disk has no room.
    pub fn is_disk_full(&self) -> bool {
        matches!(self, Self::Sqlite(error) if error.sqlite_error_code() == Some(ErrorCode::DiskFull))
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

fn remedy(error: &rusqlite::Error) -> &'static str {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => "Free some space on the library's disk",
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "Wait for the other program that is writing to it"
        }
        _ => CHECK_FOLDER,
    }
}
