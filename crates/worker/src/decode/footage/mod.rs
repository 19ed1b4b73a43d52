//! A take opened for its picture and sound, whatever its codec and however many its files.

mod frames;
mod inputs;
mod run;
mod separate_sound;
mod stills;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rushes_media::limits::MAX_FRAMES;
use rushes_media::{AudioTrack, Metadata, Video};
use rushes_runtime::Priority;

pub(crate) use self::frames::Decoding;
pub(crate) use self::inputs::Inputs;
pub(crate) use self::run::Run;
pub use self::stills::{FrameRequest, save_frame};
use super::index::{FrameIndex, IndexFile, Indexer, Part};
use super::raw::{Extent, RawDecoder, is_raw, open_decoder};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::inspect::describe_file;
use crate::storage::Take;
use crate::worker::Worker;

/// A camera's proxy that is further than this from its clip's shape is cropped or has bars.
const SHAPE_SLACK: f64 = 0.03;

/// A take, open for decoding.
pub struct Footage {
    pub(crate) take: Take,
    pub(crate) video: Video,
    pub(crate) audio: Vec<AudioTrack>,
    /// How many of those tracks are in files of their own, which is all or none.
    sound_atoms: usize,
    is_stand_in: bool,
    /// Without one, it is FFmpeg's to decode.
    raw: Option<Box<dyn RawDecoder>>,
    /// One file, or a GoPro's several. RAW has only its first here.
    parts: Arc<[Part]>,
    indexer: Indexer,
    /// The [lag](FrameIndex::lag_frames) of the first picture that had one.
    lag_frames: Arc<OnceLock<i64>>,
}

pub(crate) fn picture_of(metadata: &Metadata) -> Result<&Video> {
    let video = metadata.video.as_ref().filter(|video| video.width > 0 && video.height > 0);
    video.ok_or_else(|| Error::request("it has no picture", "Use the original for its sound"))
}

impl Footage {
    /// Opens a take for viewing. `metadata` is what a scan found of it.
    pub async fn for_viewing(worker: &Worker, take: &Take, metadata: &Metadata) -> Result<Self> {
        if take.parts().len() != metadata.parts.max(1) {
            let cause = "its files have changed since it was scanned";
            return Err(Error::new(ErrorKind::Unavailable, cause, "Scan it again"));
        }
        catch_panic(Self::open(worker, take, metadata, Extent::SomeFrames)).await
    }

    /// Where no decoder can be had for it, the camera's proxy stands in.
    pub(crate) async fn open(
        worker: &Worker,
        take: &Take,
        metadata: &Metadata,
        extent: Extent,
    ) -> Result<Self> {
        let video = picture_of(metadata)?;
        worker.ffmpeg.check_codec(video).await?;
        if !is_raw(video) {
            return Self::ordinary(worker, take, metadata).await;
        }
        match open_decoder(worker, take, video, extent).await {
            Ok(decoder) => Ok(Self { raw: Some(decoder), ..Self::of_raw(take, metadata, video) }),
            Err(error) if error.kind == ErrorKind::Unsupported => {
                Self::stand_in(worker, take, video, extent).await.ok_or(error)
            }
            Err(error) => Err(error),
        }
    }

    /// Opens a take for its index and its sound, which need no decoder of its pictures.
    pub async fn without_pictures(
        worker: &Worker,
        take: &Take,
        metadata: &Metadata,
    ) -> Result<Self> {
        match picture_of(metadata)? {
            video if is_raw(video) => Ok(Self::of_raw(take, metadata, video)),
            _ => Self::ordinary(worker, take, metadata).await,
        }
    }

    fn of_raw(take: &Take, metadata: &Metadata, video: &Video) -> Self {
        let (path, container) = (take.lead(), metadata.container.clone());
        let parts = [Part { number: 0, path, container, video: video.clone() }].into();
        Self::new(take, metadata, video, parts)
    }

    fn new(take: &Take, metadata: &Metadata, video: &Video, parts: Arc<[Part]>) -> Self {
        Self {
            take: take.clone(),
            video: video.clone(),
            audio: metadata.audio.clone(),
            sound_atoms: metadata.sound_atoms,
            is_stand_in: false,
            raw: None,
            indexer: Indexer::new(parts.clone(), None),
            lag_frames: Arc::default(),
            parts,
        }
    }

    /// The same, with its index kept in a file.
    #[must_use]
    pub fn keeping_index(self, file: IndexFile) -> Self {
        let file = Some(file).filter(|_| !self.is_stand_in);
        Self { indexer: Indexer::new(self.parts.clone(), file), ..self }
    }

    /// Whether it is the camera's proxy, in place of a clip that cannot be decoded.
    pub fn is_stand_in(&self) -> bool {
        self.is_stand_in
    }

    /// The camera's proxy, if it shows the same frames. For a proxy of ours, it must have the same shape.
    pub(crate) async fn stand_in(
        worker: &Worker,
        take: &Take,
        video: &Video,
        extent: Extent,
    ) -> Option<Self> {
        let shape = |video: &Video| video.display_size().0 / video.display_size().1;
        let will_do = |it: &Video| {
            let is_alike = (shape(it) / shape(video) - 1.0).abs() < SHAPE_SLACK;
            !is_raw(it) && (extent == Extent::SomeFrames || is_alike)
        };
        for path in take.movies() {
            let Ok(metadata) = describe_file(worker, &path).await else { continue };
            // One of ours beside the original may have a LUT or text burnt in.
            let is_ours =
                metadata.details.get("Comment").is_some_and(|it| it.starts_with("Rushes "));
            // A RED ONE's movies only point into its R3D files.
            if !is_ours
                && metadata.video.as_ref().is_some_and(|it| will_do(it) && it.bit_depth.is_some())
            {
                let footage = Self::ordinary(worker, &Take::alone(&path), &metadata).await.ok()?;
                return Some(Self { is_stand_in: true, ..footage });
            }
        }
        None
    }

    /// As FFmpeg would read it. RAW that is opened so can be copied, and not decoded.
    pub(crate) async fn ordinary(
        worker: &Worker,
        take: &Take,
        metadata: &Metadata,
    ) -> Result<Self> {
        let mut parts = Vec::new();
        for (number, path) in take.parts().enumerate() {
            let own = match take.parts().len() {
                1 => metadata.clone(),
                _ => describe_file(worker, &path).await?,
            };
            parts.push(Part {
                number,
                path,
                video: picture_of(&own)?.clone(),
                container: own.container,
            });
        }
        Ok(Self::new(take, metadata, picture_of(metadata)?, parts.into()))
    }

    /// The frames from one to another, or as far as it goes.
    pub(crate) async fn runs(&self, worker: &Worker, first: u64, last: u64) -> Result<Vec<Run>> {
        self.index_with(worker, first, Priority::Background).await?;
        // The frame after the last says how long that lasts.
        let index = self.index(worker, last.saturating_add(1), Priority::Background).await?;
        let (mut runs, mut next, end) =
            (Vec::new(), first, last.saturating_add(1).min(index.frames()));
        while next < end {
            let frames = next..index.span_of(next).end.min(end);
            next = frames.end;
            runs.push(Run::new(&index, &self.parts, frames));
        }
        Ok(runs)
    }

    /// How many it has.
    pub fn sound_tracks(&self) -> usize {
        self.audio.len()
    }

    /// Whether it is a picture that was copied without the files of its sound.
    pub(crate) fn lacks_its_sound(&self) -> bool {
        self.sound_atoms > 0 && self.take.sound_atoms().len() != self.sound_atoms
    }

    pub(crate) fn check_sound_is_there(&self) -> Result<()> {
        if !self.lacks_its_sound() {
            return Ok(());
        }
        let cause = "this copy lacks the files of its sound";
        Err(Error::new(ErrorKind::Unavailable, cause, "Copy the whole card or folder"))
    }

    /// The file that has a frame.
    pub(crate) fn path_of(&self, index: &FrameIndex, frame: u64) -> &Path {
        &self.parts[index.cues(frame).first().map_or(0, |cue| cue.part)].path
    }

    pub(crate) fn container(&self) -> &str {
        &self.parts[0].container
    }

    pub(crate) fn is_raw(&self) -> bool {
        self.raw.is_some()
    }

    /// Its index, as far as a frame at least, or to its end.
    pub async fn index(
        &self,
        worker: &Worker,
        frame: u64,
        priority: Priority,
    ) -> Result<Arc<FrameIndex>> {
        self.indexer.through(worker, frame, priority).await
    }

    pub(crate) fn is_index_awaited(&self) -> bool {
        self.indexer.is_awaited()
    }

    /// As much of it as is known without waiting.
    pub fn index_so_far(&self) -> Arc<FrameIndex> {
        self.indexer.so_far()
    }

    /// The same, or an error if it has no such frame.
    pub(crate) async fn index_with(
        &self,
        worker: &Worker,
        frame: u64,
        priority: Priority,
    ) -> Result<Arc<FrameIndex>> {
        self.check_frame(frame)?;
        let index = self.index(worker, frame, priority).await?;
        match index.frames() {
            0 => Err(Error::damaged("no picture could be decoded")),
            frames => check_below(frame, frames).map(|()| index),
        }
    }

    /// By its header, which is quick, and may not say.
    fn check_frame(&self, frame: u64) -> Result<()> {
        check_below(frame, self.video.frames.unwrap_or(MAX_FRAMES))
    }
}

fn check_below(frame: u64, frames: u64) -> Result<()> {
    if frame < frames {
        return Ok(());
    }
    Err(Error::request(format!("there is no frame {frame}"), format!("Ask for one below {frames}")))
}
