//! What a scan asks of the catalog, and what it tells it.

use std::path::{Path, PathBuf};

use rushes_media::{FileStamp, Fingerprint, Metadata};
use rusqlite::types::ValueRef;
use rusqlite::{OptionalExtension, params};

use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::{ClipId, LocationId, SourceId};
use crate::search::{traits_of, words_of};
use crate::states::{DISPLACED, MISSING, PRESENT, THUMBNAIL_IMPOSSIBLE, THUMBNAIL_PENDING};
use crate::{annotations, paths, proxies, queue, removal};

/// What the catalog knows of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownFile {
    /// Nothing.
    New,
    /// It is a proxy that this library made.
    OwnProxy,
    /// It was present, exactly like this, and read by these readers.
    Unchanged(LocationId),
    /// It has changed or come back, or is due to be read again.
    Changed(LocationId),
}

/// A file as its drive lists it.
#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a> {
    /// Its path inside its source.
    pub path: &'a Path,
    /// Its absolute path, with links resolved.
    pub real_path: &'a Path,
    /// Its size and time.
    pub stamp: FileStamp,
    /// The files that go with it, by their paths from its folder.
    pub companions: &'a [PathBuf],
}

/// What was learnt by opening a file.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The source that it is in.
    pub source: SourceId,
    /// Its path inside the source.
    pub path: PathBuf,
    /// The file as it was read.
    pub stamp: FileStamp,
    /// The version of the readers, or 0 to have it read again by the next scan.
    pub reader: u32,
    /// What its content is known by.
    pub fingerprint: Fingerprint,
    /// That of its first file alone, which for one file is the same.
    pub lead: Fingerprint,
    /// The files that go with it, by their paths from its folder.
    pub companions: Vec<PathBuf>,
    /// The paths in the source of its other files, any of which may have been listed by itself.
    pub members: Vec<PathBuf>,
    /// All that its header gave.
    pub metadata: Metadata,
    /// Why it is unreadable.
    pub error: Option<String>,
}

impl Catalog {
    /// Looks up files in a source, quickest if they are neighbours in order of their names' bytes.
    pub fn known_files<'a>(
        &self,
        source: SourceId,
        reader: u32,
        files: impl IntoIterator<Item = Sighting<'a>>,
    ) -> Result<Vec<KnownFile>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached(
                &format!("SELECT path, id, size_bytes, modified_ns, reader = ?3 AND state = {PRESENT}, companions
                 FROM locations WHERE source_id = ?1 AND path >= ?2 AND state != {DISPLACED} ORDER BY path"),
            )?;
            let mut files =
                files.into_iter().map(|file| (paths::to_bytes(file.path), file)).peekable();
            let mut known = Vec::new();
            // One seek serves for as long as the rows are the very files that come next.
            while let Some((start, _)) = files.peek() {
                let (mut rows, seen_before) = (select.query((source, start, reader))?, known.len());
                while let Some(row) = rows.next()?
                    && let Some((_, file)) =
                        files.next_if(|(path, _)| row.get_ref(0) == Ok(ValueRef::Blob(path)))
                {
                    let stamp = (file.stamp.size_bytes.cast_signed(), file.stamp.modified_ns);
                    let is_unchanged = row.get(4)?
                        && (row.get(2)?, row.get(3)?) == stamp
                        && row.get_ref(5)?
                            == ValueRef::Blob(&paths::list_to_bytes(file.companions));
                    known.push(match is_unchanged {
                        true => KnownFile::Unchanged(row.get(1)?),
                        _ if proxies::is_reserved(sql, file.real_path)? => KnownFile::OwnProxy,
                        _ => KnownFile::Changed(row.get(1)?),
                    });
                }
                if let Some((_, file)) = files.next_if(|_| known.len() == seen_before) {
                    let is_ours = proxies::is_reserved(sql, file.real_path)?;
                    known.push(if is_ours { KnownFile::OwnProxy } else { KnownFile::New });
                }
            }
            Ok(known)
        })
    }

    /// Stores findings, all or none. Those of a source that has been removed are passed over.
    pub fn record(&self, findings: &[Finding]) -> Result<()> {
        self.write(|write| {
            let mut is_source = write.sql.prepare_cached("SELECT 1 FROM sources WHERE id = ?")?;
            for finding in findings {
                if is_source.exists([finding.source])? {
                    record(write, finding)?;
                }
            }
            Ok(())
        })
    }

    /// The locations that are present at or under a path in a source.
    pub fn present_under(&self, source: SourceId, path: &Path) -> Result<Vec<LocationId>> {
        let under = paths::descendants(path);
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT id FROM locations WHERE source_id = ?1 AND state != {DISPLACED} AND state = {PRESENT} AND {}",
                paths::AT_OR_UNDER
            ))?;
            let key = (source, paths::to_bytes(path), under.start, under.end);
            Ok(select.query_map(key, |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// The paths of a source's files, missing ones too.
    pub fn files_of(&self, source: SourceId) -> Result<Vec<PathBuf>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT path FROM locations WHERE source_id = ? AND state != {DISPLACED}"
            ))?;
            let rows = select.query_map([source], |row| row.get(0).map(paths::from_bytes))?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// Makes the next scan open again every file that was found unreadable.
    pub fn forget_failures(&self) -> Result<()> {
        self.write(|write| {
            Ok(write.sql.execute_batch(
                &format!("UPDATE locations SET reader = 0
                 WHERE clip_id IN (SELECT id FROM clips WHERE error IS NOT NULL);
                 UPDATE clips SET thumbnail = {THUMBNAIL_PENDING} WHERE error IS NOT NULL AND thumbnail = {THUMBNAIL_IMPOSSIBLE}"),
            )?)
        })
    }

    /// Marks missing those of a source's files whose clips are present in another source.
    pub fn mark_moved_out(&self, source: SourceId) -> Result<()> {
        let moved: Vec<LocationId> = self.read(|sql| {
            let mut select = sql.prepare_cached(
                &format!("SELECT id FROM locations AS here WHERE source_id = ?1 AND state != {DISPLACED} AND state = {PRESENT} AND EXISTS
                     (SELECT 1 FROM locations WHERE clip_id = here.clip_id AND source_id != ?1 AND state = {PRESENT})"),
            )?;
            Ok(select.query_map([source], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })?;
        if moved.is_empty() { Ok(()) } else { self.mark_missing(&moved) }
    }

    /// Records that files are no longer where they were. Their clips stay.
    pub fn mark_missing(&self, locations: &[LocationId]) -> Result<()> {
        self.write(|write| {
            let mut update = write.sql.prepare_cached(
                &format!("UPDATE locations SET state = {MISSING} WHERE id = ? AND state = {PRESENT} RETURNING clip_id"),
            )?;
            for location in locations {
                if let Some(clip) = update.query_row([location], |row| row.get(0)).optional()? {
                    forget_old_places(write, clip)?;
                }
            }
            Ok(())
        })
    }
}

/// A clip that is present somewhere has moved, rather than gone missing, from its other places.
fn forget_old_places(write: &Write<'_>, clip: ClipId) -> Result<()> {
    let mut delete = write.sql.prepare_cached(&format!(
        "DELETE FROM locations WHERE clip_id = ?1 AND state != {PRESENT}
         AND EXISTS (SELECT 1 FROM locations WHERE clip_id = ?1 AND state = {PRESENT})"
    ))?;
    delete.execute([clip])?;
    write.touch(clip)
}

/// The location at a path, and the clip that was there.
struct Occupant {
    location: LocationId,
    clip: ClipId,
    lies_nowhere_else: bool,
    /// Whether it is unreadable, or the finding's own take with more parts or fewer.
    is_partial: bool,
}

fn occupant(write: &Write<'_>, finding: &Finding, path: &Path) -> Result<Option<Occupant>> {
    let mut select = write.sql.prepare_cached(
        &format!("SELECT here.id, clip_id,
             NOT EXISTS (SELECT 1 FROM locations WHERE clip_id = here.clip_id AND id != here.id AND state = {PRESENT}),
             error IS NOT NULL OR coalesce(lead, fingerprint) = ?
         FROM locations AS here JOIN clips ON clips.id = clip_id
         WHERE source_id = ? AND path = ? AND state != {DISPLACED}"),
    )?;
    let key = (finding.lead.0, finding.source, paths::to_bytes(path));
    let found = select.query_row(key, |row| row.try_into()).optional()?;
    Ok(found.map(|(location, clip, lies_nowhere_else, is_partial)| Occupant {
        location,
        clip,
        lies_nowhere_else,
        is_partial,
    }))
}

fn record(write: &Write<'_>, finding: &Finding) -> Result<()> {
    let here = occupant(write, finding, &finding.path)?;
    let mut select = write.sql.prepare_cached("SELECT id FROM clips WHERE fingerprint = ?")?;
    let same_content = select.query_row([finding.fingerprint.0], |row| row.get(0)).optional()?;
    let unfinished =
        here.as_ref().filter(|old| old.is_partial && old.lies_nowhere_else).map(|old| old.clip);

    let clip = match same_content {
        // A failure that may pass says nothing against what is already known of this content.
        Some(clip) if finding.reader == 0 => clip,
        _ => store_clip(write, same_content.or(unfinished), finding)?,
    };
    if same_content.is_none() && unfinished.is_some() {
        write.sql.execute("UPDATE proxies SET finished_at = NULL WHERE clip_id = ?", [clip])?;
    }
    if let Some(old) = here.filter(|old| old.clip != clip) {
        displace(write, &old, unfinished.map(|_| clip))?;
    }
    let mut upsert = write.sql.prepare_cached(
        &format!("INSERT INTO locations (clip_id, source_id, path, size_bytes, modified_ns, reader, companions, state)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, {PRESENT})
         ON CONFLICT DO UPDATE SET size_bytes = ?4, modified_ns = ?5, reader = ?6, companions = ?7, state = {PRESENT}"),
    )?;
    let FileStamp { size_bytes, modified_ns } = finding.stamp;
    let (path, companions) =
        (paths::to_bytes(&finding.path), paths::list_to_bytes(&finding.companions));
    upsert.execute((
        clip,
        finding.source,
        path,
        size_bytes.cast_signed(),
        modified_ns,
        finding.reader,
        companions,
    ))?;
    for member in &finding.members {
        if let Some(old) = occupant(write, finding, member)? {
            displace(write, &old, (old.lies_nowhere_else && old.clip != clip).then_some(clip))?;
        }
    }
    if same_content.is_some() {
        queue::release_held_of_clip(write.sql, clip)?;
        forget_old_places(write, clip)?;
    }
    Ok(())
}

/// Another clip has a location's path now. With an heir, the old clip was only a piece of that one.
fn displace(write: &Write<'_>, old: &Occupant, heir: Option<ClipId>) -> Result<()> {
    write.sql.execute(
        &format!("UPDATE locations SET state = {DISPLACED} WHERE id = ?"),
        [old.location],
    )?;
    forget_old_places(write, old.clip)?;
    heir.map_or(Ok(()), |heir| merge(write, old.clip, heir))
}

/// A clip has turned out to be a piece of another, which inherits its log.
fn merge(write: &Write<'_>, partial: ClipId, whole: ClipId) -> Result<()> {
    write.sql.execute(
        "UPDATE clips SET lut_id = coalesce(lut_id, (SELECT lut_id FROM clips WHERE id = ?)) WHERE id = ?",
        (partial, whole),
    )?;
    annotations::inherit(write, partial, whole)?;
    removal::delete_clip(write.sql, partial)?;
    write.reshape()
}

/// Inserts a clip, or updates clip `id`. A thumbnail, and the finding that no picture decodes,
/// last as long as content and description stay the same.
fn store_clip(write: &Write<'_>, id: Option<ClipId>, finding: &Finding) -> Result<ClipId> {
    let mut upsert = write.sql.prepare_cached(
        &format!("INSERT INTO clips (id, fingerprint, revision, size_bytes, error, codec, width, height, fps,
             duration_s, bit_depth, audio_channels, created, timecode, camera, reel, traits, words, metadata,
             lead, scene, take)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19,
             ?20, ?21, ?22)
         ON CONFLICT (id) DO UPDATE SET
             fingerprint = ?2, revision = ?3, size_bytes = ?4, error = ?5, codec = ?6, width = ?7,
             height = ?8, fps = ?9, duration_s = ?10, bit_depth = ?11, audio_channels = ?12, created = ?13,
             timecode = ?14, camera = ?15, reel = ?16, traits = ?17, words = ?18, metadata = ?19,
             lead = ?20, scene = ?21, take = ?22, thumbnail = {THUMBNAIL_PENDING}, was_queued = 0
         WHERE fingerprint != ?2 OR metadata != ?19 OR (error IS NOT ?5 AND (?5 IS NOT NULL OR thumbnail != {THUMBNAIL_IMPOSSIBLE}))"),
    )?;
    let (metadata, video) = (&finding.metadata, finding.metadata.video.as_ref());
    let json = serde_json::to_string(metadata)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    upsert.execute(params![
        id,
        finding.fingerprint.0,
        write.revision,
        finding.stamp.size_bytes.cast_signed(),
        finding.error,
        video.map(|video| &video.codec),
        video.map(|video| video.width),
        video.map(|video| video.height),
        video.and_then(|video| video.rate).map(|rate| rate.fps()),
        metadata.duration_s,
        video.and_then(|video| video.bit_depth),
        metadata.audio_channels(),
        metadata.created.as_ref().map(|created| &created.clock),
        metadata.timecode.map(|timecode| timecode.to_string()),
        metadata.camera,
        metadata.reel,
        traits_of(metadata),
        words_of(metadata),
        json,
        Some(finding.lead.0).filter(|_| finding.lead != finding.fingerprint),
        metadata.details.get("Scene"),
        metadata.details.get("Take"),
    ])?;
    Ok(id.unwrap_or_else(|| write.sql.last_insert_rowid()))
}
