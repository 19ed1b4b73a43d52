//! One of a take's files, and what its container means for its index.

use std::ops::Range;
use std::path::PathBuf;

use rushes_media::{Rate, Video};

use super::stretch::{Jumping, Naming, Stretch};

#[derive(Clone)]
pub(crate) struct Part {
    /// Its place in the take.
    pub(crate) number: usize,
    pub(crate) path: PathBuf,
    pub(crate) container: String,
    pub(crate) video: Video,
}

impl Part {
    pub(super) fn frame_us(&self) -> f64 {
        1e6 / self.video.rate.map_or(25.0, Rate::fps)
    }

    pub(super) fn is_stream(&self) -> bool {
        matches!(&*self.container, "mpegts" | "mpeg")
    }

    /// Whether it is a picture with no container around it.
    pub(super) fn is_bare(&self) -> bool {
        matches!(&*self.container, "mpegvideo" | "m4v" | "h264" | "hevc")
    }

    /// Whether a packet may be a field, and so half of a frame.
    pub(super) fn may_have_fields(&self) -> bool {
        self.video.is_interlaced() && self.video.codec == "h264"
    }

    pub(super) fn stretch(
        &self,
        stamps_us: Vec<i64>,
        keyframes: Vec<usize>,
        naming: Naming,
    ) -> Stretch {
        let jumping = match &*self.container {
            "mov" => Jumping::ToKeyframeShown,
            _ if self.is_stream() => Jumping::ToAnyPacket,
            _ => Jumping::ToKeyframeDecoded,
        };
        // AVI has no times of showing, and FFmpeg makes up ones that are late by the decoder's delay.
        let lag_us = stamps_us.first().filter(|&&us| us > 0 && self.container == "avi");
        let times_us = lag_us.map(|lag_us| stamps_us.iter().map(|us| us - lag_us).collect());
        let (part, last_duration_us) = (self.number, self.frame_us().round() as i64);
        Stretch {
            part,
            bytes: None,
            stamps_us,
            times_us,
            last_duration_us,
            keyframes,
            resizes: Vec::new(),
            naming,
            jumping,
        }
        .without_crowded_keyframes()
    }

    pub(super) fn evenly_spaced(&self, frames: Range<usize>, keyframes: Vec<usize>) -> Stretch {
        let stamps_us = frames.map(|at| (at as f64 * self.frame_us()).round() as i64);
        self.stretch(stamps_us.collect(), keyframes, Naming::Counted)
    }
}
