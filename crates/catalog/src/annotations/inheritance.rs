//! What becomes of logs when clips join, or gain and lose parts. Nothing that was said is lost.

use rushes_media::TakePart;

use super::changes::{load, log_column, store, to_json};
use super::draft::Draft;
use super::edit::Edit;
use super::log::{Log, Mark};
use crate::connection::Write;
use crate::error::Result;
use crate::ids::ClipId;

/// Changes a clip's earlier logs too, or undoing some other change would take this one back.
fn rewrite(write: &Write<'_>, clip: ClipId, change: impl Fn(&mut Log)) -> Result<()> {
    let changed = |log: Option<Log>| {
        let mut log = log.unwrap_or_default();
        change(&mut log);
        to_json(&log)
    };
    // By change, as that is what the table is in order of.
    let mut select = write.sql.prepare_cached(
        "SELECT id, log FROM changes CROSS JOIN other_logs ON change_id = id AND clip_id = ?",
    )?;
    let others =
        select.query_map([clip], |row| Ok((row.get::<_, i64>(0)?, log_column(row, 1)?)))?;
    let mut replace = write.sql.prepare_cached("REPLACE INTO other_logs VALUES (?, ?, ?)")?;
    for (id, log) in others.collect::<Result<Vec<_>, _>>()? {
        replace.execute((id, clip, changed(log)))?;
    }
    store(write, clip, changed(load(write, clip)?))
}

/// Keeps a clip's marks on their pictures when its parts change.
pub(crate) fn follow_parts(
    write: &Write<'_>,
    clip: ClipId,
    [before, after]: [&[TakePart]; 2],
) -> Result<()> {
    if before == after {
        Ok(())
    } else {
        rewrite(write, clip, |log| log.follow_parts(before, after))
    }
}

/// Adds a clip's log to its heir's, given the parts of each.
pub(crate) fn inherit(
    write: &Write<'_>,
    [from, heir]: [ClipId; 2],
    [before, after]: [&[TakePart]; 2],
) -> Result<()> {
    let Some(mut legacy) = load(write, from)?.filter(|log| *log != Log::default()) else {
        return Ok(());
    };
    legacy.follow_parts(before, after);
    rewrite(write, heir, |log| log.merge_from(legacy.clone()))
}

impl Log {
    /// Takes from another log all that does not contradict this one.
    fn merge_from(&mut self, other: Self) {
        let edit = Edit {
            rating: self.rating.or(other.rating),
            add_keywords: other.keywords,
            add_note: other.note,
            fields: other.fields.into_iter().chain(self.fields.clone()).collect(),
            add_to: other.collections,
            ..Edit::default()
        };
        let mut draft = Draft::from(std::mem::take(self));
        edit.apply(&mut draft);
        *self = draft.into();
        self.marks = Mark::joined(self.marks.drain(..).chain(other.marks));
        for mark in other.waiting_marks {
            if !self.waiting_marks.contains(&mark) {
                self.waiting_marks.push(mark);
            }
        }
    }
}
