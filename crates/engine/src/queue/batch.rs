//! Running jobs to their end, as a command does.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rushes_catalog::jobs::{Added, Stage};
use rushes_catalog::{Catalog, ClipId};
use rushes_runtime::{CancellationToken, Progress, heartbeat, lock};
use tokio::sync::mpsc;

use super::dispatcher::{Scope, dispatch};
use super::state::QueueState;
use super::supervisor::{follow_farm, recover, report_batches, requeue_interrupted, supervise};
use crate::error::{Error, Result};
use crate::ingest::ScanHandler;
use crate::jobs::JobHandler;
use crate::library::{FoundClip, Library};
use crate::proxies::{ProxyHandler, ProxyOutcome, ProxyRequest};

/// What a batch's progress counts each clip as, so that a long one moves the bar.
pub const STEPS_PER_PROXY: u64 = 1000;
const OUTCOMES_WAITING: usize = 64;
const CLIPS_PER_CHECK: usize = 1000;

pub(super) type Report<'a, Outcome> = &'a (dyn Fn(Outcome) + Sync);

impl Library {
    /// Makes a proxy of each clip that lacks one, and reports each as it ends. Sound files have none.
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
        let (owner, webhook) =
            (self.storage().scratch().await?.name(), self.settings().webhook_url());
        let (request, clips) =
            (request.clone().into_batch(self).await?, self.without_sound_files(clips).await?);
        recover(self).await?;
        let ids = Vec::from_iter(clips.iter().map(|clip| clip.id));
        let add = move |catalog: &Catalog| {
            let clips = clips.into_iter().map(|clip| (clip.id, clip.copy));
            catalog.queue_clip_jobs(&request, webhook.as_deref(), Some(&owner), clips)
        };
        let added = self.with_catalog(add).await?;
        match run_batch(self, added, proxy_handler, progress, report).await? {
            true => Ok(()),
            false => check_not_removed(self, &ids, "their proxies were made").await,
        }
    }
}

fn proxy_handler(outcomes: mpsc::Sender<ProxyOutcome>) -> ProxyHandler {
    ProxyHandler { outcomes: Some(outcomes) }
}

/// Runs jobs that are kept for this process, one for each clip. Returns whether all were reported.
pub(super) async fn run_batch<H: JobHandler, Outcome>(
    library: &Library,
    added: Added,
    handler: impl FnOnce(mpsc::Sender<Outcome>) -> H,
    progress: &Progress,
    report: Report<'_, Outcome>,
) -> Result<bool> {
    progress.add_found(added.jobs as u64 * STEPS_PER_PROXY);
    let (state, scope) = (Arc::new(QueueState::new(library.clone())), Scope::Batch(added.batch));
    let reported = run_reporting(&state, handler, scope, progress, report).await?;
    // Their results have been reported.
    library.with_catalog(move |catalog| catalog.clear_jobs(Some(added.batch))).await?;
    Ok(reported >= added.jobs as u64)
}

/// The jobs of clips that are removed go without a trace, which must not pass for success.
pub(super) async fn check_not_removed(
    library: &Library,
    ids: &[ClipId],
    before: &str,
) -> Result<()> {
    for ids in ids.chunks(CLIPS_PER_CHECK) {
        if library.clips(ids).await?.len() < ids.len() {
            let cause = format!("clips were removed from the library before {before}");
            return Err(Error::request(cause, "Scan their folder to add them again"));
        }
    }
    Ok(())
}

pub(super) async fn run_waiting(
    state: &Arc<QueueState>,
    progress: &Progress,
    report: Report<'_, ProxyOutcome>,
) -> Result<()> {
    let library = &state.library;
    requeue_interrupted(library).await?;
    library.with_catalog(Catalog::release_held_jobs).await?;
    run_to_end(state, ScanHandler::default(), Scope::Waiting).await?;
    run_waiting_of(state, proxy_handler, progress, report).await
}

/// For a kind that has a job for each clip.
pub(super) async fn run_waiting_of<H: JobHandler, Outcome>(
    state: &Arc<QueueState>,
    handler: impl FnOnce(mpsc::Sender<Outcome>) -> H,
    progress: &Progress,
    report: Report<'_, Outcome>,
) -> Result<()> {
    let summary = state.library.with_catalog(|catalog| catalog.queue_summary(0)).await?;
    let (waiting, on_farm) =
        (summary.count(H::KIND, Stage::Waiting), |it| summary.count_on_farm(H::KIND, it));
    let jobs = match state.library.settings().farm {
        Some(_) => waiting + on_farm(Stage::Running),
        None => waiting - on_farm(Stage::Waiting),
    };
    progress.add_found(jobs as u64 * STEPS_PER_PROXY);
    run_reporting(state, handler, Scope::Waiting, progress, report).await.map(drop)
}

/// Returns how many outcomes were reported.
async fn run_reporting<H: JobHandler, Outcome>(
    state: &Arc<QueueState>,
    handler: impl FnOnce(mpsc::Sender<Outcome>) -> H,
    scope: Scope,
    progress: &Progress,
    report: Report<'_, Outcome>,
) -> Result<u64> {
    progress.complete_discovery();
    let ((sender, mut outcomes), ended) = (mpsc::channel(OUTCOMES_WAITING), AtomicU64::new(0));
    let report_each = async {
        while let Some(outcome) = outcomes.recv().await {
            ended.fetch_add(1, Relaxed);
            report(outcome);
        }
    };
    let publish = || {
        let running = lock(&state.running);
        let shares: f64 = running.values().filter_map(|it| it.job.control.progress().share).sum();
        let steps =
            ended.load(Relaxed) * STEPS_PER_PROXY + (shares * STEPS_PER_PROXY as f64) as u64;
        let so_far = progress.snapshot();
        progress.add_done(steps.min(so_far.found).saturating_sub(so_far.done));
    };
    let run = run_to_end(state, handler(sender), scope);
    heartbeat(async { tokio::join!(run, report_each).0 }, publish).await?;
    Ok(ended.into_inner())
}

/// Nobody is there to make room, so an obstacle ends it.
pub(super) async fn run_to_end<H: JobHandler>(
    state: &Arc<QueueState>,
    handler: H,
    scope: Scope,
) -> Result<()> {
    let (handler, never, mut is_paused) =
        (Arc::new(handler), CancellationToken::new(), state.is_paused.subscribe());
    let blocked = async {
        loop {
            match state.obstacle() {
                Some(obstacle) => return obstacle,
                None => _ = is_paused.changed().await,
            }
        }
    };
    let obstacle = tokio::select! {
        biased;
        obstacle = blocked => Some(obstacle),
        outcome = dispatch(state, &handler, scope, &never) => outcome.map(|()| None)?,
        Err(error) = supervise(state, false) => return Err(error),
        Err(error) = Box::pin(follow_farm(state)), if H::CAN_TRAVEL => return Err(error),
    };
    if H::CAN_TRAVEL
        && let Some(farm) = state.farm().await?
    {
        Box::pin(farm.leave()).await?;
    }
    report_batches(state).await?;
    state.change_pause(|pause| pause.obstacle = None);
    obstacle.map_or(Ok(()), |obstacle| Err(obstacle.error))
}
