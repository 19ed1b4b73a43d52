//! The folders that the user has added.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rushes_media::{FileStamp, Fingerprint};
use rusqlite::{Connection, Params};

use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, DriveId, LutId, SourceId};
use crate::paths;
use crate::states::{DISPLACED, PRESENT};

/// A folder that the user added. Several drives may have had the same path, one at a time.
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
    /// The identity of its volume.
    pub volume_identity: String,
    /// What its file system knows the folder by, whatever its name.
    pub folder_id: Option<String>,
    /// The LUT for those of its clips that have none.
    pub lut: Option<LutId>,
    /// Whether the app looks for new clips in it.
    pub watched: bool,
    /// Why it can only do so on a timer.
    pub watch_fault: Option<String>,
    /// The proxies that its clips get by themselves, as JSON.
    pub proxy_request: Option<String>,
    /// Whether its clips are analysed by themselves.
    pub analyses: bool,
    /// How often it is verified by itself.
    pub verify_every_months: Option<u16>,
    /// When that was last queued, or all of it was last verified, from 1970.
    pub verified_at_s: Option<i64>,
}

impl Source {
    /// The name of its folder.
    pub fn name(&self) -> String {
        self.root.file_name().map_or(self.volume.clone(), |name| name.to_string_lossy().into())
    }

    /// What to ask a person to fetch. The system's own disk has no name that would help.
    pub fn drive(&self) -> String {
        if self.volume == "/" { self.name() } else { self.volume.clone() }
    }

    /// Whether a person has set anything for it, which a folder above it must not take away.
    pub fn has_settings(&self) -> bool {
        let is_automatic =
            self.proxy_request.is_some() || self.analyses || self.verify_every_months.is_some();
        self.whole && (!self.watched || is_automatic || self.lut.is_some())
    }

    /// Whether adding this folder, or only some files in it, would add nothing.
    pub fn covers(&self, folder: &Path, whole: bool) -> bool {
        if self.whole { folder.starts_with(&self.root) } else { !whole && self.root == folder }
    }
}

/// A volume, with all its mounts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drive {
    /// Its number.
    pub id: DriveId,
    /// Its label.
    pub label: String,
    /// Those on it, in order of path.
    pub sources: Vec<Source>,
}

/// Each volume's number, identity and label, with the drive that it is, or is a bind mount of.
pub(crate) fn volumes(sql: &Connection) -> Result<Vec<(u32, String, String, DriveId)>> {
    let mut select = sql.prepare_cached("SELECT id, identity, label FROM volumes ORDER BY id")?;
    let (mut drives, mut volumes) = (HashMap::new(), Vec::new());
    for row in select.query_map((), |row| row.try_into())? {
        let (id, identity, label): (u32, String, String) = row?;
        let whole = identity.rsplit_once("[/").map_or(&*identity, |(whole, _)| whole);
        let drive = *drives.entry(whole.to_owned()).or_insert(id);
        volumes.push((id, identity, label, drive));
    }
    Ok(volumes)
}

/// A file by which a source can be recognised.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Landmark {
    /// Its path inside the source.
    pub path: PathBuf,
    /// Its clip.
    pub clip: ClipId,
    /// Its take's stamp.
    pub stamp: FileStamp,
    /// The fingerprint of this file alone.
    pub fingerprint: Fingerprint,
}

pub(crate) fn all(sql: &Connection) -> Result<Vec<Source>> {
    select(sql, "1", ())
}

pub(crate) fn by_id(sql: &Connection, id: SourceId) -> Result<Option<Source>> {
    Ok(select(sql, "sources.id = ?", [id])?.pop())
}

/// Those above a folder, at it and inside it, in that order.
pub(crate) fn near(sql: &Connection, folder: &Path) -> Result<Vec<Source>> {
    let mut found = Vec::new();
    for above in Vec::from_iter(folder.ancestors()).into_iter().rev() {
        found.extend(select(sql, "root = ?", [paths::to_bytes(above)])?);
    }
    let inside = paths::under_absolute(folder);
    found.extend(select(sql, "root > ? AND root < ?", (inside.start, inside.end))?);
    Ok(found)
}

fn select(sql: &Connection, condition: &str, parameters: impl Params) -> Result<Vec<Source>> {
    let mut select = sql.prepare_cached(&format!(
        "SELECT sources.id, root, whole, online, label, identity, folder_id, lut_id, watched,
             watch_fault, proxy_request, analyses, verify_every_months, verified_at_s
         FROM sources JOIN volumes ON volumes.id = volume_id WHERE {condition}
         ORDER BY root, sources.id"
    ))?;
    let sources = select.query_map(parameters, |row| {
        Ok(Source {
            id: row.get(0)?,
            root: paths::from_bytes(row.get(1)?),
            whole: row.get(2)?,
            online: row.get(3)?,
            volume: row.get(4)?,
            volume_identity: row.get(5)?,
            folder_id: row.get(6)?,
            lut: row.get(7)?,
            watched: row.get(8)?,
            watch_fault: row.get(9)?,
            proxy_request: row.get(10)?,
            analyses: row.get(11)?,
            verify_every_months: row.get(12)?,
            verified_at_s: row.get(13)?,
        })
    })?;
    Ok(sources.collect::<Result<_, _>>()?)
}

impl Catalog {
    /// Every source, in order of path.
    pub fn sources(&self) -> Result<Vec<Source>> {
        self.read(all)
    }

    /// Every drive that the library has met.
    pub fn drives(&self) -> Result<Vec<Drive>> {
        self.read(|sql| {
            let (mut sources, mut drives) = (all(sql)?, Vec::<Drive>::new());
            for (id, identity, label, drive) in volumes(sql)? {
                drives.extend((id == drive).then(|| Drive { id, label, sources: Vec::new() }));
                if let Some(drive) = drives.iter_mut().rfind(|it| it.id == drive) {
                    drive
                        .sources
                        .extend(sources.extract_if(.., |it| it.volume_identity == identity));
                }
            }
            Ok(drives)
        })
    }

    /// One source, unless it has been removed.
    pub fn source(&self, id: SourceId) -> Result<Option<Source>> {
        self.read(|sql| by_id(sql, id))
    }

    /// The sources above a folder, at it and inside it, in that order.
    pub fn sources_near(&self, folder: &Path) -> Result<Vec<Source>> {
        self.read(|sql| near(sql, folder))
    }

    /// The sources in which any of these clips lies, in order of path.
    pub fn sources_of(&self, clips: &[ClipId]) -> Result<Vec<Source>> {
        const HOLDS_ONE: &str = "sources.id IN
            (SELECT source_id FROM json_each(?) CROSS JOIN locations ON clip_id = value)";
        self.read(|sql| select(sql, HOLDS_ONE, [serde_json::json!(clips).to_string()]))
    }

    /// Sets whether a source is watched, and the proxies that its clips get by themselves.
    pub fn set_watching(
        &self,
        source: SourceId,
        watched: bool,
        proxies: Option<&str>,
    ) -> Result<()> {
        const UPDATE: &str = "UPDATE sources SET watched = ?, proxy_request = ? WHERE id = ?";
        // Each saving asks again for the proxies that are lacking, as its estimate has counted them.
        const ASK_AGAIN: &str = "UPDATE clips SET was_queued = 0
            WHERE was_queued AND id IN (SELECT clip_id FROM locations WHERE source_id = ?)";
        self.save(|write| {
            write.sql.execute(ASK_AGAIN, [source])?;
            Ok(write.sql.execute(UPDATE, (watched, proxies, source)).map(drop)?)
        })
    }

    /// Sets whether a source's clips are analysed by themselves. Turning it on asks again for those
    /// whose jobs failed or were cancelled.
    pub fn set_analysing(&self, source: SourceId, analyses: bool) -> Result<()> {
        const UPDATE: &str = "UPDATE sources SET analyses = ?2 WHERE id = ?1 AND analyses != ?2";
        const ASK_AGAIN: &str = "UPDATE clips SET analysis_round = NULL
            WHERE analysis_round NOT NULL AND id IN (SELECT clip_id FROM locations WHERE source_id = ?)";
        self.save(|write| {
            if write.sql.execute(UPDATE, (source, analyses))? > 0 && analyses {
                write.sql.execute(ASK_AGAIN, [source])?;
            }
            Ok(())
        })
    }

    /// Sets how often a source is verified by itself.
    pub fn set_verifying(&self, source: SourceId, every_months: Option<u16>) -> Result<()> {
        const UPDATE: &str = "UPDATE sources SET verify_every_months = ? WHERE id = ?";
        self.save(|write| Ok(write.sql.execute(UPDATE, (every_months, source)).map(drop)?))
    }

    /// Sets [`Source::verified_at_s`] to now.
    pub fn note_verified(&self, source: SourceId) -> Result<()> {
        const UPDATE: &str = "UPDATE sources SET verified_at_s = unixepoch() WHERE id = ?";
        self.write(|write| Ok(write.sql.execute(UPDATE, [source]).map(drop)?))
    }

    /// Records why a source gives no file events, or that it does.
    pub fn set_watch_fault(&self, source: SourceId, fault: Option<&str>) -> Result<()> {
        const UPDATE: &str = "UPDATE sources SET watch_fault = ? WHERE id = ?";
        self.write(|write| Ok(write.sql.execute(UPDATE, (fault, source)).map(drop)?))
    }

    /// Whether any file was present in the source at its last scan.
    pub fn has_files(&self, source: SourceId) -> Result<bool> {
        let select = format!(
            "SELECT 1 FROM locations WHERE source_id = ? AND state != {DISPLACED} AND state = {PRESENT}"
        );
        self.read(|sql| Ok(sql.prepare_cached(&select)?.exists([source])?))
    }

    /// Some of a source's whole files: the first and the last by path, as cards fill at one end.
    pub fn landmarks(&self, source: SourceId) -> Result<Vec<Landmark>> {
        let select = format!("SELECT path, locations.size_bytes, modified_ns, substr(coalesce(lead, fingerprint), 1, 16), clip_id
                            FROM locations CROSS JOIN clips ON clips.id = clip_id
                            WHERE source_id = ?1 AND state != {DISPLACED} AND state = {PRESENT} AND error IS NULL
                            ORDER BY path");
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT * FROM ({select} LIMIT 8) UNION SELECT * FROM ({select} DESC LIMIT 8)"
            ))?;
            let rows = select.query_map([source], |row| {
                let size_bytes = row.get::<_, i64>(1)?.cast_unsigned();
                Ok(Landmark {
                    path: paths::from_bytes(row.get(0)?),
                    stamp: FileStamp { size_bytes, modified_ns: row.get(2)? },
                    fingerprint: Fingerprint(row.get(3)?),
                    clip: row.get(4)?,
                })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }
}
