//! Storing changes to logs, so that each can be undone whole.

use rusqlite::{Connection, OptionalExtension, Row};
use serde::Serialize;

use super::draft::Draft;
use super::edit::Edit;
use super::log::Log;
use crate::columns::json_column;
use crate::connection::{Catalog, Write};
use crate::error::{Error, Result};
use crate::ids::ClipId;

const CHANGES_KEPT: i64 = 200;

/// One change to any number of clips.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Change {
    /// What it does, as in `rating 4`.
    pub description: String,
    /// The clips that it made different. A change to a string-out has none.
    pub clips: usize,
    /// The catalog's revision after it.
    pub revision: i64,
}

/// Which way to go through the changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Direction {
    Undo,
    Redo,
}

pub(crate) fn log_column(row: &Row<'_>, index: usize) -> rusqlite::Result<Option<Log>> {
    row.get_ref(index)?.as_str_or_null()?.map(|_| json_column(row, index)).transpose()
}

pub(super) fn load(write: &Write<'_>, clip: ClipId) -> Result<Option<Log>> {
    read_log(write.sql, clip)
}

pub(crate) fn read_log(sql: &Connection, clip: ClipId) -> Result<Option<Log>> {
    let mut select = sql.prepare_cached("SELECT log FROM clips WHERE id = ?")?;
    Ok(select
        .query_row([clip], |row| log_column(row, 0))
        .optional()?
        .map(Option::unwrap_or_default))
}

pub(super) fn to_json(log: &Log) -> Option<String> {
    (*log != Log::default()).then(|| serde_json::json!(log).to_string())
}

pub(super) fn store(write: &Write<'_>, clip: ClipId, json: Option<String>) -> Result<()> {
    let mut update =
        write.sql.prepare_cached("UPDATE clips SET log = ?, revision = ? WHERE id = ?")?;
    Ok(update.execute((json, write.revision, clip)).map(drop)?)
}

/// A clip's log now says something that the clips which were given it have not heard.
pub(super) fn stop_sharing(write: &Write<'_>, clip: ClipId) -> Result<()> {
    let mut delete = write.sql.prepare_cached("DELETE FROM shared_logs WHERE clip_id = ?")?;
    Ok(delete.execute([clip]).map(drop)?)
}

/// Adds a change to the history, and gives its number.
pub(super) fn begin_change(write: &Write<'_>, description: &str) -> Result<i64> {
    write.sql.execute("INSERT INTO changes (description) VALUES (?)", [description])?;
    Ok(write.sql.last_insert_rowid())
}

/// What changed nothing must not use up an undo, or spoil a redo.
pub(super) fn end_change(write: &Write<'_>, id: i64, has_changed: bool) -> Result<()> {
    const DELETE: &str = "DELETE FROM changes WHERE iif(?2, is_undone OR id NOT IN
        (SELECT id FROM changes WHERE NOT is_undone ORDER BY id DESC LIMIT ?3), id = ?1)";
    Ok(write.sql.execute(DELETE, (id, has_changed, CHANGES_KEPT)).map(drop)?)
}

impl Catalog {
    /// Makes edits as one change, all or none. Unknown clips are passed over.
    pub fn edit<'a>(
        &self,
        description: &str,
        edits: impl IntoIterator<Item = (ClipId, &'a Edit)>,
    ) -> Result<Change> {
        // Each log is read and written once. The sort is stable, so its edits keep their order.
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|&(clip, _)| clip);
        let by_clip = edits.chunk_by(|a, b| a.0 == b.0).map(|edits| (edits[0].0, edits));
        self.change_logs(description, by_clip, |edits, log| {
            edits.iter().all(|(_, edit)| edit.apply(log))
        })
    }

    /// Stores one change. `apply` returns whether a log is still within its limits.
    pub(super) fn change_logs<T>(
        &self,
        description: &str,
        by_clip: impl Iterator<Item = (ClipId, T)>,
        mut apply: impl FnMut(T, &mut Draft) -> bool,
    ) -> Result<Change> {
        self.save(|write| {
            let (id, mut clips) = (begin_change(write, description)?, 0);
            let mut keep =
                write.sql.prepare_cached("INSERT OR IGNORE INTO other_logs VALUES (?, ?, ?)")?;
            for (clip, edits) in by_clip {
                let Some(before) = load(write, clip)? else { continue };
                let mut draft = Draft::from(before.clone());
                if !apply(edits, &mut draft) {
                    return Err(Error::LogFull { clip });
                }
                let log = Log::from(draft);
                if log != before {
                    clips += keep.execute((id, clip, to_json(&before)))?;
                    store(write, clip, to_json(&log))?;
                    stop_sharing(write, clip)?;
                }
            }
            end_change(write, id, clips > 0)?;
            Ok(Change { description: description.into(), clips, revision: write.revision })
        })
    }

    /// Undoes the last change, or redoes the last that was undone. `None` if there is none.
    pub fn step(&self, direction: Direction) -> Result<Option<Change>> {
        let which = match direction {
            Direction::Undo => "SELECT max(id) FROM changes WHERE NOT is_undone",
            Direction::Redo => "SELECT min(id) FROM changes WHERE is_undone",
        };
        self.save(|write| {
            // A trigger takes string-outs along.
            let flip = format!(
                "UPDATE changes SET is_undone = NOT is_undone WHERE id = ({which}) RETURNING id, description"
            );
            let found = write.sql.query_row(&flip, (), |row| row.try_into()).optional()?;
            let Some((id, description)): Option<(i64, String)> = found else { return Ok(None) };
            let mut select = write.sql.prepare(
                "SELECT clip_id, other_logs.log, clips.log
                 FROM other_logs JOIN clips ON clips.id = clip_id WHERE change_id = ?",
            )?;
            let swaps: Vec<(ClipId, Option<String>, Option<String>)> =
                select.query_map([id], |row| row.try_into())?.collect::<Result<_, _>>()?;
            let (clips, mut keep) = (swaps.len(), write.sql.prepare("REPLACE INTO other_logs VALUES (?, ?, ?)")?);
            for (clip, other, current) in swaps {
                keep.execute((id, clip, current))?;
                store(write, clip, other)?;
                stop_sharing(write, clip)?;
            }
            Ok(Some(Change { description, clips, revision: write.revision }))
        })
    }
}
