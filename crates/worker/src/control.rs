//! The link between a running job and whoever watches it.

use std::ops::Range;
use std::sync::Mutex;

use rushes_runtime::{Budget, Demand, Priority, lock};
use tokio::sync::watch;

/// How far a job has got.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct JobProgress {
    /// What it is counting, such as `frames`.
    pub unit: &'static str,
    /// How many of those it has got through.
    pub count: u64,
    /// From 0 to 1, once its size is known.
    pub share: Option<f64>,
}

/// How one job is run on this machine, and how it is going.
#[derive(Debug)]
pub struct JobControl {
    pub(crate) priority: Priority,
    /// How many jobs share the cores, this one included.
    pub(crate) jobs_at_once: usize,
    paused: watch::Receiver<bool>,
    suspended: watch::Sender<bool>,
    progress: Mutex<JobProgress>,
    /// The frames of the steps that are over, and the present one's part of the whole.
    step: Mutex<(u64, Range<f64>)>,
}

impl JobControl {
    /// For a job that runs alone and is never paused.
    pub fn new(priority: Priority) -> Self {
        let (paused, (suspended, progress)) = (watch::channel(false).1, Default::default());
        Self {
            priority,
            jobs_at_once: 1,
            paused,
            suspended,
            progress,
            step: Mutex::new((0, 0.0..1.0)),
        }
    }

    /// For one of `jobs_at_once` background jobs, which stop where they are while `paused`.
    pub fn queued(jobs_at_once: usize, paused: watch::Receiver<bool>) -> Self {
        Self { jobs_at_once, paused, ..Self::new(Priority::Background) }
    }

    /// The last that was [reported](Self::report).
    pub fn progress(&self) -> JobProgress {
        *lock(&self.progress)
    }

    /// Says how far the job has got.
    pub fn report(&self, unit: &'static str, count: u64, share: Option<f64>) {
        *lock(&self.progress) = JobProgress { unit, count, share };
    }

    /// For a job that runs several specs: the next follows some frames, and is this part of the whole.
    pub fn start_step(&self, frames_before: u64, share: Range<f64>) {
        *lock(&self.step) = (frames_before, share);
    }

    /// The share never goes back, and stays short of the end, which only a verified output reaches.
    pub(crate) fn report_frames(&self, frames: u64, share: f64) {
        let (frames_before, Range { start, end }) = lock(&self.step).clone();
        let (frames, share) = (frames_before + frames, start + share.min(1.0) * (end - start));
        let before = self.progress().share.unwrap_or(0.0);
        self.report("frames", frames, Some(share.min(0.999).max(before)));
    }

    /// Runs the job's long part within a budget.
    pub(crate) async fn run_long<T>(
        &self,
        budget: &Budget,
        demand: Demand,
        work: impl Future<Output = T>,
    ) -> T {
        let set_suspended = |is_suspended| _ = self.suspended.send_replace(is_suspended);
        budget.run_long(demand, self.paused.clone(), set_suspended, work).await
    }

    /// Whether the job's children must be stopped: it is paused, or others have its cores.
    pub(crate) fn suspended(&self) -> watch::Receiver<bool> {
        self.suspended.subscribe()
    }
}
