//! The link between a running job and whoever watches it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use rushes_runtime::{Budget, Child, Demand, Priority, lock};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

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

/// How far an offload has got with one of its destinations.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DestinationProgress {
    /// The folder of the copy.
    pub folder: PathBuf,
    /// The size of the source.
    pub total_bytes: u64,
    /// How much of that has been written, or was there.
    pub copied_bytes: u64,
    /// How much has been read back.
    pub checked_bytes: u64,
    /// Why nothing more goes there.
    pub failure: Option<String>,
}

impl DestinationProgress {
    /// A byte counts as half done when it is written.
    pub fn done_bytes(&self) -> u64 {
        self.copied_bytes.midpoint(self.checked_bytes)
    }
}

/// How one job is run on this machine, and how it is going.
#[derive(Debug)]
pub struct JobControl {
    pub(crate) priority: Priority,
    /// How many jobs share the cores, this one included.
    jobs_at_once: AtomicUsize,
    paused: watch::Receiver<bool>,
    suspended: watch::Sender<bool>,
    /// What its long part last asked of the budget.
    demand: Mutex<Option<Demand>>,
    progress: Mutex<JobProgress>,
    destinations: Mutex<Vec<DestinationProgress>>,
    /// The frames of the steps that are over, and the present one's part of the whole.
    step: Mutex<(u64, Range<f64>)>,
}

impl JobControl {
    /// For a job that runs alone and is never paused.
    pub fn new(priority: Priority) -> Self {
        let (paused, (suspended, progress)) = (watch::channel(false).1, Default::default());
        Self {
            priority,
            jobs_at_once: 1.into(),
            paused,
            suspended,
            demand: Mutex::default(),
            progress,
            destinations: Mutex::default(),
            step: Mutex::new((0, 0.0..1.0)),
        }
    }

    /// For one of `jobs_at_once` background jobs, which stop where they are while `paused`.
    pub fn queued(jobs_at_once: usize, paused: watch::Receiver<bool>) -> Self {
        Self { jobs_at_once: jobs_at_once.into(), paused, ..Self::new(Priority::Background) }
    }

    pub(crate) fn jobs_at_once(&self) -> usize {
        self.jobs_at_once.load(Relaxed)
    }

    /// For a job that runs several specs: only so many jobs are left, so the next may take more cores.
    pub fn note_jobs_left(&self, jobs: usize) {
        self.jobs_at_once.fetch_min(jobs.max(1), Relaxed);
    }

    /// The cores and memory that it takes, once it has worked that out.
    pub fn demand(&self) -> Option<Demand> {
        *lock(&self.demand)
    }

    /// The last that was [reported](Self::report).
    pub fn progress(&self) -> JobProgress {
        *lock(&self.progress)
    }

    /// Says how far the job has got.
    pub fn report(&self, unit: &'static str, count: u64, share: Option<f64>) {
        *lock(&self.progress) = JobProgress { unit, count, share };
    }

    /// Those of an offload.
    pub fn destinations(&self) -> Vec<DestinationProgress> {
        lock(&self.destinations).clone()
    }

    /// Changes them. The job is as far as the slowest that has not failed.
    pub(crate) fn report_destinations(&self, change: impl FnOnce(&mut Vec<DestinationProgress>)) {
        let mut all = lock(&self.destinations);
        change(&mut all);
        let going = all.iter().filter(|it| it.failure.is_none());
        if let Some((done, total)) = going.map(|it| (it.done_bytes(), it.total_bytes)).min() {
            self.report("bytes", done, Some((done as f64 / total.max(1) as f64).min(0.999)));
        }
    }

    /// For work that takes no cores, to call between its steps.
    pub async fn until_resumed(&self) {
        let _ = self.paused.clone().wait_for(|is_paused| !is_paused).await;
    }

    /// For a job that runs several specs: the next follows some frames, and is this part of the whole.
    pub fn start_step(&self, frames_before: u64, share: Range<f64>) {
        *lock(&self.step) = (frames_before, share);
    }

    pub(crate) fn report_frames(&self, frames: u64, share: f64) {
        let frames_before = lock(&self.step).0;
        self.report("frames", frames_before + frames, Some(self.share_of_whole(share)));
    }

    /// For steps that each go through a whole clip. Together they count its length once.
    pub(crate) fn report_seconds(&self, done_s: f64, duration_s: Option<f64>) {
        let Some(duration_s) = duration_s.filter(|&it| it > 0.0) else {
            return self.report("seconds", done_s as u64, None);
        };
        let share = self.share_of_whole(done_s / duration_s);
        self.report("seconds", (share * duration_s) as u64, Some(share));
    }

    /// It never goes back, and stays short of the end, which only a verified output reaches.
    fn share_of_whole(&self, share_of_step: f64) -> f64 {
        let Range { start, end } = lock(&self.step).1.clone();
        let share = start + share_of_step.min(1.0) * (end - start);
        share.min(0.999).max(self.progress().share.unwrap_or(0.0))
    }

    /// Runs the job's long part within a budget.
    pub(crate) async fn run_long<T>(
        &self,
        budget: &Budget,
        demand: Demand,
        work: impl Future<Output = T>,
    ) -> T {
        *lock(&self.demand) = Some(demand);
        let set_suspended = |is_suspended| _ = self.suspended.send_replace(is_suspended);
        budget.run_long(demand, self.paused.clone(), set_suspended, work).await
    }

    /// Whether the job's children must be stopped: it is paused, or others have its cores.
    pub(crate) fn suspended(&self) -> watch::Receiver<bool> {
        self.suspended.subscribe()
    }

    /// The same, for work that is also done outside such jobs.
    pub(crate) fn suspension(&self) -> Suspension {
        Suspension(Some(self.suspended()))
    }
}

/// When some work must stand still. By default, never.
#[derive(Clone, Debug, Default)]
pub(crate) struct Suspension(Option<watch::Receiver<bool>>);

impl Suspension {
    pub(crate) async fn until_lifted(&self) {
        if let Some(mut suspended) = self.0.clone() {
            let _ = suspended.wait_for(|is_suspended| !is_suspended).await;
        }
    }

    /// Waits for something that a child does, and stops the child for as long as this is in force.
    /// `None` if the child has had `patience` to do it in.
    pub(crate) async fn wait_for<T>(
        &self,
        child: &Child,
        mut patience: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let Some(mut suspended) = self.0.clone() else {
            return tokio::time::timeout(patience, work).await.ok();
        };
        let mut work = std::pin::pin!(work);
        loop {
            let (is_suspended, since) = (*suspended.borrow_and_update(), Instant::now());
            child.set_paused(is_suspended);
            tokio::select! {
                output = &mut work => return Some(output),
                Ok(()) = suspended.changed() => {}
                () = sleep(patience), if !is_suspended => return None,
            }
            if !is_suspended {
                patience = patience.saturating_sub(since.elapsed());
            }
        }
    }
}
