//! What the selected clips of a list add up to, and what they have in common.

use std::collections::BTreeMap;

use serde::Serialize;

use super::entry::{Entry, Label, Measure, Part};
use super::index::Index;
use super::list::ClipList;
use super::page::Totals;
use crate::annotations::read_log;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;

/// Some clips of a list, as they are now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Selection {
    /// Those that have left the list. All else is said of the rest.
    pub gone: Vec<ClipId>,
    /// The first that was named.
    pub first: Option<ClipId>,
    /// How many come before that in the list.
    pub first_place: usize,
    /// Their length and size.
    pub totals: Totals,
    /// The filters in which they all have one value, or all none.
    pub same: Vec<&'static str>,
    /// Those that all of them have.
    pub keywords: Vec<String>,
    /// Those that all of them are in.
    pub collections: Vec<String>,
    /// If they all have the same.
    pub note: Option<String>,
    /// Those that they all have, with one value.
    pub fields: BTreeMap<String, String>,
}

type ValueOf = fn(&Entry) -> f64;

const VALUES: [(&str, ValueOf); 9] = [
    ("rating", |entry| entry.rating.into()),
    ("codec", |entry| entry.codec.into()),
    ("res", |entry| Measure::ExactSize.of(entry)),
    ("fps", |entry| entry.fps.into()),
    ("camera", |entry| entry.camera.into()),
    ("reel", |entry| entry.reel.into()),
    ("date", |entry| (entry.created / 1e6).floor()),
    ("scene", |entry| entry.labels_of(Part::Scene).next().unwrap_or(0).into()),
    ("take", |entry| entry.labels_of(Part::Take).next().unwrap_or(0).into()),
];

impl Index {
    /// Describes some clips of a list, each of which is named once.
    pub fn selection(
        &self,
        catalog: &Catalog,
        list: &ClipList,
        clips: &[ClipId],
    ) -> Result<Selection> {
        self.with_list(list, |listed| {
            let (mut selection, mut entries) = (Selection::default(), Vec::new());
            for &clip in clips {
                match listed.entry(clip) {
                    Some(entry) => entries.push(entry),
                    None => selection.gone.push(clip),
                }
            }
            let Some(&first) = entries.first() else { return Ok(selection) };
            (selection.first, selection.first_place) = (Some(first.id), listed.place_of(first));
            entries.iter().for_each(|entry| selection.totals.add(entry));
            let is_same = |value: ValueOf| {
                entries.iter().all(|it| value(it).total_cmp(&value(first)).is_eq())
            };
            selection.same = VALUES.iter().filter(|it| is_same(it.1)).map(|it| it.0).collect();
            selection.keywords = self.shared_labels(&entries, Part::Keyword);
            selection.collections = self.shared_labels(&entries, Part::Collection);
            (selection.note, selection.fields) = shared_texts(catalog, &entries)?;
            Ok(selection)
        })
    }

    /// As the first spells them.
    fn shared_labels(&self, entries: &[&Entry], part: Part) -> Vec<String> {
        let texts = |label: Label| &self.labels.texts[label as usize];
        let is_shared = |label: &Label| {
            let is_it = |other| other == *label || texts(other).1 == texts(*label).1;
            entries.iter().all(|entry| entry.labels_of(part).any(is_it))
        };
        entries[0].labels_of(part).filter(is_shared).map(|label| texts(label).0.clone()).collect()
    }
}

/// The index has these only folded, so logs are read for as long as any is left in common.
fn shared_texts(
    catalog: &Catalog,
    entries: &[&Entry],
) -> Result<(Option<String>, BTreeMap<String, String>)> {
    catalog.read(|sql| {
        let mut logs = entries.iter().map(|it| read_log(sql, it.id).map(Option::unwrap_or_default));
        let mut shared = logs.next().transpose()?.unwrap_or_default();
        while (shared.note.is_some() || !shared.fields.is_empty())
            && let Some(log) = logs.next().transpose()?
        {
            shared.note.take_if(|note| log.note.as_ref() != Some(note));
            shared.fields.retain(|name, value| log.fields.get(name) == Some(value));
        }
        Ok((shared.note, shared.fields))
    })
}
