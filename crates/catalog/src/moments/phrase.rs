//! Finding a phrase among letters.

use std::ops::{ControlFlow, Range};

use memchr::memmem::Finder;

use crate::analyses::letters::{Break, Letters};
use crate::search::Phrase;

/// Fewer bytes than this are the start of too many words to be of use.
const SHORTEST_UNFINISHED: usize = 3;

/// Where a phrase is, in some letters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Match {
    pub(super) bytes: Range<usize>,
    pub(super) ends_inside_word: bool,
}

pub(super) struct Needle {
    letters: Letters,
    finder: Finder<'static>,
    is_unfinished: bool,
}

impl Needle {
    /// `None` if it has no letters.
    pub(super) fn new(phrase: &Phrase) -> Option<Self> {
        let letters = Some(Letters::of(&phrase.text)).filter(|it| !it.bytes.is_empty())?;
        let is_unfinished = phrase.is_unfinished && letters.bytes.len() >= SHORTEST_UNFINISHED;
        Some(Self { finder: Finder::new(&letters.bytes).into_owned(), letters, is_unfinished })
    }

    /// Visits each match in order, until told to stop. None overlaps another.
    pub(super) fn find(
        &self,
        text: &Letters,
        mut visit: impl FnMut(Match) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // Such a word is rare, and its letter is not.
        if let [letter] = self.letters.bytes[..] {
            let mut found = text.one_byte_words().filter(|&at| text.bytes[at] == letter);
            return found
                .try_for_each(|at| visit(Match { bytes: at..at + 1, ends_inside_word: false }));
        }
        let mut from = 0;
        while let Some(start) = self.finder.find(&text.bytes[from..]).map(|at| from + at) {
            from = start + 1;
            if let Some(found) = self.match_at(text, start) {
                from = found.bytes.end;
                visit(found)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Its letters are there. They are its words if neither has a gap where the other has no break.
    fn match_at(&self, text: &Letters, start: usize) -> Option<Match> {
        let length = self.letters.bytes.len();
        let ends_inside_word = text.break_before(start + length) == Break::None;
        let agrees = |at: usize| {
            let (own, other) = (self.letters.break_before(at), text.break_before(start + at));
            own == other || own == Break::Optional || other == Break::Optional
        };
        let is_match = text.break_before(start) != Break::None
            && (self.is_unfinished || !ends_inside_word)
            && (1..length).all(agrees);
        is_match.then_some(Match { bytes: start..start + length, ends_inside_word })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::analyses::letters::bytes_in;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_run_of_words_is_found_by_the_letters_that_it_takes(
            words in prop::collection::vec("([aS1'’.,&東้É\u{301}-]|\\PC){0,5}", 1..12),
            (start, count) in (0..12usize, 1..4usize),
        ) {
            let start = start % words.len();
            let own = &words[start..words.len().min(start + count)];
            let bytes = |words: &[String]| words.iter().map(|word| bytes_in(word)).sum::<usize>();
            let mut text = Letters::default();
            words.iter().for_each(|word| text.push(word));
            prop_assert_eq!(text.bytes.len(), bytes(&words));
            if let Some(needle) = Needle::new(&own.join(" ").into()) {
                let first = bytes(&words[..start]);
                let found = needle.match_at(&text, first).map(|it| it.bytes);
                prop_assert_eq!(found, Some(first..first + bytes(own)));
                prop_assert!(needle.find(&text, |_| ControlFlow::Break(())).is_break());
            }
        }
    }
}
