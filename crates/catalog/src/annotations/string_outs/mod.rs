//! String-outs: named lists of selects and whole clips, in the order in which they play.
//!
//! `formats/8.sql` says how their versions make each change one that can be undone.

mod editing;
mod following;
mod positions;
mod reading;
mod span;
mod versions;

pub use self::editing::{MOST_ENTRIES, NewEntry, StringOutChange, StringOutEdit};
pub(crate) use self::following::{follow_copy, hand_over, has_entries, rescue};
pub(crate) use self::reading::having;
pub use self::reading::{Entry, StringOut};
pub use self::span::Gap;
