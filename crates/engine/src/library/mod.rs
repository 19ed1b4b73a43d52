//! A library: a catalog, with its thumbnails, proxies and log, in one folder.
//!
//! This is what every feature shares. Each adds its own public methods to [`Library`].

mod backup;
mod card;
mod content;
mod derived_files;
mod found_clip;
mod log;
pub(crate) mod luts;
mod media_files;
mod preferences;
mod thumbnail_files;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rushes_catalog::{Catalog, Clip, ClipId, Index, LutId, MomentIndex, SourceId};
use rushes_runtime::{lock, spawn_local_io};
use rushes_worker::decode::RecentFootage;
use rushes_worker::storage::{Storage, WORK_FOLDER, drives};
use rushes_worker::{ErrorKind, Worker};
use tokio::sync::{Semaphore, watch};

pub use self::card::Card;
pub(crate) use self::derived_files::Derived;
pub use self::found_clip::FoundClip;
pub(crate) use self::found_clip::{
    StoredClip, awaits_drive, check_readable, first_reachable, is_fault_of_copy, job_input,
    reachable, readable_input, sound_input,
};
pub(crate) use self::media_files::{MediaFile, chapters_of, complete_timecodes, restore_timecode};
use crate::error::{Error, Notice, Result};
use crate::files::Engine;
use crate::settings::Settings;

pub(crate) const CATALOG: &str = "catalog.sqlite";
pub(crate) const THUMBNAILS: &str = "thumbnails";
pub(crate) const PROXIES: &str = "proxies";
pub(crate) const REPORTS: &str = "reports";
/// What unfinished offloads have verified.
pub(crate) const JOURNALS: &str = "journals";
const LOGS: &str = "logs";
/// A screen of moments asks for all its pictures together, and the viewer must not wait behind them.
const MOMENT_PICTURES_AT_ONCE: usize = 2;

/// An open library. Clones share it, and so may other processes.
#[derive(Clone)]
pub struct Library {
    engine: Engine,
    pub(crate) folder: Arc<Path>,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) index: Arc<Mutex<Index>>,
    moment_index: Arc<MomentIndex>,
    /// Held while the picture of a moment is decoded.
    pub(crate) picture_turns: Arc<Semaphore>,
    log: tracing::Dispatch,
    /// Saves this process's queue waiting for its next poll of the catalog.
    pub(crate) jobs_changed: watch::Sender<()>,
    /// Those used last.
    luts: Arc<Mutex<Vec<(LutId, rushes_worker::Lut)>>>,
    pub(crate) recent: RecentFootage,
    /// Those that the app found when the drives last changed.
    pub(crate) cards: Arc<Mutex<Vec<Card>>>,
    /// Held while a source is being asked whether it is there.
    pub(crate) source_gates: Arc<Mutex<HashMap<SourceId, Arc<tokio::sync::Mutex<()>>>>>,
}

impl Library {
    /// Where a library is kept if the user names no place.
    pub fn default_folder() -> Option<PathBuf> {
        Some(directories::ProjectDirs::from("", "", "Rushes")?.data_local_dir().into())
    }

    /// Opens the library in a folder, creating it if need be, and clears up after killed runs.
    pub async fn open(folder: &Path, engine: Engine) -> Result<Self> {
        let library = Self::open_with(Catalog::open, folder, engine).await?;
        library.clear_abandoned_work().await?;
        Ok(library)
    }

    /// The same for listing, exporting and backing up, which work on a full or read-only disk too.
    ///
    /// There, what is found out meanwhile, by a scan too, is shown but not kept, and what a person
    /// saves fails.
    pub async fn open_for_reading(folder: &Path, engine: Engine) -> Result<Self> {
        let library = Self::open_with(Catalog::open_for_reading, folder, engine).await?;
        // Tidying must not stand in the way of a rescue.
        let _ = library.clear_abandoned_work().await;
        Ok(library)
    }

    async fn open_with(
        open_catalog: fn(&Path) -> Result<Catalog, rushes_catalog::Error>,
        folder: &Path,
        mut engine: Engine,
    ) -> Result<Self> {
        let named = folder.to_owned();
        let open = move || {
            let folder = std::fs::create_dir_all(&named).and_then(|()| drives::real_path(&named));
            let folder = folder.map_err(|error| Error::writing(&named, error))?;
            let path = folder.join(CATALOG);
            let catalog = open_catalog(&path).map_err(|error| Error::from(error).at(&path))?;
            Result::<_>::Ok((folder, catalog))
        };
        let (folder, catalog) = spawn_local_io(open).await?;
        engine.worker = engine.worker.working_in(folder.join(WORK_FOLDER));
        let library = Self {
            log: log::in_folder(folder.join(LOGS), engine.settings.log_level),
            engine,
            folder: folder.into(),
            catalog: Arc::new(catalog),
            index: Arc::default(),
            moment_index: Arc::default(),
            picture_turns: Arc::new(Semaphore::new(MOMENT_PICTURES_AT_ONCE)),
            jobs_changed: watch::Sender::default(),
            luts: Arc::default(),
            recent: RecentFootage::default(),
            cards: Arc::default(),
            source_gates: Arc::default(),
        };
        Ok(library)
    }

    /// Removes what killed processes left, and notes whose thumbnails they were making.
    pub(crate) async fn clear_abandoned_work(&self) -> Result<()> {
        for (owner, clips) in self.storage().clear_abandoned_work().await {
            self.with_catalog(move |catalog| catalog.note_crash(&owner, &clips)).await?;
        }
        Ok(())
    }

    /// The engine that does its work.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.engine.settings
    }

    pub(crate) fn worker(&self) -> &Worker {
        &self.engine.worker
    }

    pub(crate) fn storage(&self) -> &Storage {
        self.engine.worker.storage()
    }

    /// Sends the `tracing` events of `emit` to this library's log. Each is one short local write.
    pub(crate) fn log(&self, emit: impl FnOnce()) {
        tracing::dispatcher::with_default(&self.log, emit);
    }

    pub(crate) fn log_notice(&self, notice: &Notice) {
        self.log(|| match notice {
            Notice::Warning(error) => tracing::warn!("{error}"),
            Notice::Failure(error) => tracing::error!("{error}"),
        });
    }

    pub(crate) async fn clips(&self, ids: &[ClipId]) -> Result<Vec<Clip>> {
        let ids = ids.to_vec();
        self.with_catalog(move |catalog| catalog.clips(&ids)).await
    }

    pub(crate) async fn clip(&self, id: ClipId) -> Result<Clip> {
        self.clips(&[id]).await?.pop().ok_or_else(|| Error::unknown("clip", id))
    }

    pub(crate) async fn with_catalog<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Catalog) -> Result<T, rushes_catalog::Error> + Send + 'static,
    ) -> Result<T> {
        let catalog = self.catalog.clone();
        let outcome = spawn_local_io(move || work(&catalog)).await;
        outcome.map_err(|error| match Error::from(error) {
            error if error.kind() == ErrorKind::Library => error.at(&self.folder.join(CATALOG)),
            refusal => refusal,
        })
    }

    /// The same for a change that the queue should act on at once.
    pub(crate) async fn change_jobs<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Catalog) -> Result<T, rushes_catalog::Error> + Send + 'static,
    ) -> Result<T> {
        let output = self.with_catalog(change).await;
        self.jobs_changed.send_replace(());
        output
    }

    /// Runs `work` on an index that has caught up with every process's writes.
    pub(crate) async fn with_index<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Index) -> T + Send + 'static,
    ) -> Result<T> {
        let index = self.index.clone();
        self.with_catalog(move |catalog| {
            let mut index = lock(&index);
            index.refresh(catalog).map(|()| work(&index))
        })
        .await
    }
}
