//! The command lines of `find` and `transcript`.

use std::path::PathBuf;

use clap::Args;
use rushes_engine::{AnalysisKind, Query, TranscriptFormat};

use crate::arguments::Json;

#[derive(Args)]
pub(crate) struct Find {
    /// A phrase that is said, or a description of a shot
    #[arg(required = true, value_name = "TEXT")]
    pub(crate) words: Vec<String>,
    /// Only what is said, or only what is seen
    #[arg(long = "in", value_name = "speech|pictures")]
    pub(crate) only: Option<AnalysisKind>,
    /// Only in the clips that match
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// Only in those of a collection or a saved search
    #[arg(long, value_name = "NAME")]
    pub(crate) collection: Option<String>,
    /// At most this many [default: all]
    #[arg(long, value_name = "N")]
    pub(crate) limit: Option<usize>,
    /// Add them to a string-out too, which is made if need be
    #[arg(long, value_name = "NAME")]
    pub(crate) add_to: Option<String>,
    #[command(flatten)]
    pub(crate) output: Json,
}

#[derive(Args)]
pub(crate) struct Transcript {
    /// The clip, which may be offline
    #[arg(value_name = "FILE")]
    pub(crate) file: PathBuf,
    /// srt, vtt or text [default: by the output's name, or else text]
    #[arg(long, value_name = "F", conflicts_with = "json")]
    pub(crate) format: Option<TranscriptFormat>,
    /// Save it here, and print nothing
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Replace subtitles that have that name
    #[arg(long, requires = "output")]
    pub(crate) force: bool,
    #[command(flatten)]
    pub(crate) lines: Json,
}
