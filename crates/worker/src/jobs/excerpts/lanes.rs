//! Working on several excerpts at once, within one job's share of the machine.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rushes_media::Video;
use rushes_runtime::Demand;
use tokio::sync::OnceCell;

use super::spec::{Excerpts, Source};
use crate::control::JobControl;
use crate::decode::{Extent, Footage, Run};
use crate::error::{ErrorKind, Result, catch_panic};
use crate::jobs::input::Input;
use crate::worker::Worker;

/// More would have a disk do little but seek.
const MOST_LANES: usize = 8;

/// What a kind of job makes of each excerpt.
pub(crate) trait Cutter: Sync {
    type Made: Send;

    /// Whether a clip's pictures are only ever copied, so that it needs no decoder.
    fn only_copies(&self, _video: &Video) -> bool {
        false
    }

    fn cut(&self, excerpt: &Opened<'_>) -> impl Future<Output = Result<Self::Made>> + Send;
}

/// One excerpt, in one copy of its clip.
pub(crate) struct Opened<'a> {
    pub(crate) source: &'a Source,
    pub(crate) input: &'a Input,
    pub(crate) footage: &'a Arc<Footage>,
    /// Never empty.
    pub(crate) runs: Vec<Run>,
    pub(crate) threads: usize,
    lanes: &'a Lanes<'a>,
    frames_done: &'a AtomicU64,
}

impl Opened<'_> {
    /// Says that the work has got to one of its frames.
    pub(crate) fn reach(&self, frame: u64) {
        let done = frame - self.runs[0].frames.start;
        self.lanes.advance(done.saturating_sub(self.frames_done.fetch_max(done, Relaxed)));
    }
}

/// An excerpt that waits. Those of one clip share its open copies, which close with the last.
struct Task {
    place: usize,
    threads: usize,
    copies: Arc<[OnceCell<Result<Arc<Footage>>>]>,
}

pub(crate) struct Lanes<'a> {
    worker: &'a Worker,
    control: &'a JobControl,
    excerpts: &'a Excerpts,
    count: usize,
    /// What they take together.
    pub(crate) demand: Demand,
    frames: u64,
    frames_done: AtomicU64,
}

impl<'a> Lanes<'a> {
    /// `bytes` is the most that an excerpt takes with so many threads.
    pub(crate) fn new(
        worker: &'a Worker,
        control: &'a JobControl,
        excerpts: &'a Excerpts,
        bytes: impl Fn(usize) -> u64,
    ) -> Self {
        let cores = worker.budget.fair_cores(control.jobs_at_once(), bytes(1));
        let fit_in_memory = (worker.config.memory_bytes / bytes(cores).max(1)) as usize;
        let count = cores.min(MOST_LANES).min(excerpts.list.len()).min(fit_in_memory).max(1);
        let demand = Demand { cores, bytes: count as u64 * bytes(cores) };
        let frames = excerpts.list.iter().map(|it| excerpts.frames_of(it)).sum();
        control.report_frames(0, 0.0);
        Self { worker, control, excerpts, count, demand, frames, frames_done: AtomicU64::new(0) }
    }

    fn advance(&self, frames: u64) {
        let done = self.frames_done.fetch_add(frames, Relaxed) + frames;
        self.control.report_frames(done, done as f64 / self.frames as f64);
    }

    /// The heaviest first, so that none is left to run alone at the end. Those that will start
    /// together share the cores by their weights.
    fn tasks(&self) -> Vec<Task> {
        let Excerpts { sources, list } = self.excerpts;
        let weights = Vec::from_iter(list.iter().map(|it| {
            let pixels = sources[it.source].video().map_or(0, |it| it.width * it.height);
            self.excerpts.frames_of(it) * u64::from(pixels.max(1))
        }));
        let mut heaviest = vec![0; sources.len()];
        for (excerpt, &weight) in list.iter().zip(&weights) {
            heaviest[excerpt.source] = heaviest[excerpt.source].max(weight);
        }
        let mut order = Vec::from_iter(0..list.len());
        order.sort_by_key(|&at| Reverse((heaviest[list[at].source], list[at].source, weights[at])));
        let cells = |source: &Source| source.copies.iter().map(|_| OnceCell::new()).collect();
        let (copies, mut tasks): (Vec<Arc<[_]>>, _) = (sources.iter().map(cells).collect(), vec![]);
        for together in order.chunks(self.count) {
            let total: u64 = together.iter().map(|&at| weights[at]).sum();
            tasks.extend(together.iter().map(|&place| {
                let share = self.demand.cores as f64 * weights[place] as f64 / total as f64;
                let copies = copies[list[place].source].clone();
                Task { place, threads: (share.round() as usize).max(1), copies }
            }));
        }
        tasks
    }

    /// What became of each, in the order asked. A failure that `ends_job` stops them all.
    pub(crate) async fn run<C: Cutter>(
        &self,
        cutter: &C,
        ends_job: fn(ErrorKind) -> bool,
    ) -> Result<Vec<Result<C::Made>>> {
        let (mut waiting, mut running) = (self.tasks().into_iter(), FuturesUnordered::new());
        let mut ended = Vec::new();
        loop {
            while running.len() < self.count
                && let Some(task) = waiting.next()
            {
                running.push(async move { (task.place, self.try_copies(cutter, &task).await) });
            }
            match running.next().await {
                Some((_, Err(error))) if ends_job(error.kind) => return Err(error),
                Some(outcome) => ended.push(outcome),
                None => break,
            }
        }
        ended.sort_by_key(|&(place, _)| place);
        Ok(ended.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// If all fail, the error is the first's.
    async fn try_copies<C: Cutter>(&self, cutter: &C, task: &Task) -> Result<C::Made> {
        let excerpt = &self.excerpts.list[task.place];
        let (source, frames_done) = (&self.excerpts.sources[excerpt.source], &AtomicU64::new(0));
        let mut failures = Vec::new();
        for (input, footage) in source.copies.iter().zip(&*task.copies) {
            let cut = catch_panic(async {
                let footage = footage.get_or_init(|| self.open(cutter, source, input)).await;
                let (footage, threads) = (footage.as_ref().map_err(Clone::clone)?, task.threads);
                let runs =
                    footage.runs(self.worker, excerpt.first_frame, excerpt.last_frame).await?;
                let opened =
                    Opened { source, input, footage, runs, threads, lanes: self, frames_done };
                cutter.cut(&opened).await
            });
            let error = match cut.await {
                Ok(made) => {
                    let frames = self.excerpts.frames_of(excerpt);
                    self.advance(frames.saturating_sub(frames_done.load(Relaxed)));
                    return Ok(made);
                }
                // FFmpeg says much the same of a drive that is pulled out as of a damaged file.
                Err(error) if error.kind == ErrorKind::Damaged => {
                    input.unchanged_take(self.worker).await.err().unwrap_or(error)
                }
                Err(error) if error.kind == ErrorKind::Unavailable => error,
                Err(error) => return Err(error.at(&input.path())),
            };
            failures.push(error.at(&input.path()));
        }
        Err(failures.swap_remove(0))
    }

    async fn open(
        &self,
        cutter: &impl Cutter,
        source: &Source,
        input: &Input,
    ) -> Result<Arc<Footage>> {
        let (worker, take) = (self.worker, input.unchanged_take(self.worker).await?);
        let footage = match cutter.only_copies(source.video()?) {
            true => Footage::ordinary(worker, &take, &input.metadata).await?,
            false => Footage::open(worker, &take, &input.metadata, Extent::WholeClip).await?,
        };
        Ok(Arc::new(source.index_file.iter().cloned().fold(footage, Footage::keeping_index)))
    }
}
