//! Putting entries in order.

use std::cmp::{Ordering, Reverse};

use super::entry::{Entry, Label, Measure};
use super::hold::HeldClips;
use super::index::Index;
use super::query::Query;
use super::sort::{Sort, SortKey};
use crate::ids::ClipId;
use crate::text::{natural_order, natural_order_of_first_lines};

/// An entry, and the value that it is sorted by.
pub(super) type Keyed<'a> = (f64, &'a Entry);

/// A sort made ready for one index.
pub(super) struct Order<'a> {
    sort: Sort,
    index: &'a Index,
    held: &'a HeldClips,
    label_ranks: Vec<f64>,
    /// Paths and names are those of the copy whose folder has the highest.
    folder_scores: Option<Vec<u128>>,
}

impl<'a> Order<'a> {
    pub(super) fn new(index: &'a Index, query: &Query, sort: Sort, held: &'a HeldClips) -> Self {
        let by_label = matches!(sort.key, SortKey::Codec | SortKey::Camera | SortKey::Reel);
        let label_ranks = if by_label { label_ranks(index) } else { Vec::new() };
        let folder_scores =
            query.names_copies().then(|| index.folders.iter().map(query.score()).collect());
        Self { sort, index, held, label_ranks, folder_scores }
    }

    fn shown_copy(&self, entry: &Entry) -> usize {
        match &self.folder_scores {
            Some(scores) if entry.places.len() > 1 => (0..entry.places.len())
                .min_by_key(|&at| Reverse(scores[entry.places[at].folder as usize]))
                .unwrap_or(0),
            _ => 0,
        }
    }

    fn folder_rank(&self, entry: &Entry) -> u32 {
        self.index.folders[entry.places[self.shown_copy(entry)].folder as usize].rank
    }

    #[inline]
    pub(super) fn keyed(&self, entry: &'a Entry) -> Keyed<'a> {
        let label = |it: Label| if it == 0 { f64::NAN } else { self.label_ranks[it as usize] };
        let value = match self.sort.key {
            SortKey::Path => self.folder_rank(entry).into(),
            SortKey::Name => 0.0,
            SortKey::Codec => label(entry.codec),
            SortKey::Camera => label(entry.camera),
            SortKey::Reel => label(entry.reel),
            SortKey::Date => Measure::Created.of(entry),
            SortKey::Duration => Measure::Duration.of(entry),
            SortKey::Size => Measure::Size.of(entry),
            SortKey::Resolution => Measure::ExactSize.of(entry),
            SortKey::Fps => Measure::Fps.of(entry),
            SortKey::Timecode => Measure::Timecode.of(entry),
            SortKey::Channels => Measure::AudioChannels.of(entry),
            SortKey::Rating => self.held.rating_of(entry).into(),
            SortKey::Bits => Measure::BitDepth.of(entry),
        };
        let last = if self.sort.descending { f64::NEG_INFINITY } else { f64::INFINITY };
        (if value.is_nan() { last } else { value }, entry)
    }

    /// Ties go by name and then by folder, which logging cannot change.
    #[inline]
    pub(super) fn compare(&self, &(a_value, a): &Keyed<'_>, &(b_value, b): &Keyed<'_>) -> Ordering {
        let from_name = |entry| Entry::text_from(entry, self.shown_copy(entry));
        let order = (a_value.total_cmp(&b_value))
            .then_with(|| natural_order_of_first_lines(from_name(a), from_name(b)))
            .then_with(|| (self.folder_rank(a), a.id).cmp(&(self.folder_rank(b), b.id)));
        if self.sort.descending { order.reverse() } else { order }
    }

    /// Takes every entry, and returns those of one page in order, without sorting all the rest.
    pub(super) fn page(
        &self,
        entries: impl DoubleEndedIterator<Item = &'a Entry>,
        offset: usize,
        limit: usize,
    ) -> Vec<ClipId> {
        let compare = |a: &Keyed<'_>, b: &Keyed<'_>| self.compare(a, b);
        // Later clips tend to have later dates, names and paths, and it is quickest to meet the
        // best first.
        let (entries, end) = (entries.map(|it| self.keyed(it)), offset.saturating_add(limit));
        let mut all = if self.sort.descending {
            least(entries.rev(), end, compare)
        } else {
            least(entries, end, compare)
        };
        if offset >= all.len() {
            return Vec::new();
        }
        all.select_nth_unstable_by(offset, compare);
        all[offset..].sort_unstable_by(compare);
        all[offset..].iter().map(|(_, entry)| entry.id).collect()
    }
}

/// The `count` least items, in no order. Most others are dismissed by one comparison with the best
/// that has been dropped so far.
fn least<T: Copy>(
    items: impl Iterator<Item = T>,
    count: usize,
    compare: impl Fn(&T, &T) -> Ordering + Copy,
) -> Vec<T> {
    let trim = |kept: &mut Vec<T>| {
        let best_dropped = *kept.select_nth_unstable_by(count, compare).1;
        kept.truncate(count);
        best_dropped
    };
    let (mut kept, mut bar) = (Vec::new(), None);
    for item in items {
        if bar.as_ref().is_none_or(|bar| compare(&item, bar).is_lt()) {
            kept.push(item);
            if kept.len() / 2 > count {
                bar = Some(trim(&mut kept));
            }
        }
    }
    if kept.len() > count {
        trim(&mut kept);
    }
    kept
}

fn label_ranks(index: &Index) -> Vec<f64> {
    let texts = &index.labels.texts;
    let mut order: Vec<usize> = (0..texts.len()).collect();
    let as_written = |a: usize, b: usize| texts[a].0.cmp(&texts[b].0);
    order.sort_unstable_by(|&a, &b| {
        natural_order(&texts[a].1, &texts[b].1).then_with(|| as_written(a, b))
    });
    let mut ranks = vec![0.0; texts.len()];
    order.into_iter().enumerate().for_each(|(rank, label)| ranks[label] = rank as f64);
    ranks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_least_are_the_first_of_a_full_sort(
            mut items in prop::collection::vec(0..50u8, 0..200),
            count in 0..30usize,
        ) {
            let mut found = least(items.iter().copied(), count, u8::cmp);
            found.sort_unstable();
            items.sort_unstable();
            items.truncate(count);
            prop_assert_eq!(found, items);
        }
    }
}
