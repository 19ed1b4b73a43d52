//! Copies of clips that have vanished.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::SourceId;
use crate::paths;
use crate::states::{DISPLACED, MISSING};

impl Catalog {
    /// How many copies each source has lost, of clips that lie elsewhere too.
    pub fn lost_copies_by_source(&self) -> Result<HashMap<SourceId, usize>> {
        self.read(|sql| {
            let mut select = sql
                .prepare_cached("SELECT source_id, count(*) FROM lost_copies GROUP BY source_id")?;
            let rows =
                select.query_map((), |row| Ok((row.get(0)?, row.get::<_, u32>(1)? as usize)))?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// The paths at or under one in a source from which a clip has gone, whether or not it lies elsewhere.
    pub fn vanished_under(&self, source: SourceId, under: &Path) -> Result<Vec<PathBuf>> {
        let (inside, range) = (paths::descendants(under), paths::AT_OR_UNDER);
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT path FROM lost_copies WHERE source_id = ?1 AND {range}
                 UNION SELECT path FROM locations WHERE source_id = ?1 AND state != {DISPLACED} AND state = {MISSING} AND {range}"
            ))?;
            let key = (source, paths::to_bytes(under), inside.start, inside.end);
            Ok(select.query_map(key, |row| row.get(0).map(paths::from_bytes))?.collect::<Result<_, _>>()?)
        })
    }

    /// Stops reporting the copies that have been lost from at or under a path in a source.
    /// Returns how many that was.
    pub fn dismiss_lost_copies(&self, source: SourceId, under: &Path) -> Result<usize> {
        let (inside, range) = (paths::descendants(under), paths::AT_OR_UNDER);
        self.save(|write| {
            let key = (source, paths::to_bytes(under), &inside.start, &inside.end);
            let lost = format!("FROM lost_copies WHERE source_id = ?1 AND {range}");
            let forget = format!("DELETE FROM checked_files WHERE source_id = ?1 AND path IN (SELECT path {lost} AND NOT EXISTS
                 (SELECT 1 FROM locations WHERE source_id = ?1 AND path = lost_copies.path AND state != {DISPLACED}))");
            write.sql.execute(&forget, key.clone())?;
            let mut delete = write.sql.prepare(&format!("DELETE {lost} RETURNING clip_id"))?;
            let clips = delete.query_map(key, |row| row.get(0))?.collect::<Result<Vec<_>, _>>()?;
            clips.iter().try_for_each(|&clip| write.touch(clip)).map(|()| clips.len())
        })
    }
}
