//! Colour look-up tables, and which clips and sources have them.

use rusqlite::{Connection, OptionalExtension};

use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LutId, SourceId};
use crate::states::{THUMBNAIL_MADE, THUMBNAIL_PENDING};

/// A LUT without its table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LutLabel {
    /// Its number.
    pub id: LutId,
    /// The name of the file that it last came from.
    pub name: String,
    /// What its table is known by, in any library.
    pub digest: String,
}

pub(crate) fn label(sql: &Connection, id: LutId) -> Result<Option<LutLabel>> {
    let mut select = sql.prepare_cached("SELECT name, digest FROM luts WHERE id = ?")?;
    Ok(select
        .query_row([id], |row| Ok(LutLabel { id, name: row.get(0)?, digest: row.get(1)? }))
        .optional()?)
}

/// Makes a thumbnail that has been made due again.
fn reset_thumbnail() -> String {
    format!(
        "thumbnail = iif(thumbnail = {THUMBNAIL_MADE}, {THUMBNAIL_PENDING}, thumbnail), revision = ?3"
    )
}

impl Catalog {
    /// Keeps a table, or renames the one that has this digest.
    pub fn add_lut(&self, name: &str, digest: &str, cube: &str) -> Result<LutId> {
        const UPSERT: &str = "INSERT INTO luts (name, digest, cube) VALUES (?, ?, ?)
                              ON CONFLICT DO UPDATE SET name = excluded.name RETURNING id";
        self.save(|write| {
            Ok(write.sql.query_row(UPSERT, (name, digest, cube), |row| row.get(0))?)
        })
    }

    /// What a LUT is called, if there is one of this number.
    pub fn lut_label(&self, id: LutId) -> Result<Option<LutLabel>> {
        self.read(|sql| label(sql, id))
    }

    /// A LUT's table, as a `.cube` file.
    pub fn lut_cube(&self, id: LutId) -> Result<String> {
        self.read(|sql| {
            Ok(sql.query_row("SELECT cube FROM luts WHERE id = ?", [id], |row| row.get(0))?)
        })
    }

    /// Sets or clears clips' own LUT.
    pub fn set_clip_lut(&self, clips: &[ClipId], lut: Option<LutId>) -> Result<()> {
        self.save(|write| {
            let update = format!(
                "UPDATE clips SET lut_id = ?1, {} WHERE id = ?2 AND lut_id IS NOT ?1",
                reset_thumbnail()
            );
            let mut update = write.sql.prepare(&update)?;
            Ok(clips
                .iter()
                .try_for_each(|clip| update.execute((lut, clip, write.revision)).map(drop))?)
        })
    }

    /// Sets or clears the LUT of a source.
    pub fn set_source_lut(&self, source: SourceId, lut: Option<LutId>) -> Result<()> {
        self.save(|write| {
            let update = "UPDATE sources SET lut_id = ?1 WHERE id = ?2 AND lut_id IS NOT ?1";
            if write.sql.execute(update, (lut, source))? > 0 {
                let clips = "SELECT clip_id FROM locations WHERE source_id = ?2";
                let update = format!(
                    "UPDATE clips SET {} WHERE lut_id IS NULL AND id IN ({clips})",
                    reset_thumbnail()
                );
                write.sql.execute(&update, (lut, source, write.revision))?;
            }
            Ok(())
        })
    }
}
