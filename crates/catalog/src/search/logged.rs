//! What the index holds of a clip's log.

use std::collections::HashSet;

use super::entry::{Entry, Label, Labels, Logged, Part, traits};
use super::slate::Slate;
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

/// A recorder's take `003` is also take 3.
fn with_plain_number(take: &str) -> impl Iterator<Item = &str> {
    let plain = take.trim_start_matches('0');
    let is_other = plain != take && plain.parse::<u32>().is_ok();
    [take].into_iter().chain(is_other.then_some(plain))
}

impl Entry {
    /// Adds a log, and a slate, whose scene and take the log's own replace.
    pub(super) fn add_log(&mut self, mut log: Log, slate: &Slate, labels: &mut Labels) {
        let mut logged = Logged::default();
        // As a sheet says it, so that one search finds both.
        log.keywords.extend(slate.is_circled.then(|| "circled".into()));
        let scenes =
            each_of(log.field("scene").or(slate.scene.as_deref())).map(|it| (Part::Scene, it));
        let takes = each_of(log.field("take").or(slate.take.as_deref()));
        let takes = takes.flat_map(with_plain_number).map(|it| (Part::Take, it));
        let sync = slate.sync.iter().map(|&it| (Part::Sync, it));
        let keywords = distinct(&log.keywords).map(|it| (Part::Keyword, it));
        let collections = distinct(&log.collections).map(|it| (Part::Collection, it));
        let named = keywords.chain(collections).chain(scenes).chain(takes).chain(sync);
        logged.labels.extend(named.map(|(part, text)| (part, labels.number(Some(text)))));
        logged
            .texts
            .extend(log.note.iter().chain(&slate.note).map(|note| (Part::Note, fold(note))));
        logged.texts.extend(log.marks.iter().map(|mark| (Part::Mark, fold(&mark.text))));

        let short = log
            .keywords
            .iter()
            .chain(&log.collections)
            .chain(log.fields.values())
            .chain(
                [&slate.scene, &slate.take]
                    .into_iter()
                    .flatten()
                    .filter(|_| !slate.sync.is_empty()),
            )
            .map(|it| fold(it));
        for words in short.chain(logged.texts.iter().map(|(_, text)| text.clone())) {
            self.text.extend(["\n", &words]);
        }
        for (has_it, bit) in [
            (!log.keywords.is_empty(), traits::HAS_KEYWORD),
            (log.note.is_some() || slate.note.is_some(), traits::HAS_NOTE),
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
