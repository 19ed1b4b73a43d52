//! The queue as a person sees it: totals, and a bounded number of its jobs.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rushes_catalog::ClipId;
use rushes_runtime::lock;
use serde::Serialize;

use super::job::{Job, Run, Work};
use super::{JobId, Queue};
use crate::error::Result;
use crate::{Preset, STEPS_PER_PROXY};

/// Of each kind in each state.
const JOBS_SHOWN: usize = 30;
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
    /// Why it failed, or what to know of its result.
    pub messages: Vec<String>,
}

/// The queue at one moment. The counts are of proxies.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct QueueStatus {
    pub paused: bool,
    pub running: usize,
    pub waiting: usize,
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

impl Job {
    fn info(&self, id: JobId) -> JobInfo {
        let kind = self.work.kind();
        let (unit, count, share) =
            self.run.as_ref().map_or(("", 0, None), |run| run.progress(kind));
        let speeds = |(run, share): (&std::sync::Arc<Run>, f64)| {
            lock(&run.meter).speeds(unit, [count as f64, share])
        };
        let [speed, share_speed] = self.run.as_ref().zip(share).map(speeds).unwrap_or_default();
        let name = match &self.work {
            Work::Scan(request) if request.paths.is_empty() => "All sources".into(),
            Work::Scan(request) => {
                let names = request
                    .paths
                    .iter()
                    .map(|it| it.file_name().unwrap_or(it.as_os_str()).to_string_lossy());
                Vec::from_iter(names.take(3)).join(", ")
            }
            Work::Proxy(clip, _) => format!("Clip {clip}"),
        };
        JobInfo {
            id,
            kind,
            state: self.state,
            name,
            clip: self.work.proxy().map(|(clip, _)| clip),
            preset: self.work.proxy().map(|(_, request)| request.preset),
            unit,
            count,
            share,
            speed,
            seconds_left: share.zip(share_speed).map(|(share, speed)| (1.0 - share) / speed),
            messages: self.messages.clone(),
        }
    }
}

impl Queue {
    /// Samples the queue. Speeds are measured between calls.
    pub async fn status(&self) -> Result<QueueStatus> {
        let mut status = self.sample();
        let clips = self
            .library
            .clips(&Vec::from_iter(status.jobs.iter().filter_map(|job| job.clip)))
            .await?;
        for job in &mut status.jobs {
            if let Some(clip) = clips.iter().find(|clip| Some(clip.id) == job.clip) {
                job.name = clip
                    .location()
                    .relative_path
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into();
            }
        }
        Ok(status)
    }

    fn sample(&self) -> QueueStatus {
        use JobState::{Cancelled, Done, Failed, Running, Waiting};
        let state = lock(&self.state);
        let mut ids = Vec::new();
        for stage in [Running, Waiting, Failed, Cancelled, Done] {
            for all in [JobKind::Scan, JobKind::Proxy].map(|kind| state.ids(kind, stage)) {
                match stage {
                    Running | Waiting => ids.extend(all.take(JOBS_SHOWN)),
                    _ => ids.extend(all.rev().take(JOBS_SHOWN)),
                }
            }
        }
        let [running, waiting, failed, cancelled, done] =
            [Running, Waiting, Failed, Cancelled, Done]
                .map(|stage| state.count(JobKind::Proxy, stage));
        let jobs = ids.into_iter().map(|id| state.jobs[&id].info(id)).collect();
        QueueStatus {
            paused: *self.paused.borrow(),
            running,
            waiting,
            failed,
            cancelled,
            done,
            jobs,
        }
    }
}
