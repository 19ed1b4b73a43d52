//! Colour look-up tables, and which clips and sources have them.

use rusqlite::{Connection, OptionalExtension};

use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::{ClipId, LutId, SourceId};
use crate::states::{THUMBNAIL_MADE, THUMBNAIL_OLD};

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

/// The LUT that a row of `clips` shows where no copy is named: its own, or its oldest copy's.
pub(crate) const LUT_OF_CLIP: &str = "iif(clips.lut_id NOT NULL OR is_exempt, clips.lut_id,
    (SELECT sources.lut_id FROM locations JOIN sources ON sources.id = source_id
     WHERE clip_id = clips.id AND sources.lut_id NOT NULL ORDER BY locations.id))";

pub(crate) fn label(sql: &Connection, id: Option<LutId>) -> Result<Option<LutLabel>> {
    let Some(id) = id else { return Ok(None) };
    let mut select = sql.prepare_cached("SELECT name, digest FROM luts WHERE id = ?")?;
    Ok(select
        .query_row([id], |row| Ok(LutLabel { id, name: row.get(0)?, digest: row.get(1)? }))
        .optional()?)
}

/// After anything that may change a clip's LUT. Its old thumbnail serves until the new one is made.
pub(crate) fn check_look(write: &Write<'_>, clip: ClipId) -> Result<()> {
    let mut update = write.sql.prepare_cached(&format!(
        "UPDATE clips SET revision = ?, thumbnail = CASE
             WHEN thumbnail NOT IN ({THUMBNAIL_MADE}, {THUMBNAIL_OLD}) THEN thumbnail
             WHEN thumbnail_lut_id IS {LUT_OF_CLIP} THEN {THUMBNAIL_MADE} ELSE {THUMBNAIL_OLD} END
         WHERE id = ?"
    ))?;
    Ok(update.execute((write.revision, clip)).map(drop)?)
}

pub(crate) fn clips_of_source(sql: &Connection, source: SourceId) -> Result<Vec<ClipId>> {
    let mut select = sql.prepare("SELECT DISTINCT clip_id FROM locations WHERE source_id = ?")?;
    Ok(select.query_map([source], |row| row.get(0))?.collect::<Result<_, _>>()?)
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
        self.read(|sql| label(sql, Some(id)))
    }

    /// A LUT's table, as a `.cube` file.
    pub fn lut_cube(&self, id: LutId) -> Result<String> {
        self.read(|sql| {
            Ok(sql.query_row("SELECT cube FROM luts WHERE id = ?", [id], |row| row.get(0))?)
        })
    }

    /// Sets or clears clips' own LUT. One that has none shows its source's.
    pub fn set_clip_lut(&self, clips: &[ClipId], lut: Option<LutId>) -> Result<()> {
        self.set_own_look(clips, lut, false)
    }

    /// Has clips show no LUT, whatever their sources have.
    pub fn exempt_from_luts(&self, clips: &[ClipId]) -> Result<()> {
        self.set_own_look(clips, None, true)
    }

    fn set_own_look(&self, clips: &[ClipId], lut: Option<LutId>, is_exempt: bool) -> Result<()> {
        const UPDATE: &str = "UPDATE clips SET lut_id = ?1, is_exempt = ?2
                              WHERE id = ?3 AND (lut_id, is_exempt) IS NOT (?1, ?2)";
        self.save(|write| {
            let mut update = write.sql.prepare(UPDATE)?;
            for &clip in clips {
                if update.execute((lut, is_exempt, clip))? > 0 {
                    check_look(write, clip)?;
                }
            }
            Ok(())
        })
    }

    /// Sets or clears the LUT of a source.
    pub fn set_source_lut(&self, source: SourceId, lut: Option<LutId>) -> Result<()> {
        const UPDATE: &str = "UPDATE sources SET lut_id = ?1 WHERE id = ?2 AND lut_id IS NOT ?1";
        self.save(|write| {
            if write.sql.execute(UPDATE, (lut, source))? == 0 {
                return Ok(());
            }
            let clips = clips_of_source(write.sql, source)?;
            clips.into_iter().try_for_each(|clip| check_look(write, clip))
        })
    }
}
