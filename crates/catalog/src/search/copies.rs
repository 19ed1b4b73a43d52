//! Which of a clip's copies a query names, by its `in:` and `source:`.

use std::path::Path;

use super::entry::{Folder, traits};
use super::query::{Query, Term, Test};
use crate::clips::{Clip, Location};
use crate::named_copy::NamedCopy;
use crate::paths;
use crate::text::fold;

type FolderTest = Box<dyn Fn(&Folder) -> bool>;

impl Test {
    /// Says which folders pass, if it is a test of where a copy lies.
    pub(super) fn of_folders(&self) -> Option<FolderTest> {
        Some(match self {
            &Self::Source(source) => Box::new(move |folder| folder.source == source),
            Self::Under(path) if Path::new(path).has_root() => {
                let prefix = format!("{}/", path.trim_end_matches('/'));
                Box::new(move |folder| folder.path.starts_with(&prefix))
            }
            Self::Under(path) => {
                let names = format!("/{}/", fold(path.trim_end_matches('/')));
                Box::new(move |folder| folder.words.contains(&names))
            }
            _ => return None,
        })
    }
}

impl Term {
    pub(super) fn names_copies(&self) -> bool {
        !self.negated && matches!(self.tests[0], Test::Under(_) | Test::Source(_))
    }
}

impl Query {
    /// Whether it says where to look, and so means the copies that lie there.
    pub fn names_copies(&self) -> bool {
        self.terms.iter().any(Term::names_copies)
    }

    /// Whether what it finds depends on which proxies are there.
    pub fn asks_for_proxies(&self) -> bool {
        self.terms.iter().any(|term| term.tests.contains(&Test::Has(traits::HAS_PROXY)))
    }

    /// The copy of a clip that lies where it says to look, if it says.
    pub fn named_copy(&self, clip: &Clip) -> NamedCopy {
        let folder_of = |copy: &Location| {
            let relative = paths::descendants(copy.relative_path.parent().unwrap_or(Path::new("")));
            Folder::new(copy.source.id, &copy.source.root, &relative.start)
        };
        let (copies, score) = (clip.locations.iter().filter(|_| self.names_copies()), self.score());
        let scored =
            copies.map(|copy| (score(&folder_of(copy)), copy)).filter(|(score, _)| *score > 0);
        let best = scored
            .min_by_key(|&(score, copy)| (std::cmp::Reverse(score), copy.rank(), copy.path()));
        best.map(|(_, copy)| copy.into()).unwrap_or_default()
    }

    /// Rates a folder as the place that is meant. `in:A in:B` finds what has a copy in each, so no
    /// copy need pass every term: the one that passes most is meant, and then the one named first.
    pub(super) fn score(&self) -> impl Fn(&Folder) -> u128 + use<> {
        let tests_of = |term: &Term| Vec::from_iter(term.tests.iter().filter_map(Test::of_folders));
        let terms = Vec::from_iter(self.terms.iter().filter(|it| it.names_copies()).map(tests_of));
        move |folder| {
            let passed = terms
                .iter()
                .fold(0u64, |bits, tests| bits << 1 | u64::from(tests.iter().any(|it| it(folder))));
            u128::from(passed.count_ones()) << 64 | u128::from(passed)
        }
    }
}
