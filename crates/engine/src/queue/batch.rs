//! Running jobs to their end, as a command does.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rushes_catalog::Catalog;
use rushes_catalog::jobs::{BatchId, Kind, Stage};
use rushes_runtime::{CancellationToken, Progress, heartbeat, lock};

use super::worker::Shift;
use super::{Queue, order};
use crate::error::Result;
use crate::{FoundClip, Library, ProxyOutcome, ProxyRequest};

/// What a batch's progress counts each clip as, so that a long one moves the bar.
pub const STEPS_PER_PROXY: u64 = 1000;

impl Library {
    /// Makes a proxy of each clip that lacks one, and reports each as it ends.
    ///
    /// The jobs are in the queue, where those that are not done stay: if their drive is away, if
    /// the future is dropped, or if the disk fills, which is an error.
    pub async fn make_proxies(
        &self,
        clips: &[FoundClip],
        request: &ProxyRequest,
        progress: &Progress,
        report: &(dyn Fn(ProxyOutcome) + Sync),
    ) -> Result<()> {
        let (queue, scratch) = (Queue::new(self.clone()), self.engine.scratch().await?);
        let (order, webhook, clips) =
            (order::for_proxies(request.clone())?, queue.webhook(), clips.to_vec());
        queue.recover().await?;
        let add = move |catalog: &Catalog| {
            let clips = clips.iter().map(|clip| (clip.id, clip.under.as_deref()));
            catalog.add_proxy_jobs(&order, webhook.as_deref(), Some(&scratch.name()), clips)
        };
        let added = self.with_catalog(add).await?;
        progress.add_found(added.jobs as u64 * STEPS_PER_PROXY);
        queue.drain_proxies(Some(added.batch), progress, report).await?;
        // Their results have been reported.
        self.with_catalog(move |catalog| catalog.clear_jobs(Some(added.batch))).await
    }
}

impl Queue {
    /// Runs the jobs that are waiting until none is left that can run. A full disk is an error.
    pub async fn drain(
        &self,
        progress: &Progress,
        report: &(dyn Fn(ProxyOutcome) + Sync),
    ) -> Result<()> {
        self.library.with_catalog(Catalog::release_held_jobs).await?;
        let cancel = CancellationToken::new();
        self.work(&Shift { kind: Kind::Scan, batch: None, ends_when_idle: true, report, cancel })
            .await?;
        let counts = self.library.with_catalog(|catalog| catalog.queue_overview(0)).await?.proxies;
        progress
            .add_found(counts.get(&Stage::Waiting).map_or(0, |&it| it as u64) * STEPS_PER_PROXY);
        self.drain_proxies(None, progress, report).await
    }

    async fn drain_proxies(
        &self,
        batch: Option<BatchId>,
        progress: &Progress,
        report: &(dyn Fn(ProxyOutcome) + Sync),
    ) -> Result<()> {
        progress.complete_discovery();
        let (ended, mut paused) = (AtomicU64::new(0), self.paused.subscribe());
        let report = &|outcome| {
            ended.fetch_add(1, Relaxed);
            report(outcome);
        };
        let publish = || {
            let running: u64 =
                lock(&self.runs).values().map(|it| u64::from(it.proxy.steps.load(Relaxed))).sum();
            let steps = ended.load(Relaxed) * STEPS_PER_PROXY + running;
            progress.add_done(steps.saturating_sub(progress.snapshot().done));
        };
        let cancel = CancellationToken::new();
        let shift = Shift { kind: Kind::Proxy, batch, ends_when_idle: true, report, cancel };
        tokio::select! {
            outcome = heartbeat(self.work(&shift), publish) => outcome?,
            _ = paused.changed() => {}
        }
        self.report_batches().await?;
        lock(&self.full_disk).take().map_or(Ok(()), |full| Err(full.error))
    }
}
