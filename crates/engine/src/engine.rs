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
use crate::folders::Surveys;
use crate::proxy::Hardware;
use crate::raw::{Backend, BrawLibrary};
use crate::scratch::Workspace;
use crate::{Webhook, drives};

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
    /// The Blackmagic RAW library or its folder, if it is not in one of its usual places.
    pub braw_library: Option<PathBuf>,
    /// Likewise for the `REDline` program.
    pub redline: Option<PathBuf>,
    /// A program that starts with [`run_helper_if_asked`](crate::run_helper_if_asked). Without
    /// one, Blackmagic's library is not used.
    pub helper: Option<PathBuf>,
    /// What decodes ProRes RAW.
    pub backend: Backend,
    /// Whether to decode RAW without SIMD, to check the fast kernels against.
    pub plain_kernel: bool,
    /// Where to post each batch's result.
    pub webhook: Option<Webhook>,
    /// How long a file in a watched source must stay the same before it is taken.
    pub settle: Duration,
    /// How often a watched source that gives no file events is scanned.
    pub rescan_every: Duration,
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
            braw_library: None,
            redline: None,
            helper: None,
            backend: Backend::Auto,
            plain_kernel: false,
            webhook: None,
            settle: Duration::from_secs(3),
            rescan_every: Duration::from_secs(30),
        }
    }
}

impl Settings {
    /// The defaults, with the `RUSHES_` variables that name programs and the kernel applied.
    pub fn from_environment() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let defaults = Self::default();
        Self {
            ffmpeg: variable("RUSHES_FFMPEG").map_or(defaults.ffmpeg, PathBuf::from),
            ffprobe: variable("RUSHES_FFPROBE").map_or(defaults.ffprobe, PathBuf::from),
            braw_library: variable("RUSHES_BRAW_LIBRARY").map(PathBuf::from),
            redline: variable("RUSHES_REDLINE").map(PathBuf::from),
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
    pub(crate) found: Arc<Found>,
    pub(crate) workspace: Arc<Workspace>,
}

/// What has been learnt of this machine, each thing when it was first needed.
#[derive(Default)]
pub(crate) struct Found {
    /// Set once FFmpeg, and once ffprobe, has been seen to work.
    pub(crate) tools_work: [OnceCell<()>; 2],
    /// Set once FFmpeg has been seen to draw text.
    pub(crate) draws_text: OnceCell<()>,
    pub(crate) hardware_encoder: OnceCell<Option<Hardware>>,
    pub(crate) gpu: OnceCell<Result<Gpu>>,
    pub(crate) braw_library: OnceCell<Option<Result<BrawLibrary>>>,
    pub(crate) redline_turn: tokio::sync::Mutex<()>,
    pub(crate) surveys: Surveys,
}

impl Engine {
    /// Starts nothing until there is work.
    pub fn new(settings: Settings) -> Self {
        rushes_runtime::set_background_limit(settings.threads);
        Self {
            budget: Budget::new(Demand { cores: settings.threads, bytes: settings.memory_bytes }),
            io: IoPool::new(settings.io_threads, settings.stall_timeout),
            settings: Arc::new(settings),
            found: Arc::default(),
            workspace: Arc::new(Workspace::for_user()),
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

    /// A network can hang as a drive can, so it is waited for as one is.
    pub(crate) fn network(&self) -> Drive {
        self.io.drive(1)
    }

    /// The drive that holds an absolute path, found without touching it.
    pub(crate) fn drive_of(&self, path: &Path) -> Drive {
        self.io
            .drive(BuildHasherDefault::<DefaultHasher>::new().hash_one(drives::mount_point(path)))
    }
}
