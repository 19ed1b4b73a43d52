//! Counts that show how a search can be narrowed.

use std::collections::BTreeMap;

use super::entry::{Entry, Label, Measure, Part, traits};
use super::index::Index;
use super::matching::Matcher;
use super::query::{Query, quote};
use super::tally::Tally;
use super::values::{RESOLUTIONS, resolution_class};
use crate::status::Status;
use crate::text::{fold, natural_order};

const MOST_VALUES: usize = 40;

/// One choice within a facet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FacetValue {
    /// What to show.
    pub label: String,
    /// What to write after the filter's colon.
    pub value: String,
    /// The clips that would match.
    pub count: usize,
}

/// For each filter, its values. Each is counted as if the query did not use that filter, so that
/// choosing one value leaves the others on offer.
pub type Facets = Vec<(&'static str, Vec<FacetValue>)>;

const FILTERS: [&str; 10] =
    ["keyword", "rating", "codec", "res", "is", "fps", "camera", "date", "has", "status"];
/// The one facet in which a clip can have several values.
const KEYWORD: usize = 0;

impl Index {
    /// The facets of a query's results.
    pub fn facets(&self, query: &Query) -> Facets {
        let terms: Vec<_> = (Matcher::all(self, query).into_iter())
            .map(|matcher| {
                let facet = FILTERS.iter().position(|&name| name == matcher.filter);
                (matcher, facet)
            })
            .collect();
        let mut counts: [Tally; FILTERS.len()] = Default::default();
        'entries: for entry in &self.entries {
            // A clip that fails only one facet's filter still counts in that facet.
            let mut only = None;
            for (_, facet) in terms.iter().filter(|(matcher, _)| !matcher.matches(entry)) {
                if facet.is_none() || only.is_some_and(|only| Some(only) != *facet) {
                    continue 'entries;
                }
                only = *facet;
            }
            if only.is_none_or(|only| only == KEYWORD) {
                entry.labels_of(Part::Keyword).for_each(|label| counts[KEYWORD].add(label));
            }
            for (facet, key) in self.keys_of(entry).into_iter().enumerate() {
                if let Some(key) = key.filter(|_| only.is_none_or(|only| only == facet)) {
                    counts[facet].add(key);
                }
            }
        }
        FILTERS
            .into_iter()
            .zip(counts)
            .map(|(name, counts)| (name, self.values(name, counts)))
            .collect()
    }

    /// The entry's value in each facet, as a number that sorts well.
    fn keys_of(&self, entry: &Entry) -> [Option<u32>; FILTERS.len()] {
        let known = |value: f64| Some(value).filter(|value| !value.is_nan());
        [
            None,
            Some(entry.rating as u32).filter(|&stars| stars > 0),
            Some(entry.codec).filter(|&label| label != 0),
            known(Measure::Resolution.of(entry)).map(|width| resolution_class(width) as u32),
            Some(entry.traits & (traits::VERTICAL | traits::HORIZONTAL))
                .filter(|&shape| shape != 0)
                .map(u32::from),
            known(entry.fps.into()).map(|fps| (fps * 100.0).round() as u32),
            Some(entry.camera).filter(|&label| label != 0),
            known(entry.created).map(|created| (created / 1e8) as u32),
            (entry.traits & traits::HAS_PROXY != 0).then_some(0),
            Some(entry.status(&self.folders) as u32),
        ]
    }

    fn values(&self, filter: &str, counts: Tally) -> Vec<FacetValue> {
        let mut counts = counts.by_key();
        match filter {
            "keyword" => {
                let mut values = self.named_values(counts.into_iter());
                values.sort_by_key(|value| std::cmp::Reverse(value.count));
                return values.into_iter().take(MOST_VALUES).collect();
            }
            "rating" | "res" | "date" => counts.reverse(),
            "status" => {}
            _ => counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count)),
        }
        let value = |(key, count): (u32, usize)| {
            let text = || self.labels.texts[key as usize].0.clone();
            let label = match filter {
                "codec" | "camera" => text(),
                "res" => RESOLUTIONS[key as usize].0.into(),
                "fps" if key == 2398 => "23.976".into(),
                "fps" => (f64::from(key) / 100.0).to_string(),
                "date" => format!("{:04}-{:02}", key / 100, key % 100),
                "rating" => key.to_string(),
                "is" if key == u32::from(traits::VERTICAL) => "vertical".into(),
                "is" => "horizontal".into(),
                "has" => "proxy".into(),
                _ => Status::ALL[key as usize].name().into(),
            };
            let exactly = if filter == "camera" { "=" } else { "" };
            FacetValue { value: format!("{exactly}{}", quote(&label)), label, count }
        };
        counts.into_iter().take(MOST_VALUES).map(value).collect()
    }

    /// Every collection, by name.
    pub fn collections(&self) -> Vec<FacetValue> {
        let labels = self.entries.iter().flat_map(|entry| entry.labels_of(Part::Collection));
        let mut all = self.named_values(labels.map(|label| (label, 1)));
        all.sort_by(|a, b| natural_order(&fold(&a.label), &fold(&b.label)));
        all
    }

    /// Sums the counts of labels, those that differ only in case or accents together.
    fn named_values(&self, counts: impl Iterator<Item = (Label, usize)>) -> Vec<FacetValue> {
        let mut sums = BTreeMap::new();
        for (label, count) in counts {
            let (written, folded) = &self.labels.texts[label as usize];
            sums.entry(folded).or_insert((written, 0)).1 += count;
        }
        let value = |(label, count): (&String, _)| FacetValue {
            value: format!("={}", quote(label)),
            label: label.clone(),
            count,
        };
        sums.into_values().map(value).collect()
    }
}
