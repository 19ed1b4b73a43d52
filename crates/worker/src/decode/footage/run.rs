//! Consecutive frames of one file, on one clock, which one FFmpeg can therefore give.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rushes_media::{Rate, Timeline};

use crate::decode::index::{Cue, FrameIndex, Part};

/// Compressed sound is wrong until its decoder has had a packet or two, and a container may store
/// sound before its picture.
const SOUND_LEAD_IN_S: f64 = 0.5;

pub(crate) struct Run {
    index: Arc<FrameIndex>,
    /// Never empty.
    pub(crate) frames: Range<u64>,
    pub(crate) path: PathBuf,
    is_in_movie: bool,
    /// When the first is shown in its clip.
    pub(crate) start_s: f64,
    /// The same in its chapter.
    pub(crate) start_in_file_s: f64,
    /// When each starts from there, and then when the last ends.
    pub(crate) times_s: Vec<f64>,
    /// Set if they are evenly spaced.
    pub(crate) rate: Option<Rate>,
    /// Ways to the first, the cheapest first. Never empty.
    pub(crate) cues: Vec<Cue>,
    /// The way to its sound, which starts earlier.
    pub(super) sound: Cue,
}

impl Run {
    /// `frames` lie within one span of the index.
    pub(super) fn new(index: &Arc<FrameIndex>, parts: &[Part], frames: Range<u64>) -> Self {
        let (first, times_us) = (frames.start, index.times_us(frames.clone()));
        let cues = index.cues(first);
        let Part { path, video, container, .. } = &parts[cues[0].part];
        let timeline = Timeline::new(times_us.windows(2).map(|pair| pair[1].abs_diff(pair[0])));
        let rate = video.rate.filter(|&rate| !video.variable_rate && timeline.is_steady_at(rate));
        let time_s = |at| rate.map_or(timeline.time_s(at), |rate| at as f64 / rate.fps());

        let lead_in_frames = (SOUND_LEAD_IN_S * video.rate.map_or(25.0, Rate::fps)).ceil() as u64;
        let earlier = first.saturating_sub(lead_in_frames).max(index.span_of(first).start);
        let time_of = |frame| index.time_s(frame).unwrap_or_default();
        Self {
            path: path.clone(),
            is_in_movie: container == "mov",
            start_s: time_of(first),
            start_in_file_s: time_of(first) - time_of(index.span_of(first).start),
            times_s: (0..=timeline.frames()).map(time_s).collect(),
            sound: Cue { sound_us: cues[0].sound_us, ..index.cues(earlier).swap_remove(0) },
            index: index.clone(),
            frames,
            rate,
            cues,
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.times_s.len() - 1
    }

    pub(crate) fn duration_s(&self) -> f64 {
        self.times_s[self.count()]
    }

    /// Where its movie's own tables have them, if it is such a movie.
    pub(crate) fn places_in_tables(&self) -> Option<Range<usize>> {
        let first = self.index.place_in_tables(self.frames.start).filter(|_| self.is_in_movie)?;
        Some(first..first + self.count())
    }

    pub(crate) fn starts_at_keyframe(&self) -> bool {
        self.index.keyframe_before(self.frames.start) == self.frames.start
    }

    pub(crate) fn has_only_keyframes(&self) -> bool {
        self.frames.clone().all(|frame| self.index.keyframe_before(frame) == frame)
    }

    /// The first of its frames that is not among the pictures with these timestamps.
    pub(crate) fn first_lost(&self, stamps_us: &[i64]) -> Option<u64> {
        let mut pairs = self.frames.clone().zip(stamps_us);
        pairs.find(|&(frame, &us)| self.index.identify(frame, us) != Some(frame)).map(|it| it.0)
    }
}
