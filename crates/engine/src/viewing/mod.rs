//! What a person at a screen asks of a library: frames, previews, thumbnails and originals, at once.

mod footage;
mod timeline;
mod waveform;

use std::path::PathBuf;

use rushes_catalog::{Clip, ClipId, Location, LocationId, Thumbnail};
use rushes_runtime::spawn_local_io;
use rushes_worker::decode::{self, Chunks, FrameRequest, PreviewRequest, Sounding, SyncedSound};
use rushes_worker::storage::OpenFile;
use rushes_worker::{ErrorKind, Lut};

pub(crate) use self::footage::open_copy;
pub use self::timeline::TimelineInfo;
pub(crate) use self::timeline::consult_index;
pub use self::waveform::Waveform;
use crate::error::{Error, Result};
use crate::files::look_of;
use crate::library::{Library, first_reachable, is_fault_of_copy, luts};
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

/// One frame as a picture file.
#[non_exhaustive]
pub struct Still {
    /// The file.
    pub bytes: Vec<u8>,
    /// Which frame it is.
    pub frame: u64,
    /// When that frame starts, if the clip's index has been read so far.
    pub time_s: Option<f64>,
    /// Whether it comes from a proxy, ours or the camera's, and not from the clip itself.
    pub is_from_proxy: bool,
}

/// A running preview. Dropping it ends its FFmpeg.
pub struct Preview {
    /// Its media type, with codecs, as Media Source Extensions want it.
    pub media_type: &'static str,
    /// The frame before which it stops, if the clip goes on there with a clock that starts again.
    pub stops_before: Option<u64>,
    chunks: Chunks,
}

impl Preview {
    /// The next piece of the stream, or `None` at its end. One that is broken off ends in an error.
    pub async fn next(&mut self) -> Option<Result<Vec<u8>>> {
        Some(self.chunks.next().await?.map_err(Error::from))
    }
}

/// A clip as one of its copies shows it: with that copy's LUT, and read from it if it is there.
pub struct ClipView {
    pub(crate) library: Library,
    pub(crate) clip: Clip,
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
    /// The same as it was recorded, whatever LUT it has.
    #[must_use]
    pub fn without_lut(mut self) -> Self {
        self.has_other_look |= self.clip.lut.take().is_some();
        self
    }

    /// The bytes of a [`still`](Self::still).
    pub async fn frame(&self, request: FrameRequest) -> Result<Vec<u8>> {
        Ok(self.still(request).await?.bytes)
    }

    /// One frame, ahead of all background work. If no copy is there, it comes from the clip's proxy.
    pub async fn still(&self, request: FrameRequest) -> Result<Still> {
        let library = &self.library;
        let picture = |(footage, lut): footage::View, is_proxy: bool| async move {
            let (frame, bytes) =
                library.recent.picture(library.worker(), &footage, request, lut.as_ref()).await?;
            let (time_s, is_stand_in) =
                (footage.index_so_far().time_s(frame), footage.is_stand_in());
            Result::<_>::Ok(Still { bytes, frame, time_s, is_from_proxy: is_proxy || is_stand_in })
        };
        self.with_footage(true, picture).await
    }

    /// Has `work` read each copy until one serves or, if none is there, a proxy, which it is told.
    /// Footage that is not `is_watched` is not kept open, so the viewer's stays.
    pub(crate) async fn with_footage<T, F: Future<Output = Result<T>>>(
        &self,
        is_watched: bool,
        work: impl Fn(footage::View, bool) -> F,
    ) -> Result<T> {
        let Self { library, clip, .. } = self;
        let mut failure = first_reachable(clip).err();
        if failure.is_some()
            && let Some(proxy) = footage::open_proxy(library, clip, is_watched).await?
        {
            return work(proxy, true).await.map_err(|error| self.naming_it(error));
        }
        for copy in clip.reachable_copies() {
            let take = async {
                let view = match is_watched {
                    true => footage::of_original(library, clip, copy).await?,
                    false => {
                        let footage = Box::pin(open_copy(library, clip, copy)).await?;
                        (footage.into(), luts::table(library, clip.lut.as_ref()).await?)
                    }
                };
                work(view, false).await
            };
            match take.await.map_err(|error| error.at(&copy.path())) {
                Err(error) if is_fault_of_copy(&error) => failure = failure.or(Some(error)),
                outcome => return outcome,
            }
        }
        Err(self.naming_it(failure.unwrap_or_else(|| Error::unknown("clip", clip.id))))
    }

    /// [Plays](Self::play) all of its sound from a frame.
    pub async fn preview(&self, first_frame: u64) -> Result<Preview> {
        let mut request = PreviewRequest::default();
        request.first_frame = first_frame;
        self.play(request).await
    }

    /// Starts a preview, from the clip's proxy if it has one. Two can always play at once, and up to
    /// four if memory allows. One more ends the oldest. It has the clip's synced sound, if that is at hand.
    pub async fn play(&self, request: PreviewRequest) -> Result<Preview> {
        let start = async {
            let synced = if request.camera_sound { None } else { self.synced_sound().await };
            let (played, lut) = match (self.quickest_to_read(synced.is_none()).await?, synced) {
                ((Sounding::Footage(footage), lut), Some(sound)) => {
                    (Sounding::Synced(footage, sound), lut)
                }
                (own, _) => own,
            };
            Result::<_>::Ok(
                decode::Preview::start(self.library.worker(), played, lut, request).await?,
            )
        };
        let decode::Preview { media_type, stops_before, chunks } =
            start.await.map_err(|error| self.naming_it(error))?;
        Ok(Preview { media_type, stops_before, chunks })
    }

    /// Its sound's peaks. Once they have been measured to the end, they need no drive.
    pub async fn waveform(&self) -> Result<Waveform> {
        let open = async { Ok(self.quickest_to_read(true).await?.0) };
        Waveform::of(&self.library, &self.clip, open).await.map_err(|error| self.naming_it(error))
    }

    /// When its frames are shown, as far as one of them at least. A file with no index of its own
    /// has to be read that far. `None` if it has no picture, or if nothing at hand can tell.
    pub async fn timeline(&self, through_frame: u64) -> Result<Option<TimelineInfo>> {
        if self.clip.metadata.video.is_none() {
            return Ok(None);
        }
        let info = timeline::describe(&self.library, &self.clip, through_frame).await;
        info.map_err(|error| self.naming_it(error))
    }

    async fn synced_sound(&self) -> Option<SyncedSound> {
        let sound = self.clip.sound.as_deref().filter(|it| it.clip.error.is_none())?;
        let files = footage::open_sound(&self.library, &sound.clip).await.ok()?;
        Some(SyncedSound { files, offset_us: sound.pair.offset_us() })
    }

    /// A proxy, unless that lacks some of the sound that is needed and the original is at hand.
    async fn quickest_to_read(&self, needs_sound: bool) -> Result<(Sounding, Option<Lut>)> {
        let Self { library, clip, .. } = self;
        let (audio, original) = (&clip.metadata.audio, first_reachable(clip));
        if clip.metadata.is_sound() {
            return Ok((Sounding::Files(footage::open_sound(library, clip).await?), None));
        }
        let will_do = |(proxy, _): &footage::View| {
            !needs_sound || original.is_err() || proxy.sound_tracks() == audio.len()
        };
        let (footage, lut) =
            match footage::of_proxy(library, clip, needs_sound).await?.filter(will_do) {
                Some(proxy) => proxy,
                None => footage::of_original(library, clip, original?).await?,
            };
        Ok((Sounding::Footage(footage), lut))
    }

    fn naming_it(&self, error: Error) -> Error {
        error.at(&self.clip.location().path())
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
        first_reachable(&self.clip).map(Location::path).map_err(|error| self.naming_it(error))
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
