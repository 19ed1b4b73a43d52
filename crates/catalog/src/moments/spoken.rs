//! Everything that is said, as letters in memory: about 50 kB for an hour of talk.

use std::ops::ControlFlow;

use rusqlite::{Connection, Row};

use super::echoes::remove_echoes;
use super::following::{ByClip, Reading};
use super::found::MomentPage;
use super::passages::{Passage, Quoter, Text};
use super::phrase::{Match, Needle};
use crate::analyses::stretches::time_column;
use crate::error::Result;
use crate::ids::ClipId;
use crate::search::Phrase;

/// Each clip's texts: its speech, and then its subtitles.
#[derive(Debug, Default)]
pub(super) struct Spoken(ByClip<Vec<Text>>);

const READING: Reading = Reading {
    columns:
        "origin, stretches.id, clip_parts.start_frame, clip_parts.start_us, stretches.start_us,
        end_us, letters, next_frame",
    rest: "LEFT JOIN stretch_letters ON stretch_id = stretches.id WHERE kind IN (0, 2)",
};

fn add(texts: &mut Vec<Text>, row: &Row<'_>) -> rusqlite::Result<()> {
    let (origin, part_start) = (row.get_ref(1)?.as_str()?, time_column(row, 3)?);
    let at = texts.binary_search_by(|text| (*text.origin).cmp(origin)).unwrap_or_else(|at| {
        texts.insert(at, Text { origin: origin.into(), ..Text::default() });
        at
    });
    let (text, start_us, end_us): (_, i64, i64) = (&mut texts[at], row.get(5)?, row.get(6)?);
    let part_frame = part_start.frame.cast_signed();
    if text.next != (part_frame, start_us) && !text.passages.is_empty() {
        text.letters.push_barrier();
    }
    let next_part = row.get::<_, Option<i64>>(8)?.filter(|_| end_us == i64::MAX);
    text.next = next_part.map_or((part_frame, end_us), |frame| (frame, 0));
    if row.get_ref(7)?.as_blob_or_null()?.is_some() {
        let first_byte = text.letters.bytes.len();
        text.passages.push(Passage { first_byte, stretch: row.get(2)?, part_start });
        text.letters.append_column(row, 7)?;
    }
    Ok(())
}

impl Spoken {
    pub(super) fn catch_up(&mut self, sql: &Connection) -> Result<()> {
        let finish = |texts: &mut Vec<Text>| {
            texts.retain(|text| !text.passages.is_empty());
            texts.iter_mut().for_each(|text| text.letters.shrink_to_fit());
            texts.shrink_to_fit();
        };
        self.0.catch_up(sql, READING, |texts, row| Ok(add(texts, row)?), finish).map(drop)
    }

    /// In order.
    pub(super) fn clips_with(&self, phrase: &Phrase) -> Vec<ClipId> {
        let Some(needle) = Needle::new(phrase) else { return Vec::new() };
        let has_it =
            |text: &Text| needle.find(&text.letters, |_| ControlFlow::Break(())).is_break();
        self.0.among(None).filter(|(_, texts)| texts.iter().any(has_it)).map(|it| it.0).collect()
    }

    /// By clip and time, but with those that end inside a word last.
    pub(super) fn page(
        &self,
        sql: &Connection,
        phrases: &[Phrase],
        clips: Option<&[ClipId]>,
        (offset, limit): (usize, usize),
    ) -> Result<MomentPage> {
        let needles = Vec::from_iter(phrases.iter().filter_map(Needle::new));
        let (mut page, mut matches) = (MomentPage::default(), Vec::new());
        let mut kept: [Vec<(ClipId, &Text, Match)>; 2] = Default::default();
        for (clip, texts) in self.0.among(clips) {
            find_all(&needles, texts, &mut matches);
            remove_echoes(sql, texts, &mut matches)?;
            page.total += matches.len();
            for (text, found) in matches.drain(..) {
                let kept = &mut kept[usize::from(found.ends_inside_word)];
                if kept.len() < offset.saturating_add(limit) {
                    kept.push((clip, &texts[text], found));
                }
            }
        }
        let mut quoter = Quoter::default();
        for (clip, text, found) in kept.iter().flatten().skip(offset).take(limit) {
            page.moments.extend(quoter.quote(sql, (*clip, text), found)?);
        }
        Ok(page)
    }
}

/// Adds a clip's matches by text and place. Of several that start together, it takes the longest.
fn find_all(needles: &[Needle], texts: &[Text], matches: &mut Vec<(usize, Match)>) {
    for (number, text) in texts.iter().enumerate() {
        for needle in needles {
            let _ = needle.find(&text.letters, |found| {
                matches.push((number, found));
                ControlFlow::Continue(())
            });
        }
    }
    if needles.len() > 1 {
        matches.sort_by_key(|(text, it)| (*text, it.bytes.start, std::cmp::Reverse(it.bytes.end)));
        matches.dedup_by_key(|(text, it)| (*text, it.bytes.start));
    }
}
