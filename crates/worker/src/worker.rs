//! The limits, tools and pools that all work shares.

use std::path::PathBuf;
use std::sync::Arc;

use rushes_raw::Kernel;
use rushes_raw::gpu::Gpu;
use rushes_runtime::{Budget, CancellationToken, Demand};
use serde::Serialize;
use tokio::sync::{Mutex, OnceCell};

use crate::blackmagic::BrawLibrary;
use crate::config::WorkerConfig;
use crate::error::Result;
use crate::ffmpeg::Ffmpeg;
use crate::models::{Installed, WarmModels};
use crate::storage::Storage;

/// One machine's means of working on files. Clones share one budget.
#[derive(Clone)]
pub struct Worker {
    pub(crate) config: Arc<WorkerConfig>,
    pub(crate) budget: Budget,
    pub(crate) storage: Storage,
    pub(crate) ffmpeg: Arc<Ffmpeg>,
    pub(crate) decoders: Arc<Decoders>,
    models: Installed,
    warm_models: WarmModels,
    /// What ends each preview that is playing, the oldest first.
    pub(crate) previews: Arc<std::sync::Mutex<Vec<CancellationToken>>>,
}

/// What decodes RAW besides the processor. Each is looked for when it is first needed.
#[derive(Default)]
pub(crate) struct Decoders {
    pub(crate) gpu: OnceCell<Result<Gpu>>,
    braw_library: OnceCell<Option<Result<BrawLibrary>>>,
    pub(crate) redline_still: Mutex<()>,
    pub(crate) redline_movie: Mutex<()>,
}

/// The pools and budgets at one moment.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Activity {
    /// The size of the decode pool.
    pub pool_threads: usize,
    /// Its threads that are at work.
    pub busy_threads: usize,
    /// Units of work waiting for one of them.
    pub queued_units: usize,
    /// The memory budget.
    pub memory_limit_bytes: u64,
    /// What running jobs have claimed of it.
    pub memory_claimed_bytes: u64,
    /// FFmpeg processes.
    pub children: usize,
    /// The cores that background work may take.
    pub threads: usize,
    /// What running jobs have claimed of them.
    pub cores_claimed: usize,
    /// Jobs that wait for cores or memory.
    pub jobs_waiting: usize,
    /// The limit on reads at once.
    pub io_permits: usize,
    /// Reads that hold a permit.
    pub io_in_use: usize,
    /// Reads that wait for one.
    pub io_waiting: usize,
}

impl Worker {
    /// Starts nothing until there is work.
    pub fn new(config: WorkerConfig) -> Self {
        rushes_runtime::set_background_limit(config.threads);
        let budget = Budget::new(Demand { cores: config.threads, bytes: config.memory_bytes });
        let config = Arc::new(config);
        let storage = Storage::new(config.io_threads, config.stall_timeout);
        let models = Installed { config: config.clone(), storage: storage.clone() };
        Self {
            storage,
            ffmpeg: Arc::new(Ffmpeg::new(config.clone(), budget.clone())),
            decoders: Arc::default(),
            warm_models: WarmModels::new(models.clone(), budget.clone()),
            models,
            previews: Arc::default(),
            budget,
            config,
        }
    }

    /// The same worker, with its working files in another folder.
    pub fn working_in(self, folder: PathBuf) -> Self {
        Self { storage: self.storage.working_in(folder), ..self }
    }

    /// Its access to drives.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Its models.
    pub fn models(&self) -> &Installed {
        &self.models
    }

    /// Those that searches use.
    pub fn warm_models(&self) -> &WarmModels {
        &self.warm_models
    }

    /// The cores that background work may take.
    pub fn threads(&self) -> usize {
        self.budget.usage().limit.cores
    }

    /// Changes them. An FFmpeg that is running keeps its own.
    pub fn set_threads(&self, threads: usize) {
        rushes_runtime::set_background_limit(threads);
        self.budget.set_cores(threads);
    }

    /// Samples the pools and the budgets.
    pub fn activity(&self) -> Activity {
        let (pool, budget) = (rushes_runtime::pool_use(), self.budget.usage());
        let io = self.storage.usage();
        Activity {
            pool_threads: rushes_runtime::pool_threads(),
            busy_threads: pool.busy_threads,
            queued_units: pool.queued_units,
            memory_limit_bytes: budget.limit.bytes,
            memory_claimed_bytes: budget.claimed.bytes,
            children: rushes_runtime::running_children(),
            threads: budget.limit.cores,
            cores_claimed: budget.claimed.cores,
            jobs_waiting: budget.waiting,
            io_permits: io.permits,
            io_in_use: io.in_use,
            io_waiting: io.waiting,
        }
    }

    /// Whether Blackmagic's own library is here to decode its RAW.
    pub async fn has_braw_library(&self) -> bool {
        matches!(self.braw_library().await, Some(Ok(_)))
    }

    /// `None` if there is none, and an error if it cannot be used. It is tried once.
    pub(crate) async fn braw_library(&self) -> &Option<Result<BrawLibrary>> {
        self.decoders.braw_library.get_or_init(|| BrawLibrary::find(&self.config)).await
    }

    /// What an FFmpeg that decodes several inputs at once may hold.
    pub(crate) fn group_bytes(&self) -> u64 {
        const MOST_BYTES: u64 = 512 << 20;
        (self.config.memory_bytes / self.threads() as u64).min(MOST_BYTES)
    }

    pub(crate) fn kernel(&self) -> Kernel {
        if self.config.plain_kernel { Kernel::PLAIN } else { Kernel::fastest() }
    }
}
