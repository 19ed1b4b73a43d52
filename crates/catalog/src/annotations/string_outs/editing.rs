//! Changing string-outs. Each call is one change in the history that logs share, made whole or not
//! at all, and names entries by number so that it cannot land on another.

use std::collections::HashSet;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::positions;
use super::reading::all;
use super::span::Span;
use super::versions::{Version, Versions};
use crate::annotations::changes::{begin_change, end_change};
use crate::connection::{Catalog, Write};
use crate::error::{Error, Result};
use crate::ids::{ClipId, EntryId, LocationId, SourceId, StringOutId};
use crate::refusal::StringOutRefusal as Refusal;
use crate::text::find_named;

/// In one string-out.
pub const MOST_ENTRIES: usize = 10_000;

/// An entry that is to be added.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewEntry {
    /// Its clip.
    pub clip: ClipId,
    /// The copy that is meant, if one is.
    pub copy: Option<(SourceId, LocationId)>,
    /// Counted from 0.
    pub first_frame: u64,
    /// Without one, it runs to the clip's end.
    pub last_frame: Option<u64>,
    /// What was said of it.
    pub text: String,
}

/// A change to a string-out, other than adding to it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StringOutEdit {
    /// Puts entries together, in the order that they have, before another or else at the end.
    Move { entries: Vec<EntryId>, before: Option<EntryId> },
    /// Sets either end of an entry, or both.
    Trim { entry: EntryId, first_frame: Option<u64>, last_frame: Option<u64> },
    /// Takes entries out.
    Remove { entries: Vec<EntryId> },
    /// Gives it a name that no other has.
    Rename { to: String },
    /// Deletes it. Its clips and their marks stay.
    Delete {},
}

/// What a change to a string-out has done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct StringOutChange {
    /// Which string-out it is.
    pub id: StringOutId,
    /// As in `adding 2 entries to Day 1`. `None` if it changed nothing, and so is not in the history.
    pub description: Option<String>,
    /// The entries that it added, in order.
    pub added: Vec<EntryId>,
    /// The catalog's revision after it.
    pub revision: i64,
}

impl Catalog {
    /// Makes a string-out, which may be empty.
    pub fn create_string_out(&self, name: &str, entries: &[NewEntry]) -> Result<StringOutChange> {
        self.save(|write| {
            check_is_free(write.sql, name, None)?;
            let versions = Versions::create(write.sql, begin_change(write, "")?, name)?;
            let editor = Editor { versions, name: name.into(), order: Vec::new() };
            let added = editor.add(entries, None)?;
            let description = (editor.describe("putting", added.len(), "in the new string-out"))
                .or_else(|| Some(format!("creating the string-out {name}")));
            editor.finish(write, description, added)
        })
    }

    /// Adds entries before one that it has, or else at its end.
    pub fn add_to_string_out(
        &self,
        id: StringOutId,
        entries: &[NewEntry],
        before: Option<EntryId>,
    ) -> Result<StringOutChange> {
        self.save(|write| {
            let editor = Editor::open(write, id)?;
            let added = editor.add(entries, before)?;
            editor.finish(write, editor.describe("adding", added.len(), "to"), added)
        })
    }

    /// Makes any other change to one.
    pub fn edit_string_out(
        &self,
        id: StringOutId,
        edit: &StringOutEdit,
    ) -> Result<StringOutChange> {
        self.save(|write| {
            let editor = Editor::open(write, id)?;
            let description = match edit {
                StringOutEdit::Move { entries, before } => editor.place(entries, *before),
                &StringOutEdit::Trim { entry, first_frame, last_frame } => {
                    editor.trim(entry, first_frame, last_frame)
                }
                StringOutEdit::Remove { entries } => editor.remove(entries),
                StringOutEdit::Rename { to } => editor.rename(to),
                StringOutEdit::Delete {} => editor.delete(),
            };
            editor.finish(write, description?, Vec::new())
        })
    }
}

fn check_is_free(sql: &Connection, name: &str, own: Option<StringOutId>) -> Result<()> {
    let others = all(sql)?.into_iter().filter(|it| Some(it.id) != own);
    match find_named(others, name, |it| &it.name) {
        Some(other) => Err(Error::StringOut(Refusal::NameTaken(other.name))),
        None => Ok(()),
    }
}

/// One change to one string-out. Its edits give their description, or `None` if they change nothing.
struct Editor<'a> {
    versions: Versions<'a>,
    name: String,
    /// As it was before the change.
    order: Vec<Version>,
}

impl<'a> Editor<'a> {
    fn open(write: &Write<'a>, id: StringOutId) -> Result<Self> {
        let found = all(write.sql)?.into_iter().find(|it| it.id == id);
        let name = found.ok_or(Error::StringOut(Refusal::NoStringOut(id)))?.name;
        let versions =
            Versions { sql: write.sql, change: begin_change(write, "")?, string_out: id };
        Ok(Self { order: versions.in_order()?, versions, name })
    }

    fn finish(
        &self,
        write: &Write<'_>,
        description: Option<String>,
        added: Vec<EntryId>,
    ) -> Result<StringOutChange> {
        let Versions { sql, change, string_out: id } = self.versions;
        if let Some(description) = &description {
            sql.execute("UPDATE changes SET description = ? WHERE id = ?", (description, change))?;
        }
        end_change(write, change, description.is_some())?;
        Ok(StringOutChange { id, description, added, revision: write.revision })
    }

    fn describe(&self, verb: &str, entries: usize, preposition: &str) -> Option<String> {
        let noun = if entries == 1 { "entry" } else { "entries" };
        (entries > 0).then(|| format!("{verb} {entries} {noun} {preposition} {}", self.name))
    }

    fn no_entry(&self, entry: EntryId) -> Error {
        Error::StringOut(Refusal::NoEntry { name: self.name.clone(), entry })
    }

    /// Where an entry is, or with none, the end.
    fn index_of(&self, entry: Option<EntryId>) -> Result<usize> {
        let Some(entry) = entry else { return Ok(self.order.len()) };
        self.order.iter().position(|it| it.entry == entry).ok_or_else(|| self.no_entry(entry))
    }

    /// Some entries and all the others, both in order.
    fn partition(&self, entries: &[EntryId]) -> Result<(Vec<Version>, Vec<Version>)> {
        let mut unseen = HashSet::<_>::from_iter(entries);
        let parts = self.order.iter().partition(|it| unseen.remove(&it.entry));
        unseen.into_iter().min().map_or(Ok(parts), |&entry| Err(self.no_entry(entry)))
    }

    /// Room for some entries at an index of a list.
    fn room(&self, list: &[Version], at: usize, count: usize) -> Result<impl Iterator<Item = i64>> {
        let neighbours = [list[..at].last(), list.get(at)].map(|it| it.map(|it| it.number));
        positions::between(self.versions.sql, self.versions.string_out, neighbours, count)
    }

    fn add(&self, new: &[NewEntry], before: Option<EntryId>) -> Result<Vec<EntryId>> {
        let entries = self.order.len() + new.len();
        if entries > MOST_ENTRIES {
            let name = self.name.clone();
            return Err(Error::StringOut(Refusal::Full { name, entries, most: MOST_ENTRIES }));
        }
        let add = |(entry, position): (&NewEntry, i64)| {
            let span = Span::new(entry.first_frame, entry.last_frame);
            let span = span.ok_or(Error::StringOut(Refusal::Backwards))?;
            let id = self.versions.add(position, (entry.clip, entry.copy), &span, &entry.text)?;
            id.ok_or(Error::StringOut(Refusal::NoClip(entry.clip)))
        };
        new.iter()
            .zip(self.room(&self.order, self.index_of(before)?, new.len())?)
            .map(add)
            .collect()
    }

    fn place(&self, entries: &[EntryId], before: Option<EntryId>) -> Result<Option<String>> {
        let (moved, staying) = self.partition(entries)?;
        let entries = HashSet::<_>::from_iter(entries);
        let earlier = &self.order[..self.index_of(before)?];
        let at = earlier.iter().filter(|it| !entries.contains(&it.entry)).count();
        if self.order[at..].starts_with(&moved) {
            return Ok(None);
        }
        for (&version, position) in moved.iter().zip(self.room(&staying, at, moved.len())?) {
            self.versions.replace(version, Some(position), None)?;
        }
        Ok(self.describe("moving", moved.len(), "in"))
    }

    fn trim(
        &self,
        entry: EntryId,
        first: Option<u64>,
        last: Option<u64>,
    ) -> Result<Option<String>> {
        let version = self.order[self.index_of(Some(entry))?];
        let old = self.versions.span_of(version)?;
        // Its other end may be on the part that is missing, and would be forgotten.
        if old.gap().is_some() && first.and(last).is_none() {
            return Err(Error::StringOut(Refusal::PartMissing));
        }
        let new = Span::new(first.unwrap_or(old.first_frame), last.or(old.last_frame));
        let new = new.ok_or(Error::StringOut(Refusal::Backwards))?;
        if new == old {
            return Ok(None);
        }
        self.versions.replace(version, None, Some(&new))?;
        Ok(self.describe("trimming", 1, "in"))
    }

    fn remove(&self, entries: &[EntryId]) -> Result<Option<String>> {
        let (removed, _) = self.partition(entries)?;
        removed.iter().try_for_each(|&version| self.versions.end(version))?;
        Ok(self.describe("removing", removed.len(), "from"))
    }

    fn rename(&self, to: &str) -> Result<Option<String>> {
        if to == self.name {
            return Ok(None);
        }
        check_is_free(self.versions.sql, to, Some(self.versions.string_out))?;
        self.versions.rename(to)?;
        Ok(Some(format!("renaming the string-out {} to {to}", self.name)))
    }

    fn delete(&self) -> Result<Option<String>> {
        self.order.iter().try_for_each(|&version| self.versions.end(version))?;
        self.versions.end_name()?;
        Ok(Some(format!("deleting the string-out {}", self.name)))
    }
}
