//! Clips, with all that belongs to them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use rushes_media::{
    Checksum, Content, FileStamp, Fingerprint, Metadata, ProxyFile, has_sound_extension,
};
use rusqlite::{Connection, OptionalExtension};

use crate::annotations::{Log, SoundPair};
use crate::columns::{content_column, json_column};
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LocationId, LutId, SourceId};
use crate::luts::LutLabel;
use crate::proxies::Proxy;
use crate::sources::Source;
use crate::states::{DISPLACED, PRESENT, THUMBNAIL_OLD};
use crate::status::Status;
use crate::verdict::CopyCheck;
use crate::{annotations, luts, paths, proxies, sources};

/// How far a clip's thumbnail has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thumbnail {
    /// It has not been made yet, or not with the LUT that its clip has now.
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
    /// Its number.
    pub id: LocationId,
    /// The source that it is in.
    pub source: Source,
    /// Its path inside the source.
    pub relative_path: PathBuf,
    /// The file as it was when read.
    pub stamp: FileStamp,
    /// When its first file was written, from 1970.
    pub written_ns: i64,
    /// Its source's LUT.
    pub lut: Option<LutLabel>,
    /// The files that go with it, by their paths from its folder.
    pub companions: Vec<PathBuf>,
    /// Whether this copy can be had. One that is damaged is unreadable.
    pub status: Status,
    /// What reading all of it last showed, unless it has been written since.
    pub check: Option<CopyCheck>,
}

/// A copy that has vanished while its clip lies elsewhere too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LostCopy {
    /// The source that it was in.
    pub source: Source,
    /// Its path inside that.
    pub relative_path: PathBuf,
    /// When it was found to have gone, from 1970.
    pub lost_at_s: i64,
}

impl Location {
    /// Its absolute path.
    pub fn path(&self) -> PathBuf {
        self.source.root.join(&self.relative_path)
    }

    /// Whether a check has failed it, so that it must not be used.
    pub fn is_damaged(&self) -> bool {
        self.check.is_some_and(|it| it.verdict.is_damaged())
    }

    /// Better copies have lower ones. A sound copy on a shelf is better than a damaged one at hand.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.status == Status::Missing, self.is_damaged(), self.status)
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
    /// What tells it from other clips with that fingerprint: see [`Content`].
    pub version: Option<i64>,
    /// That of all its bytes, once it has been compared with such a clip.
    pub checksum: Option<Checksum>,
    /// What its header says, with any corrections. [`header`](Self::header) is without them.
    pub metadata: Metadata,
    /// Set only where it differs from `metadata`.
    header: Option<Box<Metadata>>,
    /// Why it is unreadable.
    pub error: Option<String>,
    /// Whether it has a thumbnail.
    pub thumbnail: Thumbnail,
    /// Whether one with an earlier look serves while that is pending.
    pub has_old_thumbnail: bool,
    /// If that awaits software, why.
    pub no_picture: Option<String>,
    /// How often a process has died while making it.
    pub crashes: u32,
    /// Its own LUT, or else that of a source that it is in.
    pub lut: Option<LutLabel>,
    /// Whether that, or having none, was set for the clip itself.
    pub is_lut_its_own: bool,
    /// What people have said of it.
    pub log: Log,
    /// Every place where it lies, the best first. There is always one.
    pub locations: Vec<Location>,
    /// Its proxies that are there and show all of it, the newest first.
    pub proxies: Vec<Proxy>,
    /// Those that show one [chapter](Proxy::chapter) each, likewise.
    pub chapter_proxies: Vec<Proxy>,
    /// Those of either kind that are offline or missing.
    pub absent_proxies: Vec<Proxy>,
    /// Its [dailies](Proxy::is_daily), there or not, which are in none of those lists.
    pub dailies: Vec<Proxy>,
    /// The copies that it has lost.
    pub lost_copies: Vec<LostCopy>,
    /// The sound that it is synced to. Its `metadata` has that one's scene and take, unless it has its own.
    pub sound: Option<Box<SyncedSound>>,
    /// If it has none, why the last sync found none.
    pub unsynced_reason: Option<String>,
    /// The pictures that are synced to it.
    pub pictures: Vec<ClipId>,
}

/// The sound that a picture is synced to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SyncedSound {
    /// Where the picture lies in it, and how that is known.
    pub pair: SoundPair,
    /// The sound.
    pub clip: Clip,
}

impl Clip {
    /// Whether it is a sound file, readable or not. A movie with no picture is not.
    pub fn is_sound_file(&self) -> bool {
        self.metadata.video.is_none() && has_sound_extension(&self.location().relative_path)
    }

    /// Its `Scene`, its `Take` or the like, from its log or else from its header.
    pub fn field_or_detail(&self, name: &str) -> Option<&str> {
        self.log.field(name).or(self.metadata.details.get(name).map(String::as_str))
    }

    /// The copy to use.
    pub fn location(&self) -> &Location {
        &self.locations[0]
    }

    /// What its file says, whatever has been corrected.
    pub fn header(&self) -> &Metadata {
        self.header.as_deref().unwrap_or(&self.metadata)
    }

    /// Whether its reel, timecode or date is not the header's.
    pub fn is_corrected(&self) -> bool {
        self.header.is_some()
    }

    /// What tells it from every other clip.
    pub fn content(&self) -> Content {
        Content { fingerprint: self.fingerprint, version: self.version }
    }

    /// Whether a proxy's mark and length say that it is this clip's.
    pub fn is_shown_by(&self, proxy: &ProxyFile) -> bool {
        let written_ns = Vec::from_iter(self.locations.iter().map(|location| location.written_ns));
        proxy.shows(self.content(), &self.metadata, &written_ns)
    }

    /// Its proxies that are there and show one chapter or, with `None`, all of it.
    pub fn proxies_showing(&self, chapter: Option<u64>) -> impl Iterator<Item = &Proxy> + Clone {
        self.proxies.iter().chain(&self.chapter_proxies).filter(move |it| it.chapter() == chapter)
    }

    /// For each of its chapters in order, the first proxy that will do. `None` if any lacks one.
    pub fn proxy_of_each_chapter(&self, will_do: impl Fn(&Proxy) -> bool) -> Option<Vec<&Proxy>> {
        let parts = Some(&self.metadata.part_list).filter(|parts| !parts.is_empty())?.iter();
        parts.map(|part| self.proxies_showing(Some(part.number)).find(|it| will_do(it))).collect()
    }

    /// The copies that can be read now, in the order in which to try them.
    pub fn reachable_copies(&self) -> impl Iterator<Item = &Location> {
        self.locations.iter().filter(|it| it.status <= Status::Unreadable && !it.is_damaged())
    }
}

impl Catalog {
    /// The clips that any process has changed since a [revision](Self::revision).
    pub fn clips_changed_since(&self, revision: i64) -> Result<Vec<ClipId>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached("SELECT id FROM clips WHERE revision > ?")?;
            Ok(select.query_map([revision], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// The clips with these numbers, in that order. Unknown numbers are passed over.
    pub fn clips(&self, ids: &[ClipId]) -> Result<Vec<Clip>> {
        self.read(|sql| {
            let mut loader = Loader::new(sql);
            ids.iter().filter_map(|&id| loader.clip(id).transpose()).collect()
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
}

fn thumbnail_from(code: u8) -> Thumbnail {
    match code {
        1 => Thumbnail::Made,
        2 => Thumbnail::Impossible,
        3 => Thumbnail::AwaitingSoftware,
        _ => Thumbnail::Pending,
    }
}

/// Loads clips, and each of their sources once.
pub(crate) struct Loader<'a> {
    sql: &'a Connection,
    sources: HashMap<SourceId, (Source, Option<LutLabel>)>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(sql: &'a Connection) -> Self {
        Self { sql, sources: HashMap::new() }
    }

    pub(crate) fn clip(&mut self, id: ClipId) -> Result<Option<Clip>> {
        let Some(mut clip) = self.clip_alone(id)? else { return Ok(None) };
        if clip.metadata.video.is_none() {
            let mut select = self.sql.prepare_cached("SELECT id FROM clips WHERE sound_id = ?")?;
            clip.pictures = select.query_map([id], |row| row.get(0))?.collect::<Result<_, _>>()?;
        } else if let Some(pair) = clip.log.pair(&clip.metadata)
            && let Some(sound) = self.clip_alone(pair.clip)?
        {
            for name in ["Scene", "Take"] {
                if let Some(value) = sound.field_or_detail(name) {
                    clip.metadata.details.entry(name.into()).or_insert_with(|| value.into());
                }
            }
            clip.sound = Some(Box::new(SyncedSound { pair, clip: sound }));
        }
        Ok(Some(clip))
    }

    /// Without what it is paired with.
    fn clip_alone(&mut self, id: ClipId) -> Result<Option<Clip>> {
        let mut select = self.sql.prepare_cached(
            "SELECT fingerprint, metadata, error, thumbnail, log, crashes, no_picture, lut_id,
                 lut_id NOT NULL OR is_exempt, checksum, unsynced_reason
             FROM clips WHERE id = ?",
        )?;
        let clip = select.query_row([id], |row| {
            let Content { fingerprint, version } = content_column(row, 0)?;
            let clip = Clip {
                id,
                fingerprint,
                version,
                checksum: row.get::<_, Option<_>>(9)?.map(Checksum),
                metadata: json_column(row, 1)?,
                header: None,
                error: row.get(2)?,
                thumbnail: thumbnail_from(row.get(3)?),
                has_old_thumbnail: row.get::<_, u8>(3)? == THUMBNAIL_OLD,
                log: annotations::log_column(row, 4)?.unwrap_or_default(),
                locations: Vec::new(),
                proxies: Vec::new(),
                chapter_proxies: Vec::new(),
                absent_proxies: Vec::new(),
                dailies: Vec::new(),
                lost_copies: Vec::new(),
                no_picture: row.get(6)?,
                lut: None,
                is_lut_its_own: row.get(8)?,
                crashes: row.get(5)?,
                sound: None,
                unsynced_reason: row.get(10)?,
                pictures: Vec::new(),
            };
            Ok((clip, row.get::<_, Option<LutId>>(7)?))
        });
        let Some((mut clip, own_lut)) = clip.optional()? else { return Ok(None) };
        if let Some(corrected) = clip.log.corrections.applied_to(&clip.metadata) {
            clip.header = Some(Box::new(std::mem::replace(&mut clip.metadata, corrected)));
        }
        clip.locations = self.locations(id, clip.error.is_some())?;
        clip.lut = match clip.is_lut_its_own {
            true => luts::label(self.sql, own_lut)?,
            // In order of age, so that the look does not change as drives come and go.
            false => clip.locations.iter().find_map(|location| location.lut.clone()),
        };
        clip.locations.sort_by_key(Location::rank);
        clip.lost_copies = self.lost_copies(id)?;
        let current = proxies::of_clip(self.sql, id)?.into_iter().filter(|it| it.is_current);
        for proxy in current {
            match (proxy.status, proxy.chapter()) {
                _ if proxy.is_daily() => clip.dailies.push(proxy),
                (Status::Online, None) => clip.proxies.push(proxy),
                (Status::Online, Some(_)) => clip.chapter_proxies.push(proxy),
                _ => clip.absent_proxies.push(proxy),
            }
        }
        Ok(Some(clip).filter(|clip| !clip.locations.is_empty()))
    }

    fn locations(&mut self, clip: ClipId, is_unreadable: bool) -> Result<Vec<Location>> {
        let mut select = self.sql.prepare_cached(&format!(
            "SELECT id, source_id, path, size_bytes, modified_ns, coalesce(written_ns, modified_ns),
                 companions, state = {PRESENT}, verdict, checked_at_s, xxh64
             FROM locations WHERE clip_id = ? ORDER BY id"
        ))?;
        let (mut rows, mut locations) = (select.query([clip])?, Vec::new());
        while let Some(row) = rows.next()? {
            let (source, lut) = self.source(row.get(1)?)?.clone();
            let size_bytes = row.get::<_, i64>(3)?.cast_unsigned();
            let check = CopyCheck::from_row(row, 8)?;
            let is_unreadable = is_unreadable || check.is_some_and(|it| it.verdict.is_damaged());
            locations.push(Location {
                check,
                id: row.get(0)?,
                relative_path: paths::from_bytes(row.get(2)?),
                stamp: FileStamp { size_bytes, modified_ns: row.get(4)? },
                written_ns: row.get(5)?,
                companions: paths::list_from_bytes(&row.get::<_, Vec<u8>>(6)?),
                status: Status::of(row.get(7)?, source.online, is_unreadable),
                source,
                lut,
            });
        }
        Ok(locations)
    }

    fn lost_copies(&mut self, clip: ClipId) -> Result<Vec<LostCopy>> {
        const SELECT: &str = "SELECT source_id, path, lost_at_s FROM lost_copies WHERE clip_id = ?";
        let (mut select, mut lost) = (self.sql.prepare_cached(SELECT)?, Vec::new());
        for row in select.query_map([clip], |row| row.try_into())? {
            let (source, path, lost_at_s) = row?;
            let source = self.source(source)?.0.clone();
            lost.push(LostCopy { source, relative_path: paths::from_bytes(path), lost_at_s });
        }
        Ok(lost)
    }

    fn source(&mut self, id: SourceId) -> Result<&(Source, Option<LutLabel>)> {
        Ok(match self.sources.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let source = sources::by_id(self.sql, id)?;
                let source = source.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
                let lut = luts::label(self.sql, source.lut)?;
                new.insert((source, lut))
            }
        })
    }
}
