//! What the index holds of a clip's log, and which of its marks a search has found.

use std::collections::BTreeMap;

use super::entry::{Entry, Label, Labels, traits};
use super::query::{Test, quote};
use super::sort::natural_order;
use super::{FacetValue, Index, Query, fold};
use crate::{Log, Mark};

/// A part of a log that has a filter of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Keyword,
    Collection,
    Scene,
    Take,
    Note,
    Mark,
}

/// Most clips have none, and pay only for the pointer.
#[derive(Debug, Default)]
pub(super) struct Logged {
    pub(super) labels: Vec<(Part, Label)>,
    /// Folded.
    pub(super) texts: Vec<(Part, String)>,
}

impl Entry {
    /// Adds a log, and the scene and take that the camera gave, which the log's own replace.
    pub(super) fn add_log(&mut self, log: Log, slate: [Option<&str>; 2], labels: &mut Labels) {
        let mut logged = Logged::default();
        let field = |name: &str| {
            log.fields.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| &**it.1)
        };
        let slate =
            [(Part::Scene, field("scene").or(slate[0])), (Part::Take, field("take").or(slate[1]))];
        let keywords = log.keywords.iter().map(|it| (Part::Keyword, Some(&**it)));
        let collections = log.collections.iter().map(|it| (Part::Collection, Some(&**it)));
        let named = keywords.chain(collections).chain(slate).filter(|(_, text)| text.is_some());
        logged.labels.extend(named.map(|(part, text)| (part, labels.number(text))));
        logged.texts.extend(log.note.iter().map(|note| (Part::Note, fold(note))));
        logged.texts.extend(log.marks.iter().map(|mark| (Part::Mark, fold(&mark.text))));

        let short = log
            .keywords
            .iter()
            .chain(&log.collections)
            .chain(log.fields.values())
            .map(|it| fold(it));
        for words in short.chain(logged.texts.iter().map(|(_, text)| text.clone())) {
            self.text.extend(["\n", &words]);
        }
        for (has_it, bit) in [
            (!log.keywords.is_empty(), traits::HAS_KEYWORD),
            (log.note.is_some(), traits::HAS_NOTE),
            (log.marks.iter().any(|mark| mark.last_frame.is_none()), traits::HAS_MARKER),
            (log.marks.iter().any(|mark| mark.last_frame.is_some()), traits::HAS_SELECT),
        ] {
            self.traits |= if has_it { bit } else { 0 };
        }
        self.rating = log.rating.unwrap_or(0).into();
        self.logged = Some(Box::new(logged));
    }

    pub(super) fn labels_of(&self, wanted: Part) -> impl Iterator<Item = Label> {
        let all = self.logged.iter().flat_map(|logged| &logged.labels);
        all.filter(move |(part, _)| *part == wanted).map(|&(_, label)| label)
    }
}

impl Index {
    /// Every collection, by name.
    pub fn collections(&self) -> Vec<FacetValue> {
        let labels = self.entries.iter().flat_map(|entry| entry.labels_of(Part::Collection));
        let mut all = self.named_values(labels.map(|label| (label, 1)));
        all.sort_by(|a, b| natural_order(&fold(&a.label), &fold(&b.label)));
        all
    }

    /// Sums the counts of labels, those that differ only in case or accents together.
    pub(super) fn named_values(
        &self,
        counts: impl Iterator<Item = (Label, usize)>,
    ) -> Vec<FacetValue> {
        let mut sums = BTreeMap::new();
        for (label, count) in counts {
            let (written, folded) = &self.labels.texts[label as usize];
            sums.entry(folded).or_insert((written, 0)).1 += count;
        }
        let value = |(label, count): (&String, _)| FacetValue {
            value: format!("={}", quote(label)),
            label: label.clone(),
            count,
        };
        sums.into_values().map(value).collect()
    }
}

impl Query {
    /// The first of the marks that hold the most of the query's words, if any holds one.
    pub fn best_mark<'a>(&self, marks: &'a [Mark]) -> Option<&'a Mark> {
        let score = |mark: &Mark| {
            let text = fold(&mark.text);
            let finds = |test: &Test| match test {
                Test::Word(word) => text.contains(word),
                Test::Logged(Part::Mark, wanted) => wanted.matches(&text),
                Test::Has(traits::HAS_MARKER) => mark.last_frame.is_none(),
                Test::Has(traits::HAS_SELECT) => mark.last_frame.is_some(),
                _ => false,
            };
            self.terms.iter().filter(|term| !term.negated && term.tests.iter().any(finds)).count()
        };
        let scored = marks.iter().rev().map(|mark| (score(mark), mark));
        scored.filter(|(score, _)| *score > 0).max_by_key(|(score, _)| *score).map(|(_, mark)| mark)
    }
}
