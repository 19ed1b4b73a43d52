//! What every RAW decoder does.

use std::ops::Range;

use futures_util::future::BoxFuture;
use rushes_media::{AudioTrack, Video};
use rushes_raw::PixelFormat;
use rushes_runtime::Priority;

use super::feed::Feed;
use crate::control::JobControl;
use crate::error::Result;
use crate::picture::{Size, Still};
use crate::storage::ScratchFile;

/// What an encoder wants of a take.
#[derive(Clone, Copy)]
pub(crate) struct Playback<'a> {
    pub(crate) first: u64,
    /// How many, if not all that follow.
    pub(crate) frames: Option<u64>,
    /// Upright.
    pub(crate) size: Size,
    /// What RAW is best developed to.
    pub(crate) format: PixelFormat,
    pub(crate) audio: &'a [AudioTrack],
    pub(crate) threads: usize,
    pub(crate) priority: Priority,
    pub(crate) control: Option<&'a JobControl>,
}

impl Playback<'_> {
    /// Those that it wants, of a clip that has so many.
    pub(super) fn range(&self, frames: u64) -> Range<u64> {
        self.first..self.frames.map_or(frames, |count| frames.min(self.first + count))
    }
}

/// The caller holds a claim on the budget. Sizes are as stored, before any rotation.
pub(crate) trait RawDecoder: Send + Sync {
    /// One frame in Rec.709, no larger than it must be to give this size.
    fn still(&self, index: u64, size: Size, priority: Priority) -> BoxFuture<'_, Result<Still>>;

    /// The frames from one on, for FFmpeg to encode.
    fn supply<'a>(&'a self, size: Size, wanted: Playback<'a>) -> BoxFuture<'a, Result<Supply<'a>>>;
}

pub(crate) enum Supply<'a> {
    Pictures(Feed<'a>),
    /// With the clip's sound, from a program that can write only files.
    Movie(ScratchFile),
}

/// The largest of 1, 2, 4 and 8 that leaves a picture at least this size.
pub(super) fn divisor_for(video: &Video, size: Size) -> u32 {
    let fits = (video.width / size.width).min(video.height / size.height);
    1 << fits.clamp(1, 8).ilog2()
}
