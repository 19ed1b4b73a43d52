//! A query made ready for one index: whatever concerns a label or a folder is decided once.

use std::ops::Range;

use memchr::memmem::Finder;

use super::entry::{Entry, Folder, Measure};
use super::query::{Term, Test, Text, bare};
use super::{Index, fold};
use crate::Status;

pub(super) struct Matcher<'a> {
    folders: &'a [Folder],
    negated: bool,
    checks: Vec<Check<'a>>,
}

/// Each list has an answer for every folder or every label.
enum Check<'a> {
    Word(Box<Finder<'a>>, Vec<bool>),
    Name(&'a Text),
    Label(fn(&Entry) -> u32, Vec<bool>),
    Folder(Vec<bool>),
    Within(Measure, &'a Range<f64>),
    Has(u16),
    Is(Status),
}

impl<'a> Matcher<'a> {
    pub(super) fn new(index: &'a Index, term: &'a Term) -> Self {
        let checks = term.tests.iter().map(|test| prepare(index, test)).collect();
        Self { folders: &index.folders, negated: term.negated, checks }
    }

    pub(super) fn matches(&self, entry: &Entry) -> bool {
        let lies_in = |folders: &[bool]| entry.places.iter().any(|at| folders[at.folder as usize]);
        let passes = |check: &Check<'_>| match check {
            Check::Word(word, folders) => {
                word.find(entry.text.as_bytes()).is_some() || lies_in(folders)
            }
            Check::Name(text) => entry.names().any(|name| text.matches(name)),
            Check::Label(label, labels) => labels[label(entry) as usize],
            Check::Folder(folders) => lies_in(folders),
            Check::Within(measure, range) => range.contains(&measure.of(entry)),
            Check::Has(bit) => entry.traits & bit != 0,
            Check::Is(status) => entry.status(self.folders) == *status,
        };
        self.checks.iter().any(passes) != self.negated
    }
}

fn prepare<'a>(index: &Index, test: &'a Test) -> Check<'a> {
    let folders = |wanted: &dyn Fn(&Folder) -> bool| index.folders.iter().map(wanted).collect();
    let labels = |wanted: &dyn Fn(&str) -> bool| -> Vec<bool> {
        index.labels.texts.iter().map(|(_, folded)| !folded.is_empty() && wanted(folded)).collect()
    };
    match test {
        Test::Word(word) => {
            Check::Word(Box::new(Finder::new(word)), folders(&|folder| folder.words.contains(word)))
        }
        Test::Name(text) => Check::Name(text),
        Test::Camera(text) => Check::Label(|entry| entry.camera, labels(&|l| text.matches(l))),
        Test::Reel(text) => Check::Label(|entry| entry.reel, labels(&|l| text.matches(l))),
        // `prores` is not `prores_raw`, but `pror`, on the way to either, finds both.
        Test::Codec(name) => {
            let exact = Some(labels(&|label| bare(label) == *name)).filter(|l| l.contains(&true));
            let answers = exact.unwrap_or_else(|| labels(&|label| bare(label).starts_with(name)));
            Check::Label(|entry| entry.codec, answers)
        }
        Test::Under(path) => {
            let (path, is_absolute) =
                (path.trim_end_matches('/'), std::path::Path::new(path).has_root());
            let (prefix, names) = (format!("{path}/"), format!("/{}/", fold(path)));
            Check::Folder(folders(&|folder| {
                if is_absolute {
                    folder.path.starts_with(&prefix)
                } else {
                    folder.words.contains(&names)
                }
            }))
        }
        Test::Source(source) => Check::Folder(folders(&|folder| folder.source == *source)),
        Test::Within(measure, range) => Check::Within(*measure, range),
        Test::Has(bit) => Check::Has(*bit),
        Test::Is(status) => Check::Is(*status),
    }
}
