//! The queue as a person sees it: totals, and a bounded number of its jobs.

use std::collections::BTreeSet;

use rushes_catalog::jobs::{JobId, JobKind, QueuedJob, Stage};
use rushes_catalog::{Clip, ClipId};
use rushes_runtime::lock;
use rushes_worker::jobs::proxy::Preset;
use rushes_worker::{DestinationProgress, JobProgress};
use serde::{Deserialize, Serialize};

use super::state::{QueueState, Running};
use crate::error::{Result, reworded};
use crate::farm::{FarmStatus, Snapshot, TakenJob};
use crate::ingest::is_automatic;
use crate::meter::Meter;
use crate::proxies::ProxyRequest;

/// Of each kind in each state.
const JOBS_SHOWN: u32 = 30;
/// So many jobs have their clips loaded together.
const JOBS_AT_ONCE: usize = 256;

/// How far a job has got. Those that have not ended sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum JobState {
    Running,
    Waiting,
    Failed,
    Cancelled,
    Done,
}

/// One job.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct JobInfo {
    /// Its number.
    pub id: JobId,
    /// What it does.
    pub kind: JobKind,
    /// How far it has got.
    pub state: JobState,
    /// Whether it is a scan that watching started.
    pub automatic: bool,
    /// The name of its folder, clip or movie.
    pub name: String,
    /// The clip of a proxy or an analysis.
    pub clip: Option<ClipId>,
    /// A proxy's preset.
    pub preset: Option<Preset>,
    /// What it is counting: `files`, `thumbnails`, `comparisons`, `frames`, `bytes`, or `seconds` of footage.
    pub unit: &'static str,
    /// How many of those it has got through; while discovering, how many it has found.
    pub count: u64,
    /// From 0 to 1, once its size is known.
    pub share: Option<f64>,
    /// Those a second, of late.
    pub speed: Option<f64>,
    /// At that speed.
    pub seconds_left: Option<f64>,
    /// Why it failed or waits, or what to know of its result.
    pub messages: Vec<String>,
    /// Those of an offload that this process is running.
    pub destinations: Vec<DestinationInfo>,
    /// Whether it goes before those that are not.
    pub urgent: bool,
    /// Whether it waits or runs on the farm.
    pub on_farm: bool,
    /// The machine there that has it. Several may, each with a piece, and the progress is then the slowest's.
    pub worker: Option<String>,
}

/// How far an offload has got with one of its destinations.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DestinationInfo {
    /// The folder of the copy.
    pub folder: String,
    /// The size of the source.
    pub total_bytes: u64,
    /// How much of that has been written, or was there.
    pub copied_bytes: u64,
    /// How much has been read back.
    pub checked_bytes: u64,
    /// Bytes a second, of late. Writing one and reading it back count as half each.
    pub speed: Option<f64>,
    /// At that speed.
    pub seconds_left: Option<f64>,
    /// Why nothing more goes there.
    pub failure: Option<String>,
}

/// The queue at one moment. The counts are of every kind of job but scans.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct QueueStatus {
    pub paused: bool,
    /// Why it has paused itself.
    pub pause_reason: Option<String>,
    pub running: usize,
    pub waiting: usize,
    /// How many of those wait for a drive.
    pub held: usize,
    /// How many of them wait on the farm.
    pub waiting_on_farm: usize,
    /// How many of those that are running are there.
    pub running_on_farm: usize,
    pub failed: usize,
    pub cancelled: usize,
    pub done: usize,
    /// The next to run and the last to end, at most 30 of each kind in each state.
    pub jobs: Vec<JobInfo>,
    /// Set while any process is following one.
    pub farm: Option<FarmStatus>,
}

/// Some of the queue's jobs.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct JobPage {
    /// How many there are, on this page and off it.
    pub total: usize,
    /// In the order of [`QueueStatus::jobs`].
    pub jobs: Vec<JobInfo>,
}

fn state_of(stage: Stage) -> JobState {
    match stage {
        Stage::Running => JobState::Running,
        Stage::Waiting | Stage::Held => JobState::Waiting,
        Stage::Failed => JobState::Failed,
        Stage::Cancelled => JobState::Cancelled,
        Stage::Done => JobState::Done,
    }
}

fn name_of(job: &QueuedJob, clips: &[Clip]) -> String {
    let name = |path: &std::path::Path| {
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    };
    match (job.clip, &job.request.inputs[..]) {
        (None, []) if job.request.kind == JobKind::Sync => "Sound to pictures".into(),
        (None, []) => "All sources".into(),
        (None, [_, copy, ..]) if job.request.kind == JobKind::Offload => name(copy),
        (None, paths) => Vec::from_iter(paths.iter().take(3).map(|path| name(path))).join(", "),
        (Some(id), _) => (clips.iter().find(|clip| clip.id == id)).map_or_else(
            || format!("Clip {id}"),
            |clip| name(&clip.clone().seen_as(&job.copy).location().relative_path),
        ),
    }
}

/// A job that another process is running has no progress.
pub(super) fn describe(
    job: &QueuedJob,
    mut running: Option<&mut Running>,
    clips: &[Clip],
) -> JobInfo {
    let progress = running.as_ref().map(|it| it.job.control.progress()).unwrap_or_default();
    let (kind, JobProgress { unit, count, share, .. }) = (job.request.kind, progress);
    let destinations = running.as_deref_mut().map(destinations_of).unwrap_or_default();
    let [speed, seconds_left] = running.map(|it| it.meter.pace(progress)).unwrap_or_default();
    JobInfo {
        id: job.id,
        kind,
        state: state_of(job.stage),
        automatic: is_automatic(&job.request),
        name: name_of(job, clips),
        clip: job.clip,
        preset: (kind == JobKind::Proxy)
            .then(|| Some(ProxyRequest::of_batch(&job.request).ok()?.preset))
            .flatten(),
        unit,
        count,
        share,
        speed,
        seconds_left,
        messages: job.messages.iter().map(|message| reworded(message)).collect(),
        destinations,
        urgent: job.request.is_urgent,
        on_farm: job.is_on_farm,
        worker: None,
    }
}

fn with_farm_progress(job: JobInfo, taken: &[TakenJob]) -> JobInfo {
    let own =
        taken.iter().filter(|it| it.id == job.id && job.on_farm && job.state == JobState::Running);
    let share = |it: &&TakenJob| it.progress.share.unwrap_or(0.0);
    let Some(slowest) = own.clone().min_by(|a, b| share(a).total_cmp(&share(b))) else {
        return job;
    };
    let rushes_farm::Progress { ref unit, count, share, speed, seconds_left } = slowest.progress;
    let unit = if unit == "seconds" { "seconds" } else { "frames" };
    let workers = Vec::from_iter(BTreeSet::from_iter(own.map(|it| &*it.worker)));
    JobInfo { unit, count, share, speed, seconds_left, worker: Some(workers.join(", ")), ..job }
}

fn destinations_of(running: &mut Running) -> Vec<DestinationInfo> {
    let all = running.job.control.destinations();
    running.destination_meters.resize_with(all.len(), Meter::default);
    let describe = |(it, meter): (DestinationProgress, &mut Meter)| {
        let (done_bytes, is_going) =
            (it.done_bytes(), it.failure.is_none() && it.checked_bytes < it.total_bytes);
        let speed = meter.speeds("bytes", [done_bytes as f64; 2])[0].filter(|_| is_going);
        DestinationInfo {
            folder: it.folder.to_string_lossy().into(),
            total_bytes: it.total_bytes,
            copied_bytes: it.copied_bytes,
            checked_bytes: it.checked_bytes,
            speed,
            seconds_left: speed
                .map(|speed| it.total_bytes.saturating_sub(done_bytes) as f64 / speed),
            failure: it.failure,
        }
    };
    all.into_iter().zip(&mut running.destination_meters).map(describe).collect()
}

async fn describe_all(
    state: &QueueState,
    jobs: Vec<QueuedJob>,
    farm: Option<&Snapshot>,
) -> Result<Vec<JobInfo>> {
    let taken = farm.map_or(&[][..], |it| &it.jobs);
    let (mut described, mut jobs) = (Vec::new(), jobs.into_iter());
    while jobs.len() > 0 {
        let some = Vec::from_iter(jobs.by_ref().take(JOBS_AT_ONCE));
        let ids = Vec::from_iter(some.iter().filter_map(|it| it.clip));
        let (clips, mut running) = (state.library.clips(&ids).await?, lock(&state.running));
        for job in some {
            let running = running.get_mut(&job.id);
            described.push(with_farm_progress(describe(&job, running, &clips), taken));
        }
    }
    Ok(described)
}

pub(super) async fn page(
    state: &QueueState,
    wanted: Option<JobState>,
    offset: usize,
    limit: usize,
) -> Result<JobPage> {
    let is_wanted = move |stage| wanted.is_none_or(|it| it == state_of(stage));
    let (total, jobs) =
        state.library.with_catalog(move |it| it.queued_jobs(is_wanted, offset, limit)).await?;
    let farm = Snapshot::read(&state.library).await;
    Ok(JobPage { total, jobs: describe_all(state, jobs, farm.as_ref()).await? })
}

pub(super) async fn sample(state: &QueueState) -> Result<QueueStatus> {
    let mut summary =
        state.library.with_catalog(|catalog| catalog.queue_summary(JOBS_SHOWN)).await?;
    let farm = Snapshot::read(&state.library).await;
    let jobs = describe_all(state, std::mem::take(&mut summary.jobs), farm.as_ref()).await?;
    let kinds = [
        JobKind::Proxy,
        JobKind::Render,
        JobKind::Trim,
        JobKind::Analysis,
        JobKind::Offload,
        JobKind::Verify,
        JobKind::Sync,
    ];
    let count = |stage| kinds.iter().map(|&kind| summary.count(kind, stage)).sum::<usize>();
    let on_farm =
        |stage| kinds.iter().map(|&kind| summary.count_on_farm(kind, stage)).sum::<usize>();
    let pause_reason = state.pause_reason();
    Ok(QueueStatus {
        paused: summary.is_paused || pause_reason.is_some(),
        pause_reason,
        running: count(Stage::Running),
        waiting: count(Stage::Waiting) + count(Stage::Held),
        held: count(Stage::Held),
        waiting_on_farm: on_farm(Stage::Waiting),
        running_on_farm: on_farm(Stage::Running),
        failed: count(Stage::Failed),
        cancelled: count(Stage::Cancelled),
        done: count(Stage::Done),
        jobs,
        farm: farm.map(|it| it.status),
    })
}
