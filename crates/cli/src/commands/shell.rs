//! `completions` and `manual`, for whoever packages Rushes.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use super::Context;
use crate::arguments::Arguments;

impl Context<'_> {
    pub(super) fn completions(&self, shell: Shell) {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "rushes", &mut script);
        self.console.print(String::from_utf8_lossy(&script).trim_end());
    }
}

pub(super) fn write_manual(folder: &Path) -> Result<()> {
    let command = Arguments::command().disable_help_subcommand(true);
    let written =
        fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    written.with_context(|| format!("cannot write the manual in {}", folder.display()))
}
