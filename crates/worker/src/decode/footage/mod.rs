//! A take opened for its picture and sound, whatever its codec and however many its files.

mod inputs;
mod stills;

use std::fs::File;
use std::path::{Path, PathBuf};

use rushes_media::limits::MAX_FRAMES;
use rushes_media::{AudioTrack, Metadata, Rate, Video, mov};
use rushes_runtime::Priority;

pub(crate) use self::inputs::Inputs;
pub use self::stills::{FrameRequest, save_frame};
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
    /// Whether it is the camera's proxy, in place of a clip that cannot be decoded.
    pub(crate) is_stand_in: bool,
    frames: Frames,
}

enum Frames {
    Raw(Box<dyn RawDecoder>),
    /// FFmpeg's to decode, from one file or from a GoPro's several.
    Ordinary(Vec<Chapter>),
}

struct Chapter {
    path: PathBuf,
    video: Video,
    /// Each frame's timestamp in ticks, if the container has an index that we read.
    times: Vec<u64>,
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
            return Self::ordinary(worker, take, metadata, extent).await;
        }
        match open_decoder(worker, take, video, extent).await {
            Ok(decoder) => Ok(Self::new(take, metadata, video, Frames::Raw(decoder))),
            Err(error) if error.kind == ErrorKind::Unsupported => {
                Self::stand_in(worker, take, video, extent).await.ok_or(error)
            }
            Err(error) => Err(error),
        }
    }

    fn new(take: &Take, metadata: &Metadata, video: &Video, frames: Frames) -> Self {
        Self {
            take: take.clone(),
            video: video.clone(),
            audio: metadata.audio.clone(),
            is_stand_in: false,
            frames,
        }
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
                let footage =
                    Self::ordinary(worker, &Take::alone(&path), &metadata, extent).await.ok()?;
                return Some(Self { is_stand_in: true, ..footage });
            }
        }
        None
    }

    async fn ordinary(
        worker: &Worker,
        take: &Take,
        metadata: &Metadata,
        extent: Extent,
    ) -> Result<Self> {
        let mut chapters = Vec::new();
        for path in take.parts() {
            let own = match take.parts().len() {
                1 => metadata.clone(),
                _ => describe_file(worker, &path).await?,
            };
            let mut chapter = Chapter { video: picture_of(&own)?.clone(), path, times: Vec::new() };
            if extent == Extent::SomeFrames && own.container == "mov" {
                chapter.read_index(worker).await?;
            }
            chapters.push(chapter);
        }
        Ok(Self::new(take, metadata, picture_of(metadata)?, Frames::Ordinary(chapters)))
    }

    pub(crate) fn is_raw(&self) -> bool {
        matches!(self.frames, Frames::Raw(_))
    }

    pub(crate) fn check_index(&self, index: u64) -> Result<()> {
        match self.video.frames.unwrap_or(MAX_FRAMES) {
            frames if index < frames => Ok(()),
            frames => Err(Error::request(
                format!("there is no frame {index}"),
                format!("Ask for one below {frames}"),
            )),
        }
    }
}

/// The chapters from the one that holds a frame on, and the frame's place in that one.
fn chapters_from(mut chapters: &[Chapter], mut index: u64) -> (&[Chapter], u64) {
    while let [first, rest @ ..] = chapters
        && let Some(later) = first.video.frames.and_then(|frames| index.checked_sub(frames))
        && !rest.is_empty()
    {
        (chapters, index) = (rest, later);
    }
    (chapters, index)
}

impl Chapter {
    async fn read_index(&mut self, worker: &Worker) -> Result<()> {
        let path: Box<Path> = self.path.as_path().into();
        let read = move || File::open(path).map(|file| mov::frame_places(file).unwrap_or_default());
        let places =
            worker.storage.drive_of(&self.path).run(read).await?.map_err(Error::reading)?;
        if places.is_empty() {
            let report = worker.ffmpeg.probe(&self.path, Priority::Interactive).await?;
            self.video.start_s = report.track(self.video.stream).map_or(0.0, |track| track.start_s);
        }
        self.times = places.iter().map(|place| place.shown_at).collect();
        Ok(())
    }

    /// A timestamp just short of a frame's, so that no rounding can pass it.
    fn time_of(&self, index: u64) -> f64 {
        let video = &self.video;
        if let Ok(at @ 1..) = usize::try_from(index)
            && let Some(&[before, wanted]) = self.times.get(at - 1..=at)
        {
            let ticks = wanted as f64 - (wanted as f64 - before as f64) / 4.0;
            return ticks / f64::from(video.timescale.max(1));
        }
        video.start_s + (index as f64 - 0.25).max(0.0) / video.rate.map_or(25.0, Rate::fps)
    }
}
