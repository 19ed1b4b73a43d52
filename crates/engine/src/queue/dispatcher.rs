//! Takes one kind of job from the catalog, and runs each as a task of its own.
//!
//! The loop only waits for the catalog, so nothing that a job holds can hold it up.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use futures_util::TryFutureExt;
use rushes_catalog::Catalog;
use rushes_catalog::jobs::{BatchId, Claimant, Ending, QueuedJob, Stage};
use rushes_runtime::{CancellationToken, TaskSet, lock};
use rushes_worker::{JobControl, catch_panic};
use tokio::time::sleep;

use super::state::{QueueState, Running};
use super::supervisor::POLL_INTERVAL;
use crate::error::Result;
use crate::farm::{Farm, Round};
use crate::jobs::{ActiveJob, JobHandler, START_AGAIN, Verdict};
use crate::library::Library;

/// So many are being sent to the farm or collected from it at a time.
const SENT_AT_ONCE: usize = 8;

/// Which jobs a dispatcher takes, and for how long.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// Any that come, until it is cancelled. Only this obeys a pause that a person has stored.
    App,
    /// Those that wait now, until none can run.
    Waiting,
    /// The same for one batch that is kept for this process.
    Batch(BatchId),
}

/// Gives the jobs back however the dispatcher ends, so that stopping is not taken for a crash.
struct ReleaseOnDrop<'a>(&'a Library, &'a Claimant);

impl Drop for ReleaseOnDrop<'_> {
    fn drop(&mut self) {
        let _ = self.0.catalog.release_claimed_jobs(self.1);
    }
}

/// Jobs that are taken and counted apart, so that long ones here keep none from the farm.
struct Lane {
    claimant: Claimant,
    running: usize,
}

impl Lane {
    fn all(claimant: &Claimant, has_farm: bool) -> Vec<Self> {
        let lane = |&is_local| {
            let mut claimant = claimant.clone();
            claimant.is_local = is_local;
            Self { claimant, running: 0 }
        };
        if has_farm { &[Some(false), Some(true)][..] } else { &[None] }.iter().map(lane).collect()
    }
}

/// An error is the library's.
pub(super) async fn dispatch<H: JobHandler>(
    state: &Arc<QueueState>,
    handler: &Arc<H>,
    scope: Scope,
    cancel: &CancellationToken,
) -> Result<()> {
    let library = &state.library;
    let mut claimant = Claimant::new(library.storage().scratch().await?.name(), H::KIND);
    claimant.obeys_pause = H::OBEYS_PAUSE && scope == Scope::App;
    if let Scope::Batch(batch) = scope {
        claimant.batch = Some(batch);
    } else {
        // An earlier run that the library failed may have been unable to give its jobs back.
        let claimant = claimant.clone();
        library.with_catalog(move |catalog| catalog.release_claimed_jobs(&claimant)).await?;
    }
    // In this order, so that the tasks are gone before their jobs are given back.
    let _release = ReleaseOnDrop(library, &claimant);
    let farm = if H::CAN_TRAVEL { state.farm().await?.cloned() } else { None };
    let (mut tasks, mut changed) = (TaskSet::default(), library.jobs_changed.subscribe());
    let mut lanes = Lane::all(&claimant, farm.is_some());
    while !cancel.is_cancelled() {
        for (at, Lane { claimant, running }) in lanes.iter_mut().enumerate() {
            let is_for_farm = claimant.is_local == Some(false);
            let most = || if is_for_farm { SENT_AT_ONCE } else { H::most_at_once(library) };
            while *running < most()
                && !(H::OBEYS_PAUSE && *state.is_paused.borrow())
                && let Some((queued, jobs_at_once)) = claim(library, claimant, *running).await?
            {
                let job = ActiveJob {
                    library: library.clone(),
                    queued,
                    control: JobControl::queued(
                        jobs_at_once.min(H::most_at_once(library)),
                        state.is_paused.subscribe(),
                    ),
                    cancel: cancel.child_token(),
                    stop: OnceLock::new(),
                    farm: farm.clone(),
                };
                let run = run_job(state.clone(), handler.clone(), Arc::new(job), scope);
                tasks.spawn(run.map_ok(move |()| at));
                *running += 1;
            }
        }
        if scope != Scope::App
            && tasks.count() == 0
            && !has_work_left(library, &claimant, farm.is_some()).await?
        {
            break;
        }
        // What is left waits for clips that a paused app holds, and is that app's to run.
        if scope == Scope::Waiting
            && tasks.count() == 0
            && H::OBEYS_PAUSE
            && library.with_catalog(Catalog::is_queue_paused).await?
        {
            break;
        }
        tokio::select! {
            Some(lane) = tasks.join_next() => lanes[lane?].running -= 1,
            _ = changed.changed() => {}
            () = sleep(POLL_INTERVAL) => {}
            () = cancel.cancelled() => {}
        }
    }
    while let Some(ended) = tasks.join_next().await {
        ended?;
    }
    Ok(())
}

/// The next job, and how many will share the cores with it, itself included.
async fn claim(
    library: &Library,
    claimant: &Claimant,
    running: usize,
) -> Result<Option<(QueuedJob, usize)>> {
    let owned = claimant.clone();
    Ok(match library.with_catalog(move |catalog| catalog.claim_next_job(&owned)).await? {
        Some(job) if job.crashes > 0 => Some((job, 1)),
        Some(job) => Some((job, 1 + running + claimable(library, claimant).await?)),
        None => None,
    })
}

async fn has_work_left(library: &Library, claimant: &Claimant, has_farm: bool) -> Result<bool> {
    let owned = claimant.clone();
    // In this order, as a job comes back from the farm by itself.
    Ok(has_farm && library.with_catalog(move |it| it.has_jobs_on_farm(&owned)).await?
        || claimable(library, claimant).await? > 0)
}

async fn claimable(library: &Library, claimant: &Claimant) -> Result<usize> {
    let (claimant, enough) = (claimant.clone(), library.worker().threads() as u32);
    library.with_catalog(move |catalog| catalog.count_claimable_jobs(&claimant, enough)).await
}

/// Lists a job as running for as long as it lives.
struct Listed<'a>(&'a QueueState, &'a ActiveJob);

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        lock(&self.0.running).remove(&self.1.queued.id);
    }
}

async fn run_job<H: JobHandler>(
    state: Arc<QueueState>,
    handler: Arc<H>,
    job: Arc<ActiveJob>,
    scope: Scope,
) -> Result<()> {
    let (library, queued) = (&job.library, &job.queued);
    let (meter, destination_meters) = Default::default();
    let running =
        Running { job: job.clone(), obeys_pause: H::OBEYS_PAUSE, meter, destination_meters };
    lock(&state.running).insert(queued.id, running);
    let listed = Listed(&state, &job);
    library.log(|| tracing::debug!(job = queued.id, kind = ?H::KIND, "started"));

    let ending = loop {
        let ending = try_job(&state, &*handler, &job, scope).await;
        let starts_again = matches!(&ending, Ending::At(Stage::Waiting, why) if why.is_empty());
        if !starts_again || job.cancel.is_cancelled() {
            break ending;
        }
    };
    library.log(|| tracing::debug!(job = queued.id, ?ending, "ended"));
    drop(listed);

    let (id, is_held) = (queued.id, matches!(ending, Ending::At(Stage::Held, _)));
    library.with_catalog(move |catalog| catalog.end_job(id, &ending)).await?;
    // Its drive may have come back just before it began to wait.
    if is_held && handler.has_its_drives(&job).await.unwrap_or(false) {
        library.with_catalog(Catalog::release_held_jobs).await?;
    }
    Ok(())
}

async fn try_job<H: JobHandler>(
    state: &QueueState,
    handler: &H,
    job: &ActiveJob,
    scope: Scope,
) -> Ending {
    let mut prepared = None;
    let error = match catch_panic(run_steps(handler, job, scope, &mut prepared)).await {
        Ok(ending) => return ending,
        Err(error) => error,
    };
    match job.cancel.run_until_cancelled(handler.on_error(job, prepared.as_ref(), error)).await {
        Some(Verdict::End(ending)) => ending,
        Some(Verdict::Blocked { error, folder }) => {
            let messages = vec![error.reason().into()];
            job.cancel
                .run_until_cancelled(state.block(error, folder, Some(job.queued.batch)))
                .await;
            Ending::At(Stage::Waiting, messages)
        }
        None => START_AGAIN,
    }
}

/// Leaves in `prepared` what was prepared, for the handler to judge an error by.
async fn run_steps<H: JobHandler>(
    handler: &H,
    job: &ActiveJob,
    scope: Scope,
    prepared: &mut Option<H::Prepared>,
) -> Result<Ending> {
    let prepared = match job.cancel.run_until_cancelled(handler.prepare(job)).await.transpose()? {
        Some(ControlFlow::Continue(value)) => &*prepared.insert(value),
        Some(ControlFlow::Break(ending)) => return Ok(ending),
        None => return Ok(START_AGAIN),
    };
    if let Some(farm) = job.farm.as_ref().filter(|_| !job.queued.is_local) {
        let (ask, is_kept) =
            (Box::pin(ask_farm(handler, job, prepared, farm)), matches!(scope, Scope::Batch(_)));
        match job.cancel.run_until_cancelled(ask).await.transpose()? {
            Some(Round { is_awaited: true, .. }) => return Ok(Ending::Sent { is_kept }),
            Some(Round { has_local_work: true, .. }) => return Ok(Ending::Local { is_kept }),
            Some(_) => {}
            None => return Ok(START_AGAIN),
        }
    }
    match handler.run(job, prepared).await? {
        Some(output) => handler.commit(job, prepared, output).await,
        None => Ok(START_AGAIN),
    }
}

async fn ask_farm<'a, H: JobHandler>(
    handler: &H,
    job: &'a ActiveJob,
    prepared: &H::Prepared,
    farm: &'a Farm,
) -> Result<Round<'a>> {
    let mut round = Round::begin(farm, &job.queued).await?;
    handler.ask_farm(job, prepared, &mut round).await?;
    round.end().await.map(|()| round)
}
