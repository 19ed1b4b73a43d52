//! Scanning: bringing the catalog up to date with what is on the drives.
//!
//! ```text
//! walk -> sift (stat, compare with the catalog) -> inspect -> channel(64) -> one writer
//! ```
//!
//! Thumbnails follow when every header is in.

mod read;
mod roots;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use rushes_catalog::{Catalog, ClipId, Finding, Thumbnail};
use rushes_runtime::{CancellationToken, Progress};
use tokio::sync::mpsc;

use self::roots::Root;
use crate::Library;
use crate::error::{Notice, Notify, Result};

const FINDINGS_WAITING: usize = 64;
/// Enough that a dead drive does not hold up the rest.
const ROOTS_AT_ONCE: usize = 8;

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
}

/// How far a scan has got. It may be read at any time.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ScanProgress {
    /// Video files found and dealt with.
    pub files: Progress,
    /// Thumbnails due and dealt with.
    pub thumbnails: Progress,
    opened: AtomicU64,
    missing: AtomicU64,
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
}

/// What every stage of one scan shares.
#[derive(Clone, Copy)]
struct Scan<'a> {
    library: &'a Library,
    progress: &'a ScanProgress,
    notify: Notify<'a>,
}

/// A clip that a scan came across, and the path that it was found under.
#[derive(Clone, Debug)]
pub struct FoundClip {
    /// Its number.
    pub id: ClipId,
    pub(crate) under: Option<Arc<std::path::Path>>,
    pub(crate) thumbnail: Thumbnail,
}

impl From<ClipId> for FoundClip {
    fn from(id: ClipId) -> Self {
        Self { id, under: None, thumbnail: Thumbnail::Pending }
    }
}

impl Library {
    /// Scans, and returns each clip that is now at or under the paths, once.
    ///
    /// A file or folder that fails is a [`Notice`], and the rest goes on. When `cancel` fires, what
    /// has been read is committed, nothing is marked missing, and no clips are returned.
    pub async fn scan(
        &self,
        request: &ScanRequest,
        progress: &ScanProgress,
        notify: Notify<'_>,
        cancel: &CancellationToken,
    ) -> Result<Vec<FoundClip>> {
        let scan = Scan { library: self, progress, notify };
        let (findings, to_write) = mpsc::channel(FINDINGS_WAITING);
        let read = async move {
            if request.reread {
                self.with_catalog(Catalog::forget_failures).await?;
            }
            let roots = scan.roots(&request.paths).await?;
            let walks_left = AtomicU64::new(roots.len() as u64);
            let read_one = |root| scan.read_root(root, &findings, &walks_left);
            stream::iter(&roots)
                .map(Ok)
                .try_for_each_concurrent(ROOTS_AT_ONCE, read_one)
                .boxed()
                .await?;
            Result::<_>::Ok(roots)
        };
        let read = async { cancel.run_until_cancelled(read).await.transpose() };
        let (Some(roots), ()) = tokio::try_join!(read, self.write_findings(to_write))? else {
            return Ok(Vec::new());
        };
        progress.files.complete_discovery();

        let clips = self.clips_in(roots).await?;
        if !request.skip_thumbnails {
            let thumbnails = self.make_thumbnails(&clips, &progress.thumbnails, notify);
            cancel.run_until_cancelled(thumbnails).await.transpose()?;
        }
        Ok(if cancel.is_cancelled() { Vec::new() } else { clips })
    }

    /// Commits whatever has arrived, so batches grow by themselves when the writer falls behind.
    async fn write_findings(&self, mut findings: mpsc::Receiver<Finding>) -> Result<()> {
        let mut batch = Vec::new();
        while findings.recv_many(&mut batch, FINDINGS_WAITING).await > 0 {
            batch =
                self.with_catalog(move |catalog| catalog.record(&batch).map(|()| batch)).await?;
            batch.clear();
        }
        Ok(())
    }

    async fn clips_in(&self, roots: Vec<Root>) -> Result<Vec<FoundClip>> {
        self.with_catalog(move |catalog| {
            let (mut clips, mut seen) = (Vec::new(), Vec::new());
            for root in roots {
                let under: Arc<std::path::Path> = root.path().into();
                catalog.for_each_clip_under(root.source.id, &root.relative, |id, thumbnail| {
                    seen.resize(seen.len().max(id as usize + 1), false);
                    if !std::mem::replace(&mut seen[id as usize], true) {
                        clips.push(FoundClip { id, under: Some(under.clone()), thumbnail });
                    }
                })?;
            }
            Ok(clips)
        })
        .await
    }
}

impl Scan<'_> {
    fn warn(&self, error: crate::Error) {
        (self.notify)(Notice::Warning(error));
    }

    fn fail(&self, error: crate::Error) {
        (self.notify)(Notice::Failure(error));
    }
}
