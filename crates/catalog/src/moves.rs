//! Where folders and drives have been, for finding what lay on them.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::paths;

const MOVES_KEPT: u32 = 32;

/// A folder that has been found at another path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Move {
    /// Its path before.
    pub from: PathBuf,
    /// Its path after.
    pub to: PathBuf,
}

/// Where the two paths end alike, it is taken to be the folder above that has moved.
pub(crate) fn note(sql: &Connection, from: &Path, to: &Path) -> Result<()> {
    let differs = |(from, to): &(&Path, &Path)| {
        from.file_name() != to.file_name() || from.file_name().is_none()
    };
    let (from, to) = from.ancestors().zip(to.ancestors()).find(differs).unwrap_or((from, to));
    let paths = (paths::to_bytes(from), paths::to_bytes(to));
    sql.execute("REPLACE INTO moves (old_path, new_path) VALUES (?, ?)", paths)?;
    const TRIM: &str =
        "DELETE FROM moves WHERE id NOT IN (SELECT id FROM moves ORDER BY id DESC LIMIT ?)";
    Ok(sql.execute(TRIM, [MOVES_KEPT]).map(drop)?)
}

pub(crate) fn note_mount_point(sql: &Connection, point: &Path) -> Result<()> {
    let mut insert = sql.prepare_cached("INSERT OR IGNORE INTO mount_points VALUES (?)")?;
    Ok(insert.execute([paths::to_bytes(point)]).map(drop)?)
}

impl Catalog {
    /// The latest moves, in the order in which they were found.
    pub fn moves(&self) -> Result<Vec<Move>> {
        self.read(|sql| {
            let mut select =
                sql.prepare_cached("SELECT old_path, new_path FROM moves ORDER BY id")?;
            let rows = select.query_map((), |row| {
                Ok(Move {
                    from: paths::from_bytes(row.get(0)?),
                    to: paths::from_bytes(row.get(1)?),
                })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// Records that what lay in one folder has been found in another.
    pub fn note_move(&self, from: &Path, to: &Path) -> Result<()> {
        self.write(|write| note(write.sql, from, to))
    }

    /// Records where the drive of a folder in use is mounted, and so that none is between the two.
    pub fn note_mount_point(&self, point: &Path, folder: &Path) -> Result<()> {
        if self.mount_point_above(folder)?.is_some_and(|known| known == point) {
            return Ok(());
        }
        self.write(|&Write { sql, .. }| {
            for between in folder.ancestors().take_while(|it| *it != point) {
                sql.execute("DELETE FROM mount_points WHERE path = ?", [paths::to_bytes(between)])?;
            }
            note_mount_point(sql, point)
        })
    }

    /// The innermost folder at or above a path where a drive has been mounted.
    pub fn mount_point_above(&self, path: &Path) -> Result<Option<PathBuf>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached("SELECT 1 FROM mount_points WHERE path = ?")?;
            for above in path.ancestors() {
                if select.exists([paths::to_bytes(above)])? {
                    return Ok(Some(above.into()));
                }
            }
            Ok(None)
        })
    }
}
