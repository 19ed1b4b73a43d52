//! A clip's one transcript, and correcting its words.

use rusqlite::Connection;
use serde::Serialize;

use super::coverage::{gaps, unanalysed};
use super::parts::Take;
use super::spans::{Kind, TakeTime};
use super::storing::note_change;
use super::stretches::{self, Item, StretchRow};
use super::words::{StoredWord, Word};
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;

/// The most text that may be put in the place of one word.
pub const MAX_CORRECTION_BYTES: usize = 1024;
/// A word's start may have been rounded on its way to a person and back.
const SAME_START_US: u64 = 1000;

/// Where a transcript's words come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TranscriptSource {
    /// A model heard them.
    Speech,
    /// A file beside the clip, or a track in it.
    Subtitles,
}

/// What is said in a clip.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Transcript {
    /// As they are read, so one may start before the last. Each with whether a person has corrected it.
    pub words: Vec<(Word, bool)>,
    /// `None` if it has not been listened to and has no subtitles.
    pub source: Option<TranscriptSource>,
    /// Whether that covers all of the clip, or the clip has no sound.
    pub is_whole: bool,
    /// A language that was heard, and that the model lacks.
    pub foreign: Option<String>,
    /// Whether any of its pictures have been analysed.
    pub has_pictures: bool,
}

type Rows = [(TakeTime, StretchRow)];

/// The rows of the track that is a clip's transcript, and whether they cover it.
///
/// What a person has corrected comes first. Speech has exact times and the language that is spoken,
/// so it comes before subtitles once all of it has been heard and understood.
fn chosen<'a>(take: &Take, rows: &'a Rows) -> Option<(&'a Rows, bool)> {
    let tracks = rows.chunk_by(|a, b| a.1.heading.track == b.1.heading.track);
    let ranked = tracks.filter_map(|rows| {
        let (kind, any) = (rows[0].1.heading.track.kind, |test: fn(&StretchRow) -> bool| {
            rows.iter().any(|(_, row)| test(row))
        });
        let has_words = any(|row| row.items > 0);
        let is_whole = match kind {
            Kind::Speech => unanalysed(take, rows, kind, None).is_empty(),
            Kind::Subtitles if has_words => gaps(take, rows, kind, |_| true).is_empty(),
            _ => return None,
        };
        let is_all_there = is_whole && !any(|row| row.heading.foreign.is_some());
        Some(((has_words, any(|row| row.corrections > 0), is_all_there), (rows, is_whole)))
    });
    ranked.min_by_key(|(rank, _)| std::cmp::Reverse(*rank)).map(|(_, track)| track)
}

fn read(sql: &Connection, take: &Take) -> Result<Transcript> {
    let all = stretches::of_clip(sql, take.clip)?;
    let mut transcript = Transcript {
        foreign: all.iter().find_map(|(_, row)| row.heading.foreign.clone()),
        has_pictures: all
            .iter()
            .any(|(_, it)| it.heading.track.kind == Kind::Pictures && it.items > 0),
        ..Transcript::default()
    };
    let Some((rows, is_whole)) = chosen(take, &all) else {
        let is_whole = unanalysed(take, &all, Kind::Speech, None).is_empty();
        return Ok(Transcript { is_whole, ..transcript });
    };
    transcript.is_whole = is_whole;
    transcript.source = Some(match rows[0].1.heading.track.kind {
        Kind::Speech => TranscriptSource::Speech,
        _ => TranscriptSource::Subtitles,
    });
    for (start, row) in rows {
        let words =
            StoredWord::load(sql, row.id)?.into_iter().filter(|it| !it.word.text.is_empty());
        transcript.words.extend(words.map(|it| {
            let is_corrected = it.original.is_some();
            (it.into_take(*start), is_corrected)
        }));
    }
    Ok(transcript)
}

/// The words of `text`, which share the time of the one that they replace, up to the `next`.
fn replacements(old: &StoredWord, text: &str, next: Option<&StoredWord>) -> Vec<StoredWord> {
    let Word { start_us, end_us, frame, last_frame, .. } = old.word;
    let limit_us = next.map(|it| it.word.start_us).filter(|&us| us >= start_us).unwrap_or(end_us);
    let last_order_us = next.map_or(i64::MAX, |it| it.order_us);
    let mut texts = Vec::from_iter(text.split_whitespace());
    texts.resize(texts.len().max(1), "");
    let original = old.original.as_ref().unwrap_or(&old.word.text);
    let original = Some(original).filter(|&it| texts != [it]);
    let count = texts.len() as i64;
    let time_us = |at: i64| start_us + (end_us.min(limit_us) - start_us) * at / count;
    let frame_at = |time_us: i64| {
        let share = (time_us - start_us) as f64 / (end_us - start_us).max(1) as f64;
        last_frame.min(frame + (share * (last_frame - frame + 1) as f64) as u64)
    };
    Vec::from_iter((0..).zip(texts).map(|(at, text)| {
        let start_us = time_us(at);
        let (end_us, last_frame) = match at + 1 == count {
            true => (end_us, last_frame),
            false => (time_us(at + 1), frame_at(time_us(at + 1))),
        };
        let word =
            Word { text: text.into(), start_us, end_us, frame: frame_at(start_us), last_frame };
        let order_us = start_us.min(last_order_us).max(old.order_us);
        StoredWord { word, original: original.cloned(), order_us }
    }))
}

impl Catalog {
    /// What is said in a clip, as far as that is known.
    pub fn transcript(&self, clip: ClipId) -> Result<Transcript> {
        self.read(|sql| {
            Take::load(sql, clip)?.map_or(Ok(Transcript::default()), |it| read(sql, &it))
        })
    }

    /// Puts `text` in the place of the word of a clip's transcript that starts at a time and is `was`.
    /// No text deletes it, and several words share its time. Returns false if there is no such word.
    pub fn correct_word(&self, clip: ClipId, start_us: i64, was: &str, text: &str) -> Result<bool> {
        self.save(|write| {
            let Some(take) = Take::load(write.sql, clip)? else { return Ok(false) };
            let all = stretches::of_clip(write.sql, clip)?;
            let mut nearest = Vec::new();
            for (start, row) in chosen(&take, &all).map_or(&[][..], |(rows, _)| rows) {
                for (at, it) in StoredWord::load(write.sql, row.id)?.into_iter().enumerate() {
                    let distance_us = (start.time_us + it.word.start_us).abs_diff(start_us);
                    if distance_us <= SAME_START_US && it.word.text == was && !was.is_empty() {
                        nearest.push((distance_us, row, at));
                    }
                }
            }
            let Some((_, row, at)) = nearest.into_iter().min_by_key(|it| it.0) else {
                return Ok(false);
            };
            let mut words = StoredWord::load(write.sql, row.id)?;
            words.splice(at..=at, replacements(&words[at], text, words.get(at + 1)));
            stretches::delete(write.sql, row.id)?;
            stretches::insert(write.sql, &row.heading, words)?;
            note_change(write, row.heading.part).map(|()| true)
        })
    }
}
