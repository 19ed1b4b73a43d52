//! Which of a clip's marks a search has found.

use super::entry::{Part, traits};
use super::query::{Query, Test};
use crate::annotations::Mark;
use crate::text::fold;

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
