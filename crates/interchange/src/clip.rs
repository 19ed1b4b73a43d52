//! What an export is told about a clip.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rushes_media::Metadata;

/// A marker or a select, in picture frames from 0. Sound alone counts 25 a second.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// The frame marked, or a select's first.
    pub frame: u64,
    /// A select's last frame, which is part of it; `None` for a marker.
    pub last_frame: Option<u64>,
    /// What was said about it.
    pub text: String,
}

/// A clip with its log.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// Its name, without an extension.
    pub name: String,
    /// Where it is, or was last seen.
    pub path: PathBuf,
    /// The library's word for its state.
    pub status: &'static str,
    /// Its size on disk.
    pub size_bytes: u64,
    /// What its header says.
    pub metadata: Metadata,
    /// Why it could not be read.
    pub error: Option<String>,
    /// Where its proxy is. A chaptered take's is named only by a format that lists the take whole.
    pub proxy: Option<PathBuf>,
    /// A picture of it, which only the HTML report uses.
    pub thumbnail_jpeg: Option<Vec<u8>>,
    /// Stars, up to 5.
    pub rating: Option<u8>,
    /// Its keywords.
    pub keywords: Vec<String>,
    /// Its note.
    pub note: Option<String>,
    /// Scene, Take and the like from a sheet. They beat the header's details of the same name.
    pub fields: BTreeMap<String, String>,
    /// Its markers and selects, in any order.
    pub marks: Vec<Mark>,
}
