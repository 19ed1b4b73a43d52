//! What the catalog knows of the files that a scan lists.

use std::path::{Path, PathBuf};

use rushes_media::{FileStamp, Fingerprint};
use rusqlite::types::ValueRef;

use crate::columns::content_column;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LocationId, SourceId};
use crate::states::{DISPLACED, PRESENT, THUMBNAIL_IMPOSSIBLE, THUMBNAIL_PENDING};
use crate::{paths, proxies};

/// What the catalog knows of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownFile {
    /// Nothing.
    New,
    /// It is a proxy of one of this library's clips.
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

/// What a location's file was when it was last read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EarlierFile {
    /// Its clip.
    pub clip: ClipId,
    /// Its fingerprint.
    pub fingerprint: Fingerprint,
    /// Its length.
    pub size_bytes: u64,
    /// How much of that came before any zeros that ended it.
    pub filled_bytes: u64,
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
                        false => KnownFile::Changed(row.get(1)?),
                    });
                }
                if let Some((_, file)) = files.next_if(|_| known.len() == seen_before) {
                    let is_ours = proxies::is_known(sql, file.real_path, file.stamp)?;
                    known.push(if is_ours { KnownFile::OwnProxy } else { KnownFile::New });
                }
            }
            Ok(known)
        })
    }

    /// What was at a location, and at its path before that, apart from takes of several files.
    pub fn earlier_files(&self, location: LocationId) -> Result<Vec<EarlierFile>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached(
                "SELECT clips.id, fingerprint, clips.size_bytes, coalesce(filled_bytes, clips.size_bytes)
                 FROM locations CROSS JOIN clips ON clips.id IN (clip_id, previous_clip_id)
                 WHERE locations.id = ? AND lead IS NULL",
            )?;
            let files = select.query_map([location], |row| {
                Ok(EarlierFile {
                    clip: row.get(0)?,
                    fingerprint: content_column(row, 1)?.fingerprint,
                    size_bytes: row.get::<_, i64>(2)?.cast_unsigned(),
                    filled_bytes: row.get::<_, i64>(3)?.cast_unsigned(),
                })
            })?;
            Ok(files.collect::<Result<_, _>>()?)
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
                "SELECT path FROM locations WHERE source_id = ? AND state != {DISPLACED} ORDER BY path"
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

    /// The same for the files at or under a path in a source.
    pub fn forget_failures_under(&self, source: SourceId, path: &Path) -> Result<()> {
        let under = paths::descendants(path);
        self.write(|write| {
            let mut forget = write.sql.prepare_cached(&format!(
                "UPDATE locations SET reader = 0 WHERE source_id = ?1 AND state != {DISPLACED} AND {}
                     AND (SELECT error NOT NULL FROM clips WHERE id = clip_id) RETURNING clip_id",
                paths::AT_OR_UNDER
            ))?;
            let mut retry = write.sql.prepare_cached(&format!(
                "UPDATE clips SET thumbnail = {THUMBNAIL_PENDING} WHERE id = ? AND thumbnail = {THUMBNAIL_IMPOSSIBLE}"
            ))?;
            let key = (source, paths::to_bytes(path), &under.start, &under.end);
            for clip in Vec::from_iter(forget.query_map(key, |row| row.get::<_, ClipId>(0))?) {
                retry.execute([clip?])?;
            }
            Ok(())
        })
    }
}
