//! What is learnt of a take.

use std::path::Path;

use rushes_media::{Fingerprint, Metadata};

use crate::error::{Error, Result};
use crate::storage::fingerprint;

/// All that the headers gave, even if there is also an error.
#[non_exhaustive]
pub struct Inspection {
    /// What its content is known by.
    pub fingerprint: Fingerprint,
    /// That of the first file alone, which stays the same as more parts arrive.
    pub lead: Fingerprint,
    /// When its first file was written, from 1970.
    pub written_ns: i64,
    /// How much of that file comes before any zeros that end it.
    pub filled_bytes: u64,
    /// Its description.
    pub metadata: Metadata,
    /// Why it is unreadable.
    pub error: Option<Error>,
}

impl Inspection {
    pub(crate) fn into_result(self) -> Result<Metadata> {
        self.error.map_or(Ok(self.metadata), Err)
    }

    pub(super) fn blank(path: &Path) -> Self {
        let fingerprint = fingerprint::of_path(path);
        let (written_ns, filled_bytes, metadata, error) = Default::default();
        Self { fingerprint, lead: fingerprint, written_ns, filled_bytes, metadata, error }
    }
}
