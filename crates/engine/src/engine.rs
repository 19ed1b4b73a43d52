//! The limits, tools and pools that all work shares.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rushes_raw::Kernel;
use rushes_raw::gpu::Gpu;
use rushes_runtime::{Budget, Demand, Drive, IoPool};
use tokio::sync::OnceCell;

use crate::error::Result;
use crate::folders::Surveys;
use crate::proxy::Hardware;
use crate::raw::BrawLibrary;
use crate::scratch::Workspace;
use crate::{Settings, drives};

/// With a dead drive, some reads never return; this is how long a program should wait at its end.
pub const SHUTDOWN_DEADLINE: Duration = Duration::from_millis(700);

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
