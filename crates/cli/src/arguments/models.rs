//! `models`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::Json;

#[derive(Args)]
pub(crate) struct ModelsCommand {
    #[command(subcommand)]
    pub(crate) action: Option<ModelsAction>,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Subcommand)]
pub(crate) enum ModelsAction {
    /// Download the models from Hugging Face, or from HF_ENDPOINT, and prepare them
    Install {
        /// Take their published files from this folder instead
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
        /// Only one of the two
        #[arg(long, value_name = "KIND", value_parser = ["speech", "pictures"], ignore_case = true)]
        only: Option<String>,
    },
}
