//! Counts that show how a search can be narrowed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::click::Facet;
use super::entry::{Entry, Label, Measure, Part, traits};
use super::index::Index;
use super::matching::Matcher;
use super::query::{Query, Term, Test, bare};
use super::syntax::quote;
use super::tally::Tally;
use super::values::{RESOLUTIONS, fps_span, resolution_class};
use crate::status::Status;
use crate::text::natural_order;

/// One choice within a facet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FacetValue {
    /// What to show.
    pub label: String,
    /// What to write after the filter's colon.
    pub value: String,
    /// The clips that would match if it were its facet's only choice.
    pub count: usize,
    /// Whether the query has it, so that a [click](Query::after_click) takes it away.
    pub is_chosen: bool,
}

/// For each filter, every value that would find a clip or is chosen. Each is counted as if the query
/// chose nothing in that facet, so that choosing one value leaves the others on offer.
pub type Facets = Vec<(&'static str, Vec<FacetValue>)>;

/// Values as numbers that sort well, in order, each with its clips.
type Counts = Vec<(u32, usize)>;

impl FacetValue {
    fn new(label: String, count: usize) -> Self {
        Self { value: quote(&label), label, count, is_chosen: false }
    }

    /// For a filter that would otherwise find any name that has this one in it.
    fn exact(self) -> Self {
        Self { value: format!("={}", self.value), ..self }
    }
}

impl Index {
    /// The facets of a query's results.
    pub fn facets(&self, query: &Query) -> Facets {
        let describe = |(facet, mut tally): (Facet, Tally)| {
            let terms = query.terms.iter().filter(|term| Facet::of(term) == Some(facet));
            let chosen = Vec::from_iter(terms.flat_map(|term| &term.tests));
            // A choice that finds nothing must still be there to be taken away.
            chosen.iter().filter_map(|test| self.key_of(test)).for_each(|key| tally.list(key));
            let mut values = self.values(facet, tally.by_key());
            for value in values.iter_mut().filter(|_| !chosen.is_empty()) {
                let term = Term::parse(&format!("{}:{}", facet.filter(), value.value));
                value.is_chosen =
                    term.is_ok_and(|it| it.tests.iter().any(|it| chosen.contains(&it)));
            }
            values.retain(|value| value.count > 0 || value.is_chosen);
            (facet.filter(), values)
        };
        Facet::ALL.into_iter().zip(self.tallies(query)).map(describe).collect()
    }

    /// Every collection, by name.
    pub fn collections(&self) -> Vec<FacetValue> {
        let mut tally = Tally::default();
        let labels = self.entries.iter().flat_map(|entry| entry.labels_of(Part::Collection));
        labels.for_each(|label| tally.add(label));
        self.names(tally.by_key(), str::to_owned).into_iter().map(FacetValue::exact).collect()
    }

    fn tallies(&self, query: &Query) -> [Tally; Facet::ALL.len()] {
        let terms = Matcher::all(self, query).into_iter().map(|it| (Facet::of(it.term), it));
        let (terms, mut tallies) = (Vec::from_iter(terms), Facet::ALL.map(|_| Tally::default()));
        'entries: for entry in &self.entries {
            // A clip that fails only one facet's choices still counts in that facet.
            let mut only = None;
            for &(facet, _) in terms.iter().filter(|(_, matcher)| !matcher.matches(entry)) {
                if facet.is_none() || (only.is_some() && only != facet) {
                    continue 'entries;
                }
                only = facet;
            }
            let mut add = |facet: Facet, key| {
                if only.is_none_or(|only| only == facet) {
                    tallies[facet as usize].add(key);
                }
            };
            entry.labels_of(Part::Keyword).for_each(|label| add(Facet::Keyword, label));
            for (facet, key) in self.keys_of(entry) {
                key.into_iter().for_each(|key| add(facet, key));
            }
        }
        tallies
    }

    /// The entry's value in each facet in which it can have only one.
    fn keys_of(&self, entry: &Entry) -> [(Facet, Option<u32>); Facet::ALL.len() - 1] {
        let measured = |measure: Measure| key_at(measure, measure.of(entry));
        let unless_zero = |key: u32| Some(key).filter(|&key| key != 0);
        let having = |bits: u16| unless_zero((entry.traits & bits).into());
        [
            (Facet::Rating, measured(Measure::Rating)),
            (Facet::Codec, unless_zero(entry.codec)),
            (Facet::Resolution, measured(Measure::Resolution)),
            (Facet::Shape, having(traits::VERTICAL | traits::HORIZONTAL)),
            (Facet::Fps, measured(Measure::Fps)),
            (Facet::Camera, unless_zero(entry.camera)),
            (Facet::Month, measured(Measure::Created)),
            (Facet::Proxy, having(traits::HAS_PROXY)),
            (Facet::Status, Some(entry.status(&self.folders) as u32)),
        ]
    }

    /// The value that a test stands for, if it stands for one.
    fn key_of(&self, test: &Test) -> Option<u32> {
        let label = |is_it: &dyn Fn(&str) -> bool| {
            self.labels.texts.iter().position(|(_, folded)| is_it(folded)).map(|at| at as Label)
        };
        match test {
            Test::Logged(_, text) | Test::Camera(text) => label(&|it| it == text.wanted),
            Test::Codec(name) => label(&|it| bare(it) == *name),
            Test::Within(Measure::Fps, span) => key_at(Measure::Fps, span.start.midpoint(span.end)),
            Test::Within(measure, span) => key_at(*measure, span.start),
            Test::Has(bit) => Some((*bit).into()),
            Test::Is(status) => Some(*status as u32),
            _ => None,
        }
    }

    fn values(&self, facet: Facet, counts: Counts) -> Vec<FacetValue> {
        let labelled = |label: fn(u32) -> String| {
            Vec::from_iter(counts.iter().map(|&(key, count)| FacetValue::new(label(key), count)))
        };
        let mut values = match facet {
            Facet::Keyword | Facet::Camera => {
                self.names(counts, str::to_owned).into_iter().map(FacetValue::exact).collect()
            }
            Facet::Codec => self.names(counts, bare),
            Facet::Fps => rates(&counts),
            Facet::Rating => labelled(|stars| stars.to_string()),
            Facet::Resolution => labelled(|class| RESOLUTIONS[class as usize].0.into()),
            Facet::Shape => labelled(|shape| {
                if shape == u32::from(traits::VERTICAL) { "vertical" } else { "horizontal" }.into()
            }),
            Facet::Month => labelled(|month| format!("{:04}-{:02}", month / 100, month % 100)),
            Facet::Proxy => labelled(|_| "proxy".into()),
            Facet::Status => labelled(|status| Status::ALL[status as usize].name().into()),
        };
        match facet {
            Facet::Rating | Facet::Resolution | Facet::Month => values.reverse(),
            Facet::Status => {}
            _ => values.sort_by_key(|value| Reverse(value.count)),
        }
        values
    }

    /// By name. Labels that their filter cannot tell apart are one value, in its commonest spelling.
    fn names(&self, mut counts: Counts, as_compared: fn(&str) -> String) -> Vec<FacetValue> {
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let mut sums = BTreeMap::new();
        for (label, count) in counts {
            let (written, folded) = &self.labels.texts[label as usize];
            sums.entry(as_compared(folded)).or_insert((written, 0)).1 += count;
        }
        // No filter can ask for it.
        sums.remove("");
        let mut sums = Vec::from_iter(sums);
        sums.sort_by(|(a, _), (b, _)| natural_order(a, b));
        sums.into_iter().map(|(_, (label, count))| FacetValue::new(label.clone(), count)).collect()
    }
}

#[inline]
fn key_at(measure: Measure, value: f64) -> Option<u32> {
    match measure {
        _ if !value.is_finite() => None,
        Measure::Rating => (1.0..=5.0).contains(&value).then_some(value as u32),
        Measure::Resolution => Some(resolution_class(value) as u32),
        Measure::Fps => Some((value * 1000.0) as u32).filter(|&key| key < u32::MAX),
        Measure::Created => Some((value / 1e8) as u32),
        _ => None,
    }
}

/// Rates to two decimals, from counts by the thousandth. `fps:` allows a margin, so a clip can be
/// found by two rates that lie close together, and then counts in both.
fn rates(counts: &Counts) -> Vec<FacetValue> {
    let fps_of = |thousandths: u32| (f64::from(thousandths) + 0.5) / 1000.0;
    let mut rates = Vec::from_iter(counts.iter().map(|&(key, _)| (fps_of(key) * 100.0).round()));
    rates.dedup();
    let value = |hundredths: f64| {
        let fps = if hundredths == 2398.0 { 23.976 } else { hundredths / 100.0 };
        let (span, below) = (fps_span(fps), |fps| counts.partition_point(|it| fps_of(it.0) < fps));
        let found = &counts[below(span.start)..below(span.end)];
        FacetValue::new(fps.to_string(), found.iter().map(|(_, count)| count).sum())
    };
    rates.into_iter().map(value).collect()
}
