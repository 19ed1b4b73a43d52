//! Follows what happens to the queue from outside its jobs: people, other processes and disks.

use std::convert::Infallible;
use std::time::Duration;

use rushes_catalog::Catalog;
use rushes_catalog::jobs::MOST_CRASHES;
use rushes_runtime::lock;
use tokio::time::{sleep, timeout};

use super::state::{Obstacle, QueueState};
use crate::error::Result;
use crate::jobs::BUILD;
use crate::library::Library;
use crate::webhook::batch_message;

/// How often the catalog is read for what other processes have done.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Less than this is other programs' coming and going.
const FREED_BYTES: u64 = 1 << 20;
/// Room may have been made just before it was measured, and a quota does not show as room at all.
const RETRY_OBSTACLE_AFTER: Duration = Duration::from_secs(300);

/// Runs until the library fails. `obeys_pause` is whether a pause that is stored there counts.
pub(super) async fn supervise(state: &QueueState, obeys_pause: bool) -> Result<Infallible> {
    let library = &state.library;
    // These wait for drives, and so must not hold up a cancel.
    let recover_and_resume = async {
        loop {
            recover(library).await?;
            if let Some(obstacle) = state.obstacle()
                && has_room_again(library, &obstacle).await
            {
                lift(state, &obstacle);
            }
            sleep(POLL_INTERVAL).await;
        }
    };
    let follow_catalog = async {
        let mut changed = library.jobs_changed.subscribe();
        loop {
            poll(state, obeys_pause).await?;
            let _ = timeout(POLL_INTERVAL, changed.changed()).await;
        }
    };
    tokio::select! {
        failed = recover_and_resume => failed,
        failed = follow_catalog => failed,
    }
}

/// Runs until the library fails. Without a farm it does nothing.
pub(super) async fn follow_farm(state: &QueueState) -> Result<Infallible> {
    match state.farm().await? {
        Some(farm) => farm.follow().await,
        None => std::future::pending().await,
    }
}

async fn poll(state: &QueueState, obeys_pause: bool) -> Result<()> {
    let library = &state.library;
    for (id, stop) in library.with_catalog(Catalog::stop_requests).await? {
        if let Some(running) = lock(&state.running).get(&id) {
            let _ = running.job.stop.set(stop);
            running.job.cancel.cancel();
        }
    }
    if obeys_pause {
        let read = |it: &Catalog| Ok((it.is_queue_paused()?, it.queue_resumes()?));
        let (is_paused, resumes) = library.with_catalog(read).await?;
        state.change_pause(|pause| {
            pause.is_by_person = is_paused;
            if pause.resumes.replace(resumes).is_some_and(|before| before != resumes) {
                pause.obstacle = None;
            }
        });
    }
    if *state.is_paused.borrow() {
        give_up_awaited_jobs(state).await?;
    }
    lift_obstacle_of_ended_batch(state).await?;
    report_batches(state).await
}

/// A paused job would keep its clip from a command for as long as the pause lasts, so it goes back
/// in the queue.
async fn give_up_awaited_jobs(state: &QueueState) -> Result<()> {
    for id in state.library.with_catalog(Catalog::jobs_awaited_by_others).await? {
        if let Some(running) = lock(&state.running).get(&id).filter(|it| it.obeys_pause) {
            running.job.cancel.cancel();
        }
    }
    Ok(())
}

/// An obstacle matters only while the batch that met it has jobs left.
pub(super) async fn lift_obstacle_of_ended_batch(state: &QueueState) -> Result<()> {
    if let Some(obstacle @ Obstacle { batch: Some(batch), .. }) = state.obstacle()
        && !state.library.with_catalog(move |catalog| catalog.has_unfinished_jobs(batch)).await?
    {
        lift(state, &obstacle);
    }
    Ok(())
}

async fn has_room_again(library: &Library, obstacle: &Obstacle) -> bool {
    obstacle.since.elapsed() > RETRY_OBSTACLE_AFTER
        || library.storage().free_bytes(&obstacle.folder).await
            > Some(obstacle.free_bytes + FREED_BYTES)
}

/// A newer obstacle may have taken its place meanwhile, and stays.
fn lift(state: &QueueState, obstacle: &Obstacle) {
    state.change_pause(|pause| drop(pause.obstacle.take_if(|it| it.since == obstacle.since)));
}

/// Puts back the jobs of processes that have died.
pub(super) async fn recover(library: &Library) -> Result<()> {
    for owner in library.with_catalog(Catalog::job_owners).await? {
        if library.storage().is_process_alive(&owner).await {
            continue;
        }
        library.log(|| tracing::warn!("a process has died, and its jobs are back in the queue"));
        library.clear_abandoned_work().await?;
        let reason = format!(
            "Rushes has died {MOST_CRASHES} times while working on this, so it was set aside. \
             Retry it to try again"
        );
        library.change_jobs(move |catalog| catalog.recover_jobs(&owner, &reason)).await?;
    }
    Ok(())
}

/// Puts in the outbox a message for each batch that has come to an end or a stop.
pub(super) async fn report_batches(state: &QueueState) -> Result<()> {
    let reason = state.pause_reason();
    let report = move |catalog: &Catalog| {
        catalog.report_batches(reason.is_some(), |batch| batch_message(batch, reason.as_deref()))
    };
    state.library.with_catalog(report).await.map(drop)
}

/// Puts back the jobs that a dead process, or a fault in another build, left undone.
pub(super) async fn requeue_interrupted(library: &Library) -> Result<()> {
    recover(library).await?;
    library.with_catalog(|catalog| catalog.retry_faults_of_other_builds(&BUILD)).await
}
