//! The jobs of a running app: scans and proxies that can be watched, paused, cancelled and retried.
//!
//! The queue lives in memory. What a job finishes is in the library, so asking again after a
//! restart costs only what was left.

mod job;
mod status;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rushes_catalog::ClipId;
use rushes_runtime::{AppTasks, lock};
use tokio::sync::watch;

use self::job::{Job, Run, Work};
pub use self::status::{JobInfo, JobKind, JobState, QueueStatus};
use crate::error::Result;
use crate::{Error, ErrorKind, Library, ProxyRequest, ScanRequest};

/// A job's number. Later jobs have higher ones.
pub type JobId = u64;

const MOST_JOBS: usize = 500_000;
const SCANS_AT_ONCE: usize = 4;

/// Runs jobs in the order given, as far as the budgets allow. Clones share it.
#[derive(Clone)]
pub struct Queue {
    library: Library,
    tasks: AppTasks,
    paused: watch::Sender<bool>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    last_id: JobId,
    jobs: BTreeMap<JobId, Job>,
    /// The jobs of each kind in each state, so that nothing need look at them all.
    groups: BTreeMap<(JobKind, JobState), BTreeSet<JobId>>,
}

impl State {
    fn ids(&self, kind: JobKind, state: JobState) -> impl DoubleEndedIterator<Item = JobId> {
        self.groups.get(&(kind, state)).into_iter().flatten().copied()
    }

    fn count(&self, kind: JobKind, state: JobState) -> usize {
        self.groups.get(&(kind, state)).map_or(0, BTreeSet::len)
    }

    fn add(&mut self, work: Work) -> JobId {
        self.last_id += 1;
        self.groups.entry((work.kind(), JobState::Waiting)).or_default().insert(self.last_id);
        self.jobs.insert(self.last_id, Job::new(work));
        self.last_id
    }

    fn remove(&mut self, id: JobId) -> Option<Job> {
        let job = self.jobs.remove(&id)?;
        self.groups.entry((job.work.kind(), job.state)).or_default().remove(&id);
        Some(job)
    }

    fn set_state(&mut self, id: JobId, state: JobState) -> Option<&mut Job> {
        let job = Job { state, ..self.remove(id)? };
        self.groups.entry((job.work.kind(), state)).or_default().insert(id);
        Some(self.jobs.entry(id).or_insert(job))
    }

    /// One job, or with no number every job, if it is in one of these states.
    fn select(&self, id: Option<JobId>, states: &[JobState]) -> Result<Vec<JobId>> {
        if let Some(id) = id.filter(|id| !self.jobs.contains_key(id)) {
            return Err(Error::new(ErrorKind::Unknown, format!("there is no job {id}")));
        }
        let jobs = self.jobs.range(id.unwrap_or(0)..=id.unwrap_or(JobId::MAX));
        Ok(jobs.filter(|(_, job)| states.contains(&job.state)).map(|(&id, _)| id).collect())
    }

    fn check_room(&self, more: usize) -> Result<()> {
        let full = || {
            Error::request(format!(
                "the queue holds {MOST_JOBS} jobs at most. Clear the finished ones"
            ))
        };
        (self.jobs.len() + more <= MOST_JOBS).then_some(()).ok_or_else(full)
    }
}

impl Queue {
    /// An empty queue, whose jobs end when `tasks` shuts down.
    pub fn new(library: Library, tasks: AppTasks) -> Self {
        Self { library, tasks, paused: watch::Sender::new(false), state: Arc::default() }
    }

    /// Adds a scan of some paths, or with none, of every source.
    pub fn add_scan(&self, paths: Vec<PathBuf>) -> Result<JobId> {
        let work = Work::Scan(Arc::new(ScanRequest { paths, ..ScanRequest::default() }));
        self.change(|state| state.check_room(1).map(|()| state.add(work)))
    }

    /// Adds a proxy job for each clip that has no such job unfinished, and says how many that was.
    pub fn add_proxies(&self, clips: &[ClipId], request: ProxyRequest) -> Result<usize> {
        let request = Arc::new(request);
        self.change(|state| {
            state.check_room(clips.len())?;
            let unfinished = state.jobs.values().filter(|job| job.state <= JobState::Waiting);
            let mut taken: HashSet<_> = (unfinished.filter_map(|job| job.work.proxy()))
                .filter_map(|(clip, other)| (*other == *request).then_some(clip))
                .collect();
            let new = clips.iter().filter(|&&clip| taken.insert(clip));
            Ok(new.map(|&clip| state.add(Work::Proxy(clip, request.clone()))).count())
        })
    }

    /// Cancels a job, or all of them. What a scan has found stays; a proxy's FFmpeg is ended.
    pub fn cancel(&self, id: Option<JobId>) -> Result<()> {
        self.change(|state| {
            for id in state.select(id, &[JobState::Waiting, JobState::Running])? {
                match &state.jobs[&id].run {
                    Some(run) => run.cancel.cancel(),
                    None => drop(state.set_state(id, JobState::Cancelled)),
                }
            }
            Ok(())
        })
    }

    /// Queues again a job that failed or was cancelled, or every job that failed.
    pub fn retry(&self, id: Option<JobId>) -> Result<()> {
        let states = [JobState::Failed, id.map_or(JobState::Failed, |_| JobState::Cancelled)];
        self.change(|state| {
            for id in state.select(id, &states)? {
                state
                    .set_state(id, JobState::Waiting)
                    .into_iter()
                    .for_each(|job| job.messages.clear());
            }
            Ok(())
        })
    }

    /// Forgets the jobs that have ended.
    pub fn clear_finished(&self) {
        self.change(|state| {
            let ended =
                state.select(None, &[JobState::Failed, JobState::Cancelled, JobState::Done]);
            ended.into_iter().flatten().for_each(|id| drop(state.remove(id)));
        });
    }

    /// Stops proxies where they are, FFmpeg included, or lets them go on. Scans are not paused.
    pub fn set_paused(&self, paused: bool) {
        self.change(|_| self.paused.send_replace(paused));
    }

    /// Sets the cores that background work may take.
    pub fn set_threads(&self, threads: std::num::NonZero<usize>) {
        self.change(|_| self.library.engine.set_threads(threads.get()));
    }

    /// Applies a change, then starts whatever may now run.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.state);
        let output = change(&mut state);
        while let Some(id) = self.next_job(&state) {
            self.start(&mut state, id);
        }
        output
    }

    fn next_job(&self, state: &State) -> Option<JobId> {
        let scans: Vec<_> =
            state.ids(JobKind::Scan, JobState::Running).map(|id| &state.jobs[&id].work).collect();
        let is_clear = |id: &JobId| !scans.iter().any(|scan| scan.overlaps(&state.jobs[id].work));
        let scan = || state.ids(JobKind::Scan, JobState::Waiting).find(is_clear);
        let proxy = || state.ids(JobKind::Proxy, JobState::Waiting).next();
        let has_room =
            state.count(JobKind::Proxy, JobState::Running) < self.library.engine.threads();
        (scans.len() < SCANS_AT_ONCE)
            .then(scan)
            .flatten()
            .or_else(|| proxy().filter(|_| has_room && !*self.paused.borrow()))
            .filter(|_| !self.tasks.token().is_cancelled())
    }

    fn start(&self, state: &mut State, id: JobId) {
        let jobs_left = [JobState::Waiting, JobState::Running]
            .map(|it| state.count(JobKind::Proxy, it))
            .iter()
            .sum();
        let Some(job) = state.set_state(id, JobState::Running) else { return };
        let (queue, work) = (self.clone(), job.work.clone());
        self.tasks.spawn_cancellable(|cancel| {
            let run = job.run.insert(Arc::new(Run::new(cancel, self.paused.subscribe()))).clone();
            async move {
                let (ending, messages) = work.perform(&queue.library, &run, jobs_left).await;
                queue.change(|state| {
                    if let Some(job) = state.set_state(id, ending) {
                        (job.run, job.messages) = (None, messages);
                    }
                });
            }
        });
    }
}
