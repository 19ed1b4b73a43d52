//! The Rushes catalog: SQLite storage and search.
//!
//! A *clip* is content, known by its fingerprint. A *location* is where one copy of it lies: a
//! path inside a *source*, which is a folder that the user added, on a *volume*.
//!
//! Every call blocks. Several processes may use one catalog at once.

#![forbid(unsafe_code)]

mod clips;
mod connection;
mod luts;
mod paths;
mod proxies;
mod scans;
mod search;
mod sources;

pub use clips::{Clip, ClipId, Location, Status, Thumbnail};
pub use connection::{Catalog, FORMAT_VERSION};
pub use luts::{LutId, LutLabel};
pub use proxies::Proxy;
pub use scans::{FileStamp, Finding, Fingerprint, KnownFile, LocationId, Sighting};
pub use search::{FacetValue, Facets, FolderCount, Index, Page, Query, QueryError, Sort, SortKey};
pub use sources::{Source, SourceId, Volume};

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
    /// SQLite failed.
    #[error("{0}. {remedy}", remedy = remedy(.0))]
    Sqlite(#[from] rusqlite::Error),
}

type Result<T, E = Error> = std::result::Result<T, E>;

fn remedy(error: &rusqlite::Error) -> &'static str {
    use rusqlite::ErrorCode::*;
    match error.sqlite_error_code() {
        Some(DiskFull) => "Free some space on the library's disk",
        Some(DatabaseBusy | DatabaseLocked) => "Wait for the other program that is writing to it",
        Some(DatabaseCorrupt | NotADatabase) => "Restore it from a backup, or start a new library",
        _ => "Check that the library's folder is writable and that its disk has room",
    }
}
