//! How a job names the clip that it reads.

use std::path::PathBuf;

use rushes_media::{Content, FileStamp, Metadata};
use serde::{Deserialize, Serialize};

use crate::decode::{SoundFiles, SyncedSound};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::Take;
use crate::worker::Worker;

/// One copy of a clip, as a scan found it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// Where its source is on this machine.
    #[serde(with = "crate::serde_path")]
    pub(super) root: PathBuf,
    #[serde(with = "crate::serde_path")]
    pub(super) relative_path: PathBuf,
    pub(super) content: Content,
    pub(super) stamp: FileStamp,
    pub(super) metadata: Metadata,
}

impl Input {
    /// The copy at a path inside a source.
    pub fn new(
        root: PathBuf,
        relative_path: PathBuf,
        content: Content,
        stamp: FileStamp,
        metadata: Metadata,
    ) -> Self {
        Self { root, relative_path, content, stamp, metadata }
    }

    /// Its absolute path.
    pub fn path(&self) -> PathBuf {
        self.root.join(&self.relative_path)
    }

    /// What it is known by.
    pub fn content(&self) -> Content {
        self.content
    }

    /// Its files, unless they differ from what the scan found.
    pub(super) async fn unchanged_take(&self, worker: &Worker) -> Result<Take> {
        let path = self.path();
        let take = worker.storage.take_at(&path).await?;
        let (stamp, take) =
            worker.storage.drive_of(&path).run(move || (take.stamp(), take)).await?;
        if stamp.map_err(Error::reading)? != self.stamp {
            let remedy = "Scan it again when it has finished copying";
            return Err(Error::new(
                ErrorKind::Unavailable,
                "it has changed since it was scanned",
                remedy,
            ));
        }
        Ok(take)
    }
}

/// One copy of the sound that a picture is synced to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SoundInput {
    /// The sound.
    pub input: Input,
    /// The time in it at the picture's first frame.
    pub offset_us: i64,
}

impl SoundInput {
    pub(super) async fn open(&self, worker: &Worker) -> Result<SyncedSound> {
        let take =
            self.input.unchanged_take(worker).await.map_err(|it| it.at(&self.input.path()))?;
        Ok(SyncedSound {
            files: SoundFiles::of(&take, &self.input.metadata)?,
            offset_us: self.offset_us,
        })
    }
}
