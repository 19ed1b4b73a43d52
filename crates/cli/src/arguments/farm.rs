//! The farm's options, `worker` and `farm`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use rushes_engine::{Settings, Share};

/// Taken by each command that can use a farm.
#[derive(Args)]
#[command(next_help_heading = "The farm")]
pub(crate) struct FarmOptions {
    /// Its NATS server, such as nats://nas.local:4222
    // Not parsed here, as a refusal would print any password in it.
    #[arg(long, global = true, value_name = "URL")]
    farm: Option<String>,
    /// The file with its password and certificate, from `rushes farm init`
    #[arg(long, global = true, value_name = "FILE")]
    farm_key: Option<PathBuf>,
    /// A folder that its machines all see, and where that is here. Give it once for each
    #[arg(long, global = true, value_name = "NAME=PATH")]
    share: Vec<Share>,
    /// Use none, though the settings name one
    #[arg(long, global = true, conflicts_with_all = ["farm", "farm_key", "share"])]
    no_farm: bool,
}

#[derive(Args)]
pub(crate) struct Worker {
    /// How long it may be silent before its jobs go to others [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..=86_400))]
    pub(crate) lease: Option<u32>,
    /// What the queue calls it [default: this machine's name]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    pub(crate) name: Option<String>,
    /// Those that follow one --share.
    #[arg(hide = true, value_name = "NAME=PATH")]
    pub(crate) more_shares: Vec<Share>,
    #[command(flatten)]
    pub(crate) farm: FarmOptions,
}

#[derive(Subcommand)]
pub(crate) enum FarmAction {
    /// Write a server's configuration with a password and TLS, and say what to run on each machine
    Init {
        /// A new folder, on a local disk of the machine that will run the server
        folder: PathBuf,
        /// How the other machines reach this one [default: its name]
        #[arg(long, value_name = "NAME_OR_IP")]
        host: Option<String>,
        /// The server's port
        // Not the usual 4222, on which Debian's package starts a server of its own.
        #[arg(long, default_value_t = 4242, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
        port: u16,
    },
}

impl FarmOptions {
    /// A share takes the place of the one that the settings have under its name. Returns whether a
    /// password was typed.
    pub(super) fn apply(&self, more_shares: &[Share], settings: &mut Settings) -> Result<bool> {
        let typed = self.farm.as_deref().map(str::parse).transpose();
        let typed: Option<rushes_engine::FarmAddress> =
            typed.map_err(|cause| anyhow!("--farm: {cause}"))?;
        let has_secret = typed.as_ref().is_some_and(|it| it.has_secret());
        settings.farm = typed.or(settings.farm.take()).filter(|_| !self.no_farm);
        settings.farm_key = self.farm_key.clone().or(settings.farm_key.take());
        let shares = Vec::from_iter(self.share.iter().chain(more_shares));
        for &share in &shares {
            if let Some(other) =
                shares.iter().find(|it| it.name() == share.name() && ***it != *share)
            {
                bail!("--share: {share} and {other} have one name. Give each its own");
            }
            settings.shares.retain(|it| it.name() != share.name());
            settings.shares.push(share.clone());
        }
        if settings.farm.is_none() && (!shares.is_empty() || self.farm_key.is_some()) {
            bail!("--share and --farm-key are for a farm. Give its address with --farm");
        }
        Ok(has_secret)
    }
}
