//! Changing a log.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::log::{Log, Mark};
use crate::text::fold;

const MOST_NAME_CHARS: usize = 256;
const MOST_TEXT_CHARS: usize = 65_536;
const MOST_NAMES: usize = 1000;
const MOST_MARKS: usize = 10_000;

/// A change to the logs of some clips. What it does not name stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Edit {
    /// From 1 to 5, or 0 for none.
    pub rating: Option<u8>,
    /// Keywords to add.
    pub add_keywords: Vec<String>,
    /// Keywords to remove, in any letter case.
    pub remove_keywords: Vec<String>,
    /// Takes the place of the note. Empty text clears it.
    pub note: Option<String>,
    /// Goes at the end of the note, unless it is there.
    pub add_note: Option<String>,
    /// Fields to set. An empty value removes one.
    pub fields: BTreeMap<String, String>,
    /// Each takes the place of a mark at the same frames.
    pub add_marks: Vec<Mark>,
    /// Marks to remove, by their frames.
    pub remove_marks: Vec<Mark>,
    /// Whether to remove every mark first.
    pub clear_marks: bool,
    /// Collections to join.
    pub add_to: Vec<String>,
    /// Collections to leave.
    pub remove_from: Vec<String>,
}

fn is_same(a: &str, b: &str) -> bool {
    fold(a.trim()) == fold(b.trim())
}

fn edit_names(names: &mut Vec<String>, add: &[String], remove: &[String]) {
    names.retain(|name| !remove.iter().any(|it| is_same(it, name)));
    for name in add.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        if !names.iter().any(|it| is_same(it, name)) {
            names.push(name.into());
        }
    }
}

impl Edit {
    /// Why no clip could take it, with the remedy.
    pub fn fault(&self) -> Option<String> {
        let names = [&self.add_keywords, &self.remove_keywords, &self.add_to, &self.remove_from];
        let mut names = names.into_iter().flatten().chain(self.fields.keys());
        let texts = self.note.iter().chain(&self.add_note).chain(self.fields.values());
        let mut texts = texts.chain(self.add_marks.iter().map(|mark| &mark.text));
        Some(if self.rating > Some(5) {
            "a rating is at most 5. Give 1 to 5, or 0 for none".into()
        } else if names.clone().count() > MOST_NAMES
            || self.add_marks.len().max(self.remove_marks.len()) > MOST_MARKS
        {
            format!("one change has at most {MOST_NAMES} names and {MOST_MARKS} marks. Split it")
        } else if names
            .any(|name| name.chars().count() > MOST_NAME_CHARS || name.contains(char::is_control))
        {
            format!(
                "a keyword or name is one line of at most {MOST_NAME_CHARS} characters. Put the rest in a note"
            )
        } else if texts.any(|text| text.chars().count() > MOST_TEXT_CHARS) {
            format!("a text has at most {MOST_TEXT_CHARS} characters. Shorten it")
        } else if self
            .add_marks
            .iter()
            .any(|mark| mark.last_frame.is_some_and(|last| last < mark.frame))
        {
            "the select ends before it starts. Swap its ends".into()
        } else {
            return None;
        })
    }

    /// Makes the change. Returns whether the log is still within its limits.
    pub(super) fn apply(&self, log: &mut Log) -> bool {
        log.rating = self.rating.or(log.rating).filter(|&stars| stars > 0);
        edit_names(&mut log.keywords, &self.add_keywords, &self.remove_keywords);
        edit_names(&mut log.collections, &self.add_to, &self.remove_from);
        let mut note = self.note.clone().or(log.note.take()).unwrap_or_default();
        if let Some(more) = self.add_note.as_deref().map(str::trim)
            && !format!("\n{note}\n").contains(&format!("\n{more}\n"))
        {
            note = format!("{note}\n{more}");
        }
        log.note = Some(note.trim().to_owned()).filter(|note| !note.is_empty());
        for (name, value) in &self.fields {
            log.fields.retain(|known, _| !is_same(known, name));
            log.fields.extend(
                (!value.trim().is_empty()).then(|| (name.trim().into(), value.trim().into())),
            );
        }
        let kept = std::mem::take(&mut log.marks).into_iter().filter(|_| !self.clear_marks);
        let mut marks = BTreeMap::from_iter(kept.map(|mark| (mark.place(), mark)));
        self.remove_marks.iter().for_each(|mark| drop(marks.remove(&mark.place())));
        marks.extend(self.add_marks.iter().map(|mark| (mark.place(), mark.clone())));
        log.marks = marks.into_values().collect();

        log.keywords.len().max(log.collections.len()).max(log.fields.len()) <= MOST_NAMES
            && log.marks.len() <= MOST_MARKS
            && log.note.as_ref().is_none_or(|note| note.chars().count() <= MOST_TEXT_CHARS)
    }
}
