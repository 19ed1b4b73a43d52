//! What a scan has learnt of one file.

use std::path::PathBuf;

use rushes_media::{FileStamp, Fingerprint, Metadata, ProxyFile};

use crate::ids::{ClipId, SourceId};

/// What was learnt by opening a file.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The source that it is in.
    pub source: SourceId,
    /// Its path inside the source.
    pub path: PathBuf,
    /// The file as it was read.
    pub stamp: FileStamp,
    /// The version of the readers, or 0 to have it read again by the next scan.
    pub reader: u32,
    /// What its content is known by.
    pub fingerprint: Fingerprint,
    /// That of its first file alone, which for one file is the same.
    pub lead: Fingerprint,
    /// The files that go with it, by their paths from its folder.
    pub companions: Vec<PathBuf>,
    /// The paths in the source of its other files, any of which may have been listed by itself.
    pub members: Vec<PathBuf>,
    /// All that its header gave.
    pub metadata: Metadata,
    /// Why it is unreadable.
    pub error: Option<String>,
}

/// A finding, with all else that bears on which clip it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// What its header gave.
    pub finding: Finding,
    /// When its first file was written, from 1970.
    pub written_ns: i64,
    /// How much of that file comes before any zeros that end it.
    pub filled_bytes: u64,
    /// The clips that this file was, at its path, before it had been copied to its end.
    pub completes: Vec<ClipId>,
    /// Its absolute path and its mark, if it is a proxy that Rushes made.
    pub as_proxy: Option<(PathBuf, ProxyFile)>,
    /// The same for each of its companions that is one.
    pub proxies: Vec<(PathBuf, ProxyFile)>,
}

impl From<Finding> for Reading {
    fn from(finding: Finding) -> Self {
        let FileStamp { size_bytes: filled_bytes, modified_ns: written_ns } = finding.stamp;
        let (completes, as_proxy, proxies) = Default::default();
        Self { finding, written_ns, filled_bytes, completes, as_proxy, proxies }
    }
}
