//! Which file is which clip's proxy.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LutId};
use crate::paths;
use crate::text::fold;

/// A verified proxy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proxy {
    /// Its absolute path.
    pub path: PathBuf,
    /// The name of the preset that made it, then any size or burn-in that is not the default.
    pub preset: String,
    /// The LUT that it was made with.
    pub lut: Option<LutId>,
}

fn key_of(path: &Path) -> String {
    fold(&path.to_string_lossy())
}

pub(crate) fn finished(sql: &Connection, clip: ClipId) -> Result<Vec<Proxy>> {
    let mut select = sql.prepare_cached(
        "SELECT path, preset, lut_id FROM proxies WHERE clip_id = ? AND finished_at ORDER BY finished_at DESC",
    )?;
    let rows = select.query_map([clip], |row| {
        Ok(Proxy { path: paths::from_bytes(row.get(0)?), preset: row.get(1)?, lut: row.get(2)? })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Whether this very path is reserved for a proxy.
pub(crate) fn is_reserved(sql: &Connection, path: &Path) -> Result<bool> {
    let mut select = sql.prepare_cached("SELECT 1 FROM proxies WHERE path_key = ? AND path = ?")?;
    Ok(select.exists((key_of(path), paths::to_bytes(path)))?)
}

impl Catalog {
    /// Reserves a path for a clip's proxy, unless another clip has it, in any letter case.
    ///
    /// Scans pass over reserved paths, so a proxy is never mistaken for footage.
    pub fn reserve_proxy(&self, clip: ClipId, preset: &str, path: &Path) -> Result<bool> {
        self.write(|write| {
            let changed = write.sql.execute(
                "INSERT INTO proxies (path_key, path, clip_id, preset) VALUES (?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET path = excluded.path WHERE clip_id = excluded.clip_id",
                (key_of(path), paths::to_bytes(path), clip, preset),
            )?;
            Ok(changed == 1)
        })
    }

    /// Whether a path has been reserved for this clip, whatever became of the proxy.
    pub fn has_reserved(&self, clip: ClipId, path: &Path) -> Result<bool> {
        const EXISTS: &str = "SELECT 1 FROM proxies WHERE path_key = ? AND clip_id = ?";
        self.read(|sql| Ok(sql.prepare_cached(EXISTS)?.exists((key_of(path), clip))?))
    }

    /// Records that the file at a reserved path is a verified proxy.
    pub fn finish_proxy(
        &self,
        clip: ClipId,
        preset: &str,
        lut: Option<LutId>,
        path: &Path,
    ) -> Result<()> {
        self.write(|write| {
            write.sql.execute(
                "UPDATE proxies SET preset = ?, lut_id = ?, finished_at = ? WHERE path_key = ? AND clip_id = ?",
                (preset, lut, write.revision, key_of(path), clip),
            )?;
            write.touch(clip)
        })
    }
}
