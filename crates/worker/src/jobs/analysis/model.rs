//! A job's model: admitted with its decoder, suspended with it, and kept for the next stretch.
//!
//! A child is stopped whenever it is not being waited for, so it takes no core that is not its job's.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rushes_runtime::{Claim, Demand, Priority, lock};
use tokio::time::{Instant, sleep};

use crate::control::JobControl;
use crate::error::{Error, Result};
use crate::models::{Heard, Link, ModelProcess, Role};
use crate::worker::Worker;

/// Loading a model takes up to a second, and the next stretch comes well within this.
const KEPT_FOR: Duration = Duration::from_secs(3);
/// Times the stall timeout. At the lowest priority, a window with many voices can take minutes.
const PATIENCE_FACTOR: u32 = 30;

/// The models that are loaded and not in use. Clones share them, and they end with the last.
#[derive(Clone, Default)]
pub struct IdleModels(Arc<Mutex<Vec<Idle>>>);

/// What a child was started for.
#[derive(Clone, PartialEq, Eq)]
struct Purpose {
    role: Role,
    model: String,
    threads: usize,
}

struct Idle {
    purpose: Purpose,
    process: ModelProcess,
    since: Instant,
    _memory: Claim,
}

/// The model of one stretch. Its child is started when it is first needed.
pub(super) struct Model<'a> {
    worker: &'a Worker,
    control: &'a JobControl,
    purpose: Purpose,
    process: Option<ModelProcess>,
}

impl fmt::Debug for IdleModels {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} idle models", lock(&self.0).len())
    }
}

impl IdleModels {
    /// Runs a job's long part, once the budget has room for a model and for what `decoding_bytes`
    /// gives for a number of threads. Where there is room for few jobs, each has more threads.
    pub(super) async fn run<T>(
        &self,
        (worker, control): (&Worker, &JobControl),
        (role, model): (Role, &str),
        decoding_bytes: impl Fn(usize) -> u64,
        work: impl AsyncFnOnce(&mut Model<'_>) -> Result<T>,
    ) -> Result<T> {
        let bytes = |cores| role.memory_bytes() + decoding_bytes(cores);
        let share = |cores| worker.budget.fair_cores(control.jobs_at_once(), bytes(cores));
        let threads = share(share(1));
        let run = async {
            let purpose = Purpose { role, model: model.into(), threads };
            let mut model =
                Model { worker, control, process: self.take(worker, &purpose), purpose };
            let outcome = work(&mut model).await;
            self.keep(model);
            outcome
        };
        let demand = Demand { cores: threads, bytes: bytes(threads) };
        control.run_long(&worker.budget, demand, Box::pin(run)).await
    }

    /// Ends the others for which the budget has no room, the oldest first.
    fn take(&self, worker: &Worker, purpose: &Purpose) -> Option<ModelProcess> {
        let mut idle = lock(&self.0);
        let own = idle.iter().rposition(|it| it.purpose == *purpose);
        let own = own.map(|at| idle.remove(at).process);
        let is_over = || {
            let usage = worker.budget.usage();
            usage.claimed.bytes > usage.limit.bytes
        };
        while !idle.is_empty() && is_over() {
            idle.remove(0);
        }
        own
    }

    fn keep(&self, Model { worker, purpose, process, .. }: Model<'_>) {
        let Some(process) = process else { return };
        let (all, since) = (Arc::downgrade(&self.0), Instant::now());
        tokio::spawn(async move {
            sleep(KEPT_FOR).await;
            all.upgrade().inspect(|all| lock(all).retain(|it| it.since > since));
        });
        let memory = worker.budget.reserve(purpose.role.memory_bytes());
        lock(&self.0).push(Idle { purpose, process, since, _memory: memory });
    }
}

impl Model<'_> {
    /// Its job's cores, which its decoder has in turn.
    pub(super) fn threads(&self) -> usize {
        self.purpose.threads
    }

    pub(super) async fn transcribe(
        &mut self,
        pcm: &[i16],
        channels: usize,
        is_end: bool,
    ) -> Result<Heard> {
        self.ask(async |link| link.transcribe(pcm, channels, is_end).await).await
    }

    pub(super) async fn encode_picture(&mut self, rgb: &[u8]) -> Result<Vec<f32>> {
        self.ask(async |link| link.encode_picture(rgb).await).await
    }

    /// A child whose call fails is not kept.
    async fn ask<T>(&mut self, call: impl AsyncFnOnce(&mut Link) -> Result<T>) -> Result<T> {
        let (worker, suspension) = (self.worker, self.control.suspension());
        let Purpose { role, threads, .. } = self.purpose;
        suspension.until_lifted().await;
        let mut process = match self.process.take() {
            Some(process) => process,
            None => {
                ModelProcess::start(worker.models(), role, threads, Priority::Background).await?
            }
        };
        let patience = worker.config.stall_timeout * PATIENCE_FACTOR;
        let stuck = || {
            Error::stalled(format_args!("its model gave no answer for {} s", patience.as_secs()))
        };
        let answer = suspension.wait_for(&process.child, patience, call(&mut process.link)).await;
        let answer = answer.ok_or_else(stuck)??;
        self.process.insert(process).child.set_paused(true);
        Ok(answer)
    }
}
