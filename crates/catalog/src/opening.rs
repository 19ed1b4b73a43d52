//! Opening a catalog.

use std::path::Path;

use crate::connection::Catalog;
use crate::error::Result;
use crate::unwritable::Unwritable;
use crate::{file, search};

impl Catalog {
    /// Opens the catalog file, creating it or bringing it up to date as needed.
    pub fn open(path: &Path) -> Result<Self> {
        let writer = file::open(path).map_err(|error| file::with_cause(error, path))?;
        let has_backlog = search::has_backlog(&writer);
        let catalog = Self::writable(path, writer, search::pack_stale);
        if has_backlog {
            catalog.try_to(search::pack_stale);
        }
        Ok(catalog)
    }

    /// The same for a caller that has come to read, which it can on a full or read-only disk too.
    ///
    /// There, an upgrade and what can be found out again, such as that a source is offline, are seen
    /// through this value alone and are not kept. What a person saves fails.
    pub fn open_for_reading(path: &Path) -> Result<Self> {
        let catalog = match Self::open(path) {
            Err(cause) if cause.is_unwritable() && path.exists() => {
                Self::unwritable(path, Unwritable::open(path, cause)?)
            }
            opened => opened?,
        };
        Ok(catalog.for_reading())
    }
}
