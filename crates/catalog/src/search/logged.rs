//! What the index holds of a clip's log.

use std::collections::HashSet;

use super::entry::{Entry, Label, Labels, Logged, Part, traits};
use crate::annotations::Log;
use crate::text::fold;

/// An old log may have several spellings of a name, and its clip must count once.
fn distinct(names: &[String]) -> impl Iterator<Item = &str> {
    let mut seen = HashSet::new();
    names.iter().map(String::as_str).filter(move |name| seen.insert(fold(name)))
}

/// A clip that runs over two takes has `1, 2`, and is found by that or by either.
fn each_of(value: Option<&str>) -> impl Iterator<Item = &str> {
    let lists = value.into_iter().filter(|it| it.contains(','));
    value.into_iter().chain(lists.flat_map(|it| it.split(',')).map(str::trim))
}

impl Entry {
    /// Adds a log, and the scene and take that the camera gave, which the log's own replace.
    pub(super) fn add_log(&mut self, log: Log, slate: [Option<&str>; 2], labels: &mut Labels) {
        let mut logged = Logged::default();
        let field = |name: &str| {
            log.fields.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| &**it.1)
        };
        let scenes = each_of(field("scene").or(slate[0])).map(|it| (Part::Scene, it));
        let takes = each_of(field("take").or(slate[1])).map(|it| (Part::Take, it));
        let keywords = distinct(&log.keywords).map(|it| (Part::Keyword, it));
        let collections = distinct(&log.collections).map(|it| (Part::Collection, it));
        let named = keywords.chain(collections).chain(scenes).chain(takes);
        logged.labels.extend(named.map(|(part, text)| (part, labels.number(Some(text)))));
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
