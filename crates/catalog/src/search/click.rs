//! What a click on a facet's value does to a query. The counts in `facets.rs` foretell it.

use super::entry::{Measure, Part, traits};
use super::query::{Query, QueryError, Term, Test};
use super::syntax::{list_of, terms_of};

/// A filter whose values are on offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Facet {
    Keyword,
    Rating,
    Codec,
    Resolution,
    Shape,
    Fps,
    Camera,
    Month,
    Proxy,
    Status,
}

impl Facet {
    pub(super) const ALL: [Self; 10] = {
        use Facet::*;
        [Keyword, Rating, Codec, Resolution, Shape, Fps, Camera, Month, Proxy, Status]
    };

    pub(super) fn filter(self) -> &'static str {
        match self {
            Self::Keyword => "keyword",
            Self::Rating => "rating",
            Self::Codec => "codec",
            Self::Resolution => "res",
            Self::Shape => "is",
            Self::Fps => "fps",
            Self::Camera => "camera",
            Self::Month => "date",
            Self::Proxy => "has",
            Self::Status => "status",
        }
    }

    /// By what is tested, not by the filter's name: `tag:` is `keyword:`, but `is:hdr` is no shape.
    fn of_test(test: &Test) -> Option<Self> {
        Some(match test {
            Test::Logged(Part::Keyword, _) => Self::Keyword,
            Test::Within(Measure::Rating, _) => Self::Rating,
            Test::Codec(_) => Self::Codec,
            Test::Within(Measure::Resolution | Measure::ExactSize, _) => Self::Resolution,
            Test::Has(traits::VERTICAL | traits::HORIZONTAL) => Self::Shape,
            Test::Within(Measure::Fps, _) => Self::Fps,
            Test::Camera(_) => Self::Camera,
            Test::Within(Measure::Created, _) => Self::Month,
            Test::Has(traits::HAS_PROXY) => Self::Proxy,
            Test::Is(_) => Self::Status,
            _ => return None,
        })
    }

    /// The facet in which a term chooses, if it does nothing else. A click leaves any other term be.
    pub(super) fn of(term: &Term) -> Option<Self> {
        let facet = Self::of_test(term.tests.first()?)?;
        let is_only_facet = term.tests.iter().all(|test| Self::of_test(test) == Some(facet));
        (is_only_facet && !term.negated).then_some(facet)
    }
}

impl Query {
    /// The text of a query after a click on a facet's value, such as `is:vertical`.
    ///
    /// A value that is chosen is taken away. Any other becomes its facet's only choice or, if the
    /// click `adds`, one more. `typed` need not be a valid query.
    pub fn after_click(typed: &str, choice: &str, adds: bool) -> Result<String, QueryError> {
        let clicked = Term::parse(choice)?;
        let (Some(facet), [test]) = (Facet::of(&clicked), &clicked.tests[..]) else {
            let example = "one value of a facet, such as is:vertical";
            return Err(QueryError::BadValue { term: choice.into(), example });
        };
        let choices_in =
            |text: &str| Term::parse(text).ok().filter(|it| Facet::of(it) == Some(facet));
        let terms = Vec::from_iter(terms_of(typed).into_iter().map(|it| (choices_in(&it), it)));
        let is_chosen = terms.iter().flat_map(|(term, _)| term).any(|it| it.tests.contains(test));
        let stays = |other: &Test| if is_chosen { other != test } else { adds };

        let write = |values: Vec<String>| {
            (!values.is_empty())
                .then(|| format!("{}:{}", facet.filter(), list_of(facet.filter(), &values)))
        };
        let mut to_add = if is_chosen { Vec::new() } else { clicked.values.clone() };
        let mut after = Vec::from_iter(terms.into_iter().filter_map(|(term, text)| {
            let Some(Term { values, tests, .. }) = term else { return Some(text) };
            let kept = values.into_iter().zip(tests).filter(|(_, test)| stays(test));
            write(kept.map(|(value, _)| value).chain(to_add.drain(..)).collect())
        }));
        after.extend(write(to_add));
        Ok(after.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_click_changes_only_the_choices_of_its_facet() {
        for (typed, choice, plain, adding) in [
            ("is:hdr", "is:vertical", "is:hdr is:vertical", "is:hdr is:vertical"),
            ("-rating:1 fps:x", "rating:2", "-rating:1 fps:x rating:2", "-rating:1 fps:x rating:2"),
            ("rating:>=3 sea", "rating:1", "rating:1 sea", "rating:>=3,1 sea"),
            ("rate:29,97", "fps:98", "fps:98", "fps:29.97,98p"),
            ("tag:a b tag:c", "keyword:=d", "keyword:=d b", "keyword:a,=d b keyword:c"),
            ("“a b", "has:proxy", "\"a b\" has:proxy", "\"a b\" has:proxy"),
            ("codec:H.264,hevc", "codec:h264", "codec:hevc", "codec:hevc"),
            ("is:offline sea", "status:offline", "sea", "sea"),
        ] {
            let after = [false, true].map(|adds| Query::after_click(typed, choice, adds).unwrap());
            assert_eq!(after, [plain, adding]);
        }
        for choice in ["", "sea", "is:hdr", "-is:vertical", "fps:24,25"] {
            assert!(Query::after_click("", choice, false).is_err(), "{choice}");
        }
    }
}
