//! The farm as a person sees it. The process that follows it keeps this in a file, for all the others.

use std::path::PathBuf;

use rushes_catalog::Catalog;
use rushes_catalog::jobs::JobId;
use rushes_farm::Progress;
use rushes_runtime::spawn_local_io;
use rushes_worker::storage::WORK_FOLDER;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::library::Library;

/// The farm at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FarmStatus {
    /// Its server, without any password.
    pub address: String,
    /// Whether that answers.
    pub connected: bool,
    /// Those that are there, by name.
    pub workers: Vec<FarmWorker>,
    /// Why jobs wait, or have not gone where they were meant to.
    pub notices: Vec<String>,
}

/// One worker process.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FarmWorker {
    /// Its machine's name, unless it was given another.
    pub name: String,
    /// How many it is doing, for any library.
    pub jobs: usize,
}

/// A job of this library that a worker has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TakenJob {
    pub(crate) id: JobId,
    pub(crate) worker: String,
    pub(crate) progress: Progress,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) status: FarmStatus,
    pub(crate) jobs: Vec<TakenJob>,
}

fn file_of(library: &Library) -> PathBuf {
    library.folder.join(WORK_FOLDER).join("farm.json")
}

impl Snapshot {
    /// `None` unless the process that wrote it is alive.
    pub(crate) async fn read(library: &Library) -> Option<Self> {
        let file = file_of(library);
        let read = move || serde_json::from_slice(&std::fs::read(file).ok()?).ok();
        let (writer, snapshot): (String, Self) = spawn_local_io(read).await?;
        library.storage().is_process_alive(&writer).await.then_some(snapshot)
    }

    /// A library that is full or read-only goes without.
    pub(super) async fn write(self, library: &Library) {
        if Self::read(library).await.as_ref() != Some(&self)
            && let Ok(scratch) = library.storage().scratch().await
        {
            let file = file_of(library);
            let put = move || scratch.put(&serde_json::to_vec(&(scratch.name(), self))?, &file);
            let _ = spawn_local_io(put).await;
        }
    }
}

impl Library {
    /// How its farm is doing, if any process is following one.
    pub async fn farm_status(&self) -> Option<FarmStatus> {
        Some(Snapshot::read(self).await?.status)
    }

    /// Whether a farm may be at work for it, on jobs that have been cancelled too.
    pub async fn has_work_on_farm(&self) -> Result<bool> {
        self.with_catalog(Catalog::has_unreported_farm_jobs).await
    }
}
