//! Which frame of a clip is its thumbnail, and what that costs.

use std::path::PathBuf;

use rushes_media::{StreamId, Video};

use super::spec::ThumbnailSpec;
use crate::decode::{is_raw, picture_of};
use crate::ffmpeg::{Seek, StillRequest};
use crate::picture::Size;

pub(super) const LONG_SIDE_PX: u32 = 480;

pub(super) struct Subject<'a> {
    /// Its place in the job.
    pub(super) index: usize,
    pub(super) spec: &'a ThumbnailSpec,
    pub(super) path: PathBuf,
    pub(super) video: &'a Video,
    pub(super) seek: Seek,
}

impl<'a> Subject<'a> {
    /// `None` if it has no picture.
    pub(super) fn of((index, spec): (usize, &'a ThumbnailSpec)) -> Option<Self> {
        let metadata = &spec.input.metadata;
        let video = picture_of(metadata).ok()?;
        // A third of the way in is past the fade or the slate. In a stream with no index, a seek
        // finds the next keyframe, which a short clip may not have.
        let shortest_s = if matches!(video.stream, StreamId::Track(_)) { 1.0 } else { 5.0 };
        let first_part = metadata.first_part_frames.zip(video.rate);
        let first_part_s = first_part.map(|(frames, rate)| frames as f64 / rate.fps());
        let duration_s = first_part_s.or(video.duration_s).or(metadata.duration_s);
        let seek = match duration_s.filter(|&s| s >= shortest_s && !metadata.cut_short) {
            Some(duration_s) => Seek::Near { seconds: video.start_s + duration_s / 3.0 },
            None => Seek::Frames(0),
        };
        Some(Self { index, spec, path: spec.input.path(), video, seek })
    }

    pub(super) fn needs_own_ffmpeg(&self) -> bool {
        self.spec.is_damaged || is_raw(self.video)
    }

    pub(super) fn request(&self) -> StillRequest<'_> {
        let (size, lut) = (Size::within(self.video, LONG_SIDE_PX), self.spec.lut.as_ref());
        StillRequest { path: &self.path, video: self.video, seek: self.seek, size, lut }
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        StillRequest::memory_bytes(self.video, self.request().size)
    }
}
