//! A clip opened for taking frames from, whatever its codec.

use std::fs::File;
use std::path::{Path, PathBuf};

use rushes_media::limits::MAX_FRAMES;
use rushes_media::{AudioTrack, Metadata, Rate, Video, mov};
use rushes_runtime::{Demand, Priority, spawn_decode_at};

use crate::error::Result;
use crate::ffmpeg::{Seek, StillRequest};
use crate::gpu::Extent;
use crate::inspect::Inspection;
use crate::output::{Destination, PartFile};
use crate::picture::{Size, StillFormat};
use crate::raw::{RawClip, is_raw};
use crate::{Engine, Error, ErrorKind};

/// What FFmpeg takes before it has opened anything.
pub(crate) const FFMPEG_BASE_BYTES: u64 = 80 << 20;
/// Without an index, counting frames is the only exact way, and this far in it is also quick.
const COUNTED_FRAMES: u64 = 100;

/// Which frame to take, and in what form.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FrameRequest {
    /// Counted from 0.
    pub index: u64,
    /// The file format.
    pub format: StillFormat,
    /// The width of the upright picture. Without one, the clip's own.
    pub width: Option<u32>,
    /// Whether a keyframe close by will do, which is quicker.
    pub may_be_near: bool,
}

impl FrameRequest {
    /// Exactly this frame, at full size.
    pub fn new(index: u64, format: StillFormat) -> Self {
        Self { index, format, width: None, may_be_near: false }
    }
}

pub(crate) struct Footage {
    pub(crate) path: PathBuf,
    pub(crate) video: Video,
    pub(crate) audio: Vec<AudioTrack>,
    frames: Frames,
}

enum Frames {
    Raw(RawClip),
    /// Each frame's timestamp in ticks, if the container has an index that we read.
    Ordinary(Vec<u64>),
}

pub(crate) fn picture_of(metadata: &Metadata) -> Result<&Video> {
    let video = metadata.video.as_ref().filter(|video| video.width > 0 && video.height > 0);
    match video {
        None => Err(Error::request("it has no picture. Use the original for its sound")),
        Some(video) if video.codec == "braw" => Err(Error::request(
            "Rushes does not decode Blackmagic RAW yet. Use DaVinci Resolve for it",
        )),
        Some(video) => Ok(video),
    }
}

impl Footage {
    pub(crate) async fn open(engine: &Engine, path: &Path, metadata: &Metadata) -> Result<Self> {
        let mut video = picture_of(metadata)?.clone();
        let frames = if is_raw(&video) {
            Frames::Raw(RawClip::open(engine, path, &video, Extent::SomeFrames).await?)
        } else if metadata.container == "mov" {
            let owned = path.to_owned();
            let read =
                move || File::open(owned).map(|file| mov::frame_places(file).unwrap_or_default());
            let places = engine.drive_of(path).run(read).await?.map_err(Error::reading)?;
            if places.is_empty() {
                let report = engine.ffprobe(path, Priority::Interactive).await?;
                video.start_s = report.track(video.stream).map_or(0.0, |track| track.start_s);
            }
            Frames::Ordinary(places.iter().map(|place| place.shown_at).collect())
        } else {
            Frames::Ordinary(Vec::new())
        };
        Ok(Self { path: path.into(), video, audio: metadata.audio.clone(), frames })
    }

    pub(crate) fn raw(&self) -> Option<&RawClip> {
        match &self.frames {
            Frames::Raw(clip) => Some(clip),
            Frames::Ordinary(_) => None,
        }
    }

    pub(crate) fn check_index(&self, index: u64) -> Result<()> {
        let frames = self.raw().map(|clip| clip.places.len() as u64).or(self.video.frames);
        match frames.unwrap_or(MAX_FRAMES) {
            frames if index < frames => Ok(()),
            frames => Err(Error::request(format!(
                "there is no frame {index}. Ask for one below {frames}"
            ))),
        }
    }

    /// One frame as a picture file, upright.
    pub(crate) async fn picture(&self, engine: &Engine, wanted: FrameRequest) -> Result<Vec<u8>> {
        const PRIORITY: Priority = Priority::Interactive;
        let FrameRequest { index, format, width, may_be_near } = wanted;
        self.check_index(index)?;
        let (path, video, size) = (&*self.path, &self.video, Size::shown(&self.video, width)?);
        let has_index = matches!(&self.frames, Frames::Ordinary(times) if !times.is_empty());
        let seek = match self.time_of(index) {
            seconds if index > 0 && may_be_near => Seek::Near { seconds },
            seconds if index > if has_index { 0 } else { COUNTED_FRAMES } => {
                Seek::Exactly { seconds }
            }
            _ => Seek::Frames(index),
        };
        let request = StillRequest { path, video, seek, size };
        let demand = Demand { cores: 1, bytes: FFMPEG_BASE_BYTES + request.memory_bytes() };
        let _claim = engine.budget.admit(demand, PRIORITY).await;
        let still = match self.raw() {
            Some(clip) => clip.still(index as usize, video, size, PRIORITY).await,
            None => engine.ffmpeg_still(request, PRIORITY).await,
        };
        let may_be_past_the_end = video.frames.is_none() && index > 0;
        let still = still.map_err(|error| match error.kind() {
            ErrorKind::Damaged if may_be_past_the_end => Error::request(format!(
                "it seems to end before frame {index}. Ask for an earlier one"
            )),
            _ => error,
        })?;
        Ok(spawn_decode_at(PRIORITY, move || still.encode(format)).await?)
    }

    /// A timestamp just short of a frame's, so that no rounding can pass it.
    pub(crate) fn time_of(&self, index: u64) -> f64 {
        let video = &self.video;
        if let (Frames::Ordinary(times), Ok(at @ 1..)) = (&self.frames, usize::try_from(index))
            && let Some(&[before, wanted]) = times.get(at - 1..=at)
        {
            let ticks = wanted as f64 - (wanted as f64 - before as f64) / 4.0;
            return ticks / f64::from(video.timescale.max(1));
        }
        video.start_s + (index as f64 - 0.25).max(0.0) / video.rate.map_or(25.0, Rate::fps)
    }
}

impl Engine {
    /// Saves frame `index`, counted from 0, as the format that `output`'s extension names.
    pub async fn save_frame(
        &self,
        input: &Path,
        index: u64,
        width: Option<u32>,
        output: &Path,
    ) -> Result<()> {
        let save = async {
            let unknown = || Error::request("the name must end in .png, .jpg or .tif").at(output);
            let format = StillFormat::of(output).ok_or_else(unknown)?;
            let (path, metadata) = self.open_file(input).await?;
            let destination = Destination::check(self, &path, output).await?;
            let footage = Footage::open(self, &path, &metadata).await?;
            let bytes = footage
                .picture(self, FrameRequest { width, ..FrameRequest::new(index, format) })
                .await?;
            destination.drive.run(move || PartFile::save(&destination.path, &bytes)).await?
        };
        save.await.map_err(|error| error.at(input))
    }

    /// A file's absolute path and description. A damaged one will do if it has a picture.
    pub(crate) async fn open_file(&self, input: &Path) -> Result<(PathBuf, Metadata)> {
        let path = std::path::absolute(input).map_err(Error::reading)?;
        match self.inspect(&self.drive_of(&path), &path).await {
            Inspection { metadata: Metadata { video: None, .. }, error: Some(error), .. } => {
                Err(error)
            }
            Inspection { metadata, .. } => Ok((path, metadata)),
        }
    }
}
