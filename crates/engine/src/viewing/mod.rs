//! What a person at a screen asks of a library: frames, previews, thumbnails and originals, at once.

mod footage;

use std::path::PathBuf;

use rushes_catalog::{Clip, ClipId, Location, LocationId, Thumbnail};
use rushes_runtime::{CancellationToken, lock, spawn_local_io};
use rushes_worker::ErrorKind;
use rushes_worker::decode::{self, FrameRequest};
use rushes_worker::storage::OpenFile;

use crate::error::{Error, Result};
use crate::files::look_of;
use crate::library::{Library, first_reachable, is_fault_of_copy};
use crate::thumbnails::make_other_look;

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

/// A clip as one of its copies shows it: with that copy's LUT, and read from it if it is there.
pub struct ClipView {
    library: Library,
    clip: Clip,
    /// Whether its LUT is another than its clip's own thumbnail has.
    has_other_look: bool,
}

impl Library {
    /// A clip by one of its [copies](crate::CopyInfo), or by its best if it has no such one.
    pub async fn view(&self, id: ClipId, location: Option<LocationId>) -> Result<ClipView> {
        let clip = self.clip(id).await?;
        let (usual_lut, named) =
            (clip.lut.clone(), clip.locations.iter().find(|it| Some(it.id) == location));
        let named = named.map(Into::into).unwrap_or_default();
        let clip = clip.seen_as(&named);
        Ok(ClipView { library: self.clone(), has_other_look: clip.lut != usual_lut, clip })
    }

    /// [`ClipView::frame`] of a clip's best copy.
    pub async fn frame(&self, id: ClipId, request: FrameRequest) -> Result<Vec<u8>> {
        self.view(id, None).await?.frame(request).await
    }

    /// [`ClipView::preview`] of a clip's best copy.
    pub async fn preview(&self, id: ClipId, first_frame: u64) -> Result<Preview> {
        self.view(id, None).await?.preview(first_frame).await
    }

    /// A clip's thumbnail as a JPEG, if it has been made.
    pub async fn thumbnail(&self, id: ClipId) -> Option<Vec<u8>> {
        let path = self.thumbnail_path(id);
        spawn_local_io(move || std::fs::read(path).ok()).await
    }

    /// Where a clip is now.
    pub async fn path_of(&self, id: ClipId) -> Result<PathBuf> {
        self.view(id, None).await?.path()
    }

    /// Opens a clip's own file.
    pub async fn original(&self, id: ClipId) -> Result<Original> {
        self.view(id, None).await?.original().await
    }
}

impl ClipView {
    /// One frame as a picture file, ahead of all background work. If no copy is there, it comes
    /// from the clip's proxy.
    pub async fn frame(&self, request: FrameRequest) -> Result<Vec<u8>> {
        let Self { library, clip, .. } = self;
        let picture = async |(footage, lut): footage::View| {
            Result::<_>::Ok(footage.picture(library.worker(), request, lut.as_ref()).await?)
        };
        let mut failure = first_reachable(clip).err();
        if failure.is_some()
            && let Some(proxy) = footage::of_proxy(library, clip).await?
        {
            return picture(proxy).await.map_err(|error| error.at(&clip.location().path()));
        }
        for copy in clip.reachable_copies() {
            let take = async { picture(footage::of_original(library, clip, copy).await?).await };
            match take.await.map_err(|error| error.at(&copy.path())) {
                Err(error) if is_fault_of_copy(&error) => failure = failure.or(Some(error)),
                outcome => return outcome,
            }
        }
        Err(failure.unwrap_or_else(|| Error::unknown("clip", clip.id)).at(&clip.location().path()))
    }

    /// Starts a preview at a frame, from the clip's proxy if it has one, and ends the one before.
    pub async fn preview(&self, first_frame: u64) -> Result<Preview> {
        let Self { library, clip, .. } = self;
        let (worker, stop) = (library.worker(), CancellationToken::new());
        std::mem::replace(&mut *lock(&library.last_preview), stop.clone()).cancel();
        let start = async {
            let audio = &clip.metadata.audio;
            if clip.metadata.video.is_none() && !audio.is_empty() {
                return Ok(decode::Preview::of_sound(
                    worker,
                    self.path()?,
                    audio,
                    first_frame,
                    stop,
                )
                .await?);
            }
            let (footage, lut) = match footage::of_proxy(library, clip).await? {
                Some(proxy) => proxy,
                None => footage::of_original(library, clip, first_reachable(clip)?).await?,
            };
            Result::<_>::Ok(
                decode::Preview::of_footage(worker, footage, lut, first_frame, stop).await?,
            )
        };
        let stream = start.await.map_err(|error| error.at(&clip.location().path()))?;
        Ok(Preview { media_type: stream.media_type, stream })
    }

    /// Its thumbnail as a JPEG, if its clip's has been made. One with another LUT is made now.
    pub async fn thumbnail(&self) -> Option<Vec<u8>> {
        let (library, id, lut) =
            (self.library.clone(), self.clip.id, self.clip.lut.as_ref().map(|it| it.id));
        let usual = library.thumbnail(id).await?;
        let path = library.other_thumbnail_path(id, lut);
        let is_there = self.has_other_look
            && (spawn_local_io(move || library.has_other_thumbnail(id, lut)).await
                || make_other_look(&self.library, &self.clip).await.is_ok());
        let other =
            if is_there { spawn_local_io(move || std::fs::read(path).ok()).await } else { None };
        other.or(Some(usual))
    }

    /// Its [`look`](crate::ClipInfo::look), which its frames have.
    pub fn look(&self) -> String {
        look_of(&self.clip)
    }

    /// Whether its thumbnail does not have that look yet.
    pub fn is_thumbnail_old(&self) -> bool {
        self.clip.thumbnail != Thumbnail::Made
    }

    /// Where it is now.
    pub fn path(&self) -> Result<PathBuf> {
        first_reachable(&self.clip)
            .map(Location::path)
            .map_err(|error| error.at(&self.clip.location().path()))
    }

    /// Opens its own file.
    pub async fn original(&self) -> Result<Original> {
        let (container, path) = (self.clip.metadata.container.clone(), self.path()?);
        if container.is_empty() {
            return Err(
                Error::new(ErrorKind::Damaged, "it is not a video file", "Copy it again").at(&path)
            );
        }
        let file = OpenFile::open(self.library.storage(), &path).await?;
        Ok(Original { size_bytes: file.size_bytes, container, file })
    }
}
