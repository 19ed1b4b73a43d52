//! What one process knows of the queue beyond the catalog: its running jobs, and why it is paused.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rushes_catalog::jobs::{BatchId, JobId};
use rushes_runtime::lock;
use tokio::sync::{OnceCell, watch};

use crate::error::{Error, Result};
use crate::farm::Farm;
use crate::jobs::ActiveJob;
use crate::library::Library;
use crate::meter::Meter;

pub(super) struct QueueState {
    pub(super) library: Library,
    pub(super) running: Mutex<HashMap<JobId, Running>>,
    pause: Mutex<Pause>,
    /// Whether it is paused for either reason.
    pub(super) is_paused: watch::Sender<bool>,
    farm: OnceCell<Option<Arc<Farm>>>,
}

pub(super) struct Running {
    pub(super) job: Arc<ActiveJob>,
    pub(super) obeys_pause: bool,
    pub(super) meter: Meter,
    pub(super) destination_meters: Vec<Meter>,
}

/// The two reasons are kept apart, so that lifting one leaves the other.
#[derive(Default)]
pub(super) struct Pause {
    pub(super) is_by_person: bool,
    pub(super) obstacle: Option<Obstacle>,
    /// The catalog's count of resumes when it was last read.
    pub(super) resumes: Option<i64>,
}

/// A disk that is full or does not answer, for which the queue has paused itself.
#[derive(Clone)]
pub(super) struct Obstacle {
    pub(super) error: Error,
    pub(super) folder: PathBuf,
    /// The batch that met it, unless it is the library's own disk that stops all.
    pub(super) batch: Option<BatchId>,
    pub(super) free_bytes: u64,
    pub(super) since: Instant,
}

impl QueueState {
    pub(super) fn new(library: Library) -> Self {
        let (running, pause, is_paused, farm) = Default::default();
        Self { library, running, pause, is_paused, farm }
    }

    /// `None` if the settings name none.
    pub(super) async fn farm(&self) -> Result<Option<&Arc<Farm>>> {
        Ok(self.farm.get_or_try_init(|| Farm::of(&self.library)).await?.as_ref())
    }

    pub(super) fn change_pause(&self, change: impl FnOnce(&mut Pause)) {
        let mut pause = lock(&self.pause);
        change(&mut pause);
        let is_paused = pause.is_by_person || pause.obstacle.is_some();
        if self.is_paused.send_if_modified(|was| std::mem::replace(was, is_paused) != is_paused) {
            self.library.jobs_changed.send_replace(());
        }
    }

    pub(super) fn obstacle(&self) -> Option<Obstacle> {
        lock(&self.pause).obstacle.clone()
    }

    pub(super) fn pause_reason(&self) -> Option<String> {
        self.obstacle().map(|obstacle| obstacle.error.reason().into())
    }

    /// Pauses for a folder's disk. One that does not answer counts as having no room.
    pub(super) async fn block(&self, error: Error, folder: PathBuf, batch: Option<BatchId>) {
        let free_bytes = self.library.storage().free_bytes(&folder).await.unwrap_or(0);
        self.library.log(|| tracing::warn!("the queue is paused: {}", error.reason()));
        let obstacle = Obstacle { error, folder, batch, free_bytes, since: Instant::now() };
        self.change_pause(|pause| pause.obstacle = Some(obstacle));
    }
}
