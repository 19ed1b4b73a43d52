//! Clips that share a fingerprint, and what comparing them has shown.

use rushes_media::Checksum;
use rusqlite::{Connection, Params, params};

use super::merge::merge;
use super::missing::forget_old_places;
use super::store::{Doubt, new_version, set_doubt, with_fingerprint};
use crate::clips::{Clip, Loader, Location};
use crate::columns::content_bytes;
use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::{ClipId, SourceId};
use crate::states::{THUMBNAIL_IMPOSSIBLE, THUMBNAIL_PENDING};
use crate::{analyses, annotations};

/// A comparison takes long, and its clips may change meanwhile.
fn is_unchanged(write: &Write<'_>, clip: &Clip) -> Result<bool> {
    let mut select =
        write.sql.prepare_cached("SELECT 1 FROM clips WHERE id = ? AND fingerprint = ?")?;
    Ok(select.exists((clip.id, content_bytes(clip.content())))?)
}

/// The heir takes all that a twin has, its copies too.
fn take_over(write: &Write<'_>, twin: &Clip, heir: ClipId) -> Result<()> {
    // A file that was written over brings a log that was made of other pictures.
    let mut is_rewritten =
        write.sql.prepare_cached("SELECT 1 FROM clips WHERE id = ? AND doubt = ?")?;
    let favoured = match [twin.id, heir].map(|id| is_rewritten.exists((id, Doubt::Rewritten as u8)))
    {
        [Ok(true), Ok(false)] => Some(heir),
        [Ok(false), Ok(true)] => Some(twin.id),
        [own, other] => own.and(other).map(|_| None)?,
    };
    annotations::inherit_favouring(write, [twin.id, heir], [&[], &[]], favoured)?;
    write.sql.execute("UPDATE locations SET clip_id = ? WHERE clip_id = ?", (heir, twin.id))?;
    write.sql.execute(
        "UPDATE clips SET (checksum, doubt) = (SELECT coalesce(clips.checksum, twin.checksum),
             coalesce(clips.doubt, twin.doubt) FROM clips AS twin WHERE twin.id = ?) WHERE id = ?",
        (twin.id, heir),
    )?;
    merge(write, [twin.id, heir], [&[], &[]])?;
    forget_old_places(write, heir)
}

/// Nothing that was made of a clip serves any longer, unless it was made of this content.
fn set_content(write: &Write<'_>, clip: ClipId, content: rushes_media::Content) -> Result<()> {
    let update = format!(
        "UPDATE clips SET fingerprint = ?, thumbnail = {THUMBNAIL_PENDING}, was_queued = 0 WHERE id = ?"
    );
    write.sql.execute(&update, (content_bytes(content), clip))?;
    analyses::relink(write, clip)?;
    write.touch(clip)
}

fn doubts(sql: &Connection, select: &str, key: impl Params) -> Result<Vec<(ClipId, Doubt)>> {
    let mut select = sql.prepare_cached(select)?;
    let rows = select.query_map(key, |row| {
        let doubt = match row.get(1)? {
            2 => Doubt::Rewritten,
            3 => Doubt::UnprovenCopies,
            _ => Doubt::NewCopy,
        };
        Ok((row.get(0)?, doubt))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

impl Catalog {
    /// The clips that are to be compared, and why.
    pub fn doubtful_clips(&self) -> Result<Vec<(ClipId, Doubt)>> {
        self.read(|sql| doubts(sql, "SELECT id, doubt FROM clips WHERE doubt NOT NULL", ()))
    }

    /// Those of them that have a copy in one of these sources, or a twin that has.
    pub fn doubtful_clips_in(&self, sources: &[SourceId]) -> Result<Vec<(ClipId, Doubt)>> {
        const IN_SOURCES: &str = "source_id IN (SELECT value FROM json_each(?1))";
        const ARE_TWINS: &str = "other.fingerprint BETWEEN substr(one.fingerprint, 1, 16)
            AND unhex(hex(substr(one.fingerprint, 1, 16)) || 'FFFFFFFFFFFFFFFF')";
        let sources = [serde_json::json!(sources).to_string()];
        self.read(|sql| {
            // An archive can have many doubts that wait for drives, and a source many files.
            let mut has_more_files = sql.prepare_cached(&format!(
                "SELECT 1 FROM locations WHERE {IN_SOURCES}
                 LIMIT 1 OFFSET (SELECT count(*) FROM clips WHERE doubt NOT NULL)"
            ))?;
            let select = match has_more_files.exists(sources.clone())? {
                true => format!(
                    "SELECT id, doubt FROM clips AS one WHERE doubt NOT NULL AND EXISTS
                         (SELECT 1 FROM clips AS other CROSS JOIN locations ON clip_id = other.id
                          WHERE {ARE_TWINS} AND +{IN_SOURCES})"
                ),
                false => format!(
                    "SELECT DISTINCT other.id, other.doubt FROM locations
                         CROSS JOIN clips AS one ON one.id = clip_id CROSS JOIN clips AS other ON {ARE_TWINS}
                     WHERE {IN_SOURCES} AND +other.doubt NOT NULL"
                ),
            };
            doubts(sql, &select, sources)
        })
    }

    /// The other clips with a clip's fingerprint, the oldest first.
    pub fn twins_of(&self, clip: &Clip) -> Result<Vec<Clip>> {
        self.read(|sql| {
            let (twins, mut loader) = (with_fingerprint(sql, clip.fingerprint)?, Loader::new(sql));
            let others = twins.into_iter().filter(|&(id, _)| id != clip.id);
            others.filter_map(|(id, _)| loader.clip(id).transpose()).collect()
        })
    }

    /// Keeps a clip's checksum, so that it is read in full only once.
    pub fn set_checksum(&self, clip: &Clip, checksum: Checksum) -> Result<()> {
        const UPDATE: &str = "UPDATE clips SET checksum = ? WHERE id = ? AND fingerprint = ?";
        let values = (checksum.0, clip.id, &content_bytes(clip.content()));
        self.write(|write| Ok(write.sql.execute(UPDATE, values).map(drop)?))
    }

    /// Records that the comparisons for a doubt are done. Those of twins settle no doubt of copies.
    pub fn settle_doubt(&self, clip: &Clip, doubt: Doubt) -> Result<()> {
        const UPDATE: &str = "UPDATE clips SET doubt = NULL
                              WHERE id = ?1 AND fingerprint = ?2 AND (doubt = ?3) = (?4 = ?3)";
        let content = content_bytes(clip.content());
        let values = (clip.id, &content, Doubt::UnprovenCopies as u8, doubt as u8);
        self.write(|write| Ok(write.sql.execute(UPDATE, values).map(drop)?))
    }

    /// Makes one clip of two with the same content. The older keeps its number. Unless both have
    /// checksums that is a guess, and its copies are compared when they can be.
    pub fn join_twins(&self, older: &Clip, newer: &Clip) -> Result<()> {
        self.write(|write| {
            if !is_unchanged(write, older)? || !is_unchanged(write, newer)? {
                return Ok(());
            }
            const UPDATE: &str = "UPDATE proxies SET shows = ? WHERE clip_id = ? AND shows = ?";
            let [kept, other] = [older, newer].map(|clip| content_bytes(clip.content()));
            write.sql.execute(UPDATE, (kept, newer.id, other))?;
            analyses::hand_over_to_twin(write, [newer.content(), older.content()])?;
            take_over(write, newer, older.id)?;
            analyses::relink(write, older.id)?;
            match older.checksum.and(newer.checksum) {
                Some(_) => Ok(()),
                None => set_doubt(write.sql, older.id, Some(Doubt::UnprovenCopies)),
            }
        })
    }

    /// A clip that is missing becomes its twin, which may have other pictures. It keeps its log,
    /// and loses its thumbnail and its proxies.
    pub fn replace_with_twin(&self, missing: &Clip, twin: &Clip) -> Result<()> {
        self.write(|write| {
            if !is_unchanged(write, missing)? || !is_unchanged(write, twin)? {
                return Ok(());
            }
            write.sql.execute("UPDATE clips SET checksum = NULL WHERE id = ?", [missing.id])?;
            take_over(write, twin, missing.id)?;
            annotations::stop_holding(write, missing.id)?;
            set_content(write, missing.id, twin.content())
        })
    }

    /// Makes a clip of its own, with the same log, of a copy that has been found to differ.
    ///
    /// With an `error` it is unreadable. Without, nobody knows which of them the thumbnail and the
    /// proxies show, and both lose those.
    pub fn split_off(
        &self,
        clip: &Clip,
        copy: &Location,
        checksum: Checksum,
        error: Option<&str>,
    ) -> Result<()> {
        const COLUMNS: &str = "lead, size_bytes, lut_id, is_exempt, log, codec, width, height, fps,
            duration_s, bit_depth, audio_channels, created, timecode, camera, reel, scene, take,
            traits, words, metadata, filled_bytes";
        self.write(|write| {
            const IS_ONE_OF_SEVERAL: &str = "SELECT 1 FROM locations WHERE clip_id = ?1 AND id != ?2
                AND EXISTS (SELECT 1 FROM locations WHERE clip_id = ?1 AND id = ?2)";
            if !write.sql.prepare(IS_ONE_OF_SEVERAL)?.exists((clip.id, copy.id))? {
                return Ok(());
            }
            let version_of = |copy: &Location| -> Result<_> {
                let twins = with_fingerprint(write.sql, clip.fingerprint)?;
                Ok(new_version(clip.fingerprint, copy.written_ns, &twins))
            };
            let insert = format!(
                "INSERT INTO clips (fingerprint, revision, checksum, error, doubt, thumbnail, {COLUMNS})
                 SELECT ?1, ?2, ?3, ?4, ?5, iif(?4 IS NULL, {THUMBNAIL_PENDING}, {THUMBNAIL_IMPOSSIBLE}), {COLUMNS}
                 FROM clips WHERE id = ?6"
            );
            let (content, doubt) = (content_bytes(version_of(copy)?), Doubt::Rewritten as u8);
            write.sql.execute(&insert, params![content, write.revision, checksum.0, error, doubt, clip.id])?;
            let new = write.sql.last_insert_rowid();
            write.sql.execute("UPDATE locations SET clip_id = ? WHERE id = ?", (new, copy.id))?;
            annotations::note_shared(write, new, clip.id)?;
            annotations::note_shared(write, clip.id, new)?;
            // Entries stay with the good copies of one that is damaged.
            if error.is_none() {
                annotations::string_outs::follow_copy(write, [clip.id, new], copy.id)?;
            }
            if error.is_none() && is_unchanged(write, clip)? {
                set_content(write, clip.id, version_of(clip.location())?)?;
            }
            forget_old_places(write, clip.id)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use rushes_media::Volume;

    use super::*;

    #[test]
    fn the_doubts_of_a_source_are_its_own_and_its_twins_whichever_there_are_more_of() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog.sqlite");
        let (catalog, sql) = (Catalog::open(&path).unwrap(), Connection::open(&path).unwrap());
        let volume = Volume { identity: "1".into(), label: "Drive".into() };
        let [a, b, _] = ["/a", "/b", "/c"]
            .map(|root| catalog.add_source(Path::new(root), true, &volume).unwrap().id);
        // Clips with one `kind` are twins.
        let add = |id: ClipId, kind: u8, source: SourceId, doubt: Option<u8>| {
            let fingerprint = [&[kind; 16][..], &id.to_be_bytes()].concat();
            let clip = "INSERT INTO clips (id, fingerprint, doubt, revision, size_bytes,
                audio_channels, traits, words, metadata) VALUES (?, ?, ?, 1, 0, 0, 0, '', '')";
            sql.execute(clip, (id, &fingerprint, doubt)).unwrap();
            let location = "INSERT INTO locations (clip_id, source_id, path, size_bytes,
                modified_ns, companions, reader, state) VALUES (?, ?, ?, 0, 0, x'', 1, ?1 % 3)";
            sql.execute(location, (id, source, fingerprint)).unwrap();
        };
        let doubts_in = |sources: &[SourceId]| {
            let mut found = catalog.doubtful_clips_in(sources).unwrap();
            found.sort_by_key(|&(id, _)| id);
            found
        };
        add(1, 1, a, Some(3));
        add(2, 2, a, None);
        add(3, 2, b, Some(1));
        add(4, 3, b, Some(2));
        let own = [(1, Doubt::UnprovenCopies), (3, Doubt::NewCopy)];
        assert_eq!(doubts_in(&[a]), own);
        (5..9).for_each(|id| add(id, id as u8, a, None));
        assert_eq!(doubts_in(&[a]), own);
        assert_eq!((doubts_in(&[a, b]).len(), doubts_in(&[b + 1]).len()), (3, 0));
    }
}
