//! The queue: scans and proxies that can be watched, paused, cancelled and retried.
//!
//! Jobs live in the catalog, where every process on the library sees them. A [`Queue`] is one
//! process's hand in them.

mod batch;
mod order;
mod perform;
mod status;
mod worker;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rushes_catalog::ClipId;
use rushes_catalog::jobs::Kind;
use rushes_runtime::{AppTasks, lock};
use tokio::sync::watch;

pub use self::batch::STEPS_PER_PROXY;
use self::perform::StoppedScan;
pub use self::status::{JobInfo, JobKind, JobState, QueueStatus};
use self::worker::{FullDisk, Run, Shift};
use crate::error::Result;
use crate::{Error, ErrorKind, Library, ProxyRequest, watch as watching};

/// A job's number. Later jobs have higher ones.
pub type JobId = rushes_catalog::jobs::JobId;

const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Runs a library's jobs in order, as far as the budgets allow. Clones share it.
#[derive(Clone)]
pub struct Queue {
    pub(crate) library: Library,
    paused: watch::Sender<bool>,
    full_disk: Arc<Mutex<Option<FullDisk>>>,
    /// Saves the workers waiting for their next look at the catalog.
    wake: watch::Sender<()>,
    /// The jobs that this process is running.
    runs: Arc<Mutex<HashMap<JobId, Arc<Run>>>>,
    stopped_scan: Arc<Mutex<Option<StoppedScan>>>,
}

impl Queue {
    /// For looking at the jobs and steering them. It runs none.
    pub fn new(library: Library) -> Self {
        let (paused, full_disk, wake, runs, stopped_scan) = Default::default();
        Self { library, paused, full_disk, wake, runs, stopped_scan }
    }

    /// Until `tasks` shuts down, runs the jobs, those left by earlier runs too, follows drives
    /// as they come and go, watches the sources and delivers the webhook's messages.
    pub fn start(library: Library, tasks: &AppTasks) -> Self {
        let queue = Self::new(library);
        for kind in [Kind::Scan, Kind::Proxy] {
            let queue = queue.clone();
            tasks.spawn_cancellable(|cancel| async move {
                let shift =
                    Shift { kind, batch: None, ends_when_idle: false, report: &drop, cancel };
                // A library that cannot be written to now may be later.
                while let Err(error) = queue.work(&shift).await {
                    queue.library.journal(&error);
                    if error.is_disk_full() {
                        queue.stop_for_room(error, queue.library.folder.to_path_buf()).await;
                    }
                    shift.cancel.run_until_cancelled(tokio::time::sleep(RETRY_AFTER)).await;
                    if shift.cancel.is_cancelled() {
                        break;
                    }
                }
            });
        }
        tasks.spawn_cancellable(|cancel| {
            cancel.run_until_cancelled_owned(watching::keep(queue.clone()))
        });
        queue
    }

    /// Adds a scan of some absolute paths, or with none, of every source.
    pub async fn add_scan(&self, paths: Vec<PathBuf>) -> Result<JobId> {
        self.add_scan_after(paths, None).await
    }

    /// With `settle`, it is one that nobody asked for, and takes files that stay the same so long.
    pub(crate) async fn add_scan_after(
        &self,
        paths: Vec<PathBuf>,
        settle: Option<Duration>,
    ) -> Result<JobId> {
        let order = order::for_scan(paths, settle);
        self.steer(move |catalog| catalog.add_scan_job(&order, settle.is_none())).await
    }

    /// Adds a proxy job for each clip that has no such job unfinished, and says how many that was.
    pub async fn add_proxies(&self, clips: Vec<ClipId>, request: ProxyRequest) -> Result<usize> {
        let (order, webhook) = (order::for_proxies(request)?, self.webhook());
        let clips = clips.into_iter().map(|clip| (clip, None));
        let add = move |it: &rushes_catalog::Catalog| {
            it.add_proxy_jobs(&order, webhook.as_deref(), None, clips)
        };
        Ok(self.steer(add).await?.jobs)
    }

    /// Cancels a job, or all of them. What a scan has found stays; a proxy's FFmpeg is ended.
    pub async fn cancel(&self, id: Option<JobId>) -> Result<()> {
        self.check_job(id).await?;
        self.steer(move |catalog| catalog.cancel_jobs(id)).await
    }

    /// Queues again a job that failed or was cancelled, or every job that failed.
    pub async fn retry(&self, id: Option<JobId>) -> Result<()> {
        self.check_job(id).await?;
        self.steer(move |catalog| catalog.retry_jobs(id)).await
    }

    /// Forgets the jobs that have ended.
    pub async fn clear_finished(&self) -> Result<()> {
        self.report_batches().await?;
        self.steer(|catalog| catalog.clear_jobs(None)).await
    }

    /// Stops this process's proxies where they are, FFmpeg included, or lets them go on.
    pub fn set_paused(&self, paused: bool) {
        *lock(&self.full_disk) = None;
        self.paused.send_replace(paused);
        self.wake.send_replace(());
    }

    /// Sets the cores that background work may take.
    pub fn set_threads(&self, threads: std::num::NonZero<usize>) {
        self.library.engine.set_threads(threads.get());
        self.wake.send_replace(());
    }

    fn webhook(&self) -> Option<String> {
        self.library.engine.settings.webhook.clone().map(|webhook| webhook.0)
    }

    async fn check_job(&self, id: Option<JobId>) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        let job = self.library.with_catalog(move |catalog| catalog.job(id)).await?;
        job.map(drop).ok_or_else(|| Error::new(ErrorKind::Unknown, format!("there is no job {id}")))
    }

    async fn steer<T: Send + 'static>(
        &self,
        change: impl FnOnce(&rushes_catalog::Catalog) -> Result<T, rushes_catalog::Error>
        + Send
        + 'static,
    ) -> Result<T> {
        let output = self.library.with_catalog(change).await;
        self.wake.send_replace(());
        output
    }
}
