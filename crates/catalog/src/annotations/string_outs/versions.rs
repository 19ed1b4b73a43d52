//! Making and ending versions, as one change does.

use rusqlite::{Connection, OptionalExtension, params};

use super::span::Span;
use crate::columns::json_column;
use crate::error::Result;
use crate::ids::{ClipId, EntryId, LocationId, SourceId, StringOutId};

/// The current version of an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Version {
    pub(super) number: i64,
    pub(super) entry: EntryId,
}

/// The versions of one string-out, in the hands of one change.
pub(super) struct Versions<'a> {
    pub(super) sql: &'a Connection,
    pub(super) change: i64,
    pub(super) string_out: StringOutId,
}

impl<'a> Versions<'a> {
    /// Of a new string-out.
    pub(super) fn create(sql: &'a Connection, change: i64, name: &str) -> Result<Self> {
        sql.execute("INSERT INTO string_outs (made_by, name) VALUES (?, ?)", (change, name))?;
        Ok(Self { sql, change, string_out: sql.last_insert_rowid() })
    }

    pub(super) fn rename(&self, name: &str) -> Result<()> {
        const INSERT: &str =
            "INSERT INTO string_outs (first_version, made_by, name) VALUES (?, ?, ?)";
        self.end_name()?;
        Ok(self.sql.execute(INSERT, (self.string_out, self.change, name)).map(drop)?)
    }

    pub(super) fn end_name(&self) -> Result<()> {
        const UPDATE: &str =
            "UPDATE string_outs SET is_current = 0, ended_by = ? WHERE id = ? AND is_current";
        Ok(self.sql.execute(UPDATE, (self.change, self.string_out)).map(drop)?)
    }

    pub(super) fn in_order(&self) -> Result<Vec<Version>> {
        let mut select = self.sql.prepare_cached(
            "SELECT version, id FROM string_out_entries
             WHERE string_out_id = ? AND is_current = 1 ORDER BY position",
        )?;
        let version =
            |row: &rusqlite::Row<'_>| Ok(Version { number: row.get(0)?, entry: row.get(1)? });
        Ok(select.query_map([self.string_out], version)?.collect::<Result<_, _>>()?)
    }

    pub(super) fn span_of(&self, version: Version) -> Result<Span> {
        const SELECT: &str = "SELECT span FROM string_out_entries WHERE version = ?";
        Ok(self.sql.query_row(SELECT, [version.number], |row| json_column(row, 0))?)
    }

    /// Adds an entry, unless its clip has gone.
    pub(super) fn add(
        &self,
        position: i64,
        (clip, copy): (ClipId, Option<(SourceId, LocationId)>),
        span: &Span,
        text: &str,
    ) -> Result<Option<EntryId>> {
        let mut insert = self.sql.prepare_cached(
            "INSERT INTO string_out_entries
                 (made_by, string_out_id, position, clip_id, source_id, location_id, span, text)
             SELECT ?, ?, ?, id, ?, ?, ?, ? FROM clips WHERE id = ? RETURNING version",
        )?;
        let (Self { change, string_out, .. }, (source, location)) = (self, copy.unzip());
        let values =
            params![change, string_out, position, source, location, span.to_json(), text, clip];
        Ok(insert.query_row(values, |row| row.get(0)).optional()?)
    }

    /// Ends a version, and makes one that differs from it in what is given.
    pub(super) fn replace(
        &self,
        old: Version,
        position: Option<i64>,
        span: Option<&Span>,
    ) -> Result<()> {
        let mut insert = self.sql.prepare_cached(
            "INSERT INTO string_out_entries (first_version, made_by, string_out_id, position,
                 clip_id, source_id, location_id, span, text)
             SELECT id, ?, string_out_id, coalesce(?, position),
                 clip_id, source_id, location_id, coalesce(?, span), text
             FROM string_out_entries WHERE version = ?",
        )?;
        insert.execute((self.change, position, span.map(Span::to_json), old.number))?;
        self.end(old)
    }

    pub(super) fn end(&self, version: Version) -> Result<()> {
        let mut update = self.sql.prepare_cached(
            "UPDATE string_out_entries SET is_current = 0, ended_by = ? WHERE version = ?",
        )?;
        Ok(update.execute((self.change, version.number)).map(drop)?)
    }
}
