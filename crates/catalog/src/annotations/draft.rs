//! A log while it is being edited, indexed so that an edit costs its own size and not the log's.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::take;

use super::corrections::Corrections;
use super::log::{Log, Mark};
use crate::text::fold;

pub(super) struct Draft {
    pub(super) rating: Option<u8>,
    pub(super) keywords: Names,
    pub(super) collections: Names,
    pub(super) note: Note,
    pub(super) fields: Fields,
    /// By [`Mark::place`].
    pub(super) marks: BTreeMap<(u64, Option<u64>), Mark>,
    pub(super) corrections: Corrections,
    /// The parts of the log that need no index.
    pub(super) rest: Log,
}

impl From<Log> for Draft {
    fn from(mut log: Log) -> Self {
        Self {
            rating: log.rating,
            keywords: Names::new(take(&mut log.keywords)),
            collections: Names::new(take(&mut log.collections)),
            note: Note::new(&log.note.take().unwrap_or_default()),
            fields: Fields::new(take(&mut log.fields)),
            marks: take(&mut log.marks).into_iter().map(|mark| (mark.place(), mark)).collect(),
            corrections: take(&mut log.corrections),
            rest: log,
        }
    }
}

impl From<Draft> for Log {
    fn from(draft: Draft) -> Self {
        let mut log = draft.rest;
        log.rating = draft.rating;
        log.keywords = draft.keywords.in_order.into_values().collect();
        log.collections = draft.collections.in_order.into_values().collect();
        log.note = Some(draft.note.text).filter(|note| !note.is_empty());
        log.fields = draft.fields.values;
        log.marks = draft.marks.into_values().collect();
        log.corrections = draft.corrections;
        log
    }
}

/// Names with the same key are one name. An old log may still have several spellings of it.
pub(super) fn key_of(name: &str) -> String {
    fold(name.trim())
}

/// In the order in which they were added.
#[derive(Default)]
pub(super) struct Names {
    in_order: BTreeMap<usize, String>,
    places_by_key: HashMap<String, Vec<usize>>,
}

impl Names {
    fn new(names: Vec<String>) -> Self {
        let mut all = Self::default();
        names.into_iter().for_each(|name| all.push(name));
        all
    }

    fn push(&mut self, name: String) {
        let place = self.in_order.last_key_value().map_or(0, |(last, _)| last + 1);
        self.places_by_key.entry(key_of(&name)).or_default().push(place);
        self.in_order.insert(place, name);
    }

    pub(super) fn edit(&mut self, add: &[String], remove: &[String]) {
        for name in remove {
            for place in self.places_by_key.remove(&key_of(name)).unwrap_or_default() {
                self.in_order.remove(&place);
            }
        }
        for name in add.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            if !self.places_by_key.contains_key(&key_of(name)) {
                self.push(name.into());
            }
        }
    }

    /// Those of `names` that adding them would add.
    pub(super) fn lacking(&self, names: &[String]) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut is_new = |key| !self.places_by_key.contains_key(&key) && seen.insert(key);
        let names = names.iter().map(|name| name.trim());
        names.filter(|name| !name.is_empty() && is_new(key_of(name))).map(Into::into).collect()
    }

    pub(super) fn count(&self) -> usize {
        self.in_order.len()
    }
}

pub(super) struct Fields {
    values: BTreeMap<String, String>,
    names_by_key: HashMap<String, Vec<String>>,
}

impl Fields {
    fn new(values: BTreeMap<String, String>) -> Self {
        let mut names_by_key = HashMap::<_, Vec<_>>::new();
        values.keys().for_each(|it| names_by_key.entry(key_of(it)).or_default().push(it.clone()));
        Self { values, names_by_key }
    }

    pub(super) fn get(&self, name: &str) -> Option<&String> {
        self.values.get(self.names_by_key.get(&key_of(name))?.first()?)
    }

    /// An empty value removes the field.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        let names = self.names_by_key.entry(key_of(name)).or_default();
        names.drain(..).for_each(|known| drop(self.values.remove(&known)));
        if !value.trim().is_empty() {
            names.push(name.trim().into());
            self.values.insert(name.trim().into(), value.trim().into());
        }
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }
}

/// Text with no space at either end.
#[derive(Default)]
pub(super) struct Note {
    text: String,
    chars: usize,
    /// The bytes of the text at which each line starts.
    starts_by_line: HashMap<String, Vec<usize>>,
}

impl From<Note> for String {
    fn from(note: Note) -> Self {
        note.text
    }
}

fn lines_with_starts(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
    text.split('\n').zip(starts)
}

impl Note {
    pub(super) fn new(text: &str) -> Self {
        let mut note = Self::default();
        note.add(text);
        note
    }

    /// Adds lines at the end, unless they are there, together and in this order.
    pub(super) fn add(&mut self, more: &str) {
        let more = more.trim();
        if more.is_empty() || self.has_lines(more) {
            return;
        }
        let joint = if self.text.is_empty() { "" } else { "\n" };
        for (line, start) in lines_with_starts(more) {
            let start = self.text.len() + joint.len() + start;
            self.starts_by_line.entry(line.into()).or_default().push(start);
        }
        self.text.extend([joint, more]);
        self.chars += joint.len() + more.chars().count();
    }

    /// Looks only where the rarest of the lines is, as every row may start with one speaker's name.
    pub(super) fn has_lines(&self, lines: &str) -> bool {
        let starts_of = |line| self.starts_by_line.get(line).map_or(&[][..], Vec::as_slice);
        let places = lines_with_starts(lines).map(|(line, offset)| (starts_of(line), offset));
        let (starts, offset) = places.min_by_key(|(starts, _)| starts.len()).unwrap_or_default();
        starts.iter().filter_map(|start| start.checked_sub(offset)).any(|start| {
            let (before, from_there) = self.text.as_bytes().split_at(start);
            let after = from_there.strip_prefix(lines.as_bytes());
            matches!((before, after), ([] | [.., b'\n'], Some([] | [b'\n', ..])))
        })
    }

    pub(super) fn chars(&self) -> usize {
        self.chars
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_note_gains_what_a_plain_search_does_not_find(
            additions in prop::collection::vec("[aé \n]{0,6}", 0..30),
        ) {
            let (mut note, mut plain) = (Note::default(), String::new());
            for more in &additions {
                note.add(more);
                if !format!("\n{plain}\n").contains(&format!("\n{}\n", more.trim())) {
                    plain = format!("{plain}\n{}", more.trim()).trim().into();
                }
                prop_assert_eq!((&note.text, note.chars), (&plain, plain.chars().count()));
            }
        }
    }

    #[test]
    fn a_name_is_one_name_in_any_spelling() {
        let owned = |names: &[&str]| Vec::from_iter(names.iter().map(|&it| it.to_owned()));
        let fields = [("Scene", "1"), ("SCENE", "2"), ("Take", "3")];
        let mut draft = Draft::from(Log {
            keywords: owned(&["Sea", "café", "sea"]),
            fields: fields.map(|(name, value)| (name.into(), value.into())).into(),
            ..Log::default()
        });
        draft.keywords.edit(&owned(&["CAFE", " sky ", "SEA", "Sky", ""]), &owned(&["sEa"]));
        draft.fields.set("scene ", " 4");
        draft.fields.set("take", "");
        let log = Log::from(draft);
        assert_eq!(log.keywords, ["café", "sky", "SEA"]);
        assert_eq!(log.fields, [("scene".into(), "4".into())].into());
    }
}
