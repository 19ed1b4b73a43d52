//! Which earlier clips a file carries on: as the rest of a copy, with other parts, or rendered again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rushes_media::cards::{Spanning, part_of};
use rushes_media::{Content, Fingerprint, Metadata, TakePart, is_same_time};
use rusqlite::{Connection, OptionalExtension};

use super::reading::{Finding, Reading};
use super::store::with_fingerprint;
use crate::clips::{Clip, Loader, Location};
use crate::columns::content_bytes;
use crate::error::Result;
use crate::ids::{ClipId, LocationId, SourceId};
use crate::paths;
use crate::states::DISPLACED;
use crate::status::Status;

/// The clip that the catalog has at a path.
pub(super) struct Occupant {
    pub(super) clip: Clip,
    pub(super) location: Location,
    /// What its marks are counted in.
    pub(super) parts: Vec<TakePart>,
}

/// How a new file stands to the clip that it takes the place of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kinship {
    /// It is other footage.
    None,
    /// That was this file, not yet copied to its end.
    Completes,
    /// That was this master, before it was rendered again.
    Rewrites,
    /// That was this take, with more parts or fewer.
    SharesParts,
    /// That could not be read, or is now only a companion. Its log goes with it only if it goes.
    Absorbs,
}

impl Occupant {
    pub(super) fn at(sql: &Connection, source: SourceId, path: &Path) -> Result<Option<Self>> {
        let mut select = sql.prepare_cached(&format!(
            "SELECT id, clip_id FROM locations WHERE source_id = ? AND path = ? AND state != {DISPLACED}"
        ))?;
        let found = select.query_row((source, paths::to_bytes(path)), |row| row.try_into());
        let Some((id, clip)): Option<(LocationId, ClipId)> = found.optional()? else {
            return Ok(None);
        };
        let Some(clip) = Loader::new(sql).clip(clip)? else { return Ok(None) };
        let Some(location) = clip.locations.iter().find(|it| it.id == id).cloned() else {
            return Ok(None);
        };
        Ok(Some(Self { parts: parts_of_clip(sql, &clip, path)?, clip, location }))
    }

    /// The clip that had the path before, as if it still had it.
    pub(super) fn previous(&self, sql: &Connection) -> Result<Option<Self>> {
        let mut select =
            sql.prepare_cached("SELECT previous_clip_id FROM locations WHERE id = ?")?;
        let id: Option<ClipId> = select.query_row([self.location.id], |row| row.get(0))?;
        let Some(clip) = id.map_or(Ok(None), |id| Loader::new(sql).clip(id))? else {
            return Ok(None);
        };
        let location = Location { written_ns: clip.location().written_ns, ..self.location.clone() };
        Ok(Some(Self {
            parts: parts_of_clip(sql, &clip, &location.relative_path)?,
            clip,
            location,
        }))
    }

    pub(super) fn lies_nowhere_else(&self) -> bool {
        let mut others = self.clip.locations.iter().filter(|it| it.id != self.location.id);
        others.all(|it| it.status == Status::Missing)
    }

    /// What its file is known by if it turns up again.
    pub(super) fn file_content(&self) -> Content {
        Content { fingerprint: self.clip.fingerprint, version: Some(self.location.written_ns) }
    }

    /// For the occupant of the file's own path. `same` is the clip that the file is known to be.
    pub(super) fn kinship(
        &self,
        sql: &Connection,
        reading: &Reading,
        same: Option<ClipId>,
    ) -> Result<Kinship> {
        let finding = &reading.finding;
        let is_rewritten = match same {
            // Its other copy was rewritten first.
            Some(same) => relatives(sql, self.file_content())?.contains(&same),
            None => {
                (self.clip.fingerprint == finding.fingerprint
                    || is_same_master(self.clip.header(), &finding.metadata))
                    && !self.has_made_way_for_known_file(sql, reading)?
            }
        };
        Ok(if reading.completes.contains(&self.clip.id) {
            Kinship::Completes
        } else if is_rewritten {
            Kinship::Rewrites
        } else if self.clip.fingerprint != finding.fingerprint
            && lead_of(sql, &self.clip)? == finding.lead
        {
            Kinship::SharesParts
        } else {
            self.kinship_by_parts(finding, false)
        })
    }

    /// Whether the new file has the time of another clip's, and so was moved here and not written.
    fn has_made_way_for_known_file(&self, sql: &Connection, reading: &Reading) -> Result<bool> {
        let twins = written_at(sql, reading.finding.fingerprint, reading.written_ns)?;
        // Twins that nothing has yet told apart may have been rendered again together.
        let is_other = |it: &Clip| it.checksum.is_some() || it.fingerprint != self.clip.fingerprint;
        Ok(twins.iter().any(|twin| twin.id != self.clip.id && is_other(twin)))
    }

    /// A part with no fingerprint counts only if names say that it is of the same take.
    pub(super) fn kinship_by_parts(&self, finding: &Finding, is_same_series: bool) -> Kinship {
        let is_shared = |(old, new): (&TakePart, &TakePart)| {
            old.is_same(new) && (is_same_series || old.fingerprint.and(new.fingerprint).is_some())
        };
        let new = parts_of_finding(finding);
        let mut pairs = self.parts.iter().flat_map(|old| new.iter().map(move |new| (old, new)));
        if self.clip.fingerprint != finding.fingerprint && pairs.any(is_shared) {
            Kinship::SharesParts
        } else if self.clip.error.is_some() {
            Kinship::Absorbs
        } else {
            Kinship::None
        }
    }
}

/// The clips with a fingerprint that have a copy which was written at a time.
pub(super) fn written_at(
    sql: &Connection,
    fingerprint: Fingerprint,
    written_ns: i64,
) -> Result<Vec<Clip>> {
    let (mut loader, mut clips) = (Loader::new(sql), Vec::new());
    let has_copy =
        |it: &Clip| it.locations.iter().any(|it| is_same_time(it.written_ns, written_ns));
    for (id, _) in with_fingerprint(sql, fingerprint)? {
        clips.extend(loader.clip(id)?.filter(has_copy));
    }
    Ok(clips)
}

/// Whether two files in a format that masters have differ in nothing that a new render would keep.
fn is_same_master(old: &Metadata, new: &Metadata) -> bool {
    let outline = |it: &Metadata| {
        let picture =
            it.video.as_ref().map(|it| (it.codec.clone(), it.width, it.height, it.rate, it.frames));
        (picture, it.duration_s, it.timecode, it.reel.clone())
    };
    let is_prores = new.video.as_ref().is_some_and(|video| video.codec == "prores");
    // A take whose scene or notes have been edited still starts and ends on the same samples.
    let extent = |it: &Metadata| {
        let (recording, day) =
            (it.recording.as_ref()?, it.created.as_ref().map(|it| it.clock.clone()));
        Some((recording.start?, recording.samples, day))
    };
    if extent(new).is_some() {
        return extent(old) == extent(new);
    }
    // A camera gives its names again, to other recordings.
    (new.fixed_frames().is_some() || is_prores)
        && new.camera.is_none()
        && outline(old) == outline(new)
}

fn lead_of(sql: &Connection, clip: &Clip) -> Result<Fingerprint> {
    let mut select = sql.prepare_cached("SELECT lead FROM clips WHERE id = ?")?;
    Ok(select
        .query_row([clip.id], |row| row.get::<_, Option<_>>(0))?
        .map_or(clip.fingerprint, Fingerprint))
}

pub(super) fn parts_of_clip(sql: &Connection, clip: &Clip, path: &Path) -> Result<Vec<TakePart>> {
    let lead = Some(lead_of(sql, clip)?).filter(|_| clip.error.is_none());
    Ok(parts_of(&clip.metadata, lead, path))
}

pub(super) fn parts_of_finding(finding: &Finding) -> Vec<TakePart> {
    parts_of(
        &finding.metadata,
        Some(finding.lead).filter(|_| finding.error.is_none()),
        &finding.path,
    )
}

/// A file that stands alone lists no parts, and earlier releases listed none for any.
fn parts_of(metadata: &Metadata, lead: Option<Fingerprint>, path: &Path) -> Vec<TakePart> {
    let frames = metadata.video.as_ref().and_then(|video| video.frames);
    let Some(frames) = frames.filter(|_| metadata.part_list.is_empty()) else {
        return metadata.part_list.clone();
    };
    match (series_of(path), metadata.first_part_frames) {
        (Some((Spanning::Frames, _, number)), _) => vec![TakePart::sequence(number, frames)],
        (Some((_, _, number)), Some(first)) => vec![
            TakePart::file(number, lead, first),
            TakePart::file(number + 1, None, frames.saturating_sub(first)),
        ],
        (_, None) if metadata.parts > 1 => Vec::new(),
        (series, _) => vec![TakePart::file(series.map_or(1, |it| it.2), lead, frames)],
    }
}

fn series_of(path: &Path) -> Option<(Spanning, String, u64)> {
    part_of(path.file_name()?.as_ref())
}

/// The paths at which a take was known by parts that come before its present first.
pub(super) fn earlier_leads(sql: &Connection, finding: &Finding) -> Result<Vec<PathBuf>> {
    let has_earlier = |it: &(Spanning, _, u64)| it.2 > u64::from(it.0 != Spanning::Frames);
    let Some((spanning, key, number)) = series_of(&finding.path).filter(has_earlier) else {
        return Ok(Vec::new());
    };
    let folder = finding.path.parent().unwrap_or(&finding.path);
    let (under, mut select) = (
        paths::descendants(folder),
        sql.prepare_cached(&format!(
            "SELECT path FROM locations WHERE source_id = ? AND path >= ? AND path < ? AND state != {DISPLACED}"
        ))?,
    );
    let rows = select.query_map((finding.source, under.start, under.end), |row| {
        row.get(0).map(paths::from_bytes)
    })?;
    let mut paths: Vec<PathBuf> = rows.collect::<Result<_, _>>()?;
    paths.retain(|path| {
        path.parent() == Some(folder)
            && series_of(path).is_some_and(|it| (it.0, &it.1) == (spanning, &key) && it.2 < number)
    });
    Ok(paths)
}

/// The clips that have or had some content among their parts, or were it before.
pub(super) fn relatives(sql: &Connection, content: Content) -> Result<Vec<ClipId>> {
    let mut select =
        sql.prepare_cached("SELECT clip_id FROM related_contents WHERE fingerprint = ?")?;
    Ok(select.query_map([content_bytes(content)], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// The other clips that have or had any of a clip's parts, each with its own.
pub(super) fn takes_sharing(
    sql: &Connection,
    clip: ClipId,
    parts: &[TakePart],
) -> Result<Vec<(Clip, Vec<TakePart>)>> {
    let (mut ids, mut takes) = (BTreeSet::new(), Vec::new());
    for fingerprint in parts.iter().filter_map(|part| part.fingerprint) {
        ids.extend(relatives(sql, Content { fingerprint, version: None })?);
        if parts.len() > 1 {
            ids.extend(with_fingerprint(sql, fingerprint)?.into_iter().map(|(id, _)| id));
        }
    }
    for id in ids.into_iter().filter(|&id| id != clip) {
        let Some(take) = Loader::new(sql).clip(id)? else { continue };
        let own = parts_of_clip(sql, &take, &take.location().relative_path)?;
        takes.push((take, own));
    }
    Ok(takes)
}

pub(super) fn relate(sql: &Connection, content: Content, clip: ClipId) -> Result<()> {
    let mut insert = sql.prepare_cached("INSERT OR IGNORE INTO related_contents VALUES (?, ?)")?;
    Ok(insert.execute((content_bytes(content), clip)).map(drop)?)
}
