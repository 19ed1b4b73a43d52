//! The folders that the user has added.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::connection::Write;
use crate::{Catalog, LutId, Result, paths};

/// A source's number.
pub type SourceId = i64;

/// A disk or share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Volume {
    /// What tells it from every other, wherever it is mounted.
    pub identity: String,
    /// What a person calls it.
    pub label: String,
}

/// A folder that the user added. No whole source lies inside another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// Its number.
    pub id: SourceId,
    /// Its absolute path, with links resolved.
    pub root: PathBuf,
    /// Whether all of it was added, rather than single files in it.
    pub whole: bool,
    /// Whether it was there when last looked for.
    pub online: bool,
    /// The label of its volume.
    pub volume: String,
    /// The LUT for those of its clips that have none.
    pub lut: Option<LutId>,
}

pub(crate) fn all(sql: &Connection) -> Result<Vec<Source>> {
    let mut select = sql.prepare_cached(
        "SELECT sources.id, root, whole, online, label, lut_id
         FROM sources JOIN volumes ON volumes.id = volume_id ORDER BY root",
    )?;
    let sources = select.query_map((), |row| {
        let (id, root, whole, online, volume, lut) = row.try_into()?;
        Ok(Source { id, root: paths::from_bytes(root), whole, online, volume, lut })
    })?;
    Ok(sources.collect::<Result<_, _>>()?)
}

impl Catalog {
    /// Every source, in order of path.
    pub fn sources(&self) -> Result<Vec<Source>> {
        self.read(all)
    }

    /// The source that covers `folder`, added if there is none.
    ///
    /// A new whole source takes over those inside it, so that no file has two locations.
    pub fn add_source(&self, folder: &Path, whole: bool, volume: &Volume) -> Result<Source> {
        self.write(|write| {
            let known = all(&write.sql)?;
            let covers = |source: &&Source| {
                if source.whole { folder.starts_with(&source.root) } else { !whole && source.root == folder }
            };
            if let Some(source) = known.iter().find(covers) {
                return Ok(source.clone());
            }
            let volume_id: i64 = write.sql.query_row(
                "INSERT INTO volumes (identity, label) VALUES (?, ?)
                 ON CONFLICT DO UPDATE SET label = excluded.label RETURNING id",
                (&volume.identity, &volume.label),
                |row| row.get(0),
            )?;
            let id = write.sql.query_row(
                "INSERT INTO sources (volume_id, root, whole, online) VALUES (?, ?, ?, 1) RETURNING id",
                (volume_id, paths::to_bytes(folder), whole),
                |row| row.get(0),
            )?;
            for inner in known.iter().filter(|_| whole) {
                if let Ok(prefix) = inner.root.strip_prefix(folder) {
                    take_over(write, id, inner.id, prefix)?;
                }
            }
            Ok(Source { id, root: folder.into(), whole, online: true, volume: volume.label.clone(), lut: None })
        })
    }

    /// Records whether a source is there.
    pub fn set_online(&self, source: SourceId, online: bool) -> Result<()> {
        self.write(|write| {
            write.sql.execute("UPDATE sources SET online = ? WHERE id = ?", (online, source))?;
            Ok(())
        })
    }

    /// Whether any file was present in the source at its last scan.
    pub fn has_files(&self, source: SourceId) -> Result<bool> {
        const EXISTS: &str =
            "SELECT 1 FROM locations WHERE source_id = ? AND state != 2 AND state = 0";
        self.read(|sql| Ok(sql.prepare_cached(EXISTS)?.exists([source])?))
    }
}

fn take_over(write: &Write<'_>, outer: SourceId, inner: SourceId, prefix: &Path) -> Result<()> {
    write.sql.execute(
        "UPDATE clips SET lut_id = (SELECT lut_id FROM sources WHERE id = ?1)
         WHERE lut_id IS NULL AND id IN (SELECT clip_id FROM locations WHERE source_id = ?1)",
        [inner],
    )?;
    write.sql.execute(
        "UPDATE locations SET source_id = ?1, path = unhex(hex(?3) || hex(path)) WHERE source_id = ?2",
        (outer, inner, paths::descendants(prefix).start),
    )?;
    write.sql.execute("DELETE FROM sources WHERE id = ?", [inner])?;
    write.reshape()
}
