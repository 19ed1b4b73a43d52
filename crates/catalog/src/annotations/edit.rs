//! Changing a log.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::draft::{Draft, Note};
use super::log::Mark;

const MOST_NAME_CHARS: usize = 256;
pub(super) const MOST_TEXT_CHARS: usize = 65_536;
pub(super) const MOST_NAMES: usize = 1000;
pub(super) const MOST_MARKS: usize = 10_000;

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
    pub(super) fn apply(&self, log: &mut Draft) -> bool {
        log.rating = self.rating.or(log.rating).filter(|&stars| stars > 0);
        log.keywords.edit(&self.add_keywords, &self.remove_keywords);
        log.collections.edit(&self.add_to, &self.remove_from);
        if let Some(note) = &self.note {
            log.note = Note::new(note);
        }
        self.add_note.iter().for_each(|more| log.note.add(more));
        self.fields.iter().for_each(|(name, value)| log.fields.set(name, value));
        if self.clear_marks {
            log.marks.clear();
        }
        self.remove_marks.iter().for_each(|mark| drop(log.marks.remove(&mark.place())));
        log.marks.extend(self.add_marks.iter().map(|mark| (mark.place(), mark.clone())));

        log.keywords.count().max(log.collections.count()).max(log.fields.count()) <= MOST_NAMES
            && log.marks.len() <= MOST_MARKS
            && log.note.chars() <= MOST_TEXT_CHARS
    }
}
