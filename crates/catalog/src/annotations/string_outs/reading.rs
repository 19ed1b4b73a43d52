//! String-outs as they are now.

use rusqlite::{Connection, Params};
use serde::Serialize;

use super::span::{Gap, Span};
use crate::columns::json_column;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, EntryId, LocationId, SourceId, StringOutId};
use crate::text::fold;

/// A named list of selects and whole clips.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct StringOut {
    /// Its number.
    pub id: StringOutId,
    /// What it is called.
    pub name: String,
    /// How many entries it has.
    pub entries: usize,
}

/// A select or a whole clip in a string-out. It is a copy, which the clip's marks do not change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Entry {
    /// Its number.
    pub id: EntryId,
    /// Its clip's.
    pub clip: ClipId,
    /// Counted from 0.
    pub first_frame: u64,
    /// It is part of the entry. Without one, the entry runs to the clip's end.
    pub last_frame: Option<u64>,
    /// What was said of it.
    pub text: String,
    /// Whether some or all of it waits for a part of its take.
    pub gap: Option<Gap>,
    #[serde(skip)]
    pub(crate) source: Option<SourceId>,
    #[serde(skip)]
    pub(crate) location: Option<LocationId>,
}

/// By name, each with a count of the entries that pass a test.
fn counting(sql: &Connection, test: &str, values: impl Params) -> Result<Vec<StringOut>> {
    let mut select = sql.prepare_cached(&format!(
        "SELECT id, name, (SELECT count(*) FROM string_out_entries
             WHERE string_out_id = string_outs.id AND is_current = 1 AND {test})
         FROM string_outs WHERE is_current"
    ))?;
    let rows = select.query_map(values, |row| {
        Ok(StringOut {
            id: row.get(0)?,
            name: row.get(1)?,
            entries: row.get::<_, u32>(2)? as usize,
        })
    })?;
    let mut all: Vec<_> = rows.collect::<Result<_, _>>()?;
    all.sort_by_cached_key(|it| fold(&it.name));
    Ok(all)
}

pub(super) fn all(sql: &Connection) -> Result<Vec<StringOut>> {
    counting(sql, "1", ())
}

/// Those that have any of some clips, each counting only the entries of those.
pub(crate) fn having(sql: &Connection, clips: &[ClipId]) -> Result<Vec<StringOut>> {
    let clips = serde_json::json!(clips).to_string();
    let mut all = counting(sql, "+clip_id IN (SELECT value FROM json_each(?))", [clips])?;
    all.retain(|it| it.entries > 0);
    Ok(all)
}

impl Catalog {
    /// Every string-out, by name.
    pub fn string_outs(&self) -> Result<Vec<StringOut>> {
        self.read(all)
    }

    /// A string-out, and its entries in order.
    pub fn string_out(&self, id: StringOutId) -> Result<Option<(StringOut, Vec<Entry>)>> {
        self.read(|sql| {
            let Some(found) = all(sql)?.into_iter().find(|it| it.id == id) else { return Ok(None) };
            let mut select = sql.prepare_cached(
                "SELECT id, clip_id, span, text, source_id, location_id FROM string_out_entries
                 WHERE string_out_id = ? AND is_current = 1 ORDER BY position",
            )?;
            let rows = select.query_map([id], |row| {
                let span: Span = json_column(row, 2)?;
                Ok(Entry {
                    id: row.get(0)?,
                    clip: row.get(1)?,
                    first_frame: span.first_frame,
                    last_frame: span.last_frame,
                    text: row.get(3)?,
                    gap: span.gap(),
                    source: row.get(4)?,
                    location: row.get(5)?,
                })
            })?;
            Ok(Some((found, rows.collect::<Result<_, _>>()?)))
        })
    }
}
