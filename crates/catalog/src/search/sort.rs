//! The order of results.

use std::cmp::{Ordering, Reverse};
use std::str::FromStr;

use super::entry::{Entry, Label, Measure};
use super::index::Index;
use crate::text::natural_order;

/// What to sort by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SortKey {
    #[default]
    Path,
    Name,
    Date,
    Duration,
    Size,
    Resolution,
    Fps,
    Codec,
    Camera,
    Reel,
    Timecode,
    Channels,
    Bits,
    Rating,
}

/// An order. Clips that lack the value come last either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sort {
    /// What to sort by.
    pub key: SortKey,
    /// Whether the largest comes first.
    pub descending: bool,
}

/// A key's name, after a `-` for descending order.
impl FromStr for Sort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let key = match &*text.trim_start_matches('-').to_ascii_lowercase() {
            "path" => SortKey::Path,
            "name" => SortKey::Name,
            "date" => SortKey::Date,
            "duration" => SortKey::Duration,
            "size" => SortKey::Size,
            "res" => SortKey::Resolution,
            "fps" => SortKey::Fps,
            "codec" => SortKey::Codec,
            "camera" => SortKey::Camera,
            "reel" => SortKey::Reel,
            "timecode" => SortKey::Timecode,
            "channels" => SortKey::Channels,
            "rating" => SortKey::Rating,
            "bits" => SortKey::Bits,
            _ => {
                return Err("sort by path, name, date, duration, size, res, fps, codec, camera, \
                            reel, timecode, channels, bits or rating, with - in front to reverse");
            }
        };
        Ok(Self { key, descending: text.starts_with('-') })
    }
}

impl Sort {
    /// Takes every entry, and returns those of one page in order, without sorting all the rest.
    /// Paths and names are those of the copy whose folder has the highest of the `scores`.
    pub(super) fn page<'a>(
        self,
        index: &Index,
        entries: impl DoubleEndedIterator<Item = &'a Entry>,
        scores: Option<&[u128]>,
        offset: usize,
        limit: usize,
    ) -> Vec<&'a Entry> {
        let by_label = matches!(self.key, SortKey::Codec | SortKey::Camera | SortKey::Reel);
        let ranks = if by_label { label_ranks(index) } else { Vec::new() };
        let label = |label: Label| if label == 0 { f64::NAN } else { ranks[label as usize] };
        let shown = |entry: &Entry| match scores {
            Some(scores) if entry.places.len() > 1 => (0..entry.places.len())
                .min_by_key(|&at| Reverse(scores[entry.places[at].folder as usize]))
                .unwrap_or(0),
            _ => 0,
        };
        let folder_rank =
            |entry: &Entry| index.folders[entry.places[shown(entry)].folder as usize].rank;
        let value = |entry: &Entry| match self.key {
            SortKey::Path => folder_rank(entry).into(),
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
            SortKey::Rating => Measure::Rating.of(entry),
            SortKey::Bits => Measure::BitDepth.of(entry),
        };
        let last = if self.descending { f64::NEG_INFINITY } else { f64::INFINITY };
        let keyed = |entry| (Some(value(entry)).filter(|v| !v.is_nan()).unwrap_or(last), entry);
        let compare = |a: &(f64, &Entry), b: &(f64, &Entry)| {
            let by_name = || {
                natural_order(a.1.text_from(shown(a.1)), b.1.text_from(shown(b.1)))
                    .then(a.1.id.cmp(&b.1.id))
            };
            let order = a.0.total_cmp(&b.0).then_with(by_name);
            if self.descending { order.reverse() } else { order }
        };

        // Later clips tend to have later dates, names and paths, and it is quickest to meet the
        // best first.
        let (entries, end) = (entries.map(keyed), offset.saturating_add(limit));
        let mut all = if self.descending {
            least(entries.rev(), end, compare)
        } else {
            least(entries, end, compare)
        };
        if offset >= all.len() {
            return Vec::new();
        }
        all.select_nth_unstable_by(offset, compare);
        all[offset..].sort_unstable_by(compare);
        all[offset..].iter().map(|(_, entry)| *entry).collect()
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
