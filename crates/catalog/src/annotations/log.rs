//! What people say of a clip. Catalogs store it as JSON, so a field may be added but never renamed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A marker on one frame, or a select from one frame to another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Mark {
    /// Counted from 0.
    pub frame: u64,
    /// A select's last frame, which is part of it.
    #[serde(default)]
    pub last_frame: Option<u64>,
    /// What it says.
    #[serde(default)]
    pub text: String,
}

impl Mark {
    /// No two marks of a clip have the same.
    pub(super) fn place(&self) -> (u64, Option<u64>) {
        (self.frame, self.last_frame)
    }
}

/// One clip's log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Log {
    /// From 1 to 5.
    pub rating: Option<u8>,
    /// In the order in which they were added.
    pub keywords: Vec<String>,
    /// Free text.
    pub note: Option<String>,
    /// Scene, take and the like.
    pub fields: BTreeMap<String, String>,
    /// In order of frame.
    pub marks: Vec<Mark>,
    /// The collections that it is in. One exists for as long as any clip is in it.
    pub collections: Vec<String>,
}
