//! A list of clips: what a query finds and what is held, in order.

use super::entry::Entry;
use super::hold::{HeldClips, Hold};
use super::index::Index;
use super::matching::Matcher;
use super::order::Order;
use super::page::Page;
use super::query::Query;
use super::sort::Sort;
use crate::ids::ClipId;

/// A search as a person has it before them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClipList {
    /// What it finds.
    pub query: Query,
    /// In which order.
    pub sort: Sort,
    /// The clips that have been logged in it.
    pub hold: Hold,
}

/// A list made ready for one index.
pub(super) struct Listed<'a> {
    index: &'a Index,
    terms: Vec<Matcher<'a>>,
    held: &'a HeldClips,
    order: Order<'a>,
}

impl<'a> Listed<'a> {
    pub(super) fn new(index: &'a Index, query: &'a Query, sort: Sort, held: &'a HeldClips) -> Self {
        let order = Order::new(index, query, sort, held);
        Self { index, terms: Matcher::all(index, query), held, order }
    }

    fn matches(&self, entry: &Entry) -> bool {
        self.terms.iter().all(|term| term.matches(entry))
    }

    fn has(&self, entry: &Entry) -> bool {
        self.matches(entry) || self.held.has(entry)
    }

    pub(super) fn entry(&self, clip: ClipId) -> Option<&'a Entry> {
        self.index.entry(clip).filter(|entry| self.has(entry))
    }

    /// How many come before it.
    pub(super) fn place_of(&self, entry: &'a Entry) -> usize {
        let own = self.order.keyed(entry);
        let all = self.index.entries.iter().filter(|other| self.has(other));
        all.filter(|other| self.order.compare(&self.order.keyed(other), &own).is_lt()).count()
    }

    pub(super) fn page(
        &self,
        entries: impl DoubleEndedIterator<Item = &'a Entry>,
        offset: usize,
        limit: usize,
    ) -> Page {
        let mut page = Page::default();
        let listed = entries.filter(|entry| {
            if !self.matches(entry) {
                if !self.held.has(entry) {
                    return false;
                }
                page.lapsed.push(entry.id);
            }
            page.total += 1;
            page.totals.add(entry);
            true
        });
        page.ids = self.order.page(listed, offset, limit);
        page.lapsed.sort_unstable();
        page
    }
}

impl Index {
    /// The clips that match, from `offset` on, and at most `limit` of them.
    pub fn search(&self, query: &Query, sort: Sort, offset: usize, limit: usize) -> Page {
        let held = HeldClips::default();
        Listed::new(self, query, sort, &held).page(self.entries.iter(), offset, limit)
    }

    /// The same of a list.
    pub fn page(&self, list: &ClipList, offset: usize, limit: usize) -> Page {
        self.with_list(list, |listed| listed.page(self.entries.iter(), offset, limit))
    }

    /// Two clips of a list and all between them, in its order. None if either has left it.
    pub fn range(&self, list: &ClipList, ends: [ClipId; 2]) -> Vec<ClipId> {
        self.with_list(list, |listed| {
            let [Some(a), Some(b)] = ends.map(|clip| listed.entry(clip)) else { return Vec::new() };
            let [a, b] = [a, b].map(|entry| listed.place_of(entry));
            listed.page(self.entries.iter(), a.min(b), a.abs_diff(b) + 1).ids
        })
    }

    /// Keeps clips where they are in a list. It is called before they are changed.
    pub fn hold(&self, list: &ClipList, clips: &[ClipId]) {
        let mut held = list.hold.sorted_by(list.sort);
        clips.iter().filter_map(|&clip| self.entry(clip)).for_each(|entry| held.add(entry));
    }

    pub(super) fn with_list<T>(&self, list: &ClipList, work: impl FnOnce(&Listed<'_>) -> T) -> T {
        work(&Listed::new(self, &list.query, list.sort, &list.hold.sorted_by(list.sort)))
    }

    fn entry(&self, clip: ClipId) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by_key(&clip, |entry| entry.id).ok()?)
    }
}
