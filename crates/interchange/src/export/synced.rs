//! Where a picture's frames lie in the sound that it is synced to.

use std::ops::Range;
use std::rc::Rc;

use rushes_media::{Rate, Timecode};

use super::sound::Sound;
use crate::clock::{Rounding, count_in, nanoseconds};
use crate::{Clip, ExportOptions};

/// Far outside any sound, and far from overflowing.
const MAX_OFFSET_NS: i64 = 1_000_000 * 1_000_000_000;

#[derive(Clone)]
pub(super) struct Synced<'a> {
    pub sound: Rc<Sound<'a>>,
    /// The time in it at the picture's first frame.
    offset_ns: i64,
}

/// The whole frames of an edit that its sound fills.
pub(super) struct Overlap {
    /// From the edit's first.
    pub frames: Range<u64>,
    /// The frame of the sound that they start with.
    pub sound_first: u64,
}

impl<'a> Synced<'a> {
    pub(super) fn new(sound: Rc<Sound<'a>>, offset_ns: i64) -> Self {
        Self { sound, offset_ns: offset_ns.clamp(-MAX_OFFSET_NS, MAX_OFFSET_NS) }
    }

    /// That of the clip at a place, if it has one that can be read.
    pub(super) fn at(place: usize, clips: &'a [Clip], options: &'a ExportOptions) -> Option<Self> {
        let pair = options.synced.get(&place)?;
        Some(Self::new(Sound::at(pair.sound, clips, options)?.into(), pair.offset_ns))
    }

    /// For a chapter that starts at this frame of the picture.
    pub(super) fn starting_at(&self, frame: u64, rate: Rate) -> Self {
        Self::new(self.sound.clone(), self.offset_ns.saturating_add(nanoseconds(frame, rate)))
    }

    pub(super) fn offset_s(&self) -> f64 {
        self.offset_ns as f64 / 1e9
    }

    /// The sample nearest to the start of a frame. It may be outside the sound.
    pub(super) fn sample_at(&self, frame: u64, rate: Rate) -> i64 {
        count_in(self.offset_ns.saturating_add(nanoseconds(frame, rate)), self.sound.rate)
    }

    /// The samples that play during some frames, if any do.
    pub(super) fn samples_during(&self, frames: &Range<u64>, rate: Rate) -> Option<Range<u64>> {
        let inside = |frame| (self.sample_at(frame, rate).max(0) as u64).min(self.sound.samples);
        Some(inside(frames.start)..inside(frames.end)).filter(|it| !it.is_empty())
    }

    /// The first frame that does not start before the sound.
    pub(super) fn first_frame(&self, rate: Rate) -> u64 {
        let nearest = count_in(-self.offset_ns, rate).max(0) as u64;
        nearest + u64::from(self.sample_at(nearest, rate) < 0)
    }

    /// For a format that can only move sound by whole frames, so by up to half of one.
    pub(super) fn overlap(&self, frames: &Range<u64>, rate: Rate) -> Option<Overlap> {
        let sound_first = count_in(self.offset_ns, rate) + frames.start as i64;
        let room = (self.sound.frames(rate) as i64 - sound_first).max(0) as u64;
        let frames = (-sound_first).max(0) as u64..room.min(frames.end - frames.start);
        (!frames.is_empty()).then(|| Overlap { frames, sound_first: sound_first.max(0) as u64 })
    }

    /// The sound's timecode at a frame, counted as the picture's `start` is. Sound without one counts
    /// from zero, and so has none before its own start.
    pub(super) fn timecode_beside(&self, frame: u64, start: Timecode) -> Option<Timecode> {
        let (sound, sample) = (&self.sound, self.sample_at(frame, start.rate()));
        (sound.timecode.is_some() || sample >= 0)
            .then(|| sound.label(sample, sound.clock_beside(start), Rounding::Nearest))
    }

    /// The same at the picture's first frame, as the recorder counted it.
    pub(super) fn own_timecode(&self) -> Option<Timecode> {
        let sample = count_in(self.offset_ns, self.sound.rate);
        Some(self.sound.label(sample, self.sound.timecode?, Rounding::Nearest))
    }
}
