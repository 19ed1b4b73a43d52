//! Keeping results on their pictures while a sequence gains and loses numbered frames.

use rushes_media::Metadata;
use rusqlite::Connection;

use super::parts::PartId;
use super::seen::StoredMoment;
use super::spans::{Bounds, Kind, TakeTime};
use super::stretches::{self, Heading, Item, StretchRow};
use crate::error::Result;

/// Moves a part's pictures from one run of numbers to another, each given as its first and its count.
/// Returns false, and does nothing, if they cannot be two states of one sequence.
///
/// Words go, as the sound beside a sequence starts with whichever frame is first.
pub(super) fn follow(
    sql: &Connection,
    part: PartId,
    metadata: &Metadata,
    [before, after]: [(i64, i64); 2],
) -> Result<bool> {
    let shift = before.0 - after.0;
    let shared = shift.max(0)..(shift + before.1).min(after.1);
    let rate = metadata.video.as_ref().and_then(|video| video.rate);
    // With the same numbers and other content, it has been written again.
    let Some(rate) = rate.filter(|_| before != after && !shared.is_empty()) else {
        return Ok(false);
    };
    let at = |frame: i64| TakeTime {
        frame: frame.cast_unsigned(),
        time_us: (frame as f64 * 1e6 / rate.fps()).round() as i64,
    };
    let moved =
        |frame: u64| frame.cast_signed().saturating_add(shift).clamp(shared.start, shared.end);
    for StretchRow { id, heading, .. } in stretches::of_part(sql, part)? {
        if heading.track.kind != Kind::Pictures {
            stretches::delete(sql, id)?;
            continue;
        }
        let mut moments = StoredMoment::load(sql, id)?;
        stretches::delete(sql, id)?;
        moments.retain(|it| shared.contains(&(it.at.frame.cast_signed() + shift)));
        for it in &mut moments {
            it.at = at(moved(it.at.frame));
            it.first_frame = moved(it.first_frame).cast_unsigned();
            it.last_frame = moved(it.last_frame).min(shared.end - 1).cast_unsigned();
        }
        let [start, end] = [heading.bounds.start, heading.bounds.end].map(|it| moved(it.frame));
        if start < end {
            let end = if end == after.1 { TakeTime::END } else { at(end) };
            let bounds = Bounds { start: at(start), end };
            stretches::insert(sql, &Heading { bounds, ..heading }, moments)?;
        }
    }
    Ok(true)
}
