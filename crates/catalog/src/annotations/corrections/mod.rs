//! A reel, timecode or date that stands in for the one in a clip's header.

mod date;
mod labels;
mod request;
mod stored;
mod timecode;

pub use self::labels::ClipLabels;
pub use self::request::Correction;
pub(crate) use self::stored::Corrections;
