//! Taking jobs from the catalog and seeing them through.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use rushes_catalog::jobs::{BatchId, Ending, Job, Kind, MOST_CRASHES, Stage, Taker};
use rushes_catalog::{Catalog, Status};
use rushes_runtime::{CancellationToken, lock, spawn_local_io};

use super::Queue;
use super::status::Meter;
use crate::error::Result;
use crate::library::GLANCE;
use crate::proxy::Monitor;
use crate::{Error, Library, ProxyOutcome, ScanProgress, drives, webhook};

/// How often a worker looks for what other processes have done.
const TICK: Duration = Duration::from_millis(500);
const SCANS_AT_ONCE: usize = 4;
/// Less than this is other programs' coming and going.
const FREED_BYTES: u64 = 1 << 20;
/// Room may have been made just before it was measured, and a quota does not show as room at all.
const RETRY_FULL_DISK_AFTER: Duration = Duration::from_secs(300);

/// What one worker is to do.
pub(super) struct Shift<'a> {
    pub(super) kind: Kind,
    /// A batch of its own, in place of the jobs that any process may take.
    pub(super) batch: Option<BatchId>,
    pub(super) ends_when_idle: bool,
    pub(super) report: &'a (dyn Fn(ProxyOutcome) + Sync),
    pub(super) cancel: CancellationToken,
}

/// What a running job shares with the queue.
pub(super) struct Run {
    pub(super) cancel: CancellationToken,
    pub(super) scan: ScanProgress,
    pub(super) proxy: Monitor,
    pub(super) meter: Mutex<Meter>,
}

/// Why the queue has paused itself.
pub(super) struct FullDisk {
    pub(super) error: Error,
    folder: PathBuf,
    free_bytes: u64,
    since: Instant,
}

/// Gives a worker's jobs back however it ends, so that stopping is not taken for a crash.
struct Release<'a>(&'a Library, &'a Taker);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        let _ = self.0.catalog.release_jobs(self.1);
    }
}

impl Queue {
    /// An error is the library's.
    pub(super) async fn work(&self, shift: &Shift<'_>) -> Result<()> {
        let (library, scratch) = (&self.library, self.library.engine.scratch().await?);
        let taker = Taker { owner: scratch.name(), kind: shift.kind, batch: shift.batch };
        let (_release, mut wake) = (Release(library, &taker), self.wake.subscribe());
        let (mut running, mut tick) = (FuturesUnordered::new(), tokio::time::interval(TICK));
        tick.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        // An earlier shift that the library failed may have been unable to give its jobs back.
        if shift.batch.is_none() {
            let taker = taker.clone();
            library.with_catalog(move |catalog| catalog.release_jobs(&taker)).await?;
        }
        self.look_around().await?;
        while !shift.cancel.is_cancelled() {
            while self.has_room(shift.kind, running.len())
                && let Some((job, jobs_left)) = self.claim(&taker, running.len()).await?
            {
                running.push(self.see_through(job, jobs_left, shift).boxed());
            }
            if shift.ends_when_idle && running.is_empty() && self.jobs_waiting(&taker).await? == 0 {
                break;
            }
            tokio::select! {
                Some(ended) = running.next() => ended?,
                _ = wake.changed() => self.stop_cancelled().await?,
                _ = tick.tick() => self.look_around().await?,
                () = shift.cancel.cancelled() => {}
            }
        }
        while let Some(ended) = running.next().await {
            ended?;
        }
        Ok(())
    }

    fn has_room(&self, kind: Kind, running: usize) -> bool {
        match kind {
            Kind::Scan => running < SCANS_AT_ONCE,
            Kind::Proxy => running < self.library.engine.threads() && !*self.paused.borrow(),
        }
    }

    /// The next job, and how many will share the cores with it, itself included.
    async fn claim(&self, taker: &Taker, running: usize) -> Result<Option<(Job, usize)>> {
        let owned = taker.clone();
        Ok(match self.library.with_catalog(move |catalog| catalog.claim_job(&owned)).await? {
            Some(job) if job.crashes > 0 => Some((job, 1)),
            Some(job) => Some((job, 1 + running + self.jobs_waiting(taker).await?)),
            None => None,
        })
    }

    async fn jobs_waiting(&self, taker: &Taker) -> Result<usize> {
        let (taker, enough) = (taker.clone(), self.library.engine.threads() as u32);
        self.library.with_catalog(move |catalog| catalog.jobs_waiting(&taker, enough)).await
    }

    async fn see_through(&self, job: Job, jobs_left: usize, shift: &Shift<'_>) -> Result<()> {
        let run = Arc::new(Run {
            cancel: shift.cancel.child_token(),
            scan: ScanProgress::default(),
            proxy: Monitor::new(self.paused.subscribe()),
            meter: Mutex::default(),
        });
        lock(&self.runs).insert(job.id, run.clone());
        let ending = match job.kind {
            Kind::Scan => self.scan(&job, &run).await,
            Kind::Proxy => self.proxy(&job, &run, jobs_left, shift).await,
        };
        lock(&self.runs).remove(&job.id);
        let is_held = matches!(ending, Ending::At(Stage::Held, _));
        self.library.with_catalog(move |catalog| catalog.end_job(job.id, &ending)).await?;
        // Its drive may have come back just before it began to wait.
        if is_held
            && super::order::absent_drive(&job.order).is_none()
            && let Some(clip) = self.library.clips(job.clip.as_slice()).await?.first()
            && clip.location().status == Status::Online
        {
            self.library.with_catalog(Catalog::release_held_jobs).await?;
        }
        Ok(())
    }

    async fn look_around(&self) -> Result<()> {
        self.recover().await?;
        self.stop_cancelled().await?;
        self.report_batches().await?;
        let full =
            lock(&self.full_disk).as_ref().map(|it| (it.folder.clone(), it.free_bytes, it.since));
        if let Some((folder, before, since)) = full
            && (since.elapsed() > RETRY_FULL_DISK_AFTER
                || self.free_bytes(folder).await > before + FREED_BYTES)
        {
            self.set_paused(false);
        }
        Ok(())
    }

    /// Puts back the jobs of processes that have died.
    pub(super) async fn recover(&self) -> Result<()> {
        for owner in self.library.with_catalog(Catalog::job_owners).await? {
            let (workspace, name) = (self.library.engine.workspace.clone(), owner.clone());
            if spawn_local_io(move || workspace.is_in_use(&name)).await {
                continue;
            }
            self.library.journal("a process has died, and its jobs are back in the queue");
            self.library.clear_abandoned_work().await?;
            let reason = format!(
                "Rushes has died {MOST_CRASHES} times while working on this, so it was set aside. \
                 Retry it to try again"
            );
            self.library.with_catalog(move |catalog| catalog.recover_jobs(&owner, &reason)).await?;
        }
        Ok(())
    }

    async fn stop_cancelled(&self) -> Result<()> {
        for id in self.library.with_catalog(Catalog::jobs_to_stop).await? {
            lock(&self.runs).get(&id).inspect(|run| run.cancel.cancel());
        }
        Ok(())
    }

    pub(super) async fn report_batches(&self) -> Result<()> {
        let reason = self.pause_reason();
        let report = move |catalog: &Catalog| {
            catalog.report_batches(reason.is_some(), |it| {
                webhook::batch_message(it, reason.as_deref())
            })
        };
        self.library.with_catalog(report).await.map(drop)
    }

    pub(super) fn pause_reason(&self) -> Option<String> {
        lock(&self.full_disk).as_ref().map(|full| full.error.reason().into())
    }

    /// Pauses until a person resumes, or the disk that holds a folder shows more room than now. One
    /// that does not answer shows none.
    pub(super) async fn stop_for_room(&self, error: Error, folder: PathBuf) {
        let free_bytes = self.free_bytes(folder.clone()).await;
        *lock(&self.full_disk) =
            Some(FullDisk { error, folder, free_bytes, since: Instant::now() });
        self.paused.send_replace(true);
    }

    async fn free_bytes(&self, folder: PathBuf) -> u64 {
        let drive = self.library.engine.drive_of(&folder);
        let free = drive.run_within(GLANCE, move || drives::free_bytes(&folder)).await;
        free.ok().flatten().unwrap_or(0)
    }
}
