//! What the stages of one scan share.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rushes_catalog::{ClipId, Source};
use rushes_worker::ErrorKind;
use rushes_worker::storage::WORK_FOLDER;
use tokio::sync::Semaphore;

use super::request::{ScanProgress, ScanRequest};
use crate::error::{Error, Notice, Notify, Result};
use crate::library::{Library, PROXIES, THUMBNAILS};
use crate::sources::{KnownSources, recheck_source};

/// What every stage of one scan shares.
#[derive(Clone, Copy)]
pub(super) struct Scan<'a> {
    pub(super) library: &'a Library,
    pub(super) request: &'a ScanRequest,
    pub(super) progress: &'a ScanProgress,
    pub(super) notify: Notify<'a>,
    pub(super) shared: &'a Shared,
    /// Told of each read in this target that fails.
    pub(super) read_failed: &'a tokio::sync::Notify,
}

pub(super) struct Shared {
    pub(super) known_sources: KnownSources,
    pub(super) turns: Semaphore,
    pub(super) walks_left: AtomicU64,
    /// Copies in several sources get one thumbnail.
    pub(super) thumbnails_queued: Mutex<ClipSet>,
}

/// A bit for each clip, in words by their numbers, so its size does not depend on the library's.
#[derive(Default)]
pub(super) struct ClipSet(BTreeMap<ClipId, u64>);

impl ClipSet {
    /// Whether it is new.
    pub(super) fn insert(&mut self, clip: ClipId) -> bool {
        let (word, bit) = (self.0.entry(clip / 64).or_default(), 1 << (clip % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

impl Scan<'_> {
    /// Whether a real path is among the library's own thumbnails, proxies and working files.
    pub(super) fn is_in_library(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.library.folder);
        inside.is_ok_and(|it| {
            [THUMBNAILS, PROXIES, WORK_FOLDER].iter().any(|own| it.starts_with(own))
        })
    }

    /// Whether a source has gone since its scan began, which is then reported.
    pub(super) async fn has_left(&self, source: &Source) -> Result<bool> {
        let Some(absence) = recheck_source(self.library, source.id).await? else {
            return Ok(false);
        };
        let mut error = absence.into_error().details;
        (error.kind, error.cause) =
            (ErrorKind::Unavailable, format!("the scan is incomplete: {}", error.cause));
        self.fail(error.into());
        Ok(true)
    }

    pub(super) fn end_walk(&self) {
        if self.shared.walks_left.fetch_sub(1, Relaxed) == 1 {
            self.progress.files.complete_discovery();
        }
    }

    pub(super) fn warn(&self, error: Error) {
        self.tell(error.kind(), Notice::Warning(error));
    }

    pub(super) fn fail(&self, error: Error) {
        self.tell(error.kind(), Notice::Failure(error));
    }

    fn tell(&self, kind: ErrorKind, notice: Notice) {
        if kind == ErrorKind::Unavailable {
            self.read_failed.notify_one();
        }
        (self.notify)(notice);
    }
}
