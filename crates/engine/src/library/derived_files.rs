//! What is worked out from a clip and kept beside its thumbnail, so that it goes wherever that goes.

use std::fs;
use std::path::PathBuf;

use rushes_catalog::{Clip, ClipId, Location};
use rushes_runtime::spawn_local_io;
use rushes_worker::decode::IndexFile;

use super::{Library, first_reachable};
use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) enum Derived {
    Filmstrip,
    Index,
    Waveform,
}

impl Derived {
    pub(super) const ALL: [Self; 3] = [Self::Filmstrip, Self::Index, Self::Waveform];
}

/// A file's first line, which says what it was made from. A clip keeps its number when that changes.
fn heading(clip: &Clip) -> String {
    let (version, channels) = (clip.version.unwrap_or(0), clip.metadata.audio_channels());
    format!("{} {version} {channels}\n", clip.fingerprint)
}

impl Library {
    pub(crate) fn derived_path(&self, clip: ClipId, kind: Derived) -> PathBuf {
        self.thumbnail_path(clip).with_extension(match kind {
            Derived::Filmstrip => "filmstrip",
            Derived::Index => "index",
            Derived::Waveform => "waveform",
        })
    }

    pub(crate) fn index_file(&self, clip: &Clip) -> IndexFile {
        IndexFile::new(self.derived_path(clip.id, Derived::Index), clip.content())
    }

    /// `None` unless it is there, and is of the clip as it is now.
    pub(crate) async fn load_derived(&self, clip: &Clip, kind: Derived) -> Option<Vec<u8>> {
        let (path, heading) = (self.derived_path(clip.id, kind), heading(clip));
        spawn_local_io(move || Some(fs::read(path).ok()?.strip_prefix(heading.as_bytes())?.into()))
            .await
    }

    /// Whether a copy's files have changed since they were scanned, and so may be of another clip.
    pub(crate) async fn has_changed(&self, copy: &Location) -> bool {
        let take = self.storage().take_at(&copy.path()).await;
        match take {
            Ok(take) => !self.storage().has_stamp(&take, copy.stamp).await,
            Err(_) => true,
        }
    }

    /// Passes over what may have been made from a file that has changed.
    pub(crate) async fn save_derived(
        &self,
        clip: &Clip,
        kind: Derived,
        bytes: Vec<u8>,
    ) -> Result<()> {
        if let Ok(copy) = first_reachable(clip)
            && self.has_changed(copy).await
        {
            return Ok(());
        }
        let (path, heading) = (self.derived_path(clip.id, kind), heading(clip));
        let scratch = self.storage().scratch().await?;
        let save = move || {
            let saved = scratch.put(&[heading.as_bytes(), &bytes].concat(), &path);
            saved.map_err(|error| Error::writing(&path, error))
        };
        spawn_local_io(save).await
    }
}
