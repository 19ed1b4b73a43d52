//! A scan from start to end, and its one writer.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use rushes_catalog::{Catalog, Finding, SourceId};
use rushes_runtime::{CancellationToken, lock};
use tokio::sync::{Semaphore, mpsc};

use super::context::{ClipSet, Scan, Shared};
use super::request::{ScanProgress, ScanRequest};
use super::roots::{Root, ScanTarget};
use super::thumbnails::make_due_thumbnails;
use crate::error::{Notify, Result};
use crate::library::{FoundClip, Library};
use crate::sources::follow_copies;

const FINDINGS_WAITING: usize = 64;
/// Of sources, and of single files in one.
const ROOTS_AT_ONCE: usize = 8;
const REMOVAL_CHECK: Duration = Duration::from_millis(500);

impl Library {
    /// Scans, and returns each clip that is now at or under the paths, once.
    ///
    /// A file or folder that fails is a [`Notice`](crate::Notice), and the rest goes on. When
    /// `cancel` fires, what has been read is committed, nothing is marked missing, and no clips are
    /// returned.
    pub async fn scan(
        &self,
        request: &ScanRequest,
        progress: &ScanProgress,
        notify: Notify<'_>,
        cancel: &CancellationToken,
    ) -> Result<Vec<FoundClip>> {
        let notify = &|notice| {
            self.log_notice(&notice);
            notify(notice);
        };
        let (walks_left, thumbnails_queued, read_failed) = Default::default();
        let shared =
            &Shared { turns: Semaphore::new(ROOTS_AT_ONCE), walks_left, thumbnails_queued };
        let scan =
            Scan { library: self, request, progress, notify, shared, read_failed: &read_failed };
        if request.reread {
            self.with_catalog(Catalog::forget_failures).await?;
        }
        let targets =
            cancel.run_until_cancelled(scan.targets()).await.transpose()?.unwrap_or_default();
        shared.walks_left.store(targets.len() as u64, Relaxed);
        let run = |target| async move {
            Scan { read_failed: &Default::default(), ..scan }.run(target, cancel).await
        };
        let found = join_all(targets.into_iter().map(|target| run(target).boxed())).await;
        progress.files.complete_discovery();

        let (mut clips, mut seen) = (Vec::new(), ClipSet::default());
        for found in found {
            let mut found = found?;
            found.retain(|clip| seen.insert(clip.id));
            if clips.is_empty() { clips = found } else { clips.append(&mut found) }
        }
        let (opened, missing) = (progress.opened(), progress.missing());
        if opened > 0 {
            cancel.run_until_cancelled(follow_copies(self)).await.transpose()?;
        }
        if request.settle.is_none() || opened + missing > 0 {
            let what = if request.paths.is_empty() {
                "every source".into()
            } else {
                format!("{:?}", request.paths)
            };
            self.log(|| {
                tracing::info!("scanned {what}: {opened} files new or changed, {missing} gone")
            });
        }
        Ok(if cancel.is_cancelled() { Vec::new() } else { clips })
    }
}

impl Scan<'_> {
    async fn run(self, target: ScanTarget, cancel: &CancellationToken) -> Result<Vec<FoundClip>> {
        let (findings, to_write) = mpsc::channel(FINDINGS_WAITING);
        let read =
            async { cancel.run_until_cancelled(self.read(target, findings)).await.transpose() };
        let (roots, ()) = tokio::try_join!(read, write_findings(self.library, to_write))?;
        let clips = clips_in(self.library, roots.unwrap_or_default()).await?;
        if !self.request.skip_thumbnails {
            let due = {
                let mut thumbnails_queued = lock(&self.shared.thumbnails_queued);
                Vec::from_iter(
                    clips
                        .iter()
                        .filter(|it| thumbnails_queued.insert(it.id))
                        .map(|it| (it.id, it.thumbnail)),
                )
            };
            let is_unattended = self.request.is_unattended;
            let thumbnails = make_due_thumbnails(
                self.library,
                due,
                is_unattended,
                &self.progress.thumbnails,
                self.notify,
            );
            cancel.run_until_cancelled(thumbnails).await.transpose()?;
        }
        Ok(clips)
    }

    /// Gives the roots that were read, which is none if their source is away, leaves or is removed.
    async fn read(self, target: ScanTarget, findings: mpsc::Sender<Finding>) -> Result<Vec<Root>> {
        let roots = self.roots(target).await?;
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
                self.read_failed.notified().await;
                if self.has_left(&first.source).await? {
                    return Result::<_>::Ok(());
                }
            }
        };
        let is_whole = tokio::select! {
            read = read_all => read.map(|()| true)?,
            left = has_left => left.map(|()| false)?,
            removed = until_removed(self.library, first.source.id) => removed.map(|()| false)?,
        };
        Ok(if is_whole { roots } else { Vec::new() })
    }
}

/// Any process may remove a source.
async fn until_removed(library: &Library, source: SourceId) -> Result<()> {
    loop {
        tokio::time::sleep(REMOVAL_CHECK).await;
        if library.with_catalog(Catalog::sources).await?.iter().all(|it| it.id != source) {
            return Ok(());
        }
    }
}

/// Commits whatever has arrived, so batches grow by themselves when the writer falls behind.
async fn write_findings(library: &Library, mut findings: mpsc::Receiver<Finding>) -> Result<()> {
    let mut batch = Vec::new();
    while findings.recv_many(&mut batch, FINDINGS_WAITING).await > 0 {
        batch = library.with_catalog(move |catalog| catalog.record(&batch).map(|()| batch)).await?;
        batch.clear();
    }
    Ok(())
}

async fn clips_in(library: &Library, roots: Vec<Root>) -> Result<Vec<FoundClip>> {
    library
        .with_catalog(move |catalog| {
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
