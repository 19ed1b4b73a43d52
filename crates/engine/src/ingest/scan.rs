//! A scan from start to end.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use rushes_catalog::{Catalog, NamedCopy, SourceId, Thumbnail};
use rushes_runtime::{CancellationToken, lock};
use tokio::sync::{Semaphore, mpsc};

use super::arrivals::settle_arrivals;
use super::context::{ClipSet, Scan, Shared};
use super::leftovers::delete_leftovers;
use super::request::{ScanProgress, ScanRequest};
use super::roots::{Root, ScanTarget};
use super::write::{FINDINGS_WAITING, Found, write_findings};
use crate::copies::compare_doubtful;
use crate::error::{Notify, Result};
use crate::library::{FoundClip, Library};
use crate::sources::{KnownSources, follow_copies};
use crate::subtitles::refresh_subtitles;
use crate::thumbnails::make_due_thumbnails;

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
        let (known_sources, turns) = (KnownSources::of(self).await?, Semaphore::new(ROOTS_AT_ONCE));
        let shared = &Shared { known_sources, turns, walks_left, thumbnails_queued };
        let scan =
            Scan { library: self, request, progress, notify, shared, read_failed: &read_failed };
        if request.reread && request.paths.is_empty() {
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

        let (mut roots, mut clips) = (Vec::new(), Vec::new());
        for outcome in found {
            let (own_roots, mut found) = outcome?;
            roots.extend(own_roots);
            if clips.is_empty() { clips = found } else { clips.append(&mut found) }
        }
        let clips =
            cancel.run_until_cancelled(scan.finish(roots, clips).boxed()).await.transpose()?;
        let (opened, missing) = (progress.opened(), progress.missing());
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
        Ok(clips.filter(|_| !cancel.is_cancelled()).unwrap_or_default())
    }
}

impl Scan<'_> {
    async fn run(
        self,
        target: ScanTarget,
        cancel: &CancellationToken,
    ) -> Result<(Vec<Root>, Vec<FoundClip>)> {
        let (findings, to_write) = mpsc::channel(FINDINGS_WAITING);
        let read =
            async { cancel.run_until_cancelled(self.read(target, findings)).await.transpose() };
        let (roots, ()) = tokio::try_join!(read, write_findings(self.library, to_write))?;
        let roots = roots.unwrap_or_default();
        let clips = clips_in(self.library, roots.clone()).await?;
        cancel.run_until_cancelled(self.make_thumbnails(&clips)).await.transpose()?;
        Ok((roots, clips))
    }

    async fn make_thumbnails(self, clips: &[FoundClip]) -> Result<()> {
        if self.request.skip_thumbnails {
            return Ok(());
        }
        let due = {
            let mut queued = lock(&self.shared.thumbnails_queued);
            Vec::from_iter(
                clips.iter().filter(|it| queued.insert(it.id)).map(|it| (it.id, it.thumbnail)),
            )
        };
        let (is_unattended, progress) = (self.request.is_unattended, &self.progress.thumbnails);
        make_due_thumbnails(self.library, due, is_unattended, progress, self.notify).await
    }

    /// What needs every target to have been read. Returns their clips as they are then, each once.
    async fn finish(self, roots: Vec<Root>, mut clips: Vec<FoundClip>) -> Result<Vec<FoundClip>> {
        let (library, sources) =
            (self.library, Vec::from_iter(roots.iter().map(|it| it.source.id)));
        let has_compared =
            compare_doubtful(library, &sources, &self.progress.comparisons, self.notify).await?;
        // One target's clip may have become part of another's.
        if delete_leftovers(library).await? || has_compared {
            clips = clips_in(library, roots).await?;
            *lock(&self.shared.thumbnails_queued) = ClipSet::default();
            self.make_thumbnails(&Vec::from_iter(
                clips.iter().filter(|it| it.thumbnail == Thumbnail::Pending).cloned(),
            ))
            .await?;
        }
        if self.progress.opened() > 0 {
            follow_copies(library).await?;
        }
        settle_arrivals(library).await?;
        let lost = library.with_catalog(Catalog::lost_copies_by_source).await?;
        let here = lost.into_iter().filter(|(source, _)| sources.contains(source));
        self.progress.lost.store(here.map(|(_, count)| count as u64).sum(), Relaxed);
        refresh_subtitles(library, &clips, self.request.reread, self.notify).await?;
        let mut seen = ClipSet::default();
        clips.retain(|clip| seen.insert(clip.id));
        // The app looks at proxies on a timer of its own.
        if self.request.settle.is_none() {
            library.check_proxies(Some(&Vec::from_iter(clips.iter().map(|it| it.id)))).await?;
        }
        Ok(clips)
    }

    /// Gives the roots that were read, which is none if their source is away, leaves or is removed.
    async fn read(self, target: ScanTarget, findings: mpsc::Sender<Found>) -> Result<Vec<Root>> {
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
        if library.with_catalog(move |catalog| catalog.source(source)).await?.is_none() {
            return Ok(());
        }
    }
}

async fn clips_in(library: &Library, roots: Vec<Root>) -> Result<Vec<FoundClip>> {
    library
        .with_catalog(move |catalog| {
            let mut clips = Vec::new();
            for root in roots {
                let copy = NamedCopy::new(Some(root.source.id), Some(root.path().into()));
                catalog.for_each_clip_under(root.source.id, &root.relative, |id, thumbnail| {
                    clips.push(FoundClip { id, copy: copy.clone(), thumbnail });
                })?;
            }
            Ok(clips)
        })
        .await
}
