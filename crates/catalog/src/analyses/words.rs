//! Words, as they are given and as they are stored.

use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};

use super::letters::Letters;
use super::packing::{pack, unpack};
use super::parts::Part;
use super::spans::{Bounds, TakeTime};
use super::stretches::{Item, StretchId};
use crate::error::Result;

/// A word in a take. In a script without spaces it may be one character, or many words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word {
    /// With its capitals and punctuation.
    pub text: String,
    /// When it starts, from the take's first frame.
    pub start_us: i64,
    /// When it ends.
    pub end_us: i64,
    /// The frame that is shown as it starts. Sound alone is counted at 25 frames a second.
    pub frame: u64,
    /// The last that is shown while it lasts.
    pub last_frame: u64,
}

/// A word in its part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StoredWord {
    /// It has no text if a person has deleted it.
    pub(crate) word: Word,
    /// What it was before a person corrected it.
    pub(crate) original: Option<String>,
    /// What it is ordered by. That is its start, or later if it overlaps a sentence that is read first.
    pub(crate) order_us: i64,
}

/// A word as catalogs store it, so this never changes. Small numbers take few bytes.
#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    text: &'a str,
    /// Its order and its frame, from those of the word before.
    steps: [i64; 2],
    /// How long before that it starts.
    lead_us: i64,
    length_us: u64,
    more_frames: u64,
    original: Option<&'a str>,
}

pub(super) fn to_blob(words: &[StoredWord]) -> rusqlite::Result<Vec<u8>> {
    let mut last = TakeTime::default();
    pack(&Vec::from_iter(words.iter().map(|stored @ StoredWord { word, original, order_us }| {
        let before = std::mem::replace(&mut last, stored.at());
        Packed {
            text: &word.text,
            steps: [order_us - before.time_us, word.frame.wrapping_sub(before.frame).cast_signed()],
            lead_us: order_us - word.start_us,
            length_us: word.end_us.abs_diff(word.start_us),
            more_frames: word.last_frame - word.frame,
            original: original.as_deref(),
        }
    })))
}

pub(super) fn from_column(row: &Row<'_>, index: usize) -> rusqlite::Result<Vec<StoredWord>> {
    let words: Vec<Packed<'_>> = unpack(row, index)?;
    let (mut order_us, mut frame) = (0i64, 0u64);
    Ok(Vec::from_iter(words.into_iter().map(|it| {
        (order_us, frame) =
            (order_us.saturating_add(it.steps[0]), frame.wrapping_add_signed(it.steps[1]));
        let start_us = order_us.saturating_sub(it.lead_us);
        let (end_us, last_frame) =
            (start_us.saturating_add_unsigned(it.length_us), frame.saturating_add(it.more_frames));
        let word = Word { text: it.text.into(), start_us, end_us, frame, last_frame };
        StoredWord { word, original: it.original.map(String::from), order_us }
    })))
}

impl Word {
    fn placed(self, place: impl Fn(TakeTime) -> TakeTime) -> Self {
        let start = place(TakeTime { frame: self.frame, time_us: self.start_us });
        let end = place(TakeTime { frame: self.last_frame, time_us: self.end_us });
        let (start_us, frame) = (start.time_us, start.frame);
        let (end_us, last_frame) = (end.time_us.max(start_us), end.frame.max(frame));
        Self { text: self.text, start_us, end_us, frame, last_frame }
    }

    /// Whether the middle of either lies in the other.
    pub(super) fn is_at(&self, other: &Self) -> bool {
        let has_middle_of = |a: &Self, b: &Self| {
            (a.start_us..a.end_us.max(a.start_us + 1)).contains(&b.start_us.midpoint(b.end_us))
        };
        has_middle_of(self, other) || has_middle_of(other, self)
    }
}

impl StoredWord {
    /// Those of some words that start in a part. They keep their order and their times.
    pub(super) fn all_in(part: &Part, words: &[Word]) -> Vec<Self> {
        let mut order_us = 0;
        let own = words.iter().filter(|word| part.has(word.frame) && !word.text.trim().is_empty());
        Vec::from_iter(own.map(|word| {
            let word = word.clone().placed(|at| part.with_frame(at).since(part.start));
            order_us = word.start_us.max(order_us);
            Self { word, original: None, order_us }
        }))
    }

    /// Whether a person has put it in the place of this text, at the time of that word.
    pub(super) fn corrects(&self, text: Option<&str>, at: &Word) -> bool {
        self.original.as_deref() == text && self.word.is_at(at)
    }

    /// The word in a take in which its part starts at `start`.
    pub(crate) fn into_take(self, start: TakeTime) -> Word {
        self.word.placed(|at| at.after(start))
    }
}

impl Item for StoredWord {
    fn at(&self) -> TakeTime {
        TakeTime { frame: self.word.frame, time_us: self.order_us }
    }

    fn confine(&mut self, Bounds { start, end }: Bounds) {
        self.order_us = self.order_us.clamp(start.time_us, end.time_us - 1);
    }

    fn tally(&self) -> (bool, bool) {
        (!self.word.text.is_empty(), self.original.is_some())
    }

    fn load(sql: &Connection, stretch: StretchId) -> Result<Vec<Self>> {
        let mut select =
            sql.prepare_cached("SELECT words FROM stretch_words WHERE stretch_id = ?")?;
        Ok(select.query_row([stretch], |row| from_column(row, 0)).optional()?.unwrap_or_default())
    }

    fn save(sql: &Connection, stretch: StretchId, _: &str, words: &[Self]) -> Result<()> {
        let mut letters = Letters::default();
        words.iter().for_each(|it| letters.push(&it.word.text));
        sql.prepare_cached("INSERT INTO stretch_words VALUES (?, ?)")?
            .execute((stretch, to_blob(words)?))?;
        sql.prepare_cached("INSERT INTO stretch_letters VALUES (?, ?)")?
            .execute((stretch, letters.to_blob()?))?;
        Ok(())
    }
}
