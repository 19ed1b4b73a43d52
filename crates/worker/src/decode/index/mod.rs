//! The frame index: for each picture of a full decode, when it is shown and how to get to it.

mod entries;
mod indexer;
mod part;
mod read;
mod stored;
mod stretch;

use std::ops::Range;

use rushes_media::Timeline;
use serde::{Deserialize, Serialize};

pub(super) use self::indexer::Indexer;
pub(super) use self::part::Part;
pub use self::stored::IndexFile;
pub(crate) use self::stretch::Cue;
use self::stretch::Stretch;

/// The frames of a take, across its parts.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FrameIndex {
    stretches: Vec<Stretch>,
    /// If not, a pass over the file is still finding more.
    is_whole: bool,
}

impl FrameIndex {
    /// How many it knows of.
    pub fn frames(&self) -> u64 {
        self.stretches.iter().map(|it| it.frames() as u64).sum()
    }

    /// Whether that is all of them.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// When each is shown.
    pub fn timeline(&self) -> Timeline {
        Timeline::new(self.stretches.iter().flat_map(Stretch::durations_us))
    }

    /// When one frame is, if it has that frame.
    pub fn time_s(&self, frame: u64) -> Option<f64> {
        let (stretch, at, span) = self.locate(frame)?;
        let earlier = self.spans().take_while(|(_, it)| it.start < span.start);
        let before_us: i64 = earlier.map(|(it, _)| it.time_us(it.frames())).sum();
        Some((before_us + stretch.time_us(at)) as f64 / 1e6)
    }

    /// When each of some frames starts, from the first of them, and then when the last ends. They
    /// are within one [span](Self::span_of).
    pub(crate) fn times_us(&self, frames: Range<u64>) -> Vec<i64> {
        let Some((stretch, first, _)) = self.locate(frames.start) else { return Vec::new() };
        let places = first..=first + (frames.end - frames.start) as usize;
        places.map(|at| stretch.time_us(at) - stretch.time_us(first)).collect()
    }

    /// A frame's place among those that its file's own tables show, if they are what is gone by.
    pub(crate) fn place_in_tables(&self, frame: u64) -> Option<usize> {
        let (stretch, at, _) = self.locate(frame)?;
        stretch.plain_start_us().and(Some(at))
    }

    /// The file's own timestamp for the first frame, if any player of it would agree on them all.
    pub fn start_s(&self) -> Option<f64> {
        let [only] = &self.stretches[..] else { return None };
        only.plain_start_us().map(|us| us as f64 / 1e6)
    }

    /// Each stretch, with the numbers of its frames.
    fn spans(&self) -> impl Iterator<Item = (&Stretch, Range<u64>)> {
        self.stretches.iter().scan(0, |end, stretch| {
            let start = std::mem::replace(end, *end + stretch.frames() as u64);
            Some((stretch, start..*end))
        })
    }

    /// A frame's stretch, its place there, and the numbers of that stretch's frames.
    fn locate(&self, frame: u64) -> Option<(&Stretch, usize, Range<u64>)> {
        let (stretch, span) = self.spans().find(|(_, span)| span.contains(&frame))?;
        Some((stretch, (frame - span.start) as usize, span))
    }

    /// The frames that one FFmpeg can give along with this one.
    pub(crate) fn span_of(&self, frame: u64) -> Range<u64> {
        let Some((stretch, at, span)) = self.locate(frame) else { return frame..frame };
        let Range { start, end } = stretch.same_size_as(at);
        span.start + start as u64..span.start + end as u64
    }

    /// The next frame at which a file's clock, or FFmpeg's count, starts again.
    pub(crate) fn restart_after(&self, frame: u64) -> Option<u64> {
        let end = self.span_of(frame).end;
        if end < self.locate(frame)?.2.end {
            return Some(end);
        }
        let mut later = self.spans().filter(|(_, span)| span.start > frame);
        later.find(|(stretch, _)| stretch.bytes.is_some()).map(|(_, span)| span.start)
    }

    /// Ways to get to a frame, the cheapest first.
    pub(crate) fn cues(&self, frame: u64) -> Vec<Cue> {
        self.locate(frame).map(|(stretch, at, _)| stretch.cues(at)).unwrap_or_default()
    }

    /// Where decoding must start to give a frame.
    pub(crate) fn keyframe_before(&self, frame: u64) -> u64 {
        self.locate(frame)
            .map_or(frame, |(stretch, at, span)| span.start + stretch.keyframe_before(at) as u64)
    }

    /// The next at which decoding can start, in the same file.
    pub(crate) fn keyframe_after(&self, frame: u64) -> Option<u64> {
        let (stretch, at, span) = self.locate(frame)?;
        Some(span.start + stretch.keyframe_after(at)? as u64)
    }

    /// The frame nearest to this one that costs only its own decoding.
    pub(crate) fn keyframe_near(&self, frame: u64) -> u64 {
        let before = self.keyframe_before(frame);
        self.keyframe_after(frame).filter(|after| after - frame < frame - before).unwrap_or(before)
    }

    /// For a picture that was counted, in a run that began at a frame: by how many frames its
    /// timestamp is late. That grows only when one before it could not be decoded.
    pub(crate) fn lag_frames(&self, began: u64, frame: u64, stamp_us: i64) -> Option<i64> {
        let (stretch, at, span) = self.locate(frame)?;
        stretch.lag_frames((began - span.start) as usize, at, stamp_us)
    }

    /// Which frame a decoded picture is, when `expected` should be next. `None` if it is none.
    pub(crate) fn identify(&self, expected: u64, stamp_us: i64) -> Option<u64> {
        let (stretch, at, span) = self.locate(expected)?;
        Some(span.start + stretch.identify(at, stamp_us)? as u64)
    }
}
