//! What can be done with files and no library.

mod clip_info;
mod lut;
mod sound_info;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rushes_farm::Connection;
use rushes_interchange::MAX_SHEET_BYTES;
use rushes_worker::decode::{self, FrameRequest, MosaicSink};
use rushes_worker::doctor::{self, Check};
use rushes_worker::inspect::{Inspection, inspect_at};
use rushes_worker::storage::{self, Listing, Place};
use rushes_worker::{Activity, MAX_LUT_BYTES, Worker};
use tokio::sync::OnceCell;

pub use self::clip_info::{AudioInfo, ClipInfo, CopyInfo, LocationInfo, LostCopyInfo, ProxyInfo};
pub(crate) use self::clip_info::{look_of, suggested_reel};
pub use self::lut::Lut;
pub use self::sound_info::SoundInfo;
use crate::error::Result;
use crate::settings::Settings;

/// With a dead drive, some reads never return; this is how long a program should wait at its end.
pub const SHUTDOWN_DEADLINE: Duration = Duration::from_millis(700);

/// Does the work that needs no library: probing, frames and proxy jobs. Clones share one budget.
///
/// Dropping any of its futures stops that work, kills its children and removes its partial files.
#[derive(Clone)]
pub struct Engine {
    pub(crate) settings: Arc<Settings>,
    pub(crate) worker: Worker,
    /// Made when it is first needed.
    pub(crate) farm_connection: Arc<OnceCell<Connection>>,
}

impl Engine {
    /// Starts nothing until there is work.
    pub fn new(settings: Settings) -> Self {
        let worker = Worker::new(settings.for_worker());
        Self { worker, settings: Arc::new(settings), farm_connection: Arc::default() }
    }

    /// Samples the pools and the budgets.
    pub fn activity(&self) -> Activity {
        self.worker.activity()
    }

    /// Looks at FFmpeg, its encoders, the decoders and the budgets.
    pub async fn doctor(&self) -> Vec<Check> {
        let (mut checks, settings) = (doctor::check_machine(&self.worker).await, &self.settings);
        checks.extend([
            doctor::found("settings", Settings::file().unwrap_or_default().display().to_string()),
            doctor::found("threads", settings.threads.to_string()),
            doctor::found("io-threads", settings.io_threads.to_string()),
            doctor::found("memory", format!("{} MiB", settings.memory_bytes >> 20)),
        ]);
        checks
    }

    /// Describes a file, or the take that it is the first of, without touching a library.
    pub async fn probe(&self, path: &Path) -> ClipInfo {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let (take, Inspection { metadata, error, .. }) = inspect_at(&self.worker, &path).await;
        let mut info = ClipInfo::of_take(&take.lead(), &take.files.companions, &metadata, error);
        info.note_approximate_colour(&self.worker).await;
        info
    }

    /// Saves one frame of a file, through a LUT if there is one.
    pub async fn save_frame(
        &self,
        input: &Path,
        wanted: FrameRequest,
        lut: Option<&Lut>,
        output: &Path,
    ) -> Result<()> {
        let table = lut.map(|lut| &lut.table);
        Ok(decode::save_frame(&self.worker, input, wanted, table, output).await?)
    }

    /// Decodes every frame of a RAW clip to its uncropped mosaic, as little-endian 16-bit samples.
    pub async fn decode_mosaic(&self, input: &Path, sink: MosaicSink) -> Result<()> {
        Ok(decode::decode_mosaic(&self.worker, input, sink).await?)
    }

    /// Reads a `.cube` file.
    pub async fn read_lut(&self, path: &Path) -> Result<Lut> {
        let bytes = self.worker.storage().read(path, MAX_LUT_BYTES).await?;
        Lut::parse(path.to_string_lossy().into(), bytes).await
    }

    /// Reads a file that is to be [imported](crate::Library::import).
    pub async fn read_sheet(&self, path: &Path) -> Result<Vec<u8>> {
        Ok(self.worker.storage().read(path, MAX_SHEET_BYTES).await?)
    }

    /// Where footage is usually found: the user's folders, home first, and the drives that are mounted.
    pub async fn places(&self) -> Result<Vec<Place>> {
        Ok(storage::places(self.worker.storage()).await?)
    }

    /// Lists a folder, given by its absolute path.
    pub async fn browse(&self, folder: &Path) -> Result<Listing> {
        Ok(storage::browse(self.worker.storage(), folder).await?)
    }

    /// Makes a folder with one plain name inside another, and gives its path.
    pub async fn make_folder(&self, parent: &Path, name: &str) -> Result<PathBuf> {
        Ok(storage::make_folder(self.worker.storage(), parent, name).await?)
    }
}
