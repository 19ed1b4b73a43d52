//! Files that are no longer where they were.

use rusqlite::OptionalExtension;

use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::{ClipId, LocationId};
use crate::luts;
use crate::states::{DISPLACED, MISSING, PRESENT};

impl Catalog {
    /// Records that files are no longer where they were. Their clips stay.
    pub fn mark_missing(&self, locations: &[LocationId]) -> Result<()> {
        self.write(|write| {
            let mut update = write.sql.prepare_cached(
                &format!("UPDATE locations SET state = {MISSING} WHERE id = ? AND state = {PRESENT} RETURNING clip_id"),
            )?;
            for location in locations {
                if let Some(clip) = update.query_row([location], |row| row.get(0)).optional()? {
                    forget_old_places(write, clip)?;
                }
            }
            Ok(())
        })
    }
}

/// A clip that is present somewhere has moved, rather than gone missing, from its other places.
pub(super) fn forget_old_places(write: &Write<'_>, clip: ClipId) -> Result<()> {
    let mut delete = write.sql.prepare_cached(&format!(
        "DELETE FROM locations WHERE clip_id = ?1 AND state != {PRESENT}
         AND EXISTS (SELECT 1 FROM locations WHERE clip_id = ?1 AND state = {PRESENT})"
    ))?;
    delete.execute([clip])?;
    luts::check_look(write, clip)
}

/// Another clip has a location's path now.
pub(super) fn displace(write: &Write<'_>, location: LocationId, clip: ClipId) -> Result<()> {
    let update = format!("UPDATE locations SET state = {DISPLACED} WHERE id = ?");
    write.sql.prepare_cached(&update)?.execute([location])?;
    forget_old_places(write, clip)
}
