//! Telling a copy that has moved from one that is lost.
//!
//! Each new place of a known clip accounts for one old place: one that is already lost, or else one
//! whose file is no longer there, though no scan has said so yet. With neither, it is a further copy.

use std::path::PathBuf;

use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LocationId};
use crate::paths;
use crate::states::{ARRIVED, DEPARTED, PRESENT};

/// A new place of a known clip.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arrival {
    location: LocationId,
    clip: ClipId,
    /// The clip's older places that it may have come from, with their paths. Whoever asks leaves
    /// here only those that have gone.
    pub origins: Vec<(LocationId, PathBuf)>,
}

impl Catalog {
    /// At most so many of those that are not yet accounted for.
    pub fn arrivals(&self, limit: u32) -> Result<Vec<Arrival>> {
        self.read(|sql| {
            let select = format!("SELECT id, clip_id FROM locations WHERE movement = {ARRIVED} LIMIT ?");
            let mut origins = sql.prepare_cached(&format!(
                "SELECT locations.id, root, path FROM locations CROSS JOIN sources ON sources.id = source_id
                 WHERE clip_id = ? AND locations.id < ? AND state = {PRESENT} AND movement IS NULL AND online"
            ))?;
            let origin = |row: &rusqlite::Row<'_>| {
                Ok((row.get(0)?, paths::from_bytes(row.get(1)?).join(paths::from_bytes(row.get(2)?))))
            };
            let mut arrivals = Vec::new();
            for row in sql.prepare_cached(&select)?.query_map([limit], |row| row.try_into())? {
                let (location, clip) = row?;
                let origins = origins.query_map((clip, location), origin)?.collect::<Result<_, _>>()?;
                arrivals.push(Arrival { location, clip, origins });
            }
            Ok(arrivals)
        })
    }

    /// Accounts for them. It is safe to repeat.
    pub fn settle_arrivals(&self, arrivals: &[Arrival]) -> Result<()> {
        self.write(|write| {
            let settle = format!("UPDATE locations SET movement = NULL WHERE id = ? AND movement = {ARRIVED}");
            let mut settle = write.sql.prepare_cached(&settle)?;
            // One that has come back to its own place first, and then the latest.
            let mut find = write.sql.prepare_cached(
                "DELETE FROM lost_copies WHERE id = (SELECT lost.id FROM lost_copies AS lost, locations AS new
                     WHERE lost.clip_id = ?1 AND new.id = ?2
                     ORDER BY (lost.source_id, lost.path) = (new.source_id, new.path) DESC, lost.id DESC)",
            )?;
            let depart = format!("UPDATE locations SET movement = {DEPARTED} WHERE id = ? AND movement IS NULL");
            let mut depart = write.sql.prepare_cached(&depart)?;
            for Arrival { location, clip, origins } in arrivals {
                if settle.execute([location])? == 0 {
                    continue;
                } else if find.execute((clip, location))? > 0 {
                    write.touch(*clip)?;
                    continue;
                }
                for (origin, _) in origins {
                    if depart.execute([origin])? > 0 {
                        break;
                    }
                }
            }
            Ok(())
        })
    }
}
