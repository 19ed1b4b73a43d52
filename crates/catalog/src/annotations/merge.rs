//! Adding many entries to logs, such as a sheet's rows, with an account of what each one did.
//!
//! The account is exact: a log that is given its entries' effects, and nothing else, is the log
//! that is stored. A dry run takes the same path and stores nothing.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::changes::read_log;
use super::draft::{Draft, Note, key_of};
use super::edit::{Edit, MOST_MARKS, MOST_NAMES, MOST_TEXT_CHARS};
use super::log::Mark;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;

/// A field gathers differing values up to this length. A transcript may have one on every row.
const MOST_JOINED_BYTES: usize = 1024;
const JOINT: &str = ", ";

/// What one row says of a clip. Unlike an [`Edit`], it does not undo the entries before it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LogEntry {
    /// From 1 to 5, or 0 for none. The clip gets the highest that its entries give.
    pub rating: Option<u8>,
    /// Keywords to add.
    pub keywords: Vec<String>,
    /// Fields to set. Values that differ between a clip's entries are joined, as in `1, 2`.
    pub fields: BTreeMap<String, String>,
    /// Lines for the select, or else for the note, unless they are there.
    pub text: String,
    /// The first and last frame of a select.
    pub select: Option<(u64, u64)>,
}

/// One difference that an entry makes to a log.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Effect {
    /// The rating is set, or cleared.
    Rating { stars: Option<u8>, was: Option<u8> },
    /// Keywords that the clip lacked are added.
    Keywords { keywords: Vec<String> },
    /// A field is set. Each entry with a share in a joined value gives the whole of it.
    Field { name: String, value: String, was: Option<String> },
    /// Lines are added to the note.
    Note { text: String },
    /// A select is made, or lines are added to the one at these frames.
    Select { frame: u64, last_frame: u64, text: String, is_new: bool },
}

/// An entry's effects, or why it is left out whole.
type Outcome = Result<Vec<Effect>, String>;

impl Catalog {
    /// Adds entries to logs as one change, and gives each one's effects or why it was left out.
    pub fn merge(
        &self,
        description: &str,
        entries: &[(ClipId, LogEntry)],
        is_dry_run: bool,
    ) -> Result<Vec<Outcome>> {
        let mut by_clip = BTreeMap::<_, Vec<_>>::new();
        for (at, (clip, _)) in entries.iter().enumerate() {
            by_clip.entry(*clip).or_default().push(at);
        }
        let mut outcomes = vec![Err("its clip has left the library".into()); entries.len()];
        let mut merge = |places: &Vec<usize>, log: &mut Draft| {
            let merged = Merger::run(log, places.iter().map(|&at| &entries[at].1));
            places.iter().zip(merged).for_each(|(&at, outcome)| outcomes[at] = outcome);
            true
        };
        if is_dry_run {
            self.read(|sql| {
                for (&clip, places) in &by_clip {
                    if let Some(log) = read_log(sql, clip)? {
                        merge(places, &mut log.into());
                    }
                }
                Ok(())
            })?;
        } else {
            self.change_logs(description, by_clip.iter().map(|(&clip, at)| (clip, at)), merge)?;
        }
        Ok(outcomes)
    }
}

/// Merges one clip's entries.
///
/// Ratings and fields are gathered, and compared with the log only at the end, so that entries
/// which arrive at what it already says have no effect.
struct Merger<'a> {
    log: &'a mut Draft,
    outcomes: Vec<Outcome>,
    /// The highest so far, and the first entry that gave it.
    rating: Option<(u8, usize)>,
    /// By [`key_of`] their names.
    fields: HashMap<String, JoinedField<'a>>,
    /// How many of those the log lacks.
    new_fields: usize,
    select_texts: HashMap<(u64, u64), Note>,
}

#[derive(Default)]
struct JoinedField<'a> {
    name: &'a str,
    text: String,
    values: HashSet<&'a str>,
    entries: Vec<usize>,
}

impl<'a> Merger<'a> {
    fn run(log: &'a mut Draft, entries: impl Iterator<Item = &'a LogEntry>) -> Vec<Outcome> {
        let mut merger = Self {
            log,
            outcomes: Vec::new(),
            rating: None,
            fields: HashMap::new(),
            new_fields: 0,
            select_texts: HashMap::new(),
        };
        for entry in entries {
            let outcome = merger.add(entry);
            merger.outcomes.push(outcome);
        }
        merger.finish()
    }

    fn add(&mut self, entry: &'a LogEntry) -> Outcome {
        entry.fault().map_or(Ok(()), Err)?;
        let keywords = self.log.keywords.lacking(&entry.keywords);
        let is_new = |name| !self.fields.contains_key(name) && self.log.fields.get(name).is_none();
        let field_keys: HashSet<_> = entry.fields.keys().map(|name| key_of(name)).collect();
        let new_fields = self.new_fields + field_keys.iter().filter(|key| is_new(key)).count();
        check_limit(self.log.keywords.count() + keywords.len(), MOST_NAMES, "keywords")?;
        check_limit(self.log.fields.count() + new_fields, MOST_NAMES, "fields")?;
        for (name, value) in &entry.fields {
            let is_full = self.fields.get(&key_of(name)).is_some_and(|it| it.is_full_for(value));
            if is_full && !entry.text.contains(value.trim()) {
                return Err(format!("its clip's values of {name} would be over 1 KiB together"));
            }
        }
        // This is the last step that can fail, and the first that changes anything.
        let mut effects = Vec::from_iter(match entry.select {
            Some(frames) => self.add_select(frames, &entry.text)?,
            None => add_lines(&mut self.log.note, &entry.text)?.map(|text| Effect::Note { text }),
        });
        if !keywords.is_empty() {
            self.log.keywords.edit(&keywords, &[]);
            effects.push(Effect::Keywords { keywords });
        }
        let at = self.outcomes.len();
        if entry.rating > self.rating.map(|(stars, _)| stars) {
            self.rating = entry.rating.map(|stars| (stars, at));
        }
        self.new_fields = new_fields;
        for (name, value) in &entry.fields {
            let field = self.fields.entry(key_of(name));
            field.or_insert(JoinedField { name, ..Default::default() }).add(value.trim(), at);
        }
        Ok(effects)
    }

    fn add_select(&mut self, frames: (u64, u64), more: &str) -> Result<Option<Effect>, String> {
        let (frame, last_frame) = frames;
        let place = (frame, Some(last_frame));
        let known = self.log.marks.get(&place);
        let is_new = known.is_none();
        check_limit(self.log.marks.len() + usize::from(is_new), MOST_MARKS, "marks")?;
        let text = (self.select_texts.entry(frames))
            .or_insert_with(|| Note::new(known.map_or("", |mark| &mark.text)));
        let added = add_lines(text, more)?;
        if !is_new && added.is_none() {
            return Ok(None);
        }
        // Its text is filled in at the end, so that it is not copied for each entry.
        self.log.marks.insert(place, Mark { frame, last_frame: place.1, text: String::new() });
        Ok(Some(Effect::Select { frame, last_frame, text: added.unwrap_or_default(), is_new }))
    }

    fn finish(mut self) -> Vec<Outcome> {
        let mut credit = |at: usize, effect| {
            if let Ok(effects) = &mut self.outcomes[at] {
                effects.push(effect);
                effects.sort();
            }
        };
        if let Some((stars, at)) = self.rating {
            let stars = Some(stars).filter(|&stars| stars > 0);
            let was = std::mem::replace(&mut self.log.rating, stars);
            if stars != was {
                credit(at, Effect::Rating { stars, was });
            }
        }
        for JoinedField { name, text, entries, .. } in self.fields.into_values() {
            let was = self.log.fields.get(name).cloned();
            if !text.is_empty() && was.as_ref() != Some(&text) {
                self.log.fields.set(name, &text);
                let effect = Effect::Field { name: name.trim().into(), value: text, was };
                entries.into_iter().for_each(|at| credit(at, effect.clone()));
            }
        }
        for ((frame, last_frame), text) in self.select_texts {
            let mark = self.log.marks.get_mut(&(frame, Some(last_frame)));
            if let Some(mark) = mark.filter(|mark| mark.text.is_empty()) {
                mark.text = text.into();
            }
        }
        self.outcomes
    }
}

impl<'a> JoinedField<'a> {
    fn is_full_for(&self, value: &str) -> bool {
        let is_new = !self.text.is_empty() && !self.values.contains(value.trim());
        is_new && self.text.len() + value.trim().len() > MOST_JOINED_BYTES
    }

    fn add(&mut self, value: &'a str, entry: usize) {
        let joint = if self.text.is_empty() { "" } else { JOINT };
        if !value.is_empty() && !self.is_full_for(value) && self.values.insert(value) {
            self.text.extend([joint, value]);
            self.entries.push(entry);
            self.entries.dedup();
        }
    }
}

impl LogEntry {
    /// Why no clip could take it.
    fn fault(&self) -> Option<String> {
        let select = |(frame, last)| Mark { frame, last_frame: Some(last), text: String::new() };
        let edit = Edit {
            rating: self.rating,
            add_keywords: self.keywords.clone(),
            fields: self.fields.clone(),
            add_marks: Vec::from_iter(self.select.map(select)),
            ..Edit::default()
        };
        edit.fault()
    }
}

/// Gives the lines, unless they were there.
fn add_lines(text: &mut Note, more: &str) -> Result<Option<String>, String> {
    let more = more.trim();
    if more.is_empty() || text.has_lines(more) {
        return Ok(None);
    }
    let chars = text.chars() + usize::from(text.chars() > 0) + more.chars().count();
    check_limit(chars, MOST_TEXT_CHARS, "characters in one text")?;
    text.add(more);
    Ok(Some(more.into()))
}

fn check_limit(count: usize, most: usize, things: &str) -> Result<(), String> {
    if count > most { Err(format!("its clip would have over {most} {things}")) } else { Ok(()) }
}
