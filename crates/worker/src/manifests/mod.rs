//! Media hash lists on drives: finding what they say of each file, and adding to a history.

mod entry;
mod load;
mod tour;
mod tree;
mod write;

pub use self::entry::{Entry, Recorded};
pub use self::tour::{Fault, Met, Tour, is_legacy_manifest};
pub use self::tree::Tree;
pub use self::write::HistoryOptions;
