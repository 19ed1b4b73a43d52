//! Answering a query, a page at a time.

use super::entry::Entry;
use super::index::Index;
use super::matching::Matcher;
use super::query::Query;
use super::sort::Sort;
use crate::ids::ClipId;

/// Part of a search's results.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// How many clips match in all.
    pub total: usize,
    /// The clips of this page, in order.
    pub ids: Vec<ClipId>,
}

impl Index {
    /// The clips that match, from `offset` on, and at most `limit` of them.
    pub fn search(&self, query: &Query, sort: Sort, offset: usize, limit: usize) -> Page {
        self.page_of(self.entries.iter(), query, sort, offset, limit)
    }

    pub(super) fn page_of<'a>(
        &self,
        entries: impl DoubleEndedIterator<Item = &'a Entry>,
        query: &Query,
        sort: Sort,
        offset: usize,
        limit: usize,
    ) -> Page {
        let (terms, mut total) = (Matcher::all(self, query), 0);
        let matches = |entry: &&Entry| terms.iter().all(|term| term.matches(entry));
        let found = entries.filter(matches).inspect(|_| total += 1);
        let scores = query
            .names_copies()
            .then(|| self.folders.iter().map(query.score()).collect::<Vec<_>>());
        let page = sort.page(self, found, scores.as_deref(), offset, limit);
        Page { total, ids: page.iter().map(|e| e.id).collect() }
    }
}
