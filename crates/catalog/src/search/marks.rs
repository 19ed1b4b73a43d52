//! Which of a clip's marks a search has found.

use super::entry::{Part, traits};
use super::query::{Query, Term, Test};
use crate::annotations::Mark;
use crate::text::fold;

impl Test {
    /// `text` is the mark's, folded.
    fn finds(&self, mark: &Mark, text: &str) -> bool {
        match self {
            Self::Word(word) => text.contains(word),
            Self::Logged(Part::Mark, wanted) => wanted.matches(text),
            Self::Has(traits::HAS_MARKER) => mark.last_frame.is_none(),
            Self::Has(traits::HAS_SELECT) => mark.last_frame.is_some(),
            _ => false,
        }
    }

    fn is_of_text(&self) -> bool {
        matches!(self, Self::Logged(Part::Mark, _))
    }

    fn is_of_kind(&self) -> bool {
        matches!(self, Self::Has(traits::HAS_MARKER | traits::HAS_SELECT))
    }
}

impl Query {
    /// The first of the marks that hold the most of the query's words, if any holds one.
    pub fn best_mark<'a>(&self, marks: &'a [Mark]) -> Option<&'a Mark> {
        self.highest_scoring(marks.iter()).first().copied()
    }

    /// All the marks that hold the most of its words. Where it has `marker:`, or asks for markers or
    /// for selects, only such marks count.
    pub fn matching_marks<'a>(&self, marks: &'a [Mark]) -> Vec<&'a Mark> {
        let demands = [Test::is_of_text, Test::is_of_kind].map(|is_of| {
            let terms = self.positive_terms().filter(|term| term.tests.iter().all(is_of));
            Vec::from_iter(terms.flat_map(|term| &term.tests))
        });
        self.highest_scoring(marks.iter().filter(|mark| {
            let text = fold(&mark.text);
            demands.iter().all(|any| any.is_empty() || any.iter().any(|it| it.finds(mark, &text)))
        }))
    }

    fn positive_terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| !term.negated)
    }

    fn highest_scoring<'a>(&self, marks: impl Iterator<Item = &'a Mark>) -> Vec<&'a Mark> {
        let scored = Vec::from_iter(marks.map(|mark| {
            let text = fold(&mark.text);
            let finds = |term: &&Term| term.tests.iter().any(|test| test.finds(mark, &text));
            (self.positive_terms().filter(finds).count(), mark)
        }));
        let highest = scored.iter().map(|&(score, _)| score).fold(1, usize::max);
        scored.into_iter().filter(|&(score, _)| score == highest).map(|(_, mark)| mark).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marks_that_match_are_those_that_say_the_most_of_what_is_asked() {
        let marks = [(None, "Lighthouse"), (Some(9), "lighthouse at dusk"), (Some(9), "gulls")];
        let marks = Vec::from_iter((0..).zip(marks).map(|(frame, (last_frame, text))| Mark {
            frame,
            last_frame,
            text: text.into(),
        }));
        for (query, frames) in [
            ("marker:lighthouse", &[0, 1][..]),
            ("lighthouse dusk", &[1]),
            ("lighthouse A001 rating:4", &[0, 1]),
            ("marker:gulls,dusk", &[1, 2]),
            ("marker:gulls lighthouse dusk", &[2]),
            ("has:select", &[1, 2]),
            ("has:marker marker:lighthouse", &[0]),
            ("has:marker marker:gulls", &[]),
            ("A001 -marker:seals", &[]),
        ] {
            let found = query.parse::<Query>().unwrap().matching_marks(&marks);
            assert_eq!(Vec::from_iter(found.iter().map(|it| it.frame)), frames, "{query}");
        }
    }
}
