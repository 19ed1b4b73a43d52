//! The verdict on a copy of a clip: that of its files, weighed against the clip's other copies.

use std::path::{Path, PathBuf};

use rusqlite::OptionalExtension;

use super::files::{COLUMNS, CheckedFile};
use super::weighing::{Witness, verdicts};
use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::{ClipId, LocationId, SourceId};
use crate::states::{DISPLACED, PRESENT};
use crate::verdict::Verdict;
use crate::{paths, queue};

/// Of a row of `locations`.
const IS_ONE_FILE: &str = "(SELECT lead IS NULL AND NOT coalesce(metadata ->> 'sound_atoms', 0)
    FROM clips WHERE clips.id = clip_id)";

/// A copy that is as it was recorded, but not as the others of its clip are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Disagreement {
    /// Its source.
    pub source: SourceId,
    /// Its path in that.
    pub path: PathBuf,
    /// [`Verdict::Differs`] or [`Verdict::Disputed`].
    pub verdict: Verdict,
}

pub(super) fn check_single_file(
    write: &Write<'_>,
    source: SourceId,
    path: &[u8],
    file: &CheckedFile,
) -> Result<Vec<Disagreement>> {
    // A file that has been written since the scan may be another clip by now.
    let mut select = write.sql.prepare_cached(&format!(
        "SELECT id FROM locations WHERE source_id = ? AND path = ? AND state != {DISPLACED}
             AND state = {PRESENT} AND (? OR size_bytes = ?) AND {IS_ONE_FILE}"
    ))?;
    let key = (source, path, file.verdict.is_damaged(), file.stamp.size_bytes.cast_signed());
    match select.query_row(key, |row| row.get(0)).optional()? {
        Some(location) => set_check(write, location, file),
        None => Ok(Vec::new()),
    }
}

fn set_check(
    write: &Write<'_>,
    location: LocationId,
    file: &CheckedFile,
) -> Result<Vec<Disagreement>> {
    // Being as it was does not clear a copy that others have outweighed.
    let mut update = write.sql.prepare_cached(
        "UPDATE locations SET verdict = iif(verdict = ?6 AND xxh64 = ?3 AND ?1 < ?7 AND NOT ?4, verdict, ?1),
             checked_at_s = ?2, xxh64 = ?3, is_proven = ?4
         WHERE id = ?5 RETURNING clip_id",
    )?;
    let CheckedFile { verdict, checked_at_s, xxh64, is_proven, .. } = *file;
    let values = (
        verdict,
        checked_at_s,
        xxh64.map(u64::cast_signed),
        is_proven,
        location,
        Verdict::Differs,
        Verdict::Accepted,
    );
    let Some(clip) = update.query_row(values, |row| row.get(0)).optional()? else {
        return Ok(Vec::new());
    };
    write.touch(clip)?;
    queue::release_held_of_clip(write.sql, clip)?;
    weigh_copies(write, clip)
}

fn weigh_copies(write: &Write<'_>, clip: ClipId) -> Result<Vec<Disagreement>> {
    let mut select = write.sql.prepare_cached(&format!(
        "SELECT id, xxh64, is_proven, verdict, linked_volume_id NOT NULL, coalesce((SELECT first_round
             FROM checked_files WHERE source_id = locations.source_id AND path = locations.path), 0)
         FROM locations WHERE clip_id = ? AND state = {PRESENT} AND xxh64 NOT NULL AND verdict <= ?"
    ))?;
    let copies = select.query_map((clip, Verdict::Differs), |row| {
        let (location, xxh64, is_proven, verdict, is_link, first_round): (
            LocationId,
            _,
            _,
            _,
            _,
            _,
        ) = row.try_into()?;
        Ok((location, Witness { xxh64, is_proven, verdict, is_link, first_round }))
    })?;
    let (locations, copies): (Vec<_>, Vec<_>) = copies.collect::<Result<_, _>>()?;
    let mut disagreements = Vec::new();
    let update = "UPDATE locations SET verdict = ? WHERE id = ? RETURNING source_id, path";
    for ((location, copy), verdict) in locations.iter().zip(&copies).zip(verdicts(&copies)) {
        if verdict != copy.verdict || !verdict.is_good() {
            let mut update = write.sql.prepare_cached(update)?;
            let (source, path) = update.query_row((verdict, location), |row| row.try_into())?;
            let disagreement = Disagreement { source, path: paths::from_bytes(path), verdict };
            disagreements.extend((!verdict.is_good()).then_some(disagreement));
        }
    }
    Ok(disagreements)
}

impl Catalog {
    /// The copies at or under a path in a source that are several files each, with their first.
    pub fn copies_of_several_files(
        &self,
        source: SourceId,
        under: &Path,
    ) -> Result<Vec<(LocationId, PathBuf)>> {
        let inside = paths::descendants(under);
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT id, path FROM locations WHERE source_id = ?1 AND state != {DISPLACED}
                     AND state = {PRESENT} AND {} AND NOT {IS_ONE_FILE}",
                paths::AT_OR_UNDER
            ))?;
            let key = (source, paths::to_bytes(under), inside.start, inside.end);
            let rows =
                select.query_map(key, |row| Ok((row.get(0)?, paths::from_bytes(row.get(1)?))))?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// The paths of the copies at or under one in a source that others have outweighed.
    pub fn outweighed_copies(&self, source: SourceId, under: &Path) -> Result<Vec<PathBuf>> {
        let (inside, range) = (paths::descendants(under), paths::AT_OR_UNDER);
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT path FROM locations WHERE source_id = ?1 AND state != {DISPLACED} AND {range} AND verdict = ?5"
            ))?;
            let key = (source, paths::to_bytes(under), inside.start, inside.end, Verdict::Differs);
            Ok(select.query_map(key, |row| row.get(0).map(paths::from_bytes))?.collect::<Result<_, _>>()?)
        })
    }

    /// Gives such a copy the worst verdict and the oldest date of its files, by their paths in its
    /// source. Its sound is no part of its checksum, as a copy may lack some. If any of them is
    /// unchecked and none is damaged, so is the copy.
    pub fn check_copy(
        &self,
        (source, location): (SourceId, LocationId),
        parts: &[PathBuf],
        sound: &[PathBuf],
    ) -> Result<Vec<Disagreement>> {
        self.write(|write| {
            let select =
                format!("SELECT {COLUMNS} FROM checked_files WHERE source_id = ? AND path = ?");
            let (mut select, mut sum, mut lacks_any) =
                (write.sql.prepare_cached(&select)?, None::<CheckedFile>, false);
            for (at, path) in parts.iter().chain(sound).enumerate() {
                let file = select.query_row((source, paths::to_bytes(path)), CheckedFile::from_row);
                let Some(file) = file.optional()? else {
                    lacks_any = true;
                    continue;
                };
                sum = Some(sum.map_or(file, |sum| CheckedFile {
                    verdict: sum.verdict.max(file.verdict),
                    checked_at_s: sum.checked_at_s.min(file.checked_at_s),
                    is_proven: sum.is_proven && file.is_proven,
                    xxh64: if at < parts.len() {
                        sum.xxh64.zip(file.xxh64).map(mix)
                    } else {
                        sum.xxh64
                    },
                    ..sum
                }));
            }
            let sum = sum.filter(|it| !lacks_any || it.verdict.is_damaged());
            sum.map_or(Ok(Vec::new()), |sum| set_check(write, location, &sum))
        })
    }

    /// The clips that lie at a path in a source, lay there before, or have lost a copy from there.
    pub fn clips_known_at(&self, source: SourceId, path: &Path) -> Result<Vec<ClipId>> {
        let here =
            format!("FROM locations WHERE source_id = ?1 AND path = ?2 AND state != {DISPLACED}");
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT clip_id FROM lost_copies WHERE source_id = ?1 AND path = ?2
                 UNION ALL SELECT clip_id {here} UNION ALL SELECT previous_clip_id {here} AND previous_clip_id NOT NULL"
            ))?;
            Ok(select.query_map((source, paths::to_bytes(path)), |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }
}

/// A change to either, or to their order, changes it. It is stored, so it stays as it is.
fn mix((sum, next): (u64, u64)) -> u64 {
    sum.wrapping_mul(0x9E37_79B1_85EB_CA87).rotate_left(31) ^ next
}
