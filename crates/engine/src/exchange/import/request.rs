//! What is asked of an import.

use std::path::PathBuf;

use rushes_catalog::Query;
use rushes_interchange::Encoding;

/// How to import a sheet.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportRequest {
    /// The sheet's name, for messages and the history.
    pub name: PathBuf,
    /// The clips that its rows may mean.
    pub within: Query,
    /// For a sheet that has no byte-order mark and is not UTF-8.
    pub encoding: Encoding,
    /// Whether a row that times part of a clip is about the whole clip, and makes no select.
    pub no_selects: bool,
    /// Whether only to report.
    pub is_dry_run: bool,
}
