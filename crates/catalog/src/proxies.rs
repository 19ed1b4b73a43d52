//! Which file is which clip's proxy, and whether it is there.

use std::path::{Path, PathBuf};

use rushes_media::{Content, FileStamp, ProxyFile, ProxyMark, ProxyVariant};
use rusqlite::{Connection, Params, Row, params};

use crate::columns::{content_bytes, content_column};
use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::{ClipId, LutId};
use crate::states::{MISSING, OFFLINE, PRESENT, SHORT};
use crate::status::Status;
use crate::{moves, paths};

/// A verified proxy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proxy {
    /// Its number. Later proxies have higher ones.
    pub id: i64,
    /// Its clip.
    pub clip: ClipId,
    /// Its absolute path.
    pub path: PathBuf,
    /// Its variant, as text.
    pub preset: String,
    /// The way in which it was made.
    pub variant: ProxyVariant,
    /// The LUT that it was made with.
    pub lut: Option<LutId>,
    /// What its clip was at that time, unless an earlier release did not record that.
    pub shows: Option<Content>,
    /// Whether its clip is still that.
    pub is_current: bool,
    /// Whether it was there when last looked for.
    pub status: Status,
    /// Its file as last seen.
    pub file: Option<ProxyFile>,
    /// Where its drive was mounted then.
    pub mount_point: Option<PathBuf>,
    /// Another clip that may replace it, as that has since taken its original's place.
    pub heir: Option<ClipId>,
}

impl Proxy {
    /// The number of the chapter that it shows, if it shows only that much of its clip.
    pub fn chapter(&self) -> Option<u64> {
        self.file.as_ref()?.mark.chapter
    }

    /// Whether it is for watching, with sound that may not be its clip's own, and not for relinking.
    pub fn is_daily(&self) -> bool {
        self.file.as_ref().is_some_and(|it| it.mark.daily.is_some())
    }

    /// Whether a file is this proxy, or a copy of it. An editor may have added its own notes to it.
    pub fn is(&self, file: &ProxyFile) -> bool {
        match &self.file {
            Some(seen) => {
                let has_its_start = !seen.head.is_empty() && seen.head == file.head;
                seen.mark == file.mark
                    && (has_its_start || seen.stamp.size_bytes == file.stamp.size_bytes)
            }
            None => {
                (&self.variant, self.shows) == (&file.mark.variant, Some(file.mark.content))
                    && file.mark.chapter.is_none()
                    && file.mark.daily.is_none()
            }
        }
    }

    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let variant = ProxyVariant::new(row.get_ref(3)?.as_str()?, row.get(4)?, row.get(5)?);
        let file = |mark| -> rusqlite::Result<_> {
            let size_bytes = row.get::<_, i64>(11)?.cast_unsigned();
            let stamp = FileStamp { size_bytes, modified_ns: row.get(12)? };
            Ok(ProxyFile::new(mark, stamp, None, row.get(13)?))
        };
        let shows = row.get_ref(7)?.as_blob_or_null()?;
        Ok(Self {
            id: row.get(0)?,
            clip: row.get(1)?,
            path: paths::from_bytes(row.get(2)?),
            preset: variant.to_string(),
            variant,
            lut: row.get(6)?,
            shows: shows.map(|_| content_column(row, 7)).transpose()?,
            is_current: row.get(8)?,
            status: match row.get(9)? {
                PRESENT => Status::Online,
                OFFLINE => Status::Offline,
                _ => Status::Missing,
            },
            file: row
                .get_ref(10)?
                .as_str_or_null()?
                .and_then(ProxyMark::parse)
                .map(file)
                .transpose()?,
            mount_point: row.get::<_, Option<_>>(14)?.map(paths::from_bytes),
            heir: row.get(15)?,
        })
    }
}

/// `rest` is a condition, and may go on to an order and a limit.
pub(crate) fn select(sql: &Connection, rest: &str, parameters: impl Params) -> Result<Vec<Proxy>> {
    let mut select = sql.prepare_cached(&format!(
        "SELECT proxies.id, clip_id, path, preset, divisor, has_burn_in, proxies.lut_id, shows,
             shows IS fingerprint, state, mark, proxies.size_bytes, modified_ns, head, mount_point,
             heir_id
         FROM proxies CROSS JOIN clips ON clips.id = clip_id WHERE {rest}"
    ))?;
    Ok(select.query_map(parameters, Proxy::from_row)?.collect::<Result<_, _>>()?)
}

/// A condition on a row of `clips`: it has a proxy that is there, or one for each of its chapters.
/// A daily does not count.
pub(crate) fn covers_clip() -> String {
    let serve = format!(
        "clip_id = clips.id AND shows = fingerprint AND +state = {PRESENT}
         AND ifnull(instr(mark, ' daily with '), 0) = 0"
    );
    let chapter = "substr(mark, nullif(instr(mark, ' chapter '), 0))";
    format!(
        "EXISTS (SELECT 1 FROM proxies WHERE {serve} AND ({chapter} IS NULL
             OR (SELECT count(DISTINCT {chapter}) FROM proxies WHERE {serve}) = metadata ->> 'parts'))"
    )
}

/// The newest first.
pub(crate) fn of_clip(sql: &Connection, clip: ClipId) -> Result<Vec<Proxy>> {
    select(sql, "clip_id = ? ORDER BY proxies.id DESC", [clip])
}

/// Whether a file is known to be a proxy that is there.
pub(crate) fn is_known(sql: &Connection, path: &Path, stamp: FileStamp) -> Result<bool> {
    let mut select = sql.prepare_cached(&format!(
        "SELECT 1 FROM proxies WHERE path_key = ? AND path = ? AND size_bytes = ? AND modified_ns = ?
             AND +state IN ({PRESENT}, {SHORT})"
    ))?;
    let FileStamp { size_bytes, modified_ns } = stamp;
    let key = (paths::key_of(path), paths::to_bytes(path), size_bytes.cast_signed(), modified_ns);
    Ok(select.exists(key)?)
}

/// Records a proxy that is there, in place of any other at its path.
pub(crate) fn store(
    write: &Write<'_>,
    (clip, shows): (ClipId, Content),
    path: &Path,
    file: &ProxyFile,
    mount_point: Option<&Path>,
) -> Result<()> {
    let (key, path) = (paths::key_of(path), paths::to_bytes(path));
    let mut displace = write.sql.prepare_cached(&format!(
        "UPDATE proxies SET state = {MISSING} WHERE path_key = ? AND path = ? AND +state = {PRESENT}
         RETURNING clip_id"
    ))?;
    for other in displace.query_map((&key, &path), |row| row.get(0))?.collect::<Vec<_>>() {
        write.touch(other?)?;
    }
    let ProxyVariant { preset, divisor, has_burn_in, .. } = &file.mark.variant;
    let mut insert = write.sql.prepare_cached(&format!(
        "REPLACE INTO proxies (path_key, path, clip_id, preset, divisor, has_burn_in, lut_id, shows,
             state, mark, size_bytes, modified_ns, head, mount_point)
         VALUES (?, ?, ?, ?, ?, ?, (SELECT id FROM luts WHERE digest = ?), ?, {PRESENT}, ?, ?, ?, ?, ?)"
    ))?;
    insert.execute(params![
        key,
        path,
        clip,
        preset,
        divisor,
        has_burn_in,
        file.mark.lut,
        content_bytes(shows),
        file.mark.to_string(),
        file.stamp.size_bytes.cast_signed(),
        file.stamp.modified_ns,
        file.head,
        mount_point.map(paths::to_bytes),
    ])?;
    mount_point.map_or(Ok(()), |point| moves::note_mount_point(write.sql, point))?;
    write.touch(clip)
}

impl Catalog {
    /// Records a verified proxy of a clip, which was `shows` when it was made. Returns whether the
    /// clip is still that, or `None` if it has been removed.
    pub fn record_proxy(
        &self,
        (clip, shows): (ClipId, Content),
        path: &Path,
        file: &ProxyFile,
        mount_point: &Path,
    ) -> Result<Option<bool>> {
        self.write(|write| {
            if !write.sql.prepare_cached("SELECT 1 FROM clips WHERE id = ?")?.exists([clip])? {
                return Ok(None);
            }
            store(write, (clip, shows), path, file, Some(mount_point))?;
            Ok(of_clip(write.sql, clip)?.first().map(|proxy| proxy.is_current))
        })
    }

    /// For each path, the proxies that have been there, in any letter case.
    pub fn proxies_at(&self, paths: &[PathBuf]) -> Result<Vec<Vec<Proxy>>> {
        self.read(|sql| {
            paths.iter().map(|path| select(sql, "path_key = ?", [paths::key_of(path)])).collect()
        })
    }

    /// The proxies that these clips have had.
    pub fn proxies_of(&self, clips: &[ClipId]) -> Result<Vec<Proxy>> {
        self.read(|sql| {
            let all: Result<Vec<_>> = clips.iter().map(|&clip| of_clip(sql, clip)).collect();
            Ok(all?.concat())
        })
    }

    /// At most `most` proxies of any clips, from the one after a number on.
    pub fn proxies_after(&self, id: i64, most: u32) -> Result<Vec<Proxy>> {
        self.read(|sql| select(sql, "proxies.id > ? ORDER BY proxies.id LIMIT ?", (id, most)))
    }

    /// For each place where a drive with proxies was mounted, a few of them: those that were there
    /// if any was, and the newest.
    pub fn proxies_by_drive(&self, most: u32) -> Result<Vec<Vec<Proxy>>> {
        self.read(|sql| {
            let mut points = sql.prepare_cached("SELECT path FROM mount_points")?;
            let mut all = Vec::new();
            for point in points.query_map((), |row| row.get::<_, Vec<u8>>(0))? {
                let (point, mut some) = (point?, Vec::new());
                for state in [PRESENT, OFFLINE, MISSING] {
                    const THESE: &str =
                        "mount_point = ? AND state = ? ORDER BY proxies.id DESC LIMIT ?";
                    some.extend(select(sql, THESE, (&point, state, most - some.len() as u32))?);
                }
                all.extend(Some(some).filter(|some| !some.is_empty()));
            }
            Ok(all)
        })
    }

    /// Records the paths, statuses, files and mount points that proxies have been found to have.
    pub fn update_proxies(&self, proxies: &[Proxy]) -> Result<()> {
        self.write(|write| {
            let mut update = write.sql.prepare_cached(&format!(
                "UPDATE OR REPLACE proxies SET path_key = ?, path = ?, state = iif(state = {SHORT}, state, ?),
                     mark = ?, size_bytes = ?, modified_ns = ?, head = ?, mount_point = ?
                 WHERE id = ?"
            ))?;
            for Proxy { id, clip, path, status, file, mount_point, .. } in proxies {
                let (file, mount_point) = (file.as_ref(), mount_point.as_deref());
                update.execute(params![
                    paths::key_of(path),
                    paths::to_bytes(path),
                    match status {
                        Status::Online => PRESENT,
                        Status::Offline => OFFLINE,
                        _ => MISSING,
                    },
                    file.map(|it| it.mark.to_string()),
                    file.map(|it| it.stamp.size_bytes.cast_signed()),
                    file.map(|it| it.stamp.modified_ns),
                    file.map(|it| &it.head),
                    mount_point.map(paths::to_bytes),
                    id,
                ])?;
                if let (Some(point), Status::Online) = (mount_point, status) {
                    moves::note_mount_point(write.sql, point)?;
                }
                write.touch(*clip)?;
            }
            Ok(())
        })
    }
}
