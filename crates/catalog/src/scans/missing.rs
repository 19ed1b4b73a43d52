//! Files that are no longer where they were.

use rusqlite::OptionalExtension;

use super::rescue::rescue_entries_of;
use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::{ClipId, LocationId, SourceId};
use crate::luts;
use crate::states::{DEPARTED, DISPLACED, MISSING, PRESENT};

impl Catalog {
    /// Marks missing those of a source's files whose clips are present in another source.
    pub fn mark_moved_out(&self, source: SourceId) -> Result<()> {
        let moved: Vec<LocationId> = self.read(|sql| {
            let mut select = sql.prepare_cached(
                &format!("SELECT id FROM locations AS here WHERE source_id = ?1 AND state != {DISPLACED} AND state = {PRESENT} AND EXISTS
                     (SELECT 1 FROM locations WHERE clip_id = here.clip_id AND source_id != ?1 AND state = {PRESENT})"),
            )?;
            Ok(select.query_map([source], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })?;
        if moved.is_empty() { Ok(()) } else { self.mark_missing(&moved) }
    }

    /// Records that files are no longer where they were. Their clips stay.
    pub fn mark_missing(&self, locations: &[LocationId]) -> Result<()> {
        self.write(|write| {
            let mut update = write.sql.prepare_cached(
                &format!("UPDATE locations SET state = {MISSING} WHERE id = ? AND state = {PRESENT} RETURNING clip_id"),
            )?;
            for location in locations {
                if let Some(clip) = update.query_row([location], |row| row.get(0)).optional()? {
                    forget_old_places(write, clip)?;
                    rescue_entries_of(write, clip)?;
                }
            }
            Ok(())
        })
    }
}

/// A clip that is present somewhere is not missing from its other places. Each is a lost copy, until
/// an [arrival](super::arrivals) shows that it has only moved. A file that is written over is lost
/// only if it had been checked, as takes also change by themselves as their parts come in.
pub(super) fn forget_old_places(write: &Write<'_>, clip: ClipId) -> Result<()> {
    let old = format!(
        "FROM locations WHERE clip_id = ?1 AND state != {PRESENT}
         AND EXISTS (SELECT 1 FROM locations WHERE clip_id = ?1 AND state = {PRESENT})"
    );
    let lose = format!(
        "INSERT INTO lost_copies (clip_id, source_id, path, lost_at_s)
         SELECT clip_id, source_id, path, unixepoch() {old}
         AND movement IS NOT {DEPARTED} AND (state = {MISSING} OR verdict NOT NULL)"
    );
    write.sql.prepare_cached(&lose)?.execute([clip])?;
    write.sql.prepare_cached(&format!("DELETE {old}"))?.execute([clip])?;
    luts::check_look(write, clip)
}

/// Another clip has a location's path now.
pub(super) fn displace(write: &Write<'_>, location: LocationId, clip: ClipId) -> Result<()> {
    let update = format!("UPDATE locations SET state = {DISPLACED} WHERE id = ?");
    write.sql.prepare_cached(&update)?.execute([location])?;
    forget_old_places(write, clip)
}
