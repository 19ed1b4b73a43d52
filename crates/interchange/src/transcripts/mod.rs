//! Writing a transcript as SRT, WebVTT or plain text.

mod captions;
mod write;

pub use self::captions::TimedWord;
pub use self::write::TranscriptFormat;
