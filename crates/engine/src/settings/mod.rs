//! Settings: the defaults, then the user's file, then the environment.

mod file;
mod webhook;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rushes_farm::Address as FarmAddress;
use rushes_worker::storage::Share;
use rushes_worker::{Backend, ErrorKind, WorkerConfig};
use tracing::level_filters::LevelFilter;

use self::file::{Memory, SettingsFile, Text, UserPath, Whole};
pub use self::webhook::Webhook;
pub(crate) use self::webhook::host_of;
use crate::error::{Error, Result};

/// How much of the machine to use, and where FFmpeg is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The library's folder, if it is not the [usual one](crate::Library::default_folder).
    pub library: Option<PathBuf>,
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
    /// one, neither Blackmagic's library nor the models are used.
    pub helper: Option<PathBuf>,
    /// The folder of the models. The default is in the user's data folder.
    pub models: Option<PathBuf>,
    /// The address of a mirror of Hugging Face to download them from.
    pub model_hub: Option<String>,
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
    /// Whether the app makes filmstrips while it is idle.
    pub filmstrips: bool,
    /// On how many separate drives an offload must be verified for its card to be safe to format.
    pub safe_drives: usize,
    /// The NATS server through which proxies and analyses go to other machines.
    pub farm: Option<FarmAddress>,
    /// The file that has its password and its certificate.
    pub farm_key: Option<PathBuf>,
    /// The folders that those machines see too.
    pub shares: Vec<Share>,
    pub(crate) log_level: LevelFilter,
}

impl Default for Settings {
    fn default() -> Self {
        let worker = WorkerConfig::default();
        Self {
            library: None,
            threads: worker.threads,
            io_threads: worker.io_threads,
            memory_bytes: worker.memory_bytes,
            stall_timeout: worker.stall_timeout,
            ffmpeg: worker.ffmpeg,
            ffprobe: worker.ffprobe,
            braw_library: worker.braw_library,
            redline: worker.redline,
            helper: worker.helper,
            models: worker.models,
            model_hub: None,
            backend: worker.backend,
            plain_kernel: worker.plain_kernel,
            webhook: None,
            settle: Duration::from_secs(3),
            rescan_every: Duration::from_secs(30),
            filmstrips: true,
            safe_drives: 2,
            farm: None,
            farm_key: None,
            shares: Vec::new(),
            log_level: LevelFilter::INFO,
        }
    }
}

impl Settings {
    /// Where the settings file is, or would be: `RUSHES_SETTINGS`, or the platform's usual place.
    pub fn file() -> Option<PathBuf> {
        let usual = || {
            Some(
                directories::ProjectDirs::from("", "", "Rushes")?
                    .config_dir()
                    .join("settings.toml"),
            )
        };
        variable("RUSHES_SETTINGS").or_else(usual)
    }

    /// Blocks. The defaults, then the [file](Self::file) if there is one, then the `RUSHES_` variables.
    pub fn load() -> Result<Self> {
        let is_named = variable("RUSHES_SETTINGS").is_some();
        let mut settings = match Self::file()
            .filter(|it| is_named || it.try_exists().unwrap_or(true))
        {
            Some(path) => (SettingsFile::read(&path).and_then(|file| Self::of_file(file, &path)))
                .map_err(|error| error.at(&path))?,
            None => Self::default(),
        };
        if let Some(address) = variable("RUSHES_FARM") {
            let address = address.to_string_lossy().parse();
            settings.farm = Some(address.map_err(|cause| wrong("RUSHES_FARM", cause))?);
        }
        Ok(settings.under_environment())
    }

    /// The defaults, with the `RUSHES_` variables that name programs and the kernel applied.
    pub fn from_environment() -> Self {
        Self::default().under_environment()
    }

    /// Reads a size such as `4G` or `512MiB`.
    pub fn parse_memory(text: &str) -> Result<u64, &'static str> {
        text.parse().map(|Memory(bytes)| bytes)
    }

    /// The most children there are at once: a long job and a short one for each thread, of which
    /// one is stopped, and for the viewer a frame, two decoders, four previews and four indexes.
    /// Each long job may also have a model, and searches have two.
    pub fn most_children(&self) -> usize {
        3 * self.threads + 13
    }

    pub(crate) fn webhook_url(&self) -> Option<String> {
        self.webhook.clone().map(|webhook| webhook.0)
    }

    pub(crate) fn for_worker(&self) -> WorkerConfig {
        let mut worker = WorkerConfig::default();
        worker.threads = self.threads;
        worker.io_threads = self.io_threads;
        worker.memory_bytes = self.memory_bytes;
        worker.stall_timeout = self.stall_timeout;
        worker.ffmpeg = self.ffmpeg.clone();
        worker.ffprobe = self.ffprobe.clone();
        worker.braw_library = self.braw_library.clone();
        worker.redline = self.redline.clone();
        worker.helper = self.helper.clone();
        worker.models = self.models.clone();
        worker.backend = self.backend;
        worker.plain_kernel = self.plain_kernel;
        worker
    }

    fn under_environment(self) -> Self {
        Self {
            ffmpeg: variable("RUSHES_FFMPEG").unwrap_or(self.ffmpeg),
            ffprobe: variable("RUSHES_FFPROBE").unwrap_or(self.ffprobe),
            braw_library: variable("RUSHES_BRAW_LIBRARY").or(self.braw_library),
            redline: variable("RUSHES_REDLINE").or(self.redline),
            models: variable("RUSHES_MODELS").or(self.models),
            farm_key: variable("RUSHES_FARM_KEY").or(self.farm_key),
            model_hub: variable("HF_ENDPOINT")
                .map(|it| it.to_string_lossy().into())
                .or(self.model_hub),
            plain_kernel: variable("RUSHES_KERNEL").is_some_and(|name| name == Path::new("plain")),
            ..self
        }
    }

    fn of_file(file: SettingsFile, path: &Path) -> Result<Self> {
        let count = |Text(Whole(count)): Text<Whole>| usize::from(count.get());
        let seconds =
            |Text(Whole(it)): Text<Whole<NonZero<u32>>>| Duration::from_secs(it.get().into());
        let place = |Text(it): Text<UserPath>| it.resolve(path);
        let program = |Text(it): Text<UserPath>| it.resolve_program(path);
        let mut shares = Vec::<Share>::new();
        for (name, folder) in file.shares {
            let wrong = |cause| wrong(&format!("`shares.{name}`"), cause);
            let share = Share::new(&name, &place(folder)).map_err(wrong)?;
            if shares.iter().any(|it| it.name() == share.name()) {
                return Err(wrong("another share has that name, in other letters"));
            }
            shares.push(share);
        }
        let default = Self::default();
        Ok(Self {
            library: file.library.map(place),
            threads: file.threads.map_or(default.threads, count),
            io_threads: file.io_threads.map_or(default.io_threads, count),
            memory_bytes: file.memory.map_or(default.memory_bytes, |Text(Memory(bytes))| bytes),
            stall_timeout: file.stall_timeout.map_or(default.stall_timeout, seconds),
            rescan_every: file.rescan_every.map_or(default.rescan_every, seconds),
            settle: file.settle.map_or(default.settle, seconds),
            webhook: file.notify.map(|it| it.0),
            filmstrips: file.filmstrips.map_or(default.filmstrips, |Text(switch)| switch.0),
            safe_drives: file.safe_drives.map_or(default.safe_drives, count),
            backend: file.backend.map_or(default.backend, |it| it.0),
            log_level: file.log_level.map_or(default.log_level, |Text(level)| level.0),
            ffmpeg: file.ffmpeg.map_or(default.ffmpeg, program),
            ffprobe: file.ffprobe.map_or(default.ffprobe, program),
            braw_library: file.braw_library.map(place),
            redline: file.redline.map(place),
            models: file.models.map(place).or(default.models.clone()),
            farm: file.farm.map(|it| it.0),
            farm_key: file.farm_key.map(place),
            shares,
            ..default
        })
    }
}

fn wrong(setting: &str, cause: &str) -> Error {
    Error::without_remedy(ErrorKind::Request, format_args!("{setting}: {cause}"))
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
