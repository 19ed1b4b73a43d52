//! Keeping an index, so that a file is passed over only once.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use rushes_media::Content;
use rushes_runtime::spawn_local_io;

use super::FrameIndex;
use super::stretch::Stretch;
use crate::worker::Worker;

/// Rises when an index would come out otherwise.
const VERSION: u32 = 1;

/// Where the index of some content is kept. It is only a cache: what cannot be read is made again.
#[derive(Clone, Debug)]
pub struct IndexFile {
    path: PathBuf,
    content: Content,
}

impl IndexFile {
    /// `path` is on a local disk.
    pub fn new(path: PathBuf, content: Content) -> Self {
        Self { path, content }
    }

    /// `None` unless it is there, and is of this content.
    pub async fn load(&self) -> Option<FrameIndex> {
        let Self { path, content } = self.clone();
        spawn_local_io(move || {
            let (version, of, index): (u32, Content, FrameIndex) =
                serde_json::from_slice(&fs::read(path).ok()?).ok()?;
            let is_sound = index.is_whole && index.stretches.iter().all(Stretch::is_sound);
            (version == VERSION && of == content && is_sound).then_some(index)
        })
        .await
    }

    /// A library that is full or read-only goes without.
    pub(super) async fn save(self, worker: &Worker, index: Arc<FrameIndex>) {
        let Ok(scratch) = worker.storage.scratch().await else { return };
        let save =
            move || scratch.put(&serde_json::to_vec(&(VERSION, self.content, index))?, &self.path);
        let _ = spawn_local_io(save).await;
    }
}
