//! Frames of one file whose timestamps only rise, and the way to each of them.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ffmpeg::{First, STAMP_ROUNDING_US, Seek};

/// How far reordering can move a frame's timestamp in a container that does not store them.
const REORDERED_FRAMES: usize = 4;
/// FFmpeg aims 3/23 s before the time that it is given, in most containers.
const FFMPEG_MARGIN_US: i64 = 140_000;
const STREAM_PREROLL_US: i64 = 300_000;
/// Further in than this, it takes too long to fall back on decoding from the start.
const MOST_FRAMES_FROM_START: usize = 3000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stretch {
    /// Which of the take's files it is in.
    pub(super) part: usize,
    /// Set if the file's clock starts again somewhere. An end of 0 is the file's.
    pub(super) bytes: Option<Range<u64>>,
    /// Never empty.
    pub(super) stamps_us: Vec<i64>,
    pub(super) last_duration_us: i64,
    pub(super) keyframes: Vec<usize>,
    /// The frames at which a picture that is counted changes its size. FFmpeg's count starts again there.
    pub(super) resizes: Vec<usize>,
    pub(super) naming: Naming,
    pub(super) jumping: Jumping,
    /// When each frame is shown against the sound, where that is not at its timestamp.
    pub(super) times_us: Option<Vec<i64>>,
}

/// How a decoded picture is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Naming {
    /// By its timestamp, which every reader of the file gives it.
    Stored,
    /// By its timestamp, which only FFmpeg is known to give it.
    Stamped,
    /// By counting from a keyframe, as its timestamp depends on where decoding began.
    Counted,
}

/// Where FFmpeg lands when it is sent to a time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Jumping {
    ToKeyframeShown,
    /// By its time of decoding, and with a margin.
    ToKeyframeDecoded,
    ToAnyPacket,
    /// A bare stream has no clock to go by, so it is read from a keyframe's offset instead.
    Nowhere {
        offsets: BTreeMap<usize, u64>,
    },
}

/// One way to get to a frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cue {
    pub(crate) part: usize,
    pub(crate) seek: Seek,
    /// The first picture is the right one if its timestamp is in this range. Without one, any is.
    pub(crate) stamps_us: Option<Range<i64>>,
    /// The timestamp of the next picture, at the latest.
    pub(crate) next_stamp_us: Option<i64>,
    /// That of the sound that goes with it.
    pub(crate) sound_us: i64,
    /// Whether the pictures' timestamps, and not only their order, can be gone by.
    pub(crate) is_shown_as_stamped: bool,
}

impl Cue {
    pub(crate) fn is_met_by(&self, stamp_us: i64) -> bool {
        self.stamps_us.as_ref().is_none_or(|stamps_us| stamps_us.contains(&stamp_us))
    }
}

impl Stretch {
    pub(super) fn frames(&self) -> usize {
        self.stamps_us.len()
    }

    pub(super) fn durations_us(&self) -> impl Iterator<Item = u64> {
        let between = self.shown_us().windows(2).map(|pair| pair[1].abs_diff(pair[0]));
        between.chain([self.last_duration_us.unsigned_abs()])
    }

    /// From the first frame. One past the last gives its length.
    pub(super) fn time_us(&self, at: usize) -> i64 {
        let (shown_us, last) = (self.shown_us(), self.frames() - 1);
        shown_us.get(at).copied().unwrap_or(shown_us[last] + self.last_duration_us) - shown_us[0]
    }

    fn shown_us(&self) -> &[i64] {
        self.times_us.as_ref().unwrap_or(&self.stamps_us)
    }

    pub(super) fn plain_start_us(&self) -> Option<i64> {
        (self.naming == Naming::Stored).then(|| self.stamp_us(0, 0))
    }

    /// Whether it can be used. One that was stored may have been damaged since.
    pub(super) fn is_sound(&self) -> bool {
        let is_time = |us: &i64| us.unsigned_abs() < 1 << 56;
        self.stamps_us.iter().chain(self.shown_us()).chain([&self.last_duration_us]).all(is_time)
            && self.shown_us().len() == self.frames()
            && [&self.keyframes, &self.resizes]
                .iter()
                .all(|it| it.is_sorted() && it.last().unwrap_or(&0) < &self.frames())
    }

    pub(super) fn truncate(&mut self, frames: usize) {
        self.stamps_us.truncate(frames);
        self.times_us.iter_mut().for_each(|times_us| times_us.truncate(frames));
        self.keyframes.retain(|&at| at < frames);
        self.resizes.retain(|&at| at < frames);
    }

    /// The frames around one that have its size.
    pub(super) fn same_size_as(&self, at: usize) -> Range<usize> {
        let (before, after) = self.resizes.split_at(self.resizes.partition_point(|&it| it <= at));
        before.last().copied().unwrap_or(0)..after.first().copied().unwrap_or(self.frames())
    }

    /// Drops the keyframes that are so close to another that a jump could take one for the other.
    /// The first frame needs no jump.
    pub(super) fn without_crowded_keyframes(mut self) -> Self {
        let (least_gap, all) = (2 * self.slack_frames(), &self.keyframes);
        if self.naming == Naming::Counted {
            let is_clear = |&at: &usize| {
                let around = &all[at.saturating_sub(1)..all.len().min(at + 2)];
                all[at] == 0 || around.windows(2).all(|pair| pair[1] - pair[0] >= least_gap)
            };
            self.keyframes = (0..all.len()).filter(is_clear).map(|at| all[at]).collect();
        }
        self
    }

    fn slack_frames(&self) -> usize {
        if self.keyframes.len() == self.frames() { 0 } else { REORDERED_FRAMES }
    }

    /// The timestamp so many frames from one, which may be outside the stretch.
    fn stamp_us(&self, at: usize, frames_later: isize) -> i64 {
        let wanted = at as isize + frames_later;
        let inside = wanted.clamp(0, self.frames() as isize - 1);
        self.stamps_us[inside as usize] + (wanted - inside) as i64 * self.last_duration_us
    }

    /// The timestamps that a frame may turn out to have.
    fn stamps_of(&self, at: usize) -> Range<i64> {
        let between = |a: isize, b: isize| self.stamp_us(at, a).midpoint(self.stamp_us(at, b));
        match (self.naming, self.slack_frames() as isize) {
            (Naming::Counted, slack) => between(-slack - 1, -slack)..between(slack, slack + 1),
            _ => self.stamps_us[at] - STAMP_ROUNDING_US..self.stamps_us[at] + STAMP_ROUNDING_US,
        }
    }

    pub(super) fn keyframe_before(&self, at: usize) -> usize {
        self.keyframes_until(at).last().copied().unwrap_or(0)
    }

    pub(super) fn keyframe_after(&self, at: usize) -> Option<usize> {
        self.keyframes.get(self.keyframes_until(at).len()).copied()
    }

    fn keyframes_until(&self, at: usize) -> &[usize] {
        &self.keyframes[..self.keyframes.partition_point(|&keyframe| keyframe <= at)]
    }

    /// From its own keyframe; then, as a jump can land too late, from further back.
    pub(super) fn cues(&self, at: usize) -> Vec<Cue> {
        let back = |count| self.keyframes_until(at).iter().rev().nth(count).copied().unwrap_or(0);
        let mut starts = vec![back(0), back(2)];
        starts.extend((at <= MOST_FRAMES_FROM_START).then_some(0));
        starts.dedup();
        let (own, first) = (starts[0], self.same_size_as(at).start);
        starts.retain(|&keyframe| keyframe == own || keyframe >= first);
        starts.into_iter().map(|keyframe| self.cue(at, keyframe)).collect()
    }

    fn cue(&self, at: usize, keyframe: usize) -> Cue {
        if let Jumping::Nowhere { offsets } = &self.jumping {
            let offset = offsets.get(&keyframe).filter(|_| keyframe > 0);
            let first = match offset {
                Some(_) => First::Counted {
                    keyframe_from_us: Some(i32::MIN.into()),
                    skipped: at - keyframe,
                },
                None => First::Counted { keyframe_from_us: None, skipped: at },
            };
            let seek = Seek { bytes: offset.map(|&offset| offset..0), jump_us: None, first };
            return Cue { part: self.part, seek, ..Cue::default() };
        }
        let (jumps, stamps_us) = (keyframe > 0, self.stamps_of(at));
        let first = match self.naming {
            Naming::Counted => First::Counted {
                keyframe_from_us: jumps.then(|| self.stamps_of(keyframe).start),
                skipped: at - keyframe,
            },
            _ => First::Stamped { us: self.stamps_us[at] },
        };
        let is_checked = jumps || self.naming != Naming::Counted || self.slack_frames() == 0;
        let jump_us = jumps.then(|| self.jump_us(keyframe));
        Cue {
            part: self.part,
            seek: Seek { bytes: self.bytes.clone(), jump_us, first },
            next_stamp_us: is_checked.then(|| self.stamp_us(at, 1).max(stamps_us.end)),
            stamps_us: is_checked.then_some(stamps_us),
            sound_us: self.shown_us()[at],
            is_shown_as_stamped: self.naming != Naming::Counted && self.times_us.is_none(),
        }
    }

    /// A time that lands on a keyframe or shortly before it.
    fn jump_us(&self, keyframe: usize) -> i64 {
        let (own_us, slack) = (self.stamps_us[keyframe], self.slack_frames());
        let next = self.keyframe_after(keyframe).unwrap_or(self.frames());
        let after_us = |frames: usize| self.stamp_us(keyframe, frames as isize) - own_us;
        match self.jumping {
            Jumping::ToKeyframeShown => own_us + after_us(1) / 4,
            Jumping::ToKeyframeDecoded => {
                let room_us = after_us((next - keyframe).saturating_sub(slack));
                own_us + (2 * room_us / 5).min(FFMPEG_MARGIN_US)
            }
            Jumping::ToAnyPacket | Jumping::Nowhere { .. } => {
                self.stamp_us(keyframe, -2 * slack as isize) - STREAM_PREROLL_US
            }
        }
    }

    /// How far a counted picture's timestamp is past its frame's, where that is the same for all.
    /// Just after the keyframe at which decoding began, and at the end, it is not.
    pub(super) fn lag_frames(&self, began: usize, at: usize, stamp_us: i64) -> Option<i64> {
        let is_regular = self.naming == Naming::Counted
            && at >= self.keyframe_before(began) + self.slack_frames()
            && at + self.slack_frames() < self.frames();
        let lag = (stamp_us - self.stamps_us[at]) as f64 / self.last_duration_us as f64;
        is_regular.then_some(lag.round() as i64)
    }

    pub(super) fn identify(&self, expected: usize, stamp_us: i64) -> Option<usize> {
        if self.naming == Naming::Counted {
            return Some(expected);
        }
        let earlier = |own_us: &i64| *own_us < stamp_us - STAMP_ROUNDING_US;
        let at = expected + self.stamps_us[expected..].partition_point(earlier);
        (*self.stamps_us.get(at)? < stamp_us + STAMP_ROUNDING_US).then_some(at)
    }
}

/// Whether timestamps rise, and by enough to tell each from the next.
pub(super) fn are_distinct(stamps_us: &[i64]) -> bool {
    stamps_us.windows(2).all(|pair| pair[1].saturating_sub(pair[0]) > 2 * STAMP_ROUNDING_US)
}
