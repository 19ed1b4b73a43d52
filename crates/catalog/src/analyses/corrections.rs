//! Corrections to subtitles, which outlast a file that is renamed, away for a while or being saved.

use rusqlite::{Connection, OptionalExtension};

use super::parts::PartId;
use super::words::{StoredWord, from_column, to_blob};
use crate::error::Result;
use crate::ids::ClipId;

/// Gives the `new` words of a clip's part the corrections of the `old`, and any that are idle. Subtitles
/// may have been timed anew, so each applies only where the word that it corrects is. The rest lie idle.
pub(super) fn carry_over(
    sql: &Connection,
    (clip, part): (ClipId, PartId),
    mut old: Vec<StoredWord>,
    new: Vec<StoredWord>,
) -> Result<Vec<StoredWord>> {
    old.retain(|it| it.original.is_some());
    let mut take = sql.prepare_cached(
        "DELETE FROM idle_corrections WHERE clip_id = ? AND part_id = ? RETURNING words",
    )?;
    let mut idle =
        take.query_row((clip, part), |row| from_column(row, 0)).optional()?.unwrap_or_default();
    idle.retain(|it| !old.iter().any(|later| later.corrects(it.original.as_deref(), &it.word)));
    old.append(&mut idle);

    let mut all = Vec::with_capacity(new.len());
    for new in new {
        let count = all.len();
        let own = old.extract_if(.., |it| it.corrects(Some(&new.word.text), &new.word));
        all.extend(own.map(|it| StoredWord { order_us: new.order_us, ..it }));
        if all.len() == count {
            all.push(new);
        }
    }
    if !old.is_empty() {
        let mut keep = sql.prepare_cached("INSERT INTO idle_corrections VALUES (?, ?, ?)")?;
        keep.execute((clip, part, to_blob(&old)?))?;
    }
    Ok(all)
}
