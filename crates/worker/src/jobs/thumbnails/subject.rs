//! Which frame of a clip is its thumbnail, and what that costs.

use std::path::PathBuf;

use rushes_media::{StreamId, Video};

use super::spec::ThumbnailSpec;
use crate::control::Suspension;
use crate::decode::{is_raw, picture_of};
use crate::ffmpeg::{First, Seek, StillRequest};
use crate::picture::Size;
use crate::storage::ScratchFile;

pub(super) const LONG_SIDE_PX: u32 = 480;
/// A third of the way in is past the fade or the slate.
const SHARE: f64 = 1.0 / 3.0;

pub(super) struct Subject<'a> {
    /// Its place in the job.
    pub(super) index: usize,
    pub(super) spec: &'a ThumbnailSpec,
    pub(super) path: PathBuf,
    pub(super) video: &'a Video,
    pub(super) seek: Seek,
    /// That frame by itself, if it could be taken out.
    pub(super) keyframe: Option<ScratchFile>,
}

impl<'a> Subject<'a> {
    /// `None` if it has no picture.
    pub(super) fn of((index, spec): (usize, &'a ThumbnailSpec)) -> Option<Self> {
        let metadata = &spec.input.metadata;
        let video = picture_of(metadata).ok()?;
        // In a stream with no index, a seek finds the next keyframe, which a short clip may not have.
        let shortest_s = if matches!(video.stream, StreamId::Track(_)) { 1.0 } else { 5.0 };
        let first_part = metadata.first_part_frames.zip(video.rate);
        let first_part_s = first_part.map(|(frames, rate)| frames as f64 / rate.fps());
        let duration_s = first_part_s.or(video.duration_s).or(metadata.duration_s);
        let duration_s = duration_s.filter(|&s| s >= shortest_s && !metadata.cut_short);
        let jump_us =
            duration_s.map(|duration_s| ((video.start_s + duration_s * SHARE) * 1e6) as i64);
        // Newer codecs hold back frames until a keyframe; older ones show them broken.
        let waits_for_keyframe = matches!(video.stream, StreamId::Track(_))
            && matches!(&*video.codec, "h264" | "hevc" | "av1" | "vp9");
        let first = if jump_us.is_none() || waits_for_keyframe { First::Any } else { First::Intra };
        let seek = Seek { bytes: None, jump_us, first };
        Some(Self { index, spec, path: spec.input.path(), video, seek, keyframe: None })
    }

    /// How far in that frame is, from 0 to 1.
    pub(super) fn share(&self) -> f64 {
        if self.seek.jump_us.is_some() { SHARE } else { 0.0 }
    }

    pub(super) fn needs_own_ffmpeg(&self) -> bool {
        self.spec.is_damaged || is_raw(self.video)
    }

    pub(super) fn request(&self) -> StillRequest<'_> {
        let (size, lut) = (Size::within(self.video, LONG_SIDE_PX), self.spec.lut.as_ref());
        StillRequest {
            path: &self.path,
            video: self.video,
            seek: self.seek.clone(),
            size,
            lut,
            is_lone_keyframe: false,
            suspension: Suspension::default(),
        }
    }

    /// The same picture, more cheaply if it can be.
    pub(super) fn quick_request(&self) -> StillRequest<'_> {
        let Some(file) = &self.keyframe else { return self.request() };
        StillRequest {
            path: file.path(),
            seek: Seek::default(),
            is_lone_keyframe: true,
            ..self.request()
        }
    }
}
