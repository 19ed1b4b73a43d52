//! The rows of stretches, and putting one in the place of those that it overlaps.

use rusqlite::{Connection, Row, params};

use super::parts::PartId;
use super::spans::{Bounds, Kind, TakeTime};
use crate::error::Result;
use crate::ids::ClipId;

pub(crate) type StretchId = i64;

/// A hit is told from its row, so rows are short.
const ITEMS_IN_ROW: usize = 256;

const COLUMNS: &str = "stretches.id, stretches.part_id, kind, origin, owner_id, made_by,
    stretches.start_frame, stretches.start_us, end_frame, end_us, items, corrections, channels,
    foreign_language";

/// Joins `clip_parts` to the stretches that its clip has now.
pub(crate) const OF_CLIP_PARTS: &str = "CROSS JOIN stretches INDEXED BY stretches_by_part
    ON stretches.part_id = clip_parts.part_id AND clip_parts.start_frame >= 0
        AND coalesce(owner_id, clip_parts.clip_id) = clip_parts.clip_id";

/// Results of which a part has one at each place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Track {
    pub(crate) kind: Kind,
    pub(crate) origin: String,
    pub(crate) owner: Option<ClipId>,
}

impl From<Kind> for Track {
    fn from(kind: Kind) -> Self {
        Self { kind, origin: String::new(), owner: None }
    }
}

/// What a stretch is, and how it was made.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub(crate) part: PartId,
    pub(crate) track: Track,
    pub(crate) made_by: String,
    pub(crate) bounds: Bounds,
    pub(crate) channels: u32,
    pub(crate) foreign: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct StretchRow {
    pub(crate) id: StretchId,
    pub(crate) heading: Heading,
    pub(crate) items: u32,
    pub(crate) corrections: u32,
}

/// A word or a moment, placed in its part.
pub(crate) trait Item: Sized {
    fn at(&self) -> TakeTime;

    /// Brings it inside a stretch.
    fn confine(&mut self, bounds: Bounds);

    /// Whether it counts as one of its stretch's, and whether a person has corrected it.
    fn tally(&self) -> (bool, bool);

    fn load(sql: &Connection, stretch: StretchId) -> Result<Vec<Self>>;

    fn save(sql: &Connection, stretch: StretchId, made_by: &str, items: &[Self]) -> Result<()>;
}

pub(crate) fn time_column(row: &Row<'_>, index: usize) -> rusqlite::Result<TakeTime> {
    Ok(TakeTime { frame: row.get::<_, i64>(index)?.cast_unsigned(), time_us: row.get(index + 1)? })
}

fn stretch_from(row: &Row<'_>) -> rusqlite::Result<StretchRow> {
    let heading = Heading {
        part: row.get(1)?,
        track: Track {
            kind: Kind::from_code(row.get(2)?),
            origin: row.get(3)?,
            owner: row.get(4)?,
        },
        made_by: row.get(5)?,
        bounds: Bounds { start: time_column(row, 6)?, end: time_column(row, 8)? },
        channels: row.get(12)?,
        foreign: row.get(13)?,
    };
    Ok(StretchRow { id: row.get(0)?, heading, items: row.get(10)?, corrections: row.get(11)? })
}

/// All of a part's, by track and then in order.
pub(crate) fn of_part(sql: &Connection, part: PartId) -> Result<Vec<StretchRow>> {
    let mut select =
        sql.prepare_cached(&format!("SELECT {COLUMNS} FROM stretches WHERE part_id = ?"))?;
    let mut rows: Vec<_> = select.query_map([part], stretch_from)?.collect::<Result<_, _>>()?;
    rows.sort_by(|a, b| order(a).cmp(&order(b)));
    Ok(rows)
}

/// All that a clip has now, likewise, each with the start of its part.
pub(crate) fn of_clip(sql: &Connection, clip: ClipId) -> Result<Vec<(TakeTime, StretchRow)>> {
    let mut select = sql.prepare_cached(&format!(
        "SELECT {COLUMNS}, clip_parts.start_frame, clip_parts.start_us
         FROM clip_parts {OF_CLIP_PARTS} WHERE clip_id = ?"
    ))?;
    let rows = select.query_map([clip], |row| Ok((time_column(row, 14)?, stretch_from(row)?)))?;
    let mut rows: Vec<(TakeTime, StretchRow)> = rows.collect::<Result<_, _>>()?;
    rows.sort_by(|(a_start, a), (b_start, b)| {
        let ((a_track, a), (b_track, b)) = (order(a), order(b));
        (a_track, a_start.frame, a).cmp(&(b_track, b_start.frame, b))
    });
    Ok(rows)
}

fn order(row: &StretchRow) -> (&Track, i64) {
    let Heading { track, bounds, .. } = &row.heading;
    (track, track.kind.position(bounds.start))
}

/// Takes some of a track out of a part, and returns what was there.
pub(super) fn cut_out<T: Item>(
    sql: &Connection,
    part: PartId,
    track: &Track,
    bounds: Bounds,
) -> Result<Vec<T>> {
    let (kind, cut, mut removed) = (track.kind, track.kind.range(bounds), Vec::new());
    for StretchRow { id, heading, .. } in of_part(sql, part)? {
        let own = kind.range(heading.bounds);
        if heading.track != *track || own.end <= cut.start || cut.end <= own.start {
            continue;
        }
        let mut before = T::load(sql, id)?;
        let after = before.split_off(before.partition_point(|it| kind.position(it.at()) < cut.end));
        removed.extend(before.extract_if(.., |it| kind.position(it.at()) >= cut.start));
        delete(sql, id)?;
        let Bounds { start, end } = heading.bounds;
        let sides = [
            (Bounds { start, end: bounds.start }, before),
            (Bounds { start: bounds.end, end }, after),
        ];
        for (bounds, items) in sides {
            insert(sql, &Heading { bounds, ..heading.clone() }, items)?;
        }
    }
    Ok(removed)
}

pub(super) fn delete(sql: &Connection, stretch: StretchId) -> Result<()> {
    Ok(sql.prepare_cached("DELETE FROM stretches WHERE id = ?")?.execute([stretch]).map(drop)?)
}

/// Stores items, which are in order, where their track has nothing. Empty bounds store nothing.
pub(super) fn insert<T: Item>(
    sql: &Connection,
    heading: &Heading,
    mut items: Vec<T>,
) -> Result<()> {
    let kind = heading.track.kind;
    let mut rest = heading.bounds;
    if kind.range(rest).is_empty() {
        return Ok(());
    }
    items.iter_mut().for_each(|item| item.confine(rest));
    let mut items = &mut items[..];
    loop {
        let position = |at: usize| kind.position(items[at].at());
        let count = (ITEMS_IN_ROW..items.len()).find(|&at| position(at) > position(at - 1));
        let bounds = Bounds { end: count.map_or(rest.end, |at| items[at].at()), ..rest };
        let (own, later) = items.split_at_mut(count.unwrap_or(items.len()));
        insert_row(sql, heading, bounds, own)?;
        if later.is_empty() {
            return Ok(());
        }
        (items, rest.start) = (later, bounds.end);
    }
}

fn insert_row<T: Item>(
    sql: &Connection,
    heading: &Heading,
    bounds: Bounds,
    items: &[T],
) -> Result<()> {
    let mut insert = sql.prepare_cached(
        "INSERT INTO stretches (part_id, kind, origin, owner_id, made_by, start_frame, start_us,
             end_frame, end_us, items, corrections, channels, foreign_language)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    let (Heading { part, track, made_by, channels, foreign, .. }, Bounds { start, end }) =
        (heading, bounds);
    let id = insert.insert(params![
        part,
        track.kind as u8,
        track.origin,
        track.owner,
        made_by,
        start.frame.cast_signed(),
        start.time_us,
        end.frame.cast_signed(),
        end.time_us,
        items.iter().filter(|it| it.tally().0).count() as i64,
        items.iter().filter(|it| it.tally().1).count() as i64,
        channels,
        foreign,
    ])?;
    if items.is_empty() { Ok(()) } else { T::save(sql, id, made_by, items) }
}
