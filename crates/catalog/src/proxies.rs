//! Which file is which clip's proxy.

use std::path::{Path, PathBuf};

use rushes_media::ProxyVariant;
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
    /// Its variant, as text.
    pub preset: String,
    /// The way in which it was made.
    pub variant: ProxyVariant,
    /// The LUT that it was made with.
    pub lut: Option<LutId>,
}

fn key_of(path: &Path) -> String {
    fold(&path.to_string_lossy())
}

pub(crate) fn finished(sql: &Connection, clip: ClipId) -> Result<Vec<Proxy>> {
    let mut select = sql.prepare_cached(
        "SELECT path, preset, divisor, has_burn_in, lut_id FROM proxies
         WHERE clip_id = ? AND finished_at ORDER BY finished_at DESC",
    )?;
    let rows = select.query_map([clip], |row| {
        let variant = ProxyVariant::new(row.get_ref(1)?.as_str()?, row.get(2)?, row.get(3)?);
        let path = paths::from_bytes(row.get(0)?);
        Ok(Proxy { path, preset: variant.to_string(), variant, lut: row.get(4)? })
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

    /// Records that the file at a reserved path is a verified proxy. Returns false if the path is
    /// no longer reserved, as its clip has been removed.
    pub fn record_proxy(
        &self,
        clip: ClipId,
        variant: &ProxyVariant,
        lut: Option<LutId>,
        path: &Path,
    ) -> Result<bool> {
        let ProxyVariant { preset, divisor, has_burn_in, .. } = variant;
        self.write(|write| {
            let changed = write.sql.execute(
                "UPDATE proxies SET preset = ?, divisor = ?, has_burn_in = ?, lut_id = ?, finished_at = ?
                 WHERE path_key = ? AND clip_id = ?",
                (preset, divisor, has_burn_in, lut, write.revision, key_of(path), clip),
            )?;
            write.touch(clip).map(|()| changed == 1)
        })
    }
}
