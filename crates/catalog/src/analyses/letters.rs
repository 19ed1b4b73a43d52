//! Words as search reads them: their letters run together, with the breaks between them kept apart.
//!
//! One search for a phrase's letters then finds it however it is hyphenated or punctuated, and the
//! breaks say whether those letters are the same words. Catalogs store this, so a change to its rules
//! needs a new format.

use rusqlite::Row;
use unicode_normalization::char::is_combining_mark;

use super::packing::{pack, unpack};
use crate::text::fold;

/// What comes before a letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Break {
    /// Another letter of its word.
    None,
    /// What may be typed as a space, or left out: the hyphen of "e-mail".
    Optional,
    /// A space.
    Gap,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Letters {
    /// Folded, in UTF-8.
    pub(crate) bytes: Vec<u8>,
    /// Two bits for each byte: its [`Break`].
    breaks: Vec<u8>,
}

impl Letters {
    pub(crate) fn of(text: &str) -> Self {
        let mut letters = Self::default();
        letters.push(text);
        letters
    }

    /// Adds a word, or several.
    pub(crate) fn push(&mut self, text: &str) {
        let characters = Vec::from_iter(fold(text).chars());
        let (mut pending, mut follows_unspaced) = (Break::Gap, false);
        for (at, &character) in characters.iter().enumerate() {
            if !is_letter(character) {
                pending =
                    pending.max(break_of(&characters[..at], character, &characters[at + 1..]));
                continue;
            }
            if !is_combining_mark(character) {
                if is_unspaced(character) || follows_unspaced {
                    pending = Break::Optional;
                }
                follows_unspaced = is_unspaced(character);
            }
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                self.push_byte(byte, std::mem::replace(&mut pending, Break::None));
            }
        }
    }

    fn push_byte(&mut self, byte: u8, before: Break) {
        let at = self.bytes.len();
        self.bytes.push(byte);
        self.breaks.resize(at / 4 + 1, 0);
        self.breaks[at / 4] |= (before as u8) << (at % 4 * 2);
    }

    /// Adds what no phrase runs across.
    pub(crate) fn push_barrier(&mut self) {
        self.push_byte(b'\n', Break::Gap);
    }

    /// The end counts as a gap.
    #[inline]
    pub(crate) fn break_before(&self, at: usize) -> Break {
        if at >= self.bytes.len() {
            return Break::Gap;
        }
        match self.breaks[at / 4] >> (at % 4 * 2) & 3 {
            0 => Break::None,
            1 => Break::Optional,
            _ => Break::Gap,
        }
    }

    /// The places of the bytes that have a break on both sides, in order.
    pub(crate) fn one_byte_words(&self) -> impl Iterator<Item = usize> {
        const LOW_BITS: u64 = 0x5555_5555_5555_5555;
        // The breaks of 28 bytes at a time, and that of the next.
        let blocks = (0..self.breaks.len()).step_by(7).flat_map(|first| {
            let rest = &self.breaks[first..];
            let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
            let breaks = u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(padded));
            let starts = (breaks | breaks >> 1) & LOW_BITS;
            let both = Some(starts & starts >> 2 & u64::MAX >> 8).filter(|&it| it != 0);
            let each = std::iter::successors(both, |it| Some(it & (it - 1)).filter(|&it| it != 0));
            each.map(move |bits| first * 4 + bits.trailing_zeros() as usize / 2)
        });
        let last = self.bytes.len().checked_sub(1);
        blocks.chain(last.filter(|&at| self.break_before(at) != Break::None))
    }

    pub(super) fn to_blob(&self) -> rusqlite::Result<Vec<u8>> {
        pack(&(&self.bytes, &self.breaks))
    }

    /// Adds those of a blob.
    pub(crate) fn append_column(&mut self, row: &Row<'_>, index: usize) -> rusqlite::Result<()> {
        let (bytes, breaks): (&[u8], &[u8]) = unpack(row, index)?;
        match self.bytes.len() % 4 * 2 {
            0 => self.breaks.extend_from_slice(breaks),
            shift => {
                let mut carried = self.breaks.pop().unwrap_or(0);
                let shifted = |&four: &u8| {
                    std::mem::replace(&mut carried, four >> (8 - shift)) | four << shift
                };
                self.breaks.extend(breaks.iter().map(shifted));
                self.breaks.push(carried);
            }
        }
        self.bytes.extend_from_slice(bytes);
        self.breaks.resize(self.bytes.len().div_ceil(4), 0);
        Ok(())
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit();
        self.breaks.shrink_to_fit();
    }
}

/// How many bytes the letters of a word take.
pub(crate) fn bytes_in(text: &str) -> usize {
    match text.is_ascii() {
        true => text.bytes().filter(u8::is_ascii_alphanumeric).count(),
        false => Letters::of(text).bytes.len(),
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || (!character.is_ascii() && is_combining_mark(character))
}

/// Thai, Lao, Myanmar, Khmer, kana and Han, where a word may start at any character.
fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3005}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// What a character that is no letter makes of its place.
fn break_of(before: &[char], character: char, after: &[char]) -> Break {
    let run = |is_wanted: fn(char) -> bool| {
        &after[..after.iter().take_while(|&&it| is_wanted(it)).count()]
    };
    let digits = run(|it| it.is_ascii_digit()).len();
    let is_in_number = before.last().is_some_and(char::is_ascii_digit) && digits > 0;
    match character {
        // "John's" has John in it and "l'homme" has homme, but "can't" does not have can.
        '\'' | '`' => match run(is_letter) {
            ['s'] | [_, _, _, ..] => Break::Optional,
            _ => Break::None,
        },
        // 1,000 is 1000, but 3.5 is not 35.
        ',' | '.' if is_in_number && digits == 3 => Break::None,
        _ if is_in_number => Break::Gap,
        '-' | '.' | '&' => Break::Optional,
        // A soft hyphen, and joiners.
        '\u{AD}' | '\u{200C}' | '\u{200D}' => Break::None,
        _ => Break::Gap,
    }
}
