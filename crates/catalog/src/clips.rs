//! Clips, with all that belongs to them.

use std::path::{Path, PathBuf};

use rushes_media::{FileStamp, Fingerprint, Metadata};
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use crate::annotations::Log;
use crate::columns::json_column;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LutId, SourceId};
use crate::luts::LutLabel;
use crate::proxies::Proxy;
use crate::sources::Source;
use crate::states::{DISPLACED, PRESENT};
use crate::{annotations, luts, paths, proxies, queue, sources};

/// Whether a clip, or one copy of it, can be had. Better states sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is there.
    Online,
    /// It is there, but damaged or not a clip.
    Unreadable,
    /// Its source is away.
    Offline,
    /// Its source is there and it is not.
    Missing,
}

impl Status {
    pub(crate) const ALL: [Self; 4] =
        [Self::Online, Self::Unreadable, Self::Offline, Self::Missing];

    pub(crate) fn of(is_present: bool, source_online: bool, is_unreadable: bool) -> Self {
        match (is_present, source_online, is_unreadable) {
            (false, ..) => Self::Missing,
            (true, false, _) => Self::Offline,
            (true, true, true) => Self::Unreadable,
            (true, true, false) => Self::Online,
        }
    }

    /// The word for it, as in JSON.
    pub fn name(self) -> &'static str {
        ["online", "unreadable", "offline", "missing"][self as usize]
    }
}

/// How far a clip's thumbnail has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thumbnail {
    /// It has not been made yet.
    Pending,
    /// It has been made.
    Made,
    /// The clip has no picture that can be decoded.
    Impossible,
    /// Its picture needs software that is missing or that failed, Rushes included, so each scan
    /// tries again.
    AwaitingSoftware,
}

/// Where one copy of a clip lies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Location {
    /// The source that it is in.
    pub source: Source,
    /// Its path inside the source.
    pub relative_path: PathBuf,
    /// The file as it was when read.
    pub stamp: FileStamp,
    /// The files that go with it, by their paths from its folder.
    pub companions: Vec<PathBuf>,
    /// Whether this copy can be had.
    pub status: Status,
}

impl Location {
    /// Its absolute path.
    pub fn path(&self) -> PathBuf {
        self.source.root.join(&self.relative_path)
    }
}

/// A piece of footage, however many copies there are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clip {
    /// Its number.
    pub id: ClipId,
    /// What it is known by.
    pub fingerprint: Fingerprint,
    /// What its header says.
    pub metadata: Metadata,
    /// Why it is unreadable.
    pub error: Option<String>,
    /// Whether it has a thumbnail.
    pub thumbnail: Thumbnail,
    /// If that awaits software, why.
    pub no_picture: Option<String>,
    /// How often a process has died while making it.
    pub crashes: u32,
    /// Its own LUT, or else that of a source that it is in.
    pub lut: Option<LutLabel>,
    /// What people have said of it.
    pub log: Log,
    /// Every place where it lies, the best first. There is always one.
    pub locations: Vec<Location>,
    /// Its finished proxies, the newest first.
    pub proxies: Vec<Proxy>,
}

impl Clip {
    /// The copy to use.
    pub fn location(&self) -> &Location {
        &self.locations[0]
    }
}

impl Catalog {
    /// The clips with these numbers, in that order. Unknown numbers are passed over.
    pub fn clips(&self, ids: &[ClipId]) -> Result<Vec<Clip>> {
        self.read(|sql| {
            let sources = sources::all(sql)?;
            ids.iter().filter_map(|&id| load(sql, &sources, id).transpose()).collect()
        })
    }

    /// Visits the clip of each file that is present at or under a path in a source, by path.
    pub fn for_each_clip_under(
        &self,
        source: SourceId,
        path: &Path,
        mut visit: impl FnMut(ClipId, Thumbnail),
    ) -> Result<()> {
        let under = paths::descendants(path);
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT clip_id, thumbnail FROM locations CROSS JOIN clips INDEXED BY clip_thumbnails ON clips.id = clip_id
                 WHERE source_id = ?1 AND state != {DISPLACED} AND state = {PRESENT} AND {} ORDER BY path",
                paths::AT_OR_UNDER
            ))?;
            let mut rows = select.query((source, paths::to_bytes(path), under.start, under.end))?;
            while let Some(row) = rows.next()? {
                visit(row.get(0)?, thumbnail_from(row.get(1)?));
            }
            Ok(())
        })
    }

    /// Records how thumbnails turned out, each with its reason. An impossible one with a reason
    /// makes its clip unreadable. Returns the clips that have been removed meanwhile.
    pub fn record_thumbnails(
        &self,
        outcomes: &[(ClipId, Thumbnail, Option<String>)],
    ) -> Result<Vec<ClipId>> {
        self.write(|write| {
            let mut update = write.sql.prepare_cached(
                "UPDATE clips SET thumbnail = ?1, error = coalesce(error, iif(?1 = 2, ?2, NULL)),
                     no_picture = iif(?1 = 3, ?2, NULL), crashes = iif(?1 = 1, 0, crashes), revision = ?3
                 WHERE id = ?4",
            )?;
            let mut removed = Vec::new();
            for (clip, thumbnail, error) in outcomes {
                if update.execute((*thumbnail as u8, error, write.revision, clip))? == 0 {
                    removed.push(*clip);
                }
            }
            Ok(removed)
        })
    }

    /// Records that a process died while making these clips' thumbnails. Its scans are not to
    /// blame, and go back in the queue as they were.
    pub fn note_crash(&self, owner: &str, clips: &[ClipId]) -> Result<()> {
        self.write(|write| {
            queue::release_scans_of(write.sql, owner)?;
            let mut update =
                write.sql.prepare("UPDATE clips SET crashes = crashes + 1 WHERE id = ?")?;
            Ok(clips.iter().try_for_each(|clip| update.execute([clip]).map(drop))?)
        })
    }
}

fn thumbnail_from(code: u8) -> Thumbnail {
    match code {
        1 => Thumbnail::Made,
        2 => Thumbnail::Impossible,
        3 => Thumbnail::AwaitingSoftware,
        _ => Thumbnail::Pending,
    }
}

fn load(sql: &Connection, sources: &[Source], id: ClipId) -> Result<Option<Clip>> {
    let mut select = sql.prepare_cached(
        "SELECT fingerprint, metadata, error, thumbnail, log, crashes, no_picture, lut_id
         FROM clips WHERE id = ?",
    )?;
    let clip = select.query_row([id], |row| {
        let clip = Clip {
            id,
            fingerprint: Fingerprint(row.get(0)?),
            metadata: json_column(row, 1)?,
            error: row.get(2)?,
            thumbnail: thumbnail_from(row.get(3)?),
            log: annotations::log_column(row, 4)?.unwrap_or_default(),
            locations: Vec::new(),
            proxies: Vec::new(),
            no_picture: row.get(6)?,
            lut: None,
            crashes: row.get(5)?,
        };
        Ok((clip, row.get::<_, Option<LutId>>(7)?))
    });
    let Some((mut clip, own_lut)) = clip.optional()? else { return Ok(None) };

    let mut select = sql.prepare_cached(&format!(
        "SELECT source_id, path, size_bytes, modified_ns, state = {PRESENT}, companions
         FROM locations WHERE clip_id = ? ORDER BY id"
    ))?;
    for row in select.query_map([id], |row| row.try_into())? {
        let (source_id, path, size_bytes, modified_ns, is_present, companions): (
            SourceId,
            _,
            i64,
            _,
            _,
            Vec<u8>,
        ) = row?;
        let source = sources.iter().find(|source| source.id == source_id);
        clip.locations.extend(source.map(|source| Location {
            source: source.clone(),
            relative_path: paths::from_bytes(path),
            stamp: FileStamp { size_bytes: size_bytes.cast_unsigned(), modified_ns },
            companions: paths::list_from_bytes(&companions),
            status: Status::of(is_present, source.online, clip.error.is_some()),
        }));
    }
    // In order of age, so that the look does not change as drives come and go.
    let lut = own_lut.or_else(|| clip.locations.iter().find_map(|location| location.source.lut));
    clip.lut = lut.map(|id| luts::label(sql, id)).transpose()?.flatten();
    clip.locations.sort_by_key(|location| location.status);
    clip.proxies = proxies::finished(sql, id)?;
    Ok(Some(clip).filter(|clip| !clip.locations.is_empty()))
}
