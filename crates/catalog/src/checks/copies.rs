//! The verdict on a copy of a clip: that of its files, weighed against the clip's other copies.

use std::path::{Path, PathBuf};

use rusqlite::OptionalExtension;

use super::files::{COLUMNS, CheckedFile};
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

/// One copy's checksum, and what is known of it.
struct Witness {
    location: LocationId,
    xxh64: i64,
    is_proven: bool,
    verdict: Verdict,
    is_link: bool,
}

/// A checksum that is proven outweighs any that is not, and then the one that more copies have.
fn verdicts(copies: &[Witness]) -> Vec<Verdict> {
    let weight = |xxh64: i64| {
        let alike = || copies.iter().filter(move |it| it.xxh64 == xxh64);
        (alike().any(|it| it.is_proven), alike().filter(|it| !it.is_link).count())
    };
    let verdict = |copy: &Witness| {
        let own = weight(copy.xxh64);
        match copies.iter().filter(|it| it.xxh64 != copy.xxh64).map(|it| weight(it.xxh64)).max() {
            Some(rival) if rival > own => Verdict::Differs,
            Some(rival) if rival == own => Verdict::Disputed,
            // With nothing to compare it with, it stays as it is.
            None if own.1 < 2 && copy.verdict != Verdict::Disputed => copy.verdict,
            _ => Verdict::Verified,
        }
    };
    copies.iter().map(verdict).collect()
}

fn weigh_copies(write: &Write<'_>, clip: ClipId) -> Result<Vec<Disagreement>> {
    let mut select = write.sql.prepare_cached(&format!(
        "SELECT id, xxh64, is_proven, verdict, linked_volume_id NOT NULL FROM locations
         WHERE clip_id = ? AND state = {PRESENT} AND xxh64 NOT NULL AND verdict <= ? AND verdict != ?"
    ))?;
    let copies = select.query_map((clip, Verdict::Differs, Verdict::Accepted), |row| {
        let (location, xxh64, is_proven, verdict, is_link) = row.try_into()?;
        Ok(Witness { location, xxh64, is_proven, verdict, is_link })
    })?;
    let (copies, mut disagreements) = (copies.collect::<Result<Vec<_>, _>>()?, Vec::new());
    let update = "UPDATE locations SET verdict = ? WHERE id = ? RETURNING source_id, path";
    for (copy, verdict) in copies.iter().zip(verdicts(&copies)) {
        if verdict != copy.verdict || !verdict.is_good() {
            let mut update = write.sql.prepare_cached(update)?;
            let (source, path) =
                update.query_row((verdict, copy.location), |row| row.try_into())?;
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

#[cfg(test)]
mod tests {
    use super::Verdict::{Differs, Disputed, Recorded, Verified};
    use super::*;

    /// Each is a checksum, and whether it is proven.
    fn weighed(copies: &[(i64, bool)]) -> Vec<Verdict> {
        let witness = |&(xxh64, is_proven)| Witness {
            location: 0,
            xxh64,
            is_proven,
            verdict: Recorded,
            is_link: false,
        };
        verdicts(&Vec::from_iter(copies.iter().map(witness)))
    }

    #[test]
    fn proof_outweighs_numbers_and_a_tie_blames_neither() {
        assert_eq!(weighed(&[(1, false)]), [Recorded]);
        assert_eq!(weighed(&[(1, false), (1, false)]), [Verified; 2]);
        assert_eq!(weighed(&[(1, false), (2, false)]), [Disputed; 2]);
        assert_eq!(weighed(&[(1, false), (2, false), (1, false)]), [Verified, Differs, Verified]);
        assert_eq!(weighed(&[(1, false), (2, true), (1, false)]), [Differs, Verified, Differs]);
        assert_eq!(weighed(&[(1, true), (2, true), (3, false)]), [Disputed, Disputed, Differs]);
    }
}
