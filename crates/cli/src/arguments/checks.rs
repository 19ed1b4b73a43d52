//! `offload`, `verify`, `reports` and `safety`.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use rushes_engine::{ChecksumKind, Preset, Query, ReportId};

use super::{Json, ProxyOptions};

#[derive(Args)]
#[command(mut_group("ProxyOptions", |group| group.args(ProxyOptions::ids()).requires("proxies")))]
pub(crate) struct Offload {
    /// The card, or any folder
    pub(crate) source: PathBuf,
    /// Each gets a copy, in a folder of the source's name
    #[arg(required = true, value_name = "DEST")]
    pub(crate) destinations: Vec<PathBuf>,
    /// Another name for that folder
    #[arg(long)]
    pub(crate) name: Option<String>,
    /// Fail unless it is verified on so many separate drives [default: 2, for the verdict alone]
    #[arg(long, value_name = "N")]
    pub(crate) drives: Option<NonZero<u16>>,
    /// Read the source twice, which exposes a faulty reader or cable
    #[arg(long)]
    pub(crate) reread_source: bool,
    /// The manifests' checksum: xxh64, xxh128, xxh3, md5, sha1 or c4
    #[arg(long, default_value = "xxh64", value_name = "KIND")]
    pub(crate) checksum: ChecksumKind,
    /// Save the report there too, as HTML
    #[arg(long, value_name = "FILE")]
    pub(crate) report: Option<PathBuf>,
    /// Leave the thumbnails for a later scan, and out of the report
    #[arg(long)]
    pub(crate) no_thumbnails: bool,
    /// Then make proxies from the first copy: h264, prores or dnxhr
    #[arg(long, value_name = "PRESET")]
    pub(crate) proxies: Option<Preset>,
    /// Then analyse its clips, for `find`
    #[arg(long, alias = "analyze")]
    pub(crate) analyse: bool,
    #[command(flatten)]
    pub(crate) format: Json,
    #[command(flatten, next_help_heading = "Options for proxies")]
    pub(crate) options: ProxyOptions,
}

#[derive(Args)]
pub(crate) struct Verify {
    /// Folders, files or manifests, which need no earlier scan [default: every source that is there]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the clips that match
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// Add to each folder's ASC MHL history, or start one
    #[arg(long, requires = "paths", conflicts_with = "query")]
    pub(crate) manifest: bool,
    /// That manifest's checksum: xxh64, xxh128, xxh3, md5, sha1 or c4 [default: xxh64]
    #[arg(long, requires = "manifest", value_name = "KIND")]
    pub(crate) checksum: Option<ChecksumKind>,
    /// Take what is changed, missing or disputed as it is, and stop reporting it
    #[arg(long)]
    pub(crate) accept: bool,
    /// Save the report there too, as HTML
    #[arg(long, value_name = "FILE")]
    pub(crate) report: Option<PathBuf>,
    /// Only set these sources to be verified so often, by the app or `queue run`. 0 stops that
    #[arg(long, value_name = "MONTHS", requires = "paths", conflicts_with_all = ["query", "manifest", "accept", "report"])]
    pub(crate) every: Option<u16>,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Args)]
pub(crate) struct Reports {
    /// The one to save
    #[arg(requires = "output")]
    pub(crate) number: Option<ReportId>,
    /// Where, as HTML
    #[arg(short, long, value_name = "FILE", requires = "number")]
    pub(crate) output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Args)]
pub(crate) struct Safety {
    /// Stop reporting the copies that have vanished from a folder
    #[arg(long, value_name = "PATH")]
    pub(crate) dismiss: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) format: Json,
}
