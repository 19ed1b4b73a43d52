//! How much of the machine a worker may use, and where its tools are.

use std::num::NonZero;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

/// What decodes ProRes RAW.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A fast GPU for whole clips that are long enough, for as long as it works. Else the processor.
    #[default]
    Auto,
    /// The processor.
    Cpu,
    /// Any Vulkan or Metal device, for every frame. If it fails, so does the work.
    Vulkan,
}

impl FromStr for Backend {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.to_ascii_lowercase() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "vulkan" => Ok(Self::Vulkan),
            _ => Err("the backends are auto, cpu and vulkan"),
        }
    }
}

/// A worker's limits and tools. The engine's `Settings` describes each.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct WorkerConfig {
    pub threads: usize,
    pub io_threads: usize,
    pub memory_bytes: u64,
    pub stall_timeout: Duration,
    pub ffmpeg: PathBuf,
    pub ffprobe: PathBuf,
    pub braw_library: Option<PathBuf>,
    pub redline: Option<PathBuf>,
    pub helper: Option<PathBuf>,
    pub models: Option<PathBuf>,
    pub backend: Backend,
    pub plain_kernel: bool,
}

impl Default for WorkerConfig {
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
            models: directories::ProjectDirs::from("", "", "Rushes")
                .map(|it| it.data_local_dir().join("models")),
            backend: Backend::Auto,
            plain_kernel: false,
        }
    }
}

/// What this machine is called.
pub fn host_name() -> String {
    sysinfo::System::host_name().unwrap_or_else(|_| "localhost".into())
}
