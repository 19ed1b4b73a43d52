//! The index as the catalog stores it: in blocks, which load far sooner than the tables do.
//!
//! A change to a clip marks its block stale in the same transaction, and a stale block is read from
//! the tables. So a block is never wrong, whatever crashes, and writers keep the stale ones few.

use rusqlite::Connection;

use super::block::ids_of;
use super::index::{Index, Sources};
use crate::error::{Error, Result};
use crate::ids::ClipId;

/// So many are left stale, as they take a few hundredths of a second to read. They have the newest
/// clips, which a scan may still be changing.
pub(super) const STALE_BLOCKS_LEFT: usize = 64;

/// The other stale blocks, in order.
fn due(sql: &Connection) -> Result<Vec<i64>> {
    let mut select = sql.prepare_cached("SELECT number FROM stale_blocks ORDER BY number DESC")?;
    let mut numbers: Vec<_> = select.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?;
    numbers.reverse();
    numbers.truncate(numbers.len().saturating_sub(STALE_BLOCKS_LEFT));
    Ok(numbers)
}

/// Whether more are stale than a write leaves, as after an upgrade.
pub(crate) fn has_backlog(sql: &Connection) -> bool {
    due(sql).is_ok_and(|numbers| !numbers.is_empty())
}

/// Ends each write. It packs no more blocks than that write has made stale.
pub(crate) fn pack_stale(sql: &Connection) -> Result<()> {
    due(sql)?.into_iter().try_for_each(|number| pack(sql, number))
}

pub(super) fn pack(sql: &Connection, number: i64) -> Result<()> {
    let mut index = Index::default();
    let bytes = match index.read_range(sql, &Sources::new(), ids_of(number)) {
        Ok(()) if index.entries.is_empty() => None,
        Ok(()) => index.into_block().ok(),
        // A value that makes no sense is for a search to report, and must not stop other writes.
        Err(Error::Sqlite(error)) if error.sqlite_error().is_none() => None,
        Err(error) => return Err(error),
    };
    match bytes {
        Some(bytes) => sql
            .prepare_cached("REPLACE INTO index_blocks VALUES (?, ?)")?
            .execute((number, bytes))?,
        None => {
            sql.prepare_cached("DELETE FROM index_blocks WHERE number = ?")?.execute([number])?
        }
    };
    sql.prepare_cached("DELETE FROM stale_blocks WHERE number = ?")?.execute([number])?;
    Ok(())
}

impl Index {
    /// Adds every clip, from its block or else from the tables. Returns the blocks that are damaged.
    pub(super) fn read_all(&mut self, sql: &Connection, sources: &Sources) -> Result<Vec<i64>> {
        let mut select = sql.prepare_cached(
            "SELECT number, entries FROM index_blocks WHERE number NOT IN stale_blocks ORDER BY number",
        )?;
        let (mut rows, mut next_id, mut damaged) = (select.query(())?, 0, Vec::new());
        // Where SQLite cannot go on through the blocks, the tables may yet be whole.
        while let Ok(Some(row)) = rows.next() {
            let number = row.get(0)?;
            let (first_id, last_id) = ids_of(number).into_inner();
            if next_id < first_id {
                self.read_range(sql, sources, next_id..=first_id - 1)?;
                next_id = first_id;
            }
            let bytes = row.get_ref(1)?.as_blob().unwrap_or_default();
            match self.unpack(sources, number, bytes) {
                Some(()) => next_id = last_id.saturating_add(1),
                None => damaged.push(number),
            }
        }
        self.read_range(sql, sources, next_id..=ClipId::MAX).map(|()| damaged)
    }
}
