//! Scanning: bringing the catalog up to date with what is on the drives.
//!
//! ```text
//! walk -> sift (stat, compare with the catalog) -> inspect -> channel(64) -> one writer
//! ```
//!
//! Each source goes through by itself, and its thumbnails follow when all its headers are in.

mod read;
mod roots;
mod walk;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use rushes_catalog::{Catalog, ClipId, Finding, Thumbnail};
use rushes_runtime::{CancellationToken, Progress, lock};
use tokio::sync::{Semaphore, mpsc};

use self::roots::{Errand, Root};
use crate::error::{Notice, Notify, Result};
use crate::{Error, ErrorKind, Library};

const FINDINGS_WAITING: usize = 64;
/// Of sources, and of single files in one.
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
    opened: AtomicU64,
    missing: AtomicU64,
    /// The folders of files that were still growing.
    pub(crate) unsettled: Mutex<BTreeSet<PathBuf>>,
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
    request: &'a ScanRequest,
    progress: &'a ScanProgress,
    notify: Notify<'a>,
    shared: &'a Shared,
    /// Told of each read in this errand that fails.
    trouble: &'a tokio::sync::Notify,
}

struct Shared {
    turns: Semaphore,
    walks_left: AtomicU64,
    /// Copies in several sources get one thumbnail.
    pictured: Mutex<ClipSet>,
}

#[derive(Default)]
struct ClipSet(Vec<bool>);

impl ClipSet {
    /// Whether it is new.
    fn insert(&mut self, clip: ClipId) -> bool {
        self.0.resize(self.0.len().max(clip as usize + 1), false);
        !std::mem::replace(&mut self.0[clip as usize], true)
    }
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
        let notify = &|notice| {
            self.journal_notice(&notice);
            notify(notice);
        };
        let (walks_left, pictured, trouble) = Default::default();
        let shared = &Shared { turns: Semaphore::new(ROOTS_AT_ONCE), walks_left, pictured };
        let scan = Scan { library: self, request, progress, notify, shared, trouble: &trouble };
        if request.reread {
            self.with_catalog(Catalog::forget_failures).await?;
        }
        let errands =
            cancel.run_until_cancelled(scan.errands()).await.transpose()?.unwrap_or_default();
        shared.walks_left.store(errands.len() as u64, Relaxed);
        let run = |errand| async move {
            Scan { trouble: &Default::default(), ..scan }.run(errand, cancel).await
        };
        let found = join_all(errands.into_iter().map(|errand| run(errand).boxed())).await;
        progress.files.complete_discovery();

        let (mut clips, mut seen) = (Vec::new(), ClipSet::default());
        for found in found {
            let mut found = found?;
            found.retain(|clip| seen.insert(clip.id));
            if clips.is_empty() { clips = found } else { clips.append(&mut found) }
        }
        let (opened, missing) = (progress.opened(), progress.missing());
        if opened > 0 {
            cancel.run_until_cancelled(self.follow_copies()).await.transpose()?;
        }
        if request.settle.is_none() || opened + missing > 0 {
            let what = if request.paths.is_empty() {
                "every source".into()
            } else {
                format!("{:?}", request.paths)
            };
            self.journal(format_args!(
                "scanned {what}: {opened} files new or changed, {missing} gone"
            ));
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
            let mut clips = Vec::new();
            for root in roots {
                let under: Arc<std::path::Path> = root.path().into();
                catalog.for_each_clip_under(root.source.id, &root.relative, |id, thumbnail| {
                    clips.push(FoundClip { id, under: Some(under.clone()), thumbnail });
                })?;
            }
            Ok(clips)
        })
        .await
    }
}

impl Scan<'_> {
    async fn run(self, errand: Errand, cancel: &CancellationToken) -> Result<Vec<FoundClip>> {
        let (findings, to_write) = mpsc::channel(FINDINGS_WAITING);
        let read =
            async { cancel.run_until_cancelled(self.read(errand, findings)).await.transpose() };
        let (roots, ()) = tokio::try_join!(read, self.library.write_findings(to_write))?;
        let clips = self.library.clips_in(roots.unwrap_or_default()).await?;
        if !self.request.skip_thumbnails {
            let due = {
                let mut pictured = lock(&self.shared.pictured);
                Vec::from_iter(
                    clips
                        .iter()
                        .filter(|it| pictured.insert(it.id))
                        .map(|it| (it.id, it.thumbnail)),
                )
            };
            let is_unattended = self.request.is_unattended;
            let thumbnails =
                self.library.picture(due, is_unattended, &self.progress.thumbnails, self.notify);
            cancel.run_until_cancelled(thumbnails).await.transpose()?;
        }
        Ok(clips)
    }

    /// Gives the roots that were read, which is none if their source is away or leaves.
    async fn read(self, errand: Errand, findings: mpsc::Sender<Finding>) -> Result<Vec<Root>> {
        let roots = self.roots(errand).await?;
        self.shared.walks_left.fetch_add(roots.len() as u64, Relaxed);
        self.end_walk();
        let Some(first) = roots.first() else { return Ok(roots) };
        let _turn = self.shared.turns.acquire().await;
        let read_all = stream::iter(&roots)
            .map(Ok)
            .try_for_each_concurrent(ROOTS_AT_ONCE, |root| self.read_root(root, &findings))
            .boxed();
        // Without this, every folder of a dead share would have to time out in turn.
        let has_left = async {
            loop {
                self.trouble.notified().await;
                if self.has_left(first).await? {
                    return Result::<_>::Ok(());
                }
            }
        };
        let is_whole = tokio::select! {
            read = read_all => read.map(|()| true)?,
            left = has_left => left.map(|()| false)?,
        };
        Ok(if is_whole { roots } else { Vec::new() })
    }

    /// Whether a root's source has gone since its scan began, which is then reported.
    async fn has_left(&self, root: &Root) -> Result<bool> {
        let Some(absence) = self.library.recheck_source(root.source.id).await? else {
            return Ok(false);
        };
        let reason = format!("the scan is incomplete: {}", absence.into_error().reason());
        self.fail(Error::new(ErrorKind::Unavailable, reason).at(&root.source.root));
        Ok(true)
    }

    fn end_walk(&self) {
        if self.shared.walks_left.fetch_sub(1, Relaxed) == 1 {
            self.progress.files.complete_discovery();
        }
    }

    fn warn(&self, error: Error) {
        self.tell(error.kind(), Notice::Warning(error));
    }

    fn fail(&self, error: Error) {
        self.tell(error.kind(), Notice::Failure(error));
    }

    fn tell(&self, kind: ErrorKind, notice: Notice) {
        if kind == ErrorKind::Unavailable {
            self.trouble.notify_one();
        }
        (self.notify)(notice);
    }
}
