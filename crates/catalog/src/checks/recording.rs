//! Keeping what a round has found.

use std::path::PathBuf;

use rusqlite::params;

use super::copies::{Disagreement, check_single_file};
use super::files::{COLUMNS, CheckedFile, Round};
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::SourceId;
use crate::paths;

/// A file by its source and its path in that, and what to keep of it. `None` forgets it.
pub type FileCheck = (SourceId, PathBuf, Option<CheckedFile>);

impl Catalog {
    /// Keeps what a round has found, and passes the verdicts on to the copies that are single files.
    /// Those of a source that has been removed are passed over.
    pub fn record_checks(&self, round: Round, checks: &[FileCheck]) -> Result<Vec<Disagreement>> {
        self.write(|write| {
            let mut replace = write.sql.prepare_cached(&format!(
                "REPLACE INTO checked_files ({COLUMNS}, met_round, path, source_id)
                 SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, id FROM sources WHERE id = ?"
            ))?;
            let mut disagreements = Vec::new();
            for (source, path, file) in checks {
                let path = paths::to_bytes(path);
                let Some(file) = file else {
                    let delete = "DELETE FROM checked_files WHERE source_id = ? AND path = ?";
                    write.sql.prepare_cached(delete)?.execute((source, path))?;
                    continue;
                };
                replace.execute(params![
                    file.verdict,
                    file.stamp.size_bytes.cast_signed(),
                    file.stamp.modified_ns,
                    file.changed_ns,
                    file.xxh64.map(u64::cast_signed),
                    file.is_proven,
                    file.checked_at_s,
                    file.first_round,
                    file.read_round,
                    round,
                    path,
                    source,
                ])?;
                disagreements.extend(check_single_file(write, *source, &path, file)?);
            }
            Ok(disagreements)
        })
    }
}
