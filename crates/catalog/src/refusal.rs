//! Why a change to a string-out is refused. Another process may have changed it since it was read.

use crate::ids::{ClipId, EntryId, StringOutId};

/// Why a string-out cannot be changed in some way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StringOutRefusal {
    #[error("there is no string-out {0}")]
    NoStringOut(StringOutId),
    #[error("{name} has no entry {entry}")]
    NoEntry { name: String, entry: EntryId },
    #[error("clip {0} has left the library")]
    NoClip(ClipId),
    #[error("a string-out is called {0}")]
    NameTaken(String),
    #[error("{name} would have {entries} entries, and a string-out has at most {most}")]
    Full { name: String, entries: usize, most: usize },
    #[error("the entry would end before it starts")]
    Backwards,
    #[error("some of the entry's frames are on a part of its take that is missing")]
    PartMissing,
}

impl StringOutRefusal {
    pub(crate) fn remedy(&self) -> &'static str {
        match self {
            Self::NoStringOut(_) => "If it was deleted, undo brings it back",
            Self::NoEntry { .. } => "Look at it again, as it may have been changed elsewhere",
            Self::NoClip(_) => "Choose the clips again",
            Self::NameTaken(_) => "Choose another name",
            Self::Full { .. } => "Add fewer, or start another",
            Self::Backwards => "Give a last frame that is not before the first",
            Self::PartMissing => "Put that part back and scan it, or give both ends",
        }
    }
}
