//! The letters of one transcript, and the way from those back to its words.

use std::cell::OnceCell;
use std::ops::Range;

use rusqlite::Connection;

use super::found::Moment;
use super::phrase::Match;
use crate::analyses::letters::{self, Letters};
use crate::analyses::stretches::{Item, StretchId};
use crate::analyses::words::StoredWord;
use crate::analyses::{AnalysisKind, TakeTime, Word};
use crate::error::Result;
use crate::ids::ClipId;

/// How many are given on each side of a match.
const WORDS_AROUND: usize = 8;
const UNFINISHED_SCORE: f32 = 0.5;

/// A clip's recognised speech, or one file or track of its subtitles.
#[derive(Debug, Default)]
pub(super) struct Text {
    /// Empty for speech.
    pub(super) origin: String,
    pub(super) letters: Letters,
    /// In order.
    pub(super) passages: Vec<Passage>,
    /// What would follow its last stretch with no gap: the first frame of a part, and a time in that.
    pub(super) next: (i64, i64),
    /// Where each word's letters start, and when it does in milliseconds.
    pub(super) times: OnceCell<Box<[(u32, u32)]>>,
}

/// A stretch that has words.
#[derive(Debug)]
pub(super) struct Passage {
    pub(super) first_byte: usize,
    pub(super) stretch: StretchId,
    pub(super) part_start: TakeTime,
}

/// Words, each with where its letters are.
type Placed = Vec<(Range<usize>, Word)>;

impl Passage {
    fn words(&self, sql: &Connection) -> Result<Placed> {
        let (mut words, mut end) = (StoredWord::load(sql, self.stretch)?, self.first_byte);
        words.retain(|it| !it.word.text.is_empty());
        Ok(Vec::from_iter(words.into_iter().map(|it| {
            let start = end;
            end += letters::bytes_in(&it.word.text);
            (start..end, it.into_take(self.part_start))
        })))
    }
}

impl Text {
    /// When the word that has a letter starts. The first call reads every word.
    pub(super) fn time_ms(&self, sql: &Connection, byte: usize) -> Result<u32> {
        if self.times.get().is_none() {
            let mut times = Vec::new();
            for passage in &self.passages {
                let words = passage.words(sql)?.into_iter();
                times.extend(words.map(|(at, it)| (at.start as u32, (it.start_us / 1000) as u32)));
            }
            let _ = self.times.set(times.into());
        }
        let times = self.times.get().map_or(&[][..], |it| it);
        let earlier = &times[..times.partition_point(|it| it.0 as usize <= byte)];
        Ok(earlier.last().map_or(0, |it| it.1))
    }
}

/// Makes moments of matches. Neighbours share the words that it reads.
#[derive(Default)]
pub(super) struct Quoter {
    /// The first and the last of the stretches that `words` are of, and their clip.
    read: Option<(ClipId, usize, [StretchId; 2])>,
    words: Placed,
}

impl Quoter {
    pub(super) fn quote(
        &mut self,
        sql: &Connection,
        (clip, text): (ClipId, &Text),
        Match { bytes, ends_inside_word }: &Match,
    ) -> Result<Option<Moment>> {
        // Enough letters for the words around it, unless those are very long.
        const MARGIN: usize = 12 * WORDS_AROUND;
        let passage_at =
            |byte: usize| text.passages.partition_point(|it| it.first_byte <= byte).max(1) - 1;
        let passages = &text.passages
            [passage_at(bytes.start.saturating_sub(MARGIN))..=passage_at(bytes.end + MARGIN)];
        let ends = [&passages[0], &passages[passages.len() - 1]];
        let wanted = Some((clip, ends[0].first_byte, ends.map(|it| it.stretch)));
        if self.read != wanted {
            self.words.clear();
            for passage in passages {
                self.words.extend(passage.words(sql)?);
            }
            self.read = wanted;
        }
        let start = self.words.partition_point(|(at, _)| at.end <= bytes.start);
        let end = self.words.partition_point(|(at, _)| at.start < bytes.end).max(start);
        let own = &self.words[start..end];
        let joined =
            |words: &[(_, Word)]| Vec::from_iter(words.iter().map(|(_, it)| &*it.text)).join(" ");
        Ok(own.first().zip(own.last()).map(|((_, first), (_, last))| Moment {
            id: clip,
            kind: AnalysisKind::Speech,
            frame: first.frame,
            first_frame: first.frame,
            last_frame: last.last_frame.max(first.last_frame),
            time_s: first.start_us as f64 / 1e6,
            score: if *ends_inside_word { UNFINISHED_SCORE } else { 1.0 },
            text: Some(joined(own)),
            before: joined(&self.words[start.saturating_sub(WORDS_AROUND)..start]),
            after: joined(&self.words[end..self.words.len().min(end + WORDS_AROUND)]),
        }))
    }
}
