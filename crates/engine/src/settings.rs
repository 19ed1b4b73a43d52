//! Settings: the defaults, then the user's file, then the environment.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use std::{fs, io};

use crate::error::Result;
use crate::{Backend, Error, Webhook};

const MOST_FILE_BYTES: u64 = 1 << 20;
const KEYS: &str = "library, threads, io-threads, memory, stall-timeout, rescan-every, settle, notify, \
                    backend, ffmpeg, ffprobe, braw-library and redline";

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
            library: None,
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
        let mut settings = Self::default();
        if let Some(file) = Self::file() {
            settings.read(&file).map_err(|error| error.at(&file))?;
        }
        Ok(settings.under_environment())
    }

    /// The defaults, with the `RUSHES_` variables that name programs and the kernel applied.
    pub fn from_environment() -> Self {
        Self::default().under_environment()
    }

    /// Reads a size such as `4G` or `512MiB`.
    pub fn parse_memory(text: &str) -> Result<u64, &'static str> {
        let bytes = text.parse().map(|size: bytesize::ByteSize| size.as_u64());
        bytes
            .ok()
            .filter(|&bytes| bytes >= 1_000_000)
            .ok_or("give a size of at least 1M, such as 512M or 4G")
    }

    fn under_environment(self) -> Self {
        Self {
            ffmpeg: variable("RUSHES_FFMPEG").unwrap_or(self.ffmpeg),
            ffprobe: variable("RUSHES_FFPROBE").unwrap_or(self.ffprobe),
            braw_library: variable("RUSHES_BRAW_LIBRARY").or(self.braw_library),
            redline: variable("RUSHES_REDLINE").or(self.redline),
            plain_kernel: variable("RUSHES_KERNEL").is_some_and(|name| name == Path::new("plain")),
            ..self
        }
    }

    fn read(&mut self, file: &Path) -> Result<()> {
        let bytes = match file.metadata() {
            Err(error)
                if error.kind() == io::ErrorKind::NotFound
                    && variable("RUSHES_SETTINGS").is_none() =>
            {
                return Ok(());
            }
            Ok(found) if found.len() > MOST_FILE_BYTES => {
                return Err(Error::request("it is over 1 MiB. Name a settings file"));
            }
            _ => fs::read(file).map_err(Error::reading)?,
        };
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            Error::request(format!("line {line}: {}. Write it as key = 'value'", error.message()))
        })?;
        for (key, value) in table {
            let text = match value {
                toml::Value::String(text) => text,
                toml::Value::Integer(number) => number.to_string(),
                _ => String::new(),
            };
            self.set(&key.to_lowercase().replace('_', "-"), text.trim(), file)
                .map_err(|fault| Error::request(format!("`{key}`: {fault}")))?;
        }
        Ok(())
    }

    fn set(&mut self, key: &str, text: &str, file: &Path) -> Result<(), String> {
        const WHOLE: &str = "give a whole number from 1";
        let count = || text.parse::<NonZero<u16>>().map(|it| usize::from(it.get())).or(Err(WHOLE));
        let seconds = || {
            text.parse::<NonZero<u32>>()
                .map(|it| Duration::from_secs(it.get().into()))
                .or(Err(WHOLE))
        };
        // Relative to the file, so that it means the same wherever Rushes is run.
        let path = || match (text, Path::new(text).strip_prefix("~"), std::env::home_dir()) {
            ("", ..) => Err("give a path"),
            (_, Ok(rest), Some(home)) => Ok(home.join(rest)),
            _ => Ok(file.with_file_name("").join(text)),
        };
        let program = || if Path::new(text).iter().count() == 1 { Ok(text.into()) } else { path() };
        match key {
            "library" => self.library = Some(path()?),
            "threads" => self.threads = count()?,
            "io-threads" => self.io_threads = count()?,
            "memory" => self.memory_bytes = Self::parse_memory(text)?,
            "stall-timeout" => self.stall_timeout = seconds()?,
            "rescan-every" => self.rescan_every = seconds()?,
            "settle" => self.settle = seconds()?,
            "notify" => self.webhook = Some(Webhook::from_str(text)?),
            "backend" => self.backend = Backend::from_str(text)?,
            "ffmpeg" => self.ffmpeg = program()?,
            "ffprobe" => self.ffprobe = program()?,
            "braw-library" => self.braw_library = Some(path()?),
            "redline" => self.redline = Some(path()?),
            _ => return Err(format!("there is no such setting. The settings are {KEYS}")),
        }
        Ok(())
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
