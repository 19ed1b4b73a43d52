//! What a trim is given, and what it gives.

use std::path::PathBuf;

use rushes_media::Metadata;
use serde::{Deserialize, Serialize};

use crate::jobs::excerpts::Excerpts;

/// Some files in one folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrimSpec {
    /// What each holds, handles included.
    pub excerpts: Excerpts,
    /// Where they go.
    #[serde(with = "crate::serde_path")]
    pub folder: PathBuf,
}

/// One file that has been verified.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trimmed {
    /// Where it is.
    #[serde(with = "crate::serde_path")]
    pub path: PathBuf,
    /// The frame of its clip that it starts with.
    pub first_frame: u64,
    /// The one that it ends with.
    pub last_frame: u64,
    /// Whether its pictures are the source's own, and were not encoded again.
    pub is_copy: bool,
    /// Whether it was there already.
    pub existed: bool,
    /// What its header says.
    pub metadata: Metadata,
    /// How long each of its frames lasts, unless they are evenly spaced.
    pub durations_us: Option<Vec<u64>>,
    /// The ways in which it differs from its source.
    pub warnings: Vec<String>,
}
