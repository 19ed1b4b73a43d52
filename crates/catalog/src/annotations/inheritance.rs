//! What becomes of logs when clips join, or gain and lose parts. Nothing that was said is lost.

use rushes_media::TakePart;

use super::changes::{load, log_column, stop_sharing, store, to_json};
use super::draft::Draft;
use super::edit::Edit;
use super::log::{Log, Mark};
use super::string_outs;
use crate::connection::Write;
use crate::error::Result;
use crate::ids::ClipId;

/// A clip's log on the other side of each change that can be undone or redone.
fn history(write: &Write<'_>, clip: ClipId) -> Result<Vec<(i64, Log)>> {
    // By change, as that is what the table is in order of.
    let mut select = write.sql.prepare_cached(
        "SELECT id, log FROM changes CROSS JOIN other_logs ON change_id = id AND clip_id = ?",
    )?;
    let rows = select
        .query_map([clip], |row| Ok((row.get(0)?, log_column(row, 1)?.unwrap_or_default())))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Gives the heir a clip's log, changed, and its earlier logs too, or undoing some other change
/// would take this one back.
pub(super) fn rewrite(
    write: &Write<'_>,
    [from, heir]: [ClipId; 2],
    change: impl Fn(&mut Log),
) -> Result<()> {
    let changed = |mut log: Log| {
        change(&mut log);
        to_json(&log)
    };
    let mut replace = write.sql.prepare_cached("REPLACE INTO other_logs VALUES (?, ?, ?)")?;
    for (id, log) in history(write, from)? {
        replace.execute((id, heir, changed(log)))?;
    }
    store(write, heir, changed(load(write, from)?.unwrap_or_default()))
}

/// Keeps a clip's marks, and its entries in string-outs, on their pictures when its parts change.
pub(crate) fn follow_parts(
    write: &Write<'_>,
    clip: ClipId,
    [before, after]: [&[TakePart]; 2],
) -> Result<()> {
    if before == after {
        Ok(())
    } else {
        string_outs::hand_over(write, [clip; 2], [before, after])?;
        rewrite(write, [clip; 2], |log| log.follow_parts(before, after))
    }
}

/// Adds a clip's log to its heir's, given the parts of each.
pub(crate) fn inherit(
    write: &Write<'_>,
    clips: [ClipId; 2],
    parts: [&[TakePart]; 2],
) -> Result<()> {
    inherit_favouring(write, clips, parts, None)
}

/// The same. Where only one log can be right, that of `favoured` is, or else the one changed last.
///
/// A log that is only an untouched copy of the other counts for nothing, or it would bring back
/// what a person has since removed.
pub(crate) fn inherit_favouring(
    write: &Write<'_>,
    [from, heir]: [ClipId; 2],
    [before, after]: [&[TakePart]; 2],
    favoured: Option<ClipId>,
) -> Result<()> {
    let mut is_held = write
        .sql
        .prepare_cached("SELECT 1 FROM shared_logs WHERE clip_id = ? AND holder_id = ?")?;
    let (is_news, is_outdated) = (!is_held.exists((from, heir))?, is_held.exists((heir, from))?);
    let has_something = |log: &Log| is_news && (is_outdated || *log != Log::default());
    let Some(mut legacy) = load(write, from)?.filter(has_something) else { return Ok(()) };
    let is_copy = is_outdated || load(write, heir)? == Some(Log::default());
    if is_outdated {
        rewrite(write, [from, heir], |log| log.follow_parts(before, after))?;
    } else {
        let rank = |clip| {
            history(write, clip)
                .map(|all| (favoured == Some(clip), all.iter().map(|it| it.0).max()))
        };
        let wins = rank(from)? > rank(heir)?;
        legacy.follow_parts(before, after);
        rewrite(write, [heir; 2], |log| log.merge_from(legacy.clone(), wins))?;
    }
    stop_sharing(write, heir)?;
    note_shared(write, from, heir)?;
    if is_copy { note_shared(write, heir, from) } else { Ok(()) }
}

/// Records that a holder has all that a clip's log says.
pub(crate) fn note_shared(write: &Write<'_>, clip: ClipId, holder: ClipId) -> Result<()> {
    let mut insert = write.sql.prepare_cached("INSERT OR IGNORE INTO shared_logs VALUES (?, ?)")?;
    Ok(insert.execute((clip, holder)).map(drop)?)
}

/// A clip has other pictures now, so what was removed from its log was not said of these.
pub(crate) fn stop_holding(write: &Write<'_>, holder: ClipId) -> Result<()> {
    let mut delete = write.sql.prepare_cached("DELETE FROM shared_logs WHERE holder_id = ?")?;
    Ok(delete.execute([holder]).map(drop)?)
}

impl Log {
    /// Takes all that another log says. Its rating, fields, corrections and sound replace these only
    /// if it `wins`.
    fn merge_from(&mut self, other: Self, wins: bool) {
        let [loser, winner] = if wins { [&*self, &other] } else { [&other, &*self] };
        let corrections = winner.corrections.or(&loser.corrections);
        let sound = winner.sound.as_ref().or(loser.sound.as_ref()).cloned();
        let edit = Edit {
            rating: winner.rating.or(loser.rating),
            fields: loser.fields.clone().into_iter().chain(winner.fields.clone()).collect(),
            add_keywords: other.keywords,
            add_note: other.note,
            add_to: other.collections,
            ..Edit::default()
        };
        let mut draft = Draft::from(std::mem::take(self));
        edit.apply(&mut draft);
        *self = Self { corrections, sound, ..draft.into() };
        self.refused_sounds.extend(other.refused_sounds);
        self.refused_sounds.dedup();
        self.marks = Mark::joined(self.marks.drain(..).chain(other.marks));
        for mark in other.waiting_marks {
            if !self.waiting_marks.contains(&mark) {
                self.waiting_marks.push(mark);
            }
        }
    }
}
