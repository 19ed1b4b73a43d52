//! What becomes of entries when clips join or part, or gain and lose parts.
//!
//! Every version follows, or undoing some other change would put an entry on other pictures.

use rushes_media::TakePart;
use rusqlite::Connection;

use super::span::Span;
use crate::columns::json_column;
use crate::connection::Write;
use crate::error::Result;
use crate::ids::{ClipId, LocationId};

/// Whether any string-out has a clip, or would after an undo or a redo.
pub(crate) fn has_entries(sql: &Connection, clip: ClipId) -> Result<bool> {
    Ok(sql.prepare_cached("SELECT 1 FROM string_out_entries WHERE clip_id = ?")?.exists([clip])?)
}

/// Gives a clip's entries to its heir, which may be itself, given the parts of each.
pub(crate) fn hand_over(
    write: &Write<'_>,
    clips: [ClipId; 2],
    parts: [&[TakePart]; 2],
) -> Result<()> {
    transfer(write, clips, |span| Some(span.following(parts)))
}

/// Gives another take those entries of a missing one whose every picture it has.
pub(crate) fn rescue(write: &Write<'_>, clips: [ClipId; 2], parts: [&[TakePart]; 2]) -> Result<()> {
    transfer(write, clips, |span| span.whole_in(parts))
}

/// A copy has become a clip of its own, and takes the entries that meant it.
pub(crate) fn follow_copy(
    write: &Write<'_>,
    [from, to]: [ClipId; 2],
    copy: LocationId,
) -> Result<()> {
    const UPDATE: &str =
        "UPDATE string_out_entries SET clip_id = ? WHERE clip_id = ? AND location_id = ?";
    Ok(write.sql.execute(UPDATE, (to, from, copy)).map(drop)?)
}

/// Those for which `moved` gives nothing stay.
fn transfer(
    write: &Write<'_>,
    [from, to]: [ClipId; 2],
    moved: impl Fn(&Span) -> Option<Span>,
) -> Result<()> {
    let mut select = write
        .sql
        .prepare_cached("SELECT version, span FROM string_out_entries WHERE clip_id = ?")?;
    let rows = select.query_map([from], |row| Ok((row.get(0)?, json_column(row, 1)?)))?;
    let versions: Vec<(i64, Span)> = rows.collect::<Result<_, _>>()?;
    for (version, span) in versions {
        let Some(span) = moved(&span) else { continue };
        write
            .sql
            .prepare_cached(
                "UPDATE string_out_entries SET clip_id = ?, span = ? WHERE version = ?",
            )?
            .execute((to, span.to_json(), version))?;
    }
    Ok(())
}
