//! A query made ready for one index: whatever concerns a label or a folder is decided once.

use std::ops::Range;

use memchr::memmem::Finder;

use super::entry::traits::{HAS_AUDIO, HAS_VIDEO};
use super::entry::{Entry, Folder, Measure, Part};
use super::index::Index;
use super::near::Circle;
use super::pairs::Pairs;
use super::query::{Query, Term, Test, Text, bare, codec_name};
use super::safety::Safety;
use crate::ids::ClipId;
use crate::status::Status;

pub(super) struct Matcher<'a> {
    index: &'a Index,
    pub(super) term: &'a Term,
    checks: Vec<Check<'a>>,
}

/// Each list has an answer for every folder or every label.
enum Check<'a> {
    Word(Box<Needle<'a>>, Vec<bool>),
    Name(Box<Needle<'a>>, &'a Text),
    Label(fn(&Entry) -> u32, Vec<bool>),
    LoggedLabel(Part, Vec<bool>),
    LoggedText(Part, &'a Text),
    Folder(Vec<bool>),
    Within(Measure, &'a Range<f64>),
    Near(&'a Circle),
    Has(u16),
    SoundAlone,
    Is(Status),
    Safety(&'a Safety),
    Among(&'a [ClipId]),
}

/// Text to look for in an entry's or a folder's.
struct Needle<'a> {
    pairs: Pairs,
    finder: Finder<'a>,
}

impl<'a> Needle<'a> {
    fn new(text: &'a str) -> Box<Self> {
        Box::new(Self { pairs: Pairs::of(text), finder: Finder::new(text) })
    }

    fn is_in(&self, pairs: Pairs, text: &str) -> bool {
        pairs.may_contain(self.pairs) && self.finder.find(text.as_bytes()).is_some()
    }
}

impl<'a> Matcher<'a> {
    /// One for each term. Those that read text come last, when the others have ruled out most.
    pub(super) fn all(index: &'a Index, query: &'a Query) -> Vec<Self> {
        let mut all: Vec<_> = query.terms.iter().map(|term| Self::new(index, term)).collect();
        Self::keep_to_named_sources(&mut all);
        let reads_text = |check: &Check<'_>| matches!(check, Check::Word(..) | Check::Name(..));
        all.sort_by_key(|matcher| matcher.checks.iter().any(reads_text));
        all
    }

    /// Drives take turns at a path, so in `source:2 in:PATH` that source must have the copy there.
    /// A path that is not in it still asks for another copy.
    fn keep_to_named_sources(all: &mut [Self]) {
        fn folders<'m>(
            all: &'m mut [Matcher<'_>],
            filter: &str,
        ) -> impl Iterator<Item = &'m mut Vec<bool>> {
            let wanted =
                all.iter_mut().filter(move |it| it.term.filter == filter && !it.term.negated);
            wanted.flat_map(|it| &mut it.checks).filter_map(|check| match check {
                Check::Folder(folders) => Some(folders),
                _ => None,
            })
        }
        let sources = Vec::from_iter(folders(all, "source").map(|it| it.clone()));
        for under in folders(all, "in") {
            let both = under
                .iter()
                .enumerate()
                .map(|(at, &is_under)| is_under && sources.iter().any(|it| it[at]));
            let both = Vec::from_iter(both);
            if both.contains(&true) {
                *under = both;
            }
        }
    }

    fn new(index: &'a Index, term: &'a Term) -> Self {
        let checks = term.tests.iter().map(|test| prepare(index, test));
        let codecs = term.tests.iter().filter_map(|test| codec_spelt_by(index, test));
        Self { index, term, checks: codecs.chain(checks).collect() }
    }

    pub(super) fn matches(&self, entry: &Entry) -> bool {
        self.checks.iter().any(|check| self.passes(check, entry)) != self.term.negated
    }

    // Inlined into the loop above, every arm's arithmetic is done ahead of it, for every clip.
    #[inline(never)]
    fn passes(&self, check: &Check<'_>, entry: &Entry) -> bool {
        let lies_in = |folders: &[bool]| entry.places.iter().any(|at| folders[at.folder as usize]);
        match check {
            Check::Word(word, folders) => lies_in(folders) || word.is_in(entry.pairs, &entry.text),
            Check::Name(part, text) => {
                part.is_in(entry.pairs, &entry.text) && entry.names().any(|name| text.matches(name))
            }
            Check::Label(label, labels) => labels[label(entry) as usize],
            Check::LoggedLabel(part, labels) => {
                entry.labels_of(*part).any(|it| labels[it as usize])
            }
            Check::LoggedText(wanted, text) => {
                let mut texts = entry.logged.iter().flat_map(|logged| &logged.texts);
                texts.any(|(part, own)| part == wanted && text.matches(own))
            }
            Check::Folder(folders) => lies_in(folders),
            Check::Within(measure, range) => range.contains(&measure.of(entry)),
            Check::Near(circle) => circle.contains(entry.latitude.into(), entry.longitude.into()),
            Check::Has(bit) => entry.traits & bit != 0,
            Check::SoundAlone => entry.traits & (HAS_AUDIO | HAS_VIDEO) == HAS_AUDIO,
            Check::Is(status) => entry.status(&self.index.folders) == *status,
            Check::Safety(test) => self.index.has(entry, test),
            Check::Among(clips) => clips.binary_search(&entry.id).is_ok(),
        }
    }
}

/// Whether an index of only some clips says of them what one of all would. `codec:` and `in:` with
/// `source:` take their meaning from what else the library has.
pub(super) fn is_decided_by(index: &Index, query: &Query) -> bool {
    let has = |filter| query.terms.iter().any(|term| term.filter == filter && !term.negated);
    let is_decided = |test: &Test| {
        let Test::Codec(name) = test else { return true };
        let labels = || index.labels.texts.iter().map(|(_, folded)| bare(folded));
        labels().any(|it| !it.is_empty() && it == *name) || !labels().any(|it| it.starts_with(name))
    };
    !(has("in") && has("source")) && query.terms.iter().flat_map(|term| &term.tests).all(is_decided)
}

/// A clip's words have its codec as FFmpeg spells it. A word such as `H.264` must find it too.
fn codec_spelt_by<'a>(index: &Index, test: &Test) -> Option<Check<'a>> {
    let Test::Word(word) = test else { return None };
    let name = Some(codec_name(word)).filter(|name| name != word && !name.is_empty())?;
    let answers = Vec::from_iter(index.labels.texts.iter().map(|(_, folded)| bare(folded) == name));
    answers.contains(&true).then_some(Check::Label(|entry| entry.codec, answers))
}

fn prepare<'a>(index: &Index, test: &'a Test) -> Check<'a> {
    let folders = |wanted: &dyn Fn(&Folder) -> bool| index.folders.iter().map(wanted).collect();
    let labels = |wanted: &dyn Fn(&str) -> bool| -> Vec<bool> {
        index.labels.texts.iter().map(|(_, folded)| !folded.is_empty() && wanted(folded)).collect()
    };
    match test {
        Test::Word(word) => {
            let word = Needle::new(word);
            let answers = folders(&|folder| word.is_in(folder.pairs, &folder.words));
            Check::Word(word, answers)
        }
        Test::Name(text) => Check::Name(Needle::new(&text.wanted), text),
        Test::Camera(text) => Check::Label(|entry| entry.camera, labels(&|l| text.matches(l))),
        Test::Reel(text) => Check::Label(|entry| entry.reel, labels(&|l| text.matches(l))),
        Test::Logged(part @ (Part::Note | Part::Mark), text) => Check::LoggedText(*part, text),
        Test::Logged(part, text) => Check::LoggedLabel(*part, labels(&|l| text.matches(l))),
        // `prores` is not `prores_raw`, but `pror`, on the way to either, finds both.
        Test::Codec(name) => {
            let exact = Some(labels(&|label| bare(label) == *name)).filter(|l| l.contains(&true));
            let answers = exact.unwrap_or_else(|| labels(&|label| bare(label).starts_with(name)));
            Check::Label(|entry| entry.codec, answers)
        }
        Test::Under(_) | Test::Source(_) => {
            let passes = test.of_folders();
            Check::Folder(folders(&|folder| passes.as_ref().is_some_and(|it| it(folder))))
        }
        Test::Within(measure, range) => Check::Within(*measure, range),
        Test::Near(circle) => Check::Near(circle),
        Test::Has(bit) => Check::Has(*bit),
        Test::SoundAlone => Check::SoundAlone,
        Test::Is(status) => Check::Is(*status),
        Test::Safety(test) => Check::Safety(test),
        Test::Content(_, clips) => Check::Among(clips),
    }
}
