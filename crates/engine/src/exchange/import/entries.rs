//! Turns matched rows into entries for their clips' logs.

use std::collections::{BTreeSet, HashMap};

use rushes_catalog::{ClipId, LogEntry};
use rushes_interchange::Row;

use super::matching::Target;

/// The keyword of a circled take.
const CIRCLED: &str = "circled";

pub(super) fn entries(rows: Vec<(Row, Target)>) -> Vec<(ClipId, LogEntry)> {
    let differing = differing_fields(&rows);
    let entry = |(row, target): (Row, Target)| {
        let mut entry = LogEntry::default();
        entry.text = text_of(&row, &target, differing.get(&target.clip));
        entry.rating = row.rating.or(row.clears_rating.then_some(0));
        (entry.keywords, entry.fields, entry.select) = (row.keywords, row.fields, target.select);
        (target.clip, entry)
    };
    rows.into_iter().map(entry).collect()
}

/// The fields on which each clip's rows disagree, as they do when the camera ran through two takes.
fn differing_fields(rows: &[(Row, Target)]) -> HashMap<ClipId, BTreeSet<String>> {
    let (mut first_values, mut differing) = (HashMap::new(), HashMap::<_, BTreeSet<_>>::new());
    for (row, Target { clip, .. }) in rows {
        for (name, value) in &row.fields {
            if *first_values.entry((clip, name)).or_insert(value) != value {
                differing.entry(*clip).or_default().insert(name.clone());
            }
        }
    }
    differing
}

/// A row's note, after what tells it from its clip's other rows: `Take 2, circled: soft`.
fn text_of(row: &Row, target: &Target, differing: Option<&BTreeSet<String>>) -> String {
    let own_value = |name| Some(format!("{name} {}", row.fields.get(name)?));
    let mut label = Vec::from_iter(differing.into_iter().flatten().filter_map(own_value));
    let is_circled = row.keywords.iter().any(|keyword| keyword == CIRCLED);
    if label.is_empty() {
        return row.note.clone().unwrap_or_default();
    }
    label.extend(is_circled.then(|| CIRCLED.into()));
    match &row.note {
        Some(note) => format!("{}: {note}", label.join(", ")),
        None if is_circled || target.select.is_some() => label.join(", "),
        // It would only repeat the fields.
        None => String::new(),
    }
}
