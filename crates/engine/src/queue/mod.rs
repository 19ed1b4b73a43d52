//! The queue: jobs that can be watched, paused, cancelled and retried.
//!
//! Jobs live in the catalog, where every process on the library sees them.

mod analyses;
mod batch;
mod checks;
mod dispatcher;
mod media;
mod state;
mod status;
mod supervisor;
mod syncs;
mod whole_jobs;

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rushes_catalog::jobs::{JobKind, Stage};
use rushes_catalog::{Catalog, ClipId};
use rushes_runtime::{AppTasks, CancellationToken, Progress, lock};

pub use self::batch::STEPS_PER_PROXY;
use self::dispatcher::{Scope, dispatch};
use self::state::QueueState;
pub use self::status::{DestinationInfo, JobInfo, JobPage, JobState, QueueStatus};
use crate::analysis::{
    AddedAnalyses, AnalysisHandler, AnalysisOutcome, AnalysisRequest, queue_analyses,
};
use crate::checks::CheckOutcome;
use crate::cut_media::{MediaHandler, MediaOutcome, MediaRequest, queue_media};
use crate::cuts::Cut;
use crate::error::{Error, Result};
use crate::filmstrips::make_filmstrips_when_idle;
use crate::ingest::{ScanHandler, queue_scan};
use crate::jobs::JobHandler;
use crate::library::{FoundClip, Library};
use crate::offload::{OffloadHandler, OffloadRequest, queue_offload};
use crate::proxies::{
    ProxyHandler, ProxyOutcome, ProxyPlan, ProxyRequest, QueuedClips, plan_proxies,
};
use crate::sync::{SyncHandler, SyncOutcome, SyncRequest, queue_sync};
use crate::verify::{VerifyHandler, VerifyRequest, queue_due_verifications, queue_verify};
use crate::watch;

/// A job's number. Later jobs have higher ones.
pub type JobId = rushes_catalog::jobs::JobId;

const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Runs the catalog's jobs in this process, in order, as far as the budgets allow. Clones share it.
#[derive(Clone)]
pub struct Queue {
    state: Arc<QueueState>,
}

impl Queue {
    /// For looking at the jobs and steering them. It runs none.
    pub fn new(library: Library) -> Self {
        Self { state: Arc::new(QueueState::new(library)) }
    }

    /// Until `tasks` shuts down, runs the jobs, those left by earlier runs too, follows drives
    /// as they come and go, watches the sources, delivers the webhook's messages and makes filmstrips.
    pub fn start(library: Library, tasks: &AppTasks) -> Self {
        let queue = Self::new(library.clone());
        queue.start_dispatcher(ScanHandler::default(), tasks);
        queue.start_dispatcher(ProxyHandler::default(), tasks);
        queue.start_dispatcher(MediaHandler::<true>::default(), tasks);
        queue.start_dispatcher(MediaHandler::<false>::default(), tasks);
        queue.start_dispatcher(AnalysisHandler::default(), tasks);
        queue.start_dispatcher(OffloadHandler::default(), tasks);
        queue.start_dispatcher(VerifyHandler::default(), tasks);
        queue.start_dispatcher(SyncHandler::default(), tasks);
        let state = queue.state.clone();
        tasks.spawn_cancellable(|cancel| async move {
            let supervise = || async {
                supervisor::requeue_interrupted(&state.library).await?;
                supervisor::supervise(&state, true).await
            };
            while let Some(Err(error)) = cancel.run_until_cancelled(supervise()).await
                && wait_to_retry(&state, error, &cancel).await
            {}
        });
        let state = queue.state.clone();
        tasks.spawn_cancellable(|cancel| async move {
            while let Some(Err(error)) =
                cancel.run_until_cancelled(supervisor::follow_farm(&state)).await
                && wait_to_retry(&state, error, &cancel).await
            {}
        });
        if library.settings().filmstrips {
            let state = queue.state.clone();
            tasks.spawn_cancellable(|cancel| async move {
                let is_idle = || lock(&state.running).is_empty() && !*state.is_paused.borrow();
                cancel.run_until_cancelled(make_filmstrips_when_idle(&state.library, is_idle)).await
            });
        }
        tasks.spawn_cancellable(|cancel| cancel.run_until_cancelled_owned(watch::run(library)));
        queue
    }

    fn start_dispatcher(&self, handler: impl JobHandler, tasks: &AppTasks) {
        let (state, handler) = (self.state.clone(), Arc::new(handler));
        tasks.spawn_cancellable(|cancel| async move {
            while let Err(error) = dispatch(&state, &handler, Scope::App, &cancel).await
                && wait_to_retry(&state, error, &cancel).await
            {}
        });
    }

    pub(crate) fn library(&self) -> &Library {
        &self.state.library
    }

    /// Adds a scan of some absolute paths, or with none, of every source.
    pub async fn add_scan(&self, paths: Vec<PathBuf>) -> Result<JobId> {
        queue_scan(self.library(), paths, None).await
    }

    /// Adds a proxy job for each clip that has no such job unfinished, and says how many that was.
    pub async fn add_proxies(&self, clips: Vec<ClipId>, request: ProxyRequest) -> Result<usize> {
        self.add_proxies_of(clips.into_iter().map(Into::into).collect(), request).await
    }

    /// The same, with each proxy placed by the copy that was found.
    pub async fn add_proxies_of(
        &self,
        clips: Vec<FoundClip>,
        request: ProxyRequest,
    ) -> Result<usize> {
        let library = self.library();
        let clips =
            library.without_sound_files(&clips).await?.into_iter().map(|it| (it.id, it.copy));
        let (request, webhook) =
            (request.into_batch(library).await?, library.settings().webhook_url());
        let add = move |it: &Catalog| it.queue_clip_jobs(&request, webhook.as_deref(), None, clips);
        Ok(library.change_jobs(add).await?.jobs)
    }

    /// What [`add_planned`](Self::add_planned) would do for clips. Those that have such a job
    /// unfinished are left out. It writes nothing.
    pub async fn plan_proxies(
        &self,
        clips: &[FoundClip],
        request: &ProxyRequest,
    ) -> Result<ProxyPlan> {
        let queued = QueuedClips::for_request(self.library(), request).await?;
        plan_proxies(self.library(), clips, request, &queued).await
    }

    /// Adds the jobs that a plan counts and no others, and says how many that was.
    pub async fn add_planned(&self, plan: ProxyPlan) -> Result<usize> {
        let (clips, request) = plan.record_existing(self.library()).await?;
        self.add_proxies_of(clips, request).await
    }

    /// Adds a render or a trim of some cuts, in place of any that does the same.
    pub async fn add_media(&self, cuts: &[Cut], request: MediaRequest) -> Result<()> {
        queue_media(self.library(), cuts, request, None).await.map(drop)
    }

    /// Adds an analysis for each clip that needs one and has none unfinished. A model that is lacking
    /// is an error.
    pub async fn add_analyses(
        &self,
        clips: &[FoundClip],
        request: AnalysisRequest,
    ) -> Result<AddedAnalyses> {
        Ok(queue_analyses(self.library(), clips, request, None).await?.1)
    }

    /// Adds an offload, in place of any with the same folders.
    pub async fn add_offload(&self, request: OffloadRequest) -> Result<()> {
        queue_offload(self.library(), request, None).await.map(drop)
    }

    /// Adds a verification, which carries on from any like it that has not ended.
    pub async fn add_verify(&self, request: VerifyRequest) -> Result<()> {
        queue_verify(self.library(), request, None).await.map(drop)
    }

    /// As [`drain`](Self::drain), for offloads or for verifications, those that sources are due for included.
    /// `show` is given the first that runs, several times a second.
    pub async fn drain_checks(
        &self,
        kind: JobKind,
        show: &(dyn Fn(JobInfo) + Sync),
        report: &(dyn Fn(CheckOutcome) + Sync),
    ) -> Result<()> {
        supervisor::requeue_interrupted(self.library()).await?;
        match kind {
            JobKind::Offload => self.library().with_catalog(Catalog::release_held_jobs).await?,
            JobKind::Verify => queue_due_verifications(self.library()).await?,
            _ => return Ok(()),
        }
        checks::run_checks(self.state.clone(), kind, Scope::Waiting, show, report).await.map(drop)
    }

    /// Adds a [sync](Library::sync), in place of any that does the same.
    pub async fn add_sync(&self, clips: &[FoundClip], request: SyncRequest) -> Result<()> {
        queue_sync(self.library(), clips, request, None).await.map(drop)
    }

    /// As [`drain_checks`](Self::drain_checks), for syncs.
    pub async fn drain_syncs(
        &self,
        show: &(dyn Fn(JobInfo) + Sync),
        report: &(dyn Fn(SyncOutcome) + Sync),
    ) -> Result<()> {
        syncs::run_syncs(self.state.clone(), Scope::Waiting, show, report).await.map(drop)
    }

    /// As [`drain`](Self::drain), for analyses.
    pub async fn drain_analyses(
        &self,
        progress: &Progress,
        report: &(dyn Fn(AnalysisOutcome) + Sync),
    ) -> Result<()> {
        batch::run_waiting_of(&self.state, AnalysisHandler::reporting_to, progress, report).await
    }

    /// As [`drain`](Self::drain), for renders and trims.
    pub async fn drain_media(
        &self,
        progress: &Progress,
        report: &(dyn Fn(MediaOutcome) + Sync),
    ) -> Result<()> {
        let summary = self.library().with_catalog(|catalog| catalog.queue_summary(0)).await?;
        for kind in [JobKind::Trim, JobKind::Render] {
            if summary.count(kind, Stage::Waiting) > 0 {
                media::run_media(self.state.clone(), kind, Scope::Waiting, progress, report)
                    .await?;
            }
        }
        Ok(())
    }

    /// Runs the scans and proxies that are waiting until none is left that can run, even if the queue has been
    /// [paused](Self::store_pause) in the library. A full disk is an error.
    pub async fn drain(
        &self,
        progress: &Progress,
        report: &(dyn Fn(ProxyOutcome) + Sync),
    ) -> Result<()> {
        batch::run_waiting(&self.state, progress, report).await
    }

    /// Samples the queue. Speeds are measured between calls.
    pub async fn status(&self) -> Result<QueueStatus> {
        supervisor::recover(self.library()).await?;
        status::sample(&self.state).await
    }

    /// The jobs in a state, or in any, from `offset` on, and at most `limit` of them.
    pub async fn jobs(
        &self,
        state: Option<JobState>,
        offset: usize,
        limit: usize,
    ) -> Result<JobPage> {
        supervisor::recover(self.library()).await?;
        status::page(&self.state, state, offset, limit).await
    }

    /// Cancels a job, or all of them. What a scan has found stays; a proxy's FFmpeg is ended.
    pub async fn cancel(&self, id: Option<JobId>) -> Result<()> {
        self.check_job(id).await?;
        self.library().change_jobs(move |catalog| catalog.cancel_jobs(id)).await?;
        supervisor::lift_obstacle_of_ended_batch(&self.state).await
    }

    /// Queues again a job that failed or was cancelled, or every job that failed.
    pub async fn retry(&self, id: Option<JobId>) -> Result<()> {
        self.check_job(id).await?;
        self.library().change_jobs(move |catalog| catalog.retry_jobs(id)).await
    }

    /// Queues again every job that was cancelled.
    pub async fn retry_cancelled(&self) -> Result<()> {
        self.library().change_jobs(Catalog::retry_cancelled_jobs).await
    }

    /// Puts the proxies or analyses that were asked for together with a job before all that are not
    /// urgent, here and on the farm. Those that are running are not stopped.
    pub async fn make_urgent(&self, id: JobId) -> Result<()> {
        self.check_job(Some(id)).await?;
        self.library().change_jobs(move |catalog| catalog.make_batch_urgent(id)).await
    }

    /// For a queue that runs no jobs: tells the farm, if the settings name one, of pauses and
    /// cancels, and hears from its workers. It takes a second.
    pub async fn visit_farm(&self) -> Result<()> {
        let Some(farm) = self.state.farm().await? else { return Ok(()) };
        // A job that was being sent when its process died is cancelled only by this.
        supervisor::recover(self.library()).await?;
        Box::pin(farm.visit()).await
    }

    /// Forgets the jobs that have ended.
    pub async fn clear_finished(&self) -> Result<()> {
        supervisor::report_batches(&self.state).await?;
        self.library().change_jobs(|catalog| catalog.clear_jobs(None)).await
    }

    /// Stops all but scans where they are, their children included, or lets them go on. The library keeps
    /// this, so it holds in every app that has it open, and after a restart.
    pub async fn store_pause(&self, is_paused: bool) -> Result<()> {
        self.library().change_jobs(move |catalog| catalog.set_queue_paused(is_paused)).await?;
        self.apply_pause(is_paused);
        Ok(())
    }

    /// A person who resumes has a full disk tried again.
    pub(crate) fn apply_pause(&self, is_paused: bool) {
        self.state.change_pause(|pause| (pause.is_by_person, pause.obstacle) = (is_paused, None));
    }

    /// Sets the cores that background work may take.
    pub fn set_threads(&self, threads: NonZero<usize>) {
        self.library().worker().set_threads(threads.get());
        self.library().jobs_changed.send_replace(());
    }

    async fn check_job(&self, id: Option<JobId>) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        let job = self.library().with_catalog(move |catalog| catalog.queued_job(id)).await?;
        job.map(drop).ok_or_else(|| Error::unknown("job", id))
    }
}

/// A library that cannot be written to now may be later. Returns false if it is time to stop.
async fn wait_to_retry(state: &QueueState, error: Error, cancel: &CancellationToken) -> bool {
    state.library.log(|| tracing::error!("{error}"));
    let wait = async {
        if error.details.is_disk_full {
            state.block(error, state.library.folder.to_path_buf(), None).await;
        }
        tokio::time::sleep(RETRY_AFTER).await;
    };
    cancel.run_until_cancelled(wait).await.is_some()
}
