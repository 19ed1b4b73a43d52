//! The command line.

mod analyse;
mod burn_in;
mod checks;
mod correct;
mod cuts;
mod farm;
mod log;
mod media;
mod models;
mod moments;
mod proxy;
mod sound;
mod string_outs;

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use rushes_engine::{
    Backend, JobId, MAX_STILL_SIDE_PX, Preset, Query, Settings, Sort, StillFormat, Webhook,
};

pub(crate) use self::analyse::Analyse;
use self::burn_in::BurnInOptions;
pub(crate) use self::checks::{Offload, Reports, Safety, Verify};
pub(crate) use self::correct::Correct;
pub(crate) use self::cuts::CutChoice;
use self::farm::FarmOptions;
pub(crate) use self::farm::{FarmAction, Worker};
pub(crate) use self::log::{CollectionAction, Collections, Export, Import, Mark, Tag};
pub(crate) use self::media::{Render, Trim};
pub(crate) use self::models::{ModelsAction, ModelsCommand};
pub(crate) use self::moments::{Find, Transcript};
pub(crate) use self::proxy::ProxyOptions;
pub(crate) use self::sound::{Pair, SyncSound};
pub(crate) use self::string_outs::{Addition, StringOutAction, StringOuts};

const AFTER_HELP: &str = "Options can be kept in a settings file, whose path `rushes doctor` shows.

Exit status: 0 done; 1 some work failed; 2 wrong usage; 130 interrupted.";

/// A footage library: catalogue, view, search and make proxies.
#[derive(Parser)]
#[command(name = "rushes", version, max_term_width = 100, after_long_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct Global {
    /// The library's folder [default: in your user's data folder]
    #[arg(long, global = true, env = "RUSHES_LIBRARY", value_name = "DIR")]
    library: Option<PathBuf>,
    /// Cores for background work, FFmpeg's included [default: all]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZero<u16>>,
    /// Reads in flight at once [default: 16]
    #[arg(long, global = true, value_name = "N")]
    io_threads: Option<NonZero<u16>>,
    /// Memory for jobs, FFmpeg's included, such as 4G [default: a quarter of the machine's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = Settings::parse_memory)]
    memory: Option<u64>,
    /// How long a read may take before it is given up [default: 20]
    #[arg(long, global = true, value_name = "SECONDS")]
    stall_timeout: Option<NonZero<u32>>,
    /// How often the app scans a source that gives no file events [default: 30]
    #[arg(long, global = true, value_name = "SECONDS")]
    rescan_every: Option<NonZero<u32>>,
    /// A webhook, such as Slack's, to post each batch's result to
    #[arg(long, global = true, value_name = "URL")]
    notify: Option<Webhook>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Add or refresh folders, and make their thumbnails
    Scan(Scan),
    /// Copy a card to several drives, verify each copy, and say whether it is safe to format
    Offload(Offload),
    /// Read every byte against manifests and the library's checksums, or record them
    Verify(Verify),
    /// List the reports of offloads and verifications, or save one
    Reports(Reports),
    /// Show what would be lost with each drive, and its damaged, lost and duplicate copies
    Safety(Safety),
    /// List the clips that match a query
    List(List),
    /// Find the moments in which something is said or seen
    Find(Find),
    /// Print or save what is said in a clip
    Transcript(Transcript),
    /// Read files without touching a library
    Probe(Probe),
    /// Save one frame as PNG, JPEG or TIFF
    Frame(Frame),
    /// Decode a RAW clip to its linear mosaic
    Decode(Decode),
    /// Make edit proxies that relink
    Proxy(Proxy),
    /// Transcribe clips and index their pictures, so that `find` can search them
    #[command(alias = "analyze")]
    Analyse(Analyse),
    /// Pair pictures with a sound recorder's takes, by timecode or waveform
    Sync(SyncSound),
    /// Pair pictures with a sound file by hand, slip their sound, or unpair them
    Pair(Pair),
    /// Rate clips, and give them keywords, notes, fields and collections
    Tag(Tag),
    /// Put a marker or a select on a clip
    Mark(Mark),
    /// Set or shift the reel, timecode and date of clips, in the library alone
    Correct(Correct),
    /// Undo the last change to logs or string-outs, whether made here or in the app
    Undo,
    /// Redo what was undone
    Redo,
    /// List collections and saved searches, or save, rename or delete one
    Collections(Collections),
    /// List string-outs, or put selects and clips in order in one
    StringOut(StringOuts),
    /// Log clips from a script supervisor's CSV or an ALE
    Import(Import),
    /// Write clips, selects and markers for an editor, a spreadsheet or a report
    Export(Export),
    /// Render selects end to end, as one MP4 for review
    Render(Render),
    /// Write a file for each select, with its source timecode and all of its sound
    Trim(Trim),
    /// Set the LUT through which clips or whole sources are shown
    Lut(Lut),
    /// Show, run or steer the jobs that are queued
    Queue(QueueCommand),
    /// Make proxies and analyses for a farm, with no library
    Worker(Worker),
    /// Set up a farm's server
    #[command(subcommand)]
    Farm(FarmAction),
    /// List the folders that have been added, and whether each is there
    Sources(Json),
    /// Set whether the app watches a source, and makes its proxies and analyses
    Watch(Watch),
    /// Remove a source from the library, with the clips that lie nowhere else
    Remove {
        /// Its folder, or its number
        source: PathBuf,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Remove the clips that are missing from the library. Offline ones stay
    Purge {
        /// Only those that match
        #[arg(long, allow_hyphen_values = true, value_name = "Q")]
        query: Option<Query>,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Copy the library to a new folder, even while it is in use
    Backup {
        /// Where to put it
        folder: PathBuf,
    },
    /// Serve the interface on loopback, and print its address
    #[cfg(feature = "app")]
    Serve {
        /// 0 picks a free one
        #[arg(long, default_value_t = 0, value_name = "N")]
        port: u16,
        #[command(flatten)]
        farm: FarmOptions,
    },
    /// Serve the interface, open it in the browser, and scan the paths
    #[cfg(feature = "app")]
    Open {
        /// Folders or files to add or refresh
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        farm: FarmOptions,
    },
    /// Show or install the models that transcribe speech and find pictures
    Models(ModelsCommand),
    /// Check FFmpeg, its encoders, the budgets in force and any farm
    Doctor {
        #[command(flatten)]
        format: Json,
        #[command(flatten)]
        farm: FarmOptions,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages
    #[command(hide = true)]
    Manual { folder: PathBuf },
    /// Generate a small folder of footage to try Rushes on
    Demo {
        /// Where to put it
        folder: PathBuf,
    },
}

#[derive(Args)]
pub(crate) struct Json {
    /// Print JSON Lines
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Confirmation {
    /// Do it. Without this, it only says what would go
    #[arg(long)]
    pub(crate) yes: bool,
}

#[derive(Args)]
pub(crate) struct QueueCommand {
    #[command(subcommand)]
    pub(crate) action: Option<QueueAction>,
    /// List every job, and not only the first of each kind in each state
    #[arg(long)]
    pub(crate) all: bool,
    #[command(flatten)]
    pub(crate) format: Json,
    #[command(flatten)]
    farm: FarmOptions,
}

#[derive(Clone, Copy, Subcommand)]
pub(crate) enum QueueAction {
    /// Run the jobs that are waiting
    Run,
    /// Stop the app's jobs and the farm's where they are, until the queue is resumed
    Pause,
    /// Let a paused queue go on
    Resume,
    /// Cancel a job, or every unfinished one
    Cancel { job: Option<JobId> },
    /// Queue a job again, or every one that failed
    Retry {
        job: Option<JobId>,
        /// Every one that was cancelled, in place of those that failed
        #[arg(long, conflicts_with = "job")]
        cancelled: bool,
    },
    /// Put a job's batch of proxies or analyses before the others
    Urgent { job: JobId },
    /// Forget the jobs that have ended
    Clear,
}

#[derive(Args)]
#[command(mut_group("ProxyOptions", |group| group.args(ProxyOptions::ids()).requires("proxies")))]
pub(crate) struct Watch {
    /// Its folder, or its number
    pub(crate) source: PathBuf,
    /// Scan it only when asked. Its proxy settings are kept for when it is watched again
    #[arg(long, conflicts_with = "proxies")]
    pub(crate) off: bool,
    /// Make a proxy of each of its clips: h264, prores or dnxhr
    #[arg(long, value_name = "PRESET")]
    pub(crate) proxies: Option<Preset>,
    /// Forget its proxy settings
    #[arg(long, conflicts_with = "proxies")]
    pub(crate) no_proxies: bool,
    /// Analyse each of its clips, for `find`
    #[arg(long, alias = "analyze", conflicts_with = "off")]
    pub(crate) analyse: bool,
    /// Stop analysing them
    #[arg(long, alias = "no-analyze", conflicts_with = "analyse")]
    pub(crate) no_analyse: bool,
    #[command(flatten)]
    pub(crate) options: ProxyOptions,
}

#[derive(Args)]
pub(crate) struct Scan {
    /// Folders or files [default: every known source]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Stop when the headers are read
    #[arg(long)]
    pub(crate) no_thumbnails: bool,
    /// Make filmstrips too, as the app does when it is idle. Use it before shelving a drive
    #[arg(long, conflicts_with = "no_thumbnails")]
    pub(crate) filmstrips: bool,
    /// Try unreadable files again, as after upgrading FFmpeg
    #[arg(long)]
    pub(crate) reread: bool,
}

#[derive(Args)]
pub(crate) struct List {
    /// Words and filters, such as: codec:prores fps:>50 res:>=4k date:2024-03 camera:fx3 -has:proxy
    #[arg(allow_hyphen_values = true, value_parser = query_text)]
    pub(crate) query: Option<String>,
    #[arg(hide = true)]
    pub(crate) more: Vec<String>,
    /// Only those of a collection or a saved search
    #[arg(long, value_name = "NAME")]
    pub(crate) collection: Option<String>,
    /// path, name, date, rating, duration, size, res, fps, codec, camera, reel or timecode; -date reverses
    #[arg(long, default_value = "path", allow_hyphen_values = true, value_name = "KEY")]
    pub(crate) sort: Sort,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Args)]
pub(crate) struct Probe {
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Args)]
pub(crate) struct Frame {
    pub(crate) file: PathBuf,
    /// Which frame, counted from 0
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub(crate) index: u64,
    /// The picture's width [default: the clip's]
    #[arg(long, value_name = "W", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_STILL_SIDE_PX)))]
    pub(crate) width: Option<u32>,
    /// A .cube file to take it through
    #[arg(long, value_name = "CUBE")]
    pub(crate) lut: Option<PathBuf>,
    #[command(flatten)]
    decoding: Decoding,
    /// The picture, named .png, .jpg or .tif
    #[arg(short, long, value_name = "OUT", value_parser = clap::builder::TypedValueParser::try_map(clap::builder::PathBufValueParser::new(), still_path))]
    pub(crate) output: PathBuf,
}

#[derive(Args)]
pub(crate) struct Decode {
    pub(crate) file: PathBuf,
    /// Write every frame's uncropped mosaic as little-endian 16-bit samples
    #[arg(long, required = true)]
    mosaic: bool,
    #[command(flatten)]
    decoding: Decoding,
    /// A file, - for standard output, or null to discard it
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: PathBuf,
}

#[derive(Args)]
pub(crate) struct Proxy {
    /// Folders or files, which need no earlier scan [default: the whole library]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the clips that match
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// h264, prores or dnxhr
    #[arg(long, default_value = "h264")]
    pub(crate) preset: Preset,
    #[command(flatten)]
    pub(crate) options: ProxyOptions,
    /// Only say how much room they need
    #[arg(long)]
    pub(crate) estimate: bool,
    /// Start even if they seem not to fit
    #[arg(long, conflicts_with = "estimate")]
    pub(crate) force: bool,
    /// A .cube file to bake in, or none [default: each clip's own]
    #[arg(long, value_name = "CUBE")]
    pub(crate) lut: Option<PathBuf>,
    /// Go before the farm's other jobs, and the queue's
    #[arg(long)]
    pub(crate) urgent: bool,
    #[command(flatten)]
    decoding: Decoding,
    #[command(flatten)]
    pub(crate) format: Json,
    #[command(flatten)]
    farm: FarmOptions,
}

#[derive(Args)]
pub(crate) struct Lut {
    /// A .cube file; none to clear it; or off to exempt clips from their source's too
    pub(crate) cube: PathBuf,
    /// Clips or folders. A source's folder also sets it for the clips still to come
    #[arg(value_name = "PATH", required_unless_present = "query")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the clips that match
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
}

#[derive(Args)]
pub(crate) struct Decoding {
    /// What decodes ProRes RAW: auto, cpu or vulkan [default: auto]
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
}

impl Global {
    /// Flags win over the environment and the settings file.
    pub(crate) fn settings(
        &self,
        command: &Command,
        warn: impl Fn(&str),
    ) -> anyhow::Result<Settings> {
        let mut settings = Settings::load()?;
        settings.library = self.library.clone().or(settings.library);
        settings.helper = std::env::current_exe().ok();
        if let Command::Frame(Frame { decoding, .. })
        | Command::Decode(Decode { decoding, .. })
        | Command::Render(Render { decoding, .. })
        | Command::Proxy(Proxy { decoding, .. }) = command
        {
            settings.backend = decoding.backend.unwrap_or(settings.backend);
        }
        let (farm, more_shares) = match command {
            Command::Worker(worker) => (Some(&worker.farm), &worker.more_shares[..]),
            Command::Proxy(Proxy { farm, .. })
            | Command::Analyse(Analyse { farm, .. })
            | Command::Queue(QueueCommand { farm, .. })
            | Command::Doctor { farm, .. } => (Some(farm), &[][..]),
            #[cfg(feature = "app")]
            Command::Serve { farm, .. } | Command::Open { farm, .. } => (Some(farm), &[][..]),
            _ => (None, &[][..]),
        };
        if let Some(farm) = farm
            && farm.apply(more_shares, &mut settings)?
        {
            warn(
                "other users of this machine can see a password in --farm. Use --farm-key, or RUSHES_FARM",
            );
        }
        let count = |count: NonZero<u16>| usize::from(count.get());
        settings.threads = self.threads.map_or(settings.threads, count);
        settings.io_threads = self.io_threads.map_or(settings.io_threads, count);
        settings.memory_bytes = self.memory.unwrap_or(settings.memory_bytes);
        let seconds = |seconds: NonZero<u32>| Duration::from_secs(seconds.get().into());
        settings.stall_timeout = self.stall_timeout.map_or(settings.stall_timeout, seconds);
        settings.rescan_every = self.rescan_every.map_or(settings.rescan_every, seconds);
        settings.webhook = self.notify.clone().or(settings.webhook);
        Ok(settings)
    }
}

/// A query may start with one dash, but two are a mistyped option.
fn query_text(text: &str) -> Result<String, &'static str> {
    if text.starts_with("--") { Err("there is no such option") } else { Ok(text.into()) }
}

fn still_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    StillFormat::of(&path).map(|_| path).ok_or("the name must end in .png, .jpg or .tif")
}
