//! What a person at a screen asks of a library: frames, previews, thumbnails and originals, at once.

mod footage;

use std::path::PathBuf;

use rushes_catalog::ClipId;
use rushes_runtime::{CancellationToken, lock, spawn_local_io};
use rushes_worker::ErrorKind;
use rushes_worker::decode::{self, FrameRequest};
use rushes_worker::storage::OpenFile;

use crate::error::{Error, Result};
use crate::library::{Library, reachable};

/// A clip's own file, open for reading.
pub struct Original {
    /// Its length.
    pub size_bytes: u64,
    /// Its container, by FFmpeg's name.
    pub container: String,
    file: OpenFile,
}

impl Original {
    /// Exactly `len` bytes from `offset` on.
    pub async fn read(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        Ok(self.file.read(offset, len).await?)
    }
}

/// A running preview. Dropping it ends its FFmpeg.
pub struct Preview {
    /// Its media type, with codecs, as Media Source Extensions want it.
    pub media_type: &'static str,
    stream: decode::Preview,
}

impl Preview {
    /// The next piece of the stream, or `None` at its end.
    pub async fn next(&mut self) -> Option<Result<Vec<u8>>> {
        Some(self.stream.next().await?.map_err(Error::from))
    }
}

impl Library {
    /// One frame of a clip as a picture file, ahead of all background work. If the clip is
    /// offline, the frame comes from its proxy.
    pub async fn frame(&self, id: ClipId, request: FrameRequest) -> Result<Vec<u8>> {
        let clip = self.clip(id).await?;
        let take = async {
            let (footage, lut) = match reachable(clip.location()) {
                Ok(()) => footage::of_original(self, &clip).await?,
                Err(away) => footage::of_proxy(self, &clip).await?.ok_or(away)?,
            };
            Result::<_>::Ok(footage.picture(self.worker(), request, lut.as_ref()).await?)
        };
        take.await.map_err(|error| error.at(&clip.location().path()))
    }

    /// Starts a preview at a frame, from the clip's proxy if it has one, and ends the one before.
    pub async fn preview(&self, id: ClipId, first_frame: u64) -> Result<Preview> {
        let (worker, stop) = (self.worker(), CancellationToken::new());
        std::mem::replace(&mut *lock(&self.last_preview), stop.clone()).cancel();
        let clip = self.clip(id).await?;
        let (path, audio) = (clip.location().path(), &clip.metadata.audio);
        let start = async {
            if clip.metadata.video.is_none() && !audio.is_empty() {
                reachable(clip.location())?;
                return Ok(decode::Preview::of_sound(
                    worker,
                    path.clone(),
                    audio,
                    first_frame,
                    stop,
                )
                .await?);
            }
            let (footage, lut) = match footage::of_proxy(self, &clip).await? {
                Some(proxy) => proxy,
                None => footage::of_original(self, &clip).await?,
            };
            Result::<_>::Ok(
                decode::Preview::of_footage(worker, footage, lut, first_frame, stop).await?,
            )
        };
        let stream = start.await.map_err(|error| error.at(&path))?;
        Ok(Preview { media_type: stream.media_type, stream })
    }

    /// A clip's thumbnail as a JPEG, if it has been made.
    pub async fn thumbnail(&self, id: ClipId) -> Option<Vec<u8>> {
        let path = self.thumbnail_path(id);
        spawn_local_io(move || std::fs::read(path).ok()).await
    }

    /// Where a clip is now.
    pub async fn path_of(&self, id: ClipId) -> Result<PathBuf> {
        let clip = self.clip(id).await?;
        let path = clip.location().path();
        reachable(clip.location()).map_err(|error| error.at(&path))?;
        Ok(path)
    }

    /// Opens a clip's own file.
    pub async fn original(&self, id: ClipId) -> Result<Original> {
        let (container, path) = (self.clip(id).await?.metadata.container, self.path_of(id).await?);
        if container.is_empty() {
            return Err(
                Error::new(ErrorKind::Damaged, "it is not a video file", "Copy it again").at(&path)
            );
        }
        let file = OpenFile::open(self.storage(), &path).await?;
        Ok(Original { size_bytes: file.size_bytes, container, file })
    }
}
