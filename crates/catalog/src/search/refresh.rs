//! Loading the index once, and then keeping it up to date from the clips' revisions.

use rusqlite::Connection;

use super::index::Index;
use super::stored::pack;
use crate::connection::Catalog;
use crate::error::Result;

/// A clip takes about this many times as long to read from the tables as from its block.
const TABLE_COST: usize = 8;
/// This many take no time worth saving.
const FEW_CLIPS: usize = 4096;

/// The most clips that it is quicker to read from the tables than to load all of `all` for.
pub(super) fn most_read_singly(all: usize) -> usize {
    FEW_CLIPS.max(all / TABLE_COST)
}

impl Index {
    /// Catches up with whatever any process has written since the last call.
    pub fn refresh(&mut self, catalog: &Catalog) -> Result<()> {
        let damaged = catalog.read(|sql| {
            let mut select = sql.prepare_cached("SELECT revision, reshaped_at FROM state")?;
            let (revision, reshaped_at): (i64, i64) = select.query_row((), |row| row.try_into())?;
            let (known, mut damaged) = (self.revision, Vec::new());
            if revision == known {
                return Ok(damaged);
            }
            if known == 0 || reshaped_at > known || self.is_far_behind(sql)? {
                *self = Self::default();
                damaged = self.extend(sql, |index, sources| index.read_all(sql, sources))?;
            } else {
                self.extend(sql, |index, sources| index.read_changes(sql, sources, known))?;
            }
            self.revision = revision;
            Ok(damaged)
        })?;
        if !damaged.is_empty() {
            catalog.try_to(|sql| damaged.into_iter().try_for_each(|number| pack(sql, number)));
        }
        Ok(())
    }

    fn is_far_behind(&self, sql: &Connection) -> Result<bool> {
        let mut select =
            sql.prepare_cached("SELECT 1 FROM clips WHERE revision > ? LIMIT 1 OFFSET ?")?;
        Ok(select.exists((self.revision, most_read_singly(self.entries.len()) as i64))?)
    }
}
