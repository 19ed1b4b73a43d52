//! Keeping each clip linked to the parts that it has. A part goes when its last link does.

use rushes_media::Content;
use rusqlite::{Connection, OptionalExtension};

use super::coverage::{has_any, summarise};
use super::parts::{Part, PartId, Take};
use super::sequences;
use super::spans::{Kind, TakeTime};
use super::stretches::{self, StretchRow};
use crate::columns::content_bytes;
use crate::connection::Write;
use crate::error::Result;
use crate::ids::ClipId;

/// The start of a part that a take lacks at present.
const ABSENT: i64 = -1;
const FINGERPRINT_BYTES: usize = 16;

#[derive(Clone, PartialEq, Eq)]
struct Link {
    part: PartId,
    key: Vec<u8>,
    start_frame: i64,
    start_us: i64,
    next_frame: Option<i64>,
    is_chapter: bool,
    numbers: Option<(i64, i64)>,
}

fn links_of(sql: &Connection, clip: ClipId) -> Result<Vec<Link>> {
    let mut select = sql.prepare_cached(
        "SELECT part_id, content, start_frame, start_us, is_chapter, first_number, numbers,
             next_frame
         FROM clip_parts CROSS JOIN analysed_parts ON id = part_id WHERE clip_id = ?",
    )?;
    let rows = select.query_map([clip], |row| {
        Ok(Link {
            part: row.get(0)?,
            key: row.get(1)?,
            start_frame: row.get(2)?,
            start_us: row.get(3)?,
            next_frame: row.get(7)?,
            is_chapter: row.get(4)?,
            numbers: row.get::<_, Option<i64>>(5)?.zip(row.get(6)?),
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn store(sql: &Connection, clip: ClipId, link: &Link) -> Result<()> {
    let mut upsert = sql.prepare_cached(
        "INSERT INTO clip_parts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE
         SET start_us = ?4, next_frame = ?5, is_chapter = is_chapter OR ?6, first_number = ?7,
             numbers = ?8",
    )?;
    let (first, count) = link.numbers.unzip();
    let Link { start_frame, part, start_us, next_frame, is_chapter, .. } = link;
    let values = (clip, start_frame, part, start_us, next_frame, is_chapter, first, count);
    Ok(upsert.execute(values).map(drop)?)
}

fn part_with(sql: &Connection, key: &[u8]) -> Result<Option<PartId>> {
    let mut select = sql.prepare_cached("SELECT id FROM analysed_parts WHERE content = ?")?;
    Ok(select.query_row([key], |row| row.get(0)).optional()?)
}

fn set_key(sql: &Connection, part: PartId, key: &[u8]) -> Result<()> {
    Ok(sql.execute("UPDATE analysed_parts SET content = ? WHERE id = ?", (key, part)).map(drop)?)
}

/// The stored part for one of a take's, given the links that the take has had until now.
fn find(sql: &Connection, take: &Take, part: &Part, old: &[Link]) -> Result<Option<PartId>> {
    if let Some(known) = part_with(sql, &part.key)? {
        return Ok(Some(known));
    }
    // A file may have a version while it stands alone, and has none as a chapter.
    let is_same_file = |link: &&Link| {
        let (shorter, longer) =
            if take.has_chapters() { (&part.key, &link.key) } else { (&link.key, &part.key) };
        (take.has_chapters() || link.is_chapter)
            && (shorter.len(), longer.len()) == (FINGERPRINT_BYTES, FINGERPRINT_BYTES + 8)
            && longer.starts_with(shorter)
    };
    if let Some(link) = old.iter().find(is_same_file) {
        return Ok(Some(link.part));
    }
    for link in old {
        if let Some((before, after)) = link.numbers.zip(part.numbers)
            && sequences::follow(sql, link.part, &take.metadata, [before, after])?
        {
            return set_key(sql, link.part, &part.key).map(|()| Some(link.part));
        }
    }
    Ok(None)
}

/// For a clip that is new, or may have other content or parts than it had. The results of a chapter
/// that it has lost wait for that to come back.
pub(crate) fn relink(write: &Write<'_>, clip: ClipId) -> Result<()> {
    let sql = write.sql;
    if !has_any(sql)? {
        return Ok(());
    }
    let Some(take) = Take::load(sql, clip)? else { return Ok(()) };
    let (old, mut new) = (links_of(sql, clip)?, Vec::new());
    for part in &take.parts {
        let Some(id) = find(sql, &take, part, &old)? else { continue };
        let TakeTime { frame, time_us: start_us } = part.start;
        let is_chapter = take.has_chapters() || old.iter().any(|it| it.part == id && it.is_chapter);
        let (key, numbers) = (part.key.clone(), part.numbers);
        new.push(Link {
            part: id,
            key,
            start_frame: frame.cast_signed(),
            start_us,
            next_frame: part.end.map(|it| it.frame.cast_signed()),
            is_chapter,
            numbers,
        });
    }
    if old.is_empty() && new.is_empty() {
        return Ok(());
    }
    for link in old.iter().filter(|link| link.is_chapter) {
        if new.iter().all(|it| it.part != link.part) {
            new.push(Link { start_frame: ABSENT, ..link.clone() });
        }
    }
    // The new first, so that no part is without a link for a moment.
    new.iter().filter(|it| !old.contains(it)).try_for_each(|link| store(sql, clip, link))?;
    let is_kept =
        |it: &Link| new.iter().any(|new| (new.part, new.start_frame) == (it.part, it.start_frame));
    for link in old.iter().filter(|it| !is_kept(it)) {
        sql.prepare_cached(
            "DELETE FROM clip_parts WHERE clip_id = ? AND start_frame = ? AND part_id = ?",
        )?
        .execute((clip, link.start_frame, link.part))?;
    }
    summarise(write, &take)
}

/// Stores a part that has no results yet, and links it to every clip that has it.
pub(super) fn add_part(write: &Write<'_>, clip: ClipId, part: &Part) -> Result<PartId> {
    let mut upsert = write.sql.prepare_cached(
        "INSERT INTO analysed_parts (content) VALUES (?1)
         ON CONFLICT DO UPDATE SET content = ?1 RETURNING id",
    )?;
    let id = upsert.query_row([&part.key], |row| row.get(0))?;
    let mut select = write.sql.prepare_cached(
        "SELECT ?2 UNION SELECT id FROM clips WHERE fingerprint = ?1
         UNION SELECT clip_id FROM related_contents WHERE fingerprint = ?1",
    )?;
    let clips = select.query_map((&part.key, clip), |row| row.get(0))?;
    for clip in clips.collect::<Result<Vec<ClipId>, _>>()? {
        relink(write, clip)?;
    }
    Ok(id)
}

/// Gives the heir the parts of a clip that is about to go. The next [`relink`] of the heir places
/// them, and drops those that are of no use to it.
pub(crate) fn hand_over(write: &Write<'_>, [old, heir]: [ClipId; 2]) -> Result<()> {
    for link in links_of(write.sql, old)? {
        store(write.sql, heir, &Link { start_frame: ABSENT, ..link })?;
    }
    let mut update = write.sql.prepare_cached(
        "UPDATE stretches SET owner_id = ?2 WHERE owner_id = ?1
         AND (part_id, origin) NOT IN (SELECT part_id, origin FROM stretches WHERE owner_id = ?2)",
    )?;
    Ok(update.execute((old, heir)).map(drop)?)
}

/// Two versions have proved to be the same content. The one that is kept gets the better results
/// of each kind.
pub(crate) fn hand_over_to_twin(write: &Write<'_>, [other, kept]: [Content; 2]) -> Result<()> {
    let (sql, key) = (write.sql, content_bytes(kept));
    let Some(other) = part_with(sql, &content_bytes(other))? else { return Ok(()) };
    let Some(kept) = part_with(sql, &key)? else { return set_key(sql, other, &key) };
    let rows = [stretches::of_part(sql, other)?, stretches::of_part(sql, kept)?];
    for kind in [Kind::Speech, Kind::Pictures] {
        let [offered, own] = rows.each_ref().map(|rows| worth(rows, kind));
        if offered > own {
            sql.execute(
                "DELETE FROM stretches WHERE part_id = ? AND kind = ?",
                (kept, kind as u8),
            )?;
            const MOVE: &str = "UPDATE stretches SET part_id = ? WHERE part_id = ? AND kind = ?";
            sql.execute(MOVE, (kept, other, kind as u8))?;
        }
    }
    const MOVE: &str = "UPDATE stretches SET part_id = ? WHERE part_id = ? AND owner_id NOT NULL";
    Ok(sql.execute(MOVE, (kept, other)).map(drop)?)
}

/// A person's corrections, and then how much is covered.
fn worth(rows: &[StretchRow], kind: Kind) -> (u32, i64) {
    rows.iter().filter(|row| row.heading.track.kind == kind).fold(
        (0, 0),
        |(corrections, covered), row| {
            let range = kind.range(row.heading.bounds);
            (corrections + row.corrections, covered + (range.end - range.start))
        },
    )
}
