//! How far an installation has got.

use std::io;
use std::sync::{Arc, Mutex};

use rushes_runtime::{CancellationToken, lock};
use serde::Serialize;

/// The two halves of an installation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum InstallStage {
    /// Fetching the published files.
    #[default]
    Downloading,
    /// Checking them, and making the models of them.
    Preparing,
}

/// An installation at one moment.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Installing {
    /// What it is doing.
    pub stage: InstallStage,
    /// Of the published files, in this stage.
    pub done_bytes: u64,
    /// Their size, or 0 until it has begun.
    pub total_bytes: u64,
}

/// Shared between an installation and whoever watches it.
#[derive(Clone, Debug, Default)]
pub struct InstallProgress(Arc<Mutex<Installing>>);

impl InstallProgress {
    /// How far it has got.
    pub fn snapshot(&self) -> Installing {
        *lock(&self.0)
    }
}

/// The installation's own end, through which it also learns that it is to stop.
pub(super) struct Meter {
    pub(super) progress: InstallProgress,
    pub(super) cancel: CancellationToken,
}

impl Meter {
    pub(super) fn start(&self, stage: InstallStage, total_bytes: u64) {
        *lock(&self.progress.0) = Installing { stage, done_bytes: 0, total_bytes };
    }

    /// Fails once the installation is no longer wanted.
    pub(super) fn add(&self, bytes: u64) -> io::Result<()> {
        let mut now = lock(&self.progress.0);
        now.done_bytes = now.total_bytes.min(now.done_bytes + bytes);
        if self.cancel.is_cancelled() { Err(io::Error::other("it was stopped")) } else { Ok(()) }
    }
}
