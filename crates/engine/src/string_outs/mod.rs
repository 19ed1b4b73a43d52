//! String-outs: named lists of selects and whole clips, in the order in which they play.

mod contents;
mod editing;
mod times;

pub use self::contents::StringOutContents;
pub use self::times::TimedEntry;
