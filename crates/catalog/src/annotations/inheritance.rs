//! What becomes of logs when clips join, or gain and lose parts. Nothing that was said is lost.

use rushes_media::TakePart;

use super::changes::{load, log_column, stop_sharing, store, to_json};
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
///
/// A log that is only an untouched copy of the other counts for nothing, or it would bring back
/// what a person has since removed.
pub(crate) fn inherit(
    write: &Write<'_>,
    [from, heir]: [ClipId; 2],
    [before, after]: [&[TakePart]; 2],
) -> Result<()> {
    let mut is_held = write
        .sql
        .prepare_cached("SELECT 1 FROM shared_logs WHERE clip_id = ? AND holder_id = ?")?;
    let (is_news, is_outdated) = (!is_held.exists((from, heir))?, is_held.exists((heir, from))?);
    let has_something = |log: &Log| is_news && (is_outdated || *log != Log::default());
    let Some(mut legacy) = load(write, from)?.filter(has_something) else { return Ok(()) };
    legacy.follow_parts(before, after);
    let is_copy = is_outdated || load(write, heir)? == Some(Log::default());
    let is_newer = last_change(write, from)? > last_change(write, heir)?;
    rewrite(write, heir, |log| match is_outdated {
        true => log.clone_from(&legacy),
        false => log.merge_from(legacy.clone(), is_newer),
    })?;
    stop_sharing(write, heir)?;
    let mut share = write.sql.prepare_cached("INSERT OR IGNORE INTO shared_logs VALUES (?, ?)")?;
    share.execute((from, heir))?;
    if is_copy {
        share.execute((heir, from))?;
    }
    Ok(())
}

/// The number of the last change that a person made to a clip, if that can still be undone.
fn last_change(write: &Write<'_>, clip: ClipId) -> Result<Option<i64>> {
    let mut select = write.sql.prepare_cached(
        "SELECT max(id) FROM changes CROSS JOIN other_logs ON change_id = id AND clip_id = ?",
    )?;
    Ok(select.query_row([clip], |row| row.get(0))?)
}

impl Log {
    /// Takes all that another log says. Where only one can be right, the newer is.
    fn merge_from(&mut self, other: Self, is_newer: bool) {
        let [older, newer] = if is_newer { [&*self, &other] } else { [&other, &*self] };
        let edit = Edit {
            rating: newer.rating.or(older.rating),
            fields: older.fields.clone().into_iter().chain(newer.fields.clone()).collect(),
            add_keywords: other.keywords,
            add_note: other.note,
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
