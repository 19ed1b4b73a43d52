//! The terms of a query that ask what is said or seen. The index of moments answers them first.

use super::query::{Query, Term, Test};
use super::question::{Answer, Phrase, Question};
use crate::error::Result;

/// The moments that a search asks for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sought {
    /// Where any of these is said.
    pub phrases: Vec<Phrase>,
    /// Where any of these is seen.
    pub descriptions: Vec<String>,
    /// In the clips that match this.
    pub filter: Query,
}

impl Sought {
    /// One text, as a phrase and as a description.
    pub fn text(text: &str, is_unfinished: bool, filter: Query) -> Self {
        let text = Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        let phrases = Vec::from_iter(text.clone().map(|text| Phrase { text, is_unfinished }));
        Self { phrases, descriptions: Vec::from_iter(text), filter }
    }
}

impl Term {
    fn is_plain_word(&self) -> bool {
        self.filter.is_empty() && !self.negated
    }

    fn questions(&self) -> impl Iterator<Item = &Question> {
        self.tests.iter().filter_map(|test| match test {
            Test::Content(question, _) => Some(question),
            _ => None,
        })
    }
}

impl Query {
    /// Whether it has `says:`, `shows:`, `has:transcript` or `is:analysed`, which match nothing until
    /// [`MomentIndex::answer`](crate::MomentIndex::answer) has been called.
    pub fn asks_for_content(&self) -> bool {
        self.terms.iter().any(|term| term.questions().next().is_some())
    }

    /// Whether it has no terms, and so matches every clip.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// What its `shows:` describe.
    pub fn descriptions(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().flat_map(Term::questions).filter_map(|question| match question {
            Question::Shows(description) => Some(&**description),
            _ => None,
        })
    }

    /// Reads it as a search for moments. Its plain words are one text, which is looked for along with
    /// its `says:` and `shows:`, and all but those words chooses the clips. `is_typing` says that its
    /// very last word may be unfinished.
    pub fn into_sought(mut self, is_typing: bool) -> Sought {
        let ends_in_word = self.terms.last().is_some_and(Term::is_plain_word);
        let last = self.terms.last_mut().filter(|term| !term.negated);
        if let Some(Test::Content(Question::Says(phrase), _)) =
            last.and_then(|it| it.tests.last_mut())
        {
            phrase.is_unfinished = is_typing;
        }
        let words = self.terms.extract_if(.., |term| term.is_plain_word());
        let text = Vec::from_iter(words.flat_map(|term| term.values)).join(" ");
        let mut sought = Sought::text(&text, is_typing && ends_in_word, Self::default());
        for question in self.terms.iter().filter(|term| !term.negated).flat_map(Term::questions) {
            match question.clone() {
                Question::Says(phrase) => sought.phrases.push(phrase),
                Question::Shows(description) => sought.descriptions.push(description),
                _ => {}
            }
        }
        // A clip with a moment that is sought passes the term that seeks it, if only one does.
        let seeks = |term: &Term| !term.negated && ["says", "shows"].contains(&&*term.filter);
        if text.is_empty() && self.terms.iter().filter(|term| seeks(term)).count() == 1 {
            self.terms.retain(|term| !seeks(term));
        }
        Sought { filter: self, ..sought }
    }

    pub(crate) fn answer(
        &mut self,
        mut ask: impl FnMut(&Question) -> Result<Answer>,
    ) -> Result<()> {
        for test in self.terms.iter_mut().flat_map(|term| &mut term.tests) {
            if let Test::Content(question, answer) = test {
                *answer = ask(question)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_box_seeks_its_words_and_filters_by_the_rest() {
        for (typed, phrases, descriptions, filters) in [
            ("Red fps:25 bicy", "Red bicy…", "Red bicy", "fps"),
            ("“red, red” -blue", "red, red", "red, red", ""),
            ("says:yes,\"oh no\"", "yes|oh no…", "", "-"),
            ("says:yes shows:dog", "yes", "dog", "says shows"),
            ("dog -says:ye", "dog", "dog", "says"),
            ("has:transcript says:", "", "", "has"),
        ] {
            let sought = typed.parse::<Query>().unwrap().into_sought(true);
            let written = |it: &Phrase| it.text.clone() + if it.is_unfinished { "…" } else { "" };
            assert_eq!(Vec::from_iter(sought.phrases.iter().map(written)).join("|"), phrases);
            assert_eq!(sought.descriptions.join("|"), descriptions);
            let left = Vec::from_iter(sought.filter.terms.iter().map(|term| &*term.filter));
            assert_eq!(
                if left.is_empty() { "-".into() } else { left.join(" ") },
                filters,
                "{typed}"
            );
        }
    }
}
