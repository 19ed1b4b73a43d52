//! Exports for editors, and the reader of logging sheets.
//!
//! Nothing here is async or opens a file. [`export`] turns clips into bytes; [`Sheet::read`] turns
//! bytes into rows, and a [`Matcher`] finds the clip that each row means.

#![forbid(unsafe_code)]

mod cells;
mod clip;
mod clock;
mod export;
mod format;
mod options;
mod sheet;
mod subtitles;
mod transcripts;

pub use clip::{Clip, Mark};
pub use export::{CheckPage, Exported, export, export_with};
pub use format::Format;
pub use options::{ChapterFile, Cut, ExportOptions, SoundPair};
pub use sheet::{Candidate, Encoding, MAX_SHEET_BYTES, Match, Matcher, Row, Sheet, read_sheet};
pub use sheet::{reel_in_file_name, reel_in_folder_name};
pub use subtitles::{
    MAX_SUBTITLE_BYTES, SubtitleClock, SubtitleWord, is_telemetry, read_subtitles,
};
pub use transcripts::{TimedWord, TranscriptFormat};

/// Why a whole export or sheet was refused, as "cause. Remedy".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);
