//! What can be asked of an offload.

use std::num::NonZero;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::checks::ChecksumKind;
use crate::proxies::ProxyRequest;

/// What to copy, and where.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OffloadRequest {
    /// The card, or any folder.
    pub source: PathBuf,
    /// The folders that each get a copy of it, in a folder of its name.
    pub destinations: Vec<PathBuf>,
    /// Another name for that folder.
    pub name: Option<String>,
    /// The checksum for the manifests.
    pub checksum: ChecksumKind,
    /// Whether to read the source twice, which exposes a faulty reader or cable.
    pub reread_source: bool,
    /// In place of [`Settings::safe_drives`](crate::Settings::safe_drives). With fewer than this, the job fails.
    pub drives: Option<NonZero<u16>>,
    /// Whether to leave the thumbnails for later, and out of the report.
    pub skip_thumbnails: bool,
    /// The proxies to queue for its clips.
    pub proxies: Option<ProxyRequest>,
    /// Whether to queue their analyses.
    pub analyse: bool,
}
