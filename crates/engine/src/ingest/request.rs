//! What a scan is asked to do, and how far it has got.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use rushes_runtime::Progress;

/// What to scan.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ScanRequest {
    /// Folders and files. With none, every known source.
    pub paths: Vec<PathBuf>,
    /// Whether to stop when the headers are read.
    pub skip_thumbnails: bool,
    /// Whether to try unreadable files again although they have not changed.
    pub reread: bool,
    /// For a scan that watching starts: how long a file must stay the same to be taken.
    pub(crate) settle: Option<Duration>,
    /// Whether it may run again by itself, and so must pass over clips that crash it.
    pub(crate) is_unattended: bool,
}

/// How far a scan has got. It may be read at any time.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ScanProgress {
    /// Video files found and dealt with.
    pub files: Progress,
    /// Thumbnails due and dealt with.
    pub thumbnails: Progress,
    /// Clips that may be copies of others, and have been compared with them.
    pub comparisons: Progress,
    pub(super) opened: AtomicU64,
    pub(super) missing: AtomicU64,
    pub(super) passed_over: AtomicU64,
    pub(super) lost: AtomicU64,
    /// The folders of files that were still growing.
    pub(super) unsettled: Mutex<BTreeSet<PathBuf>>,
}

impl ScanProgress {
    /// Files that were new or changed, and so had to be opened.
    pub fn opened(&self) -> u64 {
        self.opened.load(Relaxed)
    }

    /// Files that are no longer where they were.
    pub fn missing(&self) -> u64 {
        self.missing.load(Relaxed)
    }

    /// Files of other kinds: they are not footage, go with none and are not hidden.
    pub fn passed_over(&self) -> u64 {
        self.passed_over.load(Relaxed)
    }

    /// When it has ended, the copies that its sources have lost, now or before, of clips that lie
    /// elsewhere too.
    pub fn lost(&self) -> u64 {
        self.lost.load(Relaxed)
    }
}
