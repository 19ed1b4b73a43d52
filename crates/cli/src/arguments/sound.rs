//! `sync` and `pair`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use rushes_engine::{Query, SyncBy};

use super::Json;

#[derive(Args)]
pub(crate) struct SyncSound {
    /// Folders or files, which need no earlier scan. If they have only pictures or only sound, the
    /// library supplies the other [default: the whole library]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the clips that match, such as date:2024-03-09 for a day
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// timecode or waveform alone [default: timecode, checked by waveform, and otherwise waveform]
    #[arg(long, value_name = "WAY")]
    pub(crate) by: Option<SyncBy>,
    /// Sync afresh what has been confirmed, or paired, slipped or unpaired by hand
    #[arg(long)]
    pub(crate) force: bool,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Args)]
#[command(group = ArgGroup::new("action").required(true))]
pub(crate) struct Pair {
    /// Pictures, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub(crate) paths: Vec<PathBuf>,
    /// The sound file to sync them to
    #[arg(long, group = "action", value_name = "FILE")]
    pub(crate) sound: Option<PathBuf>,
    /// The time in it at a picture's first frame [default: by their timecodes, or else 0]
    #[arg(long, requires = "sound", conflicts_with_all = ["slip", "unpair"], allow_negative_numbers = true, value_name = "SECONDS")]
    pub(crate) offset: Option<f64>,
    /// Move their sound later by so many frames, or earlier if negative
    #[arg(long, group = "action", allow_negative_numbers = true, value_name = "FRAMES")]
    pub(crate) slip: Option<i32>,
    /// Part them from their sound
    #[arg(long, group = "action")]
    pub(crate) unpair: bool,
}
