//! `analyse`.

use std::path::PathBuf;

use clap::Args;
use rushes_engine::{AnalysisKind, Query};

use super::{FarmOptions, Json};

#[derive(Args)]
pub(crate) struct Analyse {
    /// Folders or files, which need no earlier scan [default: the whole library]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the clips that match
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// speech or pictures [default: both]
    #[arg(long, value_name = "KIND")]
    pub(crate) only: Option<AnalysisKind>,
    /// Analyse again what has been already. Words that you corrected stay
    #[arg(long)]
    pub(crate) force: bool,
    /// Go before the farm's other jobs, and the queue's
    #[arg(long)]
    pub(crate) urgent: bool,
    #[command(flatten)]
    pub(crate) format: Json,
    #[command(flatten)]
    pub(super) farm: FarmOptions,
}
