//! Rolls and clip numbers, as cameras put them in names and as camera reports write them.
//!
//! | Name | Roll | Clip | From |
//! |---|---|---|---|
//! | `A001C002_240309_R1AB` | A1 | C2 | ARRI, Sony, Canon, Panasonic |
//! | `A_0001C002X240309_101500AB_CANON` | A1 | C2 | Newer Canon and ARRI |
//! | `A001_C002_0309AB_001` | A1 | C2 | RED, where the C may be any letter |
//! | `A001_03091015_C002` | A1 | C2 | Blackmagic |
//! | `C0002`, `MVI_0002`, `BMC_1_2024-03-09_1015_C0002` | Its reel or a folder | 2 | Others |
//!
//! All text here that is matched has been [folded](super::names::fold).

use std::ops::RangeInclusive;
use std::path::Path;

const SEPARATORS: [char; 5] = ['_', '-', ' ', '.', '/'];
/// Cameras pad their numbers, which tells `A001` from the `M4ROOT` on a card.
const PADDED: RangeInclusive<usize> = 3..=5;
/// People do not.
const TYPED: RangeInclusive<usize> = 1..=5;
/// Blackmagic's month, day, hour and minute.
const STAMP_DIGITS: usize = 8;

/// A camera's letters and a card's number, however they were padded. The letters may be unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Roll {
    camera: String,
    number: u32,
}

/// A clip's place on its roll, and the letter before it, which tells the eyes of a stereo rig apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClipNumber {
    letter: Option<char>,
    number: u32,
}

impl Roll {
    /// Reads a roll that stands alone: `A001`, `A1` or `1`. `A001R1AB` says more, so it must not
    /// match every `A001`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        Self::split(text, TYPED).filter(|(_, rest)| is_end(rest)).map(|(roll, _)| roll)
    }

    /// The roll that starts a name which a camera gave, such as that of a reel or a card's folder.
    pub(super) fn starting(name: &str) -> Option<Self> {
        Self::split(name, PADDED).map(|(roll, _)| roll).filter(Self::has_camera)
    }

    /// Whether a folder of this name can hardly be anything else, as `EP101` and `C300` can.
    pub(super) fn is_unmistakable(&self) -> bool {
        self.camera.len() == 1 && self.number < 100
    }

    fn split(text: &str, digits: RangeInclusive<usize>) -> Option<(Self, &str)> {
        let (camera, rest) = split_run(text, char::is_ascii_alphabetic);
        let (number, rest) = split_number(rest.trim_start_matches(SEPARATORS), digits)?;
        (camera.len() <= 2).then(|| (Self { camera: camera.into(), number }, rest))
    }

    pub(super) fn has_camera(&self) -> bool {
        !self.camera.is_empty()
    }

    /// Takes its letters from a report's Camera column, `B`, `Bcam` or `Cam B`, unless it has its own.
    pub(super) fn on_camera(mut self, camera: &str) -> Self {
        let camera = camera.replace("camera", " ").replace("cam", " ");
        let first = camera.split(SEPARATORS).find(|word| !word.is_empty());
        let letters =
            first.filter(|it| it.len() <= 2 && it.bytes().all(|byte| byte.is_ascii_alphabetic()));
        if !self.has_camera() {
            self.camera = letters.unwrap_or_default().into();
        }
        self
    }

    /// The ways in which a report may give it: with its camera, and without.
    pub(super) fn spellings(self) -> [Self; 2] {
        [Self { camera: String::new(), ..self }, self]
    }
}

impl ClipNumber {
    /// Reads a number that stands alone: `2`, `002` or `C002`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (number, rest) = Self::split(text.trim_start_matches('#'), TYPED)?;
        is_end(rest).then_some(number)
    }

    fn split(text: &str, digits: RangeInclusive<usize>) -> Option<(Self, &str)> {
        let (letters, rest) =
            split_run(text.trim_start_matches(SEPARATORS), char::is_ascii_alphabetic);
        let (number, rest) = split_number(rest, digits)?;
        (letters.len() <= 1).then(|| (Self { letter: letters.chars().next(), number }, rest))
    }

    /// The number that ends a name.
    fn ending(stem: &str) -> Option<Self> {
        let before = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let (number, _) = split_number(&stem[before.len()..], PADDED)?;
        Some(Self { letter: before.ends_with('c').then_some('c'), number })
    }

    /// The ways in which a report may give it: with its letter, and without.
    pub(super) fn spellings(self) -> [Self; 2] {
        [Self { letter: None, ..self }, self]
    }
}

/// Reads a roll and a number with nothing after them: `A001C002`, `A001_C002` or `A1 C2`.
pub(super) fn parse_both(text: &str) -> Option<(Roll, ClipNumber)> {
    let (roll, rest) = Roll::split(text, TYPED).filter(|(roll, _)| roll.has_camera())?;
    // `A1-2` is more likely a scene and a take.
    let is_padded = Roll::starting(text).is_some();
    Some((roll, ClipNumber::parse(rest).filter(|it| is_padded || it.letter.is_some())?))
}

/// What a file's name, without its extension, says of its roll and its number.
pub(super) fn in_file_name(stem: &str) -> (Option<Roll>, Option<ClipNumber>) {
    let both = || {
        let (roll, rest) = Roll::split(stem, PADDED).filter(|(roll, _)| roll.has_camera())?;
        let (digits, after) = split_run(rest.trim_start_matches(SEPARATORS), char::is_ascii_digit);
        let rest = if digits.len() == STAMP_DIGITS { after } else { rest };
        Some((Some(roll), Some(ClipNumber::split(rest, PADDED)?.0)))
    };
    both().unwrap_or_else(|| (None, ClipNumber::ending(stem)))
}

/// The roll that a camera put in a file's name before the clip's number, as it is written there.
pub fn reel_in_file_name(path: &Path) -> Option<String> {
    let stem = path.file_stem()?.to_string_lossy();
    in_file_name(&stem).0.and_then(|_| written_roll(&stem)).map(Into::into)
}

/// The roll that starts a folder's name, as it is written there, if it can hardly be anything else.
pub fn reel_in_folder_name(name: &str) -> Option<&str> {
    Roll::starting(name).filter(Roll::is_unmistakable).and_then(|_| written_roll(name))
}

fn written_roll(name: &str) -> Option<&str> {
    name.strip_suffix(Roll::split(name, PADDED)?.1)
}

/// A spreadsheet may have made a decimal of a number.
fn is_end(rest: &str) -> bool {
    matches!(rest, "" | ".0")
}

fn split_run(text: &str, is_in_run: fn(&char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|letter| !is_in_run(&letter)).unwrap_or(text.len()))
}

fn split_number(text: &str, digits: RangeInclusive<usize>) -> Option<(u32, &str)> {
    let (number, rest) = split_run(text, char::is_ascii_digit);
    Some((number.parse().ok().filter(|_| digits.contains(&number.len()))?, rest))
}
