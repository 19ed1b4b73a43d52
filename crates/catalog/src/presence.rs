//! Adding a source, and recording that it has come, moved or gone.

use std::path::Path;

use rushes_media::Volume;
use rusqlite::Connection;

use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::SourceId;
use crate::sources::Source;
use crate::states::DISPLACED;
use crate::{luts, moves, paths, queue, sources};

impl Catalog {
    /// The innermost online source on this volume that covers `folder`, added if there is none.
    pub fn add_source(&self, folder: &Path, whole: bool, volume: &Volume) -> Result<Source> {
        let covering = |sql: &Connection| -> Result<_> {
            let is_here = |it: &Source| it.online && it.volume_identity == volume.identity;
            let near = sources::near(sql, folder)?;
            Ok(near.into_iter().rfind(|it| is_here(it) && it.covers(folder, whole)))
        };
        if let Some(source) = self.read(covering)? {
            return Ok(source);
        }
        self.write(|write| {
            if covering(write.sql)?.is_none() {
                write.sql.execute(
                    "INSERT INTO sources (volume_id, root, whole, online) VALUES (?, ?, ?, 1)",
                    (store_volume(write, volume)?, paths::to_bytes(folder), whole),
                )?;
                merge_nested(write, folder)?;
            }
            Ok(covering(write.sql)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
        })
    }

    /// Records that a source is there, and where. Jobs that waited for a drive may try again.
    pub fn set_online(
        &self,
        source: &Source,
        root: &Path,
        volume: &Volume,
        folder_id: Option<&str>,
    ) -> Result<()> {
        self.write(|write| {
            write.sql.execute(
                "UPDATE sources SET online = 1, root = ?, volume_id = ?, folder_id = ? WHERE id = ?",
                (paths::to_bytes(root), store_volume(write, volume)?, folder_id, source.id),
            )?;
            if root != source.root {
                moves::note(write.sql, &source.root, root)?;
                write.reshape()?;
            }
            merge_nested(write, root)?;
            queue::release_held(write.sql)
        })
    }

    /// Records that a source is away.
    pub fn set_offline(&self, source: SourceId) -> Result<()> {
        const UPDATE: &str = "UPDATE sources SET online = 0 WHERE id = ?";
        self.write(|write| Ok(write.sql.execute(UPDATE, [source]).map(drop)?))
    }
}

pub(crate) fn store_volume(write: &Write<'_>, volume: &Volume) -> Result<i64> {
    Ok(write.sql.query_row(
        "INSERT INTO volumes (identity, label) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET label = excluded.label RETURNING id",
        (&volume.identity, &volume.label),
        |row| row.get(0),
    )?)
}

/// A whole source takes over those inside it on its volume, so that no file has two locations.
/// One with settings stays a source of its own, which scans of the other pass over.
fn merge_nested(write: &Write<'_>, folder: &Path) -> Result<()> {
    let mut online = sources::near(write.sql, folder)?;
    online.retain(|source| source.online);
    online.sort_by_key(|source| (source.root.clone(), !source.whole));
    let mut outers = Vec::<Source>::new();
    for inner in online {
        // In this order, a source that does not lie above this one lies above no later one.
        outers.retain(|outer| inner.root.starts_with(&outer.root));
        match outers.iter().rfind(|it| holds(it, &inner)).filter(|_| !inner.has_settings()) {
            Some(outer) => take_over(write, outer, &inner)?,
            None => outers.push(inner),
        }
    }
    Ok(())
}

fn holds(outer: &Source, inner: &Source) -> bool {
    // At one path, one of them is a drive that has left and not yet been missed.
    let is_rival = inner.whole && outer.root == inner.root;
    outer.volume_identity == inner.volume_identity && outer.covers(&inner.root, true) && !is_rival
}

/// The source whose scans would find a source's files if that were removed, and that source.
pub(crate) fn nesting_of(sql: &Connection, id: SourceId) -> Result<Option<[Source; 2]>> {
    let Some(inner) = sources::by_id(sql, id)?.filter(|it| it.online) else { return Ok(None) };
    let mut near = sources::near(sql, &inner.root)?.into_iter();
    Ok(near.rfind(|it| it.online && holds(it, &inner)).map(|outer| [outer, inner]))
}

pub(crate) fn take_over(write: &Write<'_>, outer: &Source, inner: &Source) -> Result<()> {
    let prefix = inner.root.strip_prefix(&outer.root).unwrap_or(&inner.root);
    let clips = luts::clips_of_source(write.sql, inner.id)?;
    write.sql.execute(
        "UPDATE clips SET lut_id = ?1
         WHERE ?1 NOT NULL AND lut_id IS NULL AND NOT is_exempt AND id IN (SELECT clip_id FROM locations WHERE source_id = ?2)",
        (inner.lut, inner.id),
    )?;
    // Their companions may have been clips of a source next door, which reading them takes in.
    write.sql.execute(
        "UPDATE locations SET reader = 0 WHERE source_id = ? AND instr(companions, CAST('..' AS BLOB))",
        [inner.id],
    )?;
    // Where the outer one has a path already, its account is the newer.
    let adopt = "SET source_id = ?1, path = unhex(hex(?3) || hex(path))";
    let parameters = (outer.id, inner.id, paths::descendants(prefix).start);
    for table in ["locations", "checked_files", "lost_copies"] {
        let update = format!("UPDATE OR IGNORE {table} {adopt} WHERE source_id = ?2");
        write.sql.execute(&update, parameters.clone())?;
    }
    write.sql.execute(
        "DELETE FROM locations WHERE source_id = ?2
         AND EXISTS (SELECT 1 FROM locations AS kept WHERE kept.clip_id = locations.clip_id AND +source_id = ?1)",
        (outer.id, inner.id),
    )?;
    write.sql.execute(
        &format!("UPDATE locations {adopt}, state = {DISPLACED} WHERE source_id = ?2"),
        parameters,
    )?;
    write.sql.execute("DELETE FROM sources WHERE id = ?", [inner.id])?;
    clips.into_iter().try_for_each(|clip| luts::check_look(write, clip))?;
    write.reshape()
}
