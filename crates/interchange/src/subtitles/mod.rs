//! SRT and WebVTT.

mod cues;
mod markup;
mod read;
mod telemetry;

pub use self::read::{MAX_SUBTITLE_BYTES, SubtitleClock, SubtitleWord, read_subtitles};
pub use self::telemetry::is_telemetry;
