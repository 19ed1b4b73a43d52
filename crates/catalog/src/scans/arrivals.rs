//! Telling a copy that has moved from one that is lost.
//!
//! Each new place of a known clip accounts for one old place: one that is already lost, or else one
//! whose file is no longer there, though no scan has said so yet. With neither, it is a further copy.

use std::path::PathBuf;

use rusqlite::OptionalExtension;

use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LocationId, SourceId};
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

/// A copy's old place and its new one, each a source and a path in that.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct MovedCopy {
    pub from: (SourceId, PathBuf),
    pub to: (SourceId, PathBuf),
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

    /// Accounts for them, and gives the moves of those whose files had been checked. It is safe to repeat.
    pub fn settle_arrivals(&self, arrivals: &[Arrival]) -> Result<Vec<MovedCopy>> {
        self.write(|write| {
            let settle = format!("UPDATE locations SET movement = NULL WHERE id = ? AND movement = {ARRIVED} RETURNING source_id, path");
            let mut settle = write.sql.prepare_cached(&settle)?;
            // One that has come back to its own place first, and then the latest.
            let mut find = write.sql.prepare_cached(
                "DELETE FROM lost_copies WHERE id = (SELECT lost.id FROM lost_copies AS lost, locations AS new
                     WHERE lost.clip_id = ?1 AND new.id = ?2
                     ORDER BY (lost.source_id, lost.path) = (new.source_id, new.path) DESC, lost.id DESC)
                 RETURNING source_id, path",
            )?;
            let depart = format!("UPDATE locations SET movement = {DEPARTED} WHERE id = ? AND movement IS NULL RETURNING source_id, path");
            let mut depart = write.sql.prepare_cached(&depart)?;
            let mut is_checked = write.sql.prepare_cached("SELECT 1 FROM checked_files WHERE source_id = ? AND path = ?")?;
            let place = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, paths::from_bytes(row.get(1)?)));
            let mut moves = Vec::new();
            for Arrival { location, clip, origins } in arrivals {
                let Some(to) = settle.query_row([location], place).optional()? else { continue };
                let mut from = find.query_row((clip, location), place).optional()?;
                from.iter().try_for_each(|_| write.touch(*clip))?;
                for (origin, _) in origins {
                    if from.is_none() {
                        from = depart.query_row([origin], place).optional()?;
                    }
                }
                if let Some(from) = from.filter(|it| *it != to)
                    && is_checked.exists((from.0, paths::to_bytes(&from.1)))?
                {
                    moves.push(MovedCopy { from, to });
                }
            }
            Ok(moves)
        })
    }
}
