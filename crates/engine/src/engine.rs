//! The limits, tools and pools that all work shares.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rushes_raw::Kernel;
use rushes_raw::gpu::Gpu;
use rushes_runtime::{Budget, Demand, Drive, IoPool};
use tokio::sync::OnceCell;

use crate::error::Result;
use crate::gpu::Backend;
use crate::mounts::Mount;

/// With a dead drive, some reads never return; this is how long a program should wait at its end.
pub const SHUTDOWN_DEADLINE: Duration = Duration::from_millis(700);

/// How much of the machine to use, and where FFmpeg is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Cores for background work, FFmpeg's included. The default is all of them, at low priority.
    pub threads: usize,
    /// Reads in flight at once.
    pub io_threads: usize,
    /// Memory for jobs, FFmpeg's included. The default is a quarter of the machine's.
    pub memory_bytes: u64,
    /// How long a read or a probe may take. FFmpeg may go three times as long without progress.
    pub stall_timeout: Duration,
    /// The `ffmpeg` program.
    pub ffmpeg: PathBuf,
    /// The `ffprobe` program.
    pub ffprobe: PathBuf,
    /// What decodes ProRes RAW.
    pub backend: Backend,
    /// Whether to decode RAW without SIMD, to check the fast kernels against.
    pub plain_kernel: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let installed = sysinfo::System::new().map_or(8 << 30, |mut system| {
            system.refresh_memory();
            system.cgroup_limits().map_or(system.total_memory(), |it| it.total_memory)
        });
        Self {
            threads: std::thread::available_parallelism().map_or(4, NonZero::get),
            io_threads: 16,
            memory_bytes: installed / 4,
            stall_timeout: Duration::from_secs(20),
            ffmpeg: "ffmpeg".into(),
            ffprobe: "ffprobe".into(),
            backend: Backend::Auto,
            plain_kernel: false,
        }
    }
}

impl Settings {
    /// The defaults, with `RUSHES_FFMPEG`, `RUSHES_FFPROBE` and `RUSHES_KERNEL` applied.
    pub fn from_environment() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let defaults = Self::default();
        Self {
            ffmpeg: variable("RUSHES_FFMPEG").map_or(defaults.ffmpeg, PathBuf::from),
            ffprobe: variable("RUSHES_FFPROBE").map_or(defaults.ffprobe, PathBuf::from),
            plain_kernel: variable("RUSHES_KERNEL").is_some_and(|name| name == "plain"),
            ..defaults
        }
    }
}

/// Does the work that needs no library: probing, frames and proxy jobs. Clones share one budget.
///
/// Dropping any of its futures stops that work, kills its children and removes its partial files.
#[derive(Clone)]
pub struct Engine {
    pub(crate) settings: Arc<Settings>,
    pub(crate) budget: Budget,
    io: IoPool,
    /// Set once FFmpeg, and once ffprobe, has been seen to work.
    pub(crate) tools_work: Arc<[OnceCell<()>; 2]>,
    pub(crate) gpu: Arc<OnceCell<Result<Gpu>>>,
}

impl Engine {
    /// Starts nothing until there is work.
    pub fn new(settings: Settings) -> Self {
        rushes_runtime::set_background_limit(settings.threads);
        Self {
            budget: Budget::new(Demand { cores: settings.threads, bytes: settings.memory_bytes }),
            io: IoPool::new(settings.io_threads, settings.stall_timeout),
            settings: Arc::new(settings),
            tools_work: Arc::default(),
            gpu: Arc::default(),
        }
    }

    pub(crate) fn threads(&self) -> usize {
        self.budget.usage().limit.cores
    }

    pub(crate) fn kernel(&self) -> Kernel {
        if self.settings.plain_kernel { Kernel::PLAIN } else { Kernel::fastest() }
    }

    pub(crate) fn gpu_drive(&self) -> Drive {
        self.io.drive(0)
    }

    /// The drive that holds an absolute path, found without touching it.
    pub(crate) fn drive_of(&self, path: &Path) -> Drive {
        self.io.drive(BuildHasherDefault::<DefaultHasher>::new().hash_one(Mount::of(path).point))
    }
}
