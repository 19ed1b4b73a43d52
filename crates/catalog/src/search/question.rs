//! What a term can ask about what is said or seen.

use std::sync::Arc;

use crate::ids::ClipId;

/// Words to look for in what is said.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phrase {
    /// As it was typed.
    pub text: String,
    /// Whether its last word may be only the start of one.
    pub is_unfinished: bool,
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self { text, is_unfinished: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Question {
    Says(Phrase),
    Shows(String),
    HasTranscript,
    IsAnalysed,
}

/// The clips that pass, in order. Until the question has been put, none does.
pub(crate) type Answer = Arc<[ClipId]>;
