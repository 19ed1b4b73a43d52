//! The queue as a person sees it: totals, and a bounded number of its jobs.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rushes_catalog::jobs::{Job, Kind, Stage};
use rushes_catalog::{Clip, ClipId};
use rushes_runtime::lock;
use serde::Serialize;

use super::worker::Run;
use super::{JobId, Queue, order};
use crate::error::Result;
use crate::{Preset, STEPS_PER_PROXY};

/// Of each kind in each state.
const JOBS_SHOWN: u32 = 30;
const SPEED_WINDOW: Duration = Duration::from_secs(5);

/// What a job does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum JobKind {
    Scan,
    Proxy,
}

/// How far a job has got. Those that have not ended sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
    /// The name of its folder or clip.
    pub name: String,
    /// A proxy's clip.
    pub clip: Option<ClipId>,
    /// A proxy's preset.
    pub preset: Option<Preset>,
    /// What it is counting: `files`, `thumbnails` or `frames`.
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
}

/// The queue at one moment. The counts are of proxies.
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
    pub failed: usize,
    pub cancelled: usize,
    pub done: usize,
    /// The next to run and the last to end, at most 30 of each kind in each state.
    pub jobs: Vec<JobInfo>,
}

/// Recent readings of one count and its share, from which speeds are taken.
#[derive(Default)]
pub(super) struct Meter {
    unit: &'static str,
    readings: VecDeque<(Instant, [f64; 2])>,
}

impl Meter {
    fn speeds(&mut self, unit: &'static str, reading: [f64; 2]) -> [Option<f64>; 2] {
        let is_same_count = std::mem::replace(&mut self.unit, unit) == unit;
        self.readings
            .retain(|(at, old)| is_same_count && old[0] > 0.0 && at.elapsed() < SPEED_WINDOW);
        self.readings.push_back((Instant::now(), reading));
        let (at, old) = self.readings[0];
        let seconds = at.elapsed().as_secs_f64();
        [0, 1].map(|at| {
            Some((reading[at] - old[at]) / seconds).filter(|&speed| seconds > 0.5 && speed > 0.0)
        })
    }
}

impl Run {
    fn progress(&self, kind: JobKind) -> (&'static str, u64, Option<f64>) {
        let (files, thumbnails) = (self.scan.files.snapshot(), self.scan.thumbnails.snapshot());
        let share = |done: u64, all: u64| Some(done as f64 / all.max(1) as f64);
        match kind {
            JobKind::Proxy => {
                let steps = self.proxy.steps.load(Relaxed).into();
                ("frames", self.proxy.frames.load(Relaxed), share(steps, STEPS_PER_PROXY))
            }
            _ if thumbnails.found > 0 => {
                ("thumbnails", thumbnails.done, share(thumbnails.done, thumbnails.found))
            }
            _ if files.discovery_complete => ("files", files.done, share(files.done, files.found)),
            _ => ("files", files.found, None),
        }
    }
}

fn name_of(job: &Job, clips: &[Clip]) -> String {
    let name = |path: &std::path::Path| {
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    };
    match (job.clip, &job.order.paths[..]) {
        (None, []) => "All sources".into(),
        (None, paths) => Vec::from_iter(paths.iter().take(3).map(|path| name(path))).join(", "),
        (Some(id), _) => (clips.iter().find(|clip| clip.id == id))
            .map_or_else(|| format!("Clip {id}"), |clip| name(&clip.location().relative_path)),
    }
}

/// A job that another process is running has no `run`, and so no progress.
fn describe(job: Job, run: Option<&Run>, clips: &[Clip]) -> JobInfo {
    let kind = if job.kind == Kind::Scan { JobKind::Scan } else { JobKind::Proxy };
    let (unit, count, share) = run.map_or(("", 0, None), |run| run.progress(kind));
    let speeds = |(run, share): (&Run, f64)| lock(&run.meter).speeds(unit, [count as f64, share]);
    let [speed, share_speed] = run.zip(share).map(speeds).unwrap_or_default();
    JobInfo {
        id: job.id,
        kind,
        state: match job.stage {
            Stage::Running => JobState::Running,
            Stage::Waiting | Stage::Held => JobState::Waiting,
            Stage::Failed => JobState::Failed,
            Stage::Cancelled => JobState::Cancelled,
            Stage::Done => JobState::Done,
        },
        automatic: kind == JobKind::Scan && order::scan_request(&job.order).settle.is_some(),
        name: name_of(&job, clips),
        clip: job.clip,
        preset: job.clip.and_then(|_| Some(order::proxy_request(&job.order).ok()?.preset)),
        unit,
        count,
        share,
        speed,
        seconds_left: share.zip(share_speed).map(|(share, speed)| (1.0 - share) / speed),
        messages: job.messages,
    }
}

impl Queue {
    /// Samples the queue. Speeds are measured between calls.
    pub async fn status(&self) -> Result<QueueStatus> {
        self.recover().await?;
        let overview =
            self.library.with_catalog(|catalog| catalog.queue_overview(JOBS_SHOWN)).await?;
        let clips = self
            .library
            .clips(&Vec::from_iter(overview.jobs.iter().filter_map(|it| it.clip)))
            .await?;
        let (count, runs) =
            (|stage| overview.proxies.get(&stage).copied().unwrap_or(0), lock(&self.runs).clone());
        let describe =
            |job: &Job| describe(job.clone(), runs.get(&job.id).map(|run| &**run), &clips);
        Ok(QueueStatus {
            paused: *self.paused.borrow(),
            pause_reason: self.pause_reason(),
            running: count(Stage::Running),
            waiting: count(Stage::Waiting) + count(Stage::Held),
            held: count(Stage::Held),
            failed: count(Stage::Failed),
            cancelled: count(Stage::Cancelled),
            done: count(Stage::Done),
            jobs: overview.jobs.iter().map(describe).collect(),
        })
    }
}
