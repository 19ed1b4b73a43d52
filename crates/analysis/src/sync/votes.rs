//! The places in the takes that share the most landmarks with a section of a clip.

use std::ops::Range;

use super::index::{Index, Landmark, SECTION_FRAMES};
use super::peaks::HOP_SAMPLES;
use super::recording::Recording;

const LANDMARKS_A_PEAK: usize = 20;
/// Slots start so many frames apart, and are twice as long.
const SLOT_FRAMES: usize = 2;
/// Of places within so many slots, only the best is a candidate. The rest are its echoes.
const CLEAR_SLOTS: usize = 4;
/// What each further vote from one second of the clip is worth, and then 1. A place that shares a
/// little with every second must come before those that share one clear sentence.
const WORTHS: [u8; 8] = [16, 16, 16, 16, 12, 8, 4, 2];
const SECOND_FRAMES: usize = 62;
const LEAST_SCORE: u16 = 3 * WORTHS[0] as u16;
const CANDIDATES: usize = 24;
const VOTES_A_STEP: usize = 200_000;

/// Where a section of a clip may lie.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) take: usize,
    /// The take's sample less the clip's.
    pub(super) offset: f64,
    /// In the clip's samples.
    pub(super) section: Range<usize>,
}

/// A clip's frames in sections of equal length.
pub(super) fn sections(clip: &Recording) -> Vec<Range<usize>> {
    let frames = clip.samples / HOP_SAMPLES;
    let count = frames.div_ceil(SECTION_FRAMES);
    (0..count).map(|at| at * frames / count..(at + 1) * frames / count).collect()
}

#[derive(Clone, Copy, Default)]
struct Slot {
    score: u16,
    /// The last second of the section that voted for it, and how often.
    second: u8,
    votes: u8,
}

impl Slot {
    fn vote(&mut self, second: u8) {
        let earlier = if self.second == second { self.votes } else { 0 };
        let worth = WORTHS.get(usize::from(earlier)).map_or(1, |&it| it.into());
        *self = Self {
            score: self.score.saturating_add(worth),
            second,
            votes: earlier.saturating_add(1),
        };
    }
}

pub(super) struct Votes {
    frames: Range<usize>,
    /// Those of the clip that have yet to vote.
    peaks: Range<usize>,
    /// For each place of the section's start, on the scale of the index.
    slots: Vec<Slot>,
}

impl Votes {
    pub(super) fn new(index: &Index, clip: &Recording, frames: Range<usize>) -> Self {
        let peak = |frame| clip.peaks.partition_point(|it| it.frame() < frame);
        let slots = vec![Slot::default(); index.first_frames[index.takes.len()] / SLOT_FRAMES];
        Self { peaks: peak(frames.start)..peak(frames.end), frames, slots }
    }

    /// Counts some more, and says whether any are left.
    pub(super) fn step(&mut self, index: &Index, clip: &Recording) -> bool {
        let mut votes = 0;
        while votes < VOTES_A_STEP
            && let Some(at) = self.peaks.next()
        {
            let into_section = clip.peaks[at].frame() - self.frames.start;
            let second = (into_section / SECOND_FRAMES) as u8;
            for landmark in Landmark::starting(&clip.peaks[at..]).take(LANDMARKS_A_PEAK) {
                let frames = index.frames_of(landmark);
                for &frame in frames {
                    let slot = (frame as usize - into_section) / SLOT_FRAMES;
                    self.slots[slot..slot + 2].iter_mut().for_each(|it| it.vote(second));
                }
                votes += frames.len();
            }
        }
        !self.peaks.is_empty()
    }

    /// The likeliest first.
    pub(super) fn candidates(&self, index: &Index) -> Vec<Candidate> {
        // A short section has few votes to go by, and its candidates are quickly checked.
        let most =
            (CANDIDATES * SECTION_FRAMES / 2 / self.frames.len()).clamp(CANDIDATES, 4 * CANDIDATES);
        let score = |slot: usize| self.slots.get(slot).map_or(0, |it| it.score);
        let (mut best, mut least) = (Vec::<(u16, usize)>::new(), LEAST_SCORE);
        for (slot, &Slot { score: own, .. }) in self.slots.iter().enumerate() {
            if own >= least
                && (slot.saturating_sub(CLEAR_SLOTS)..slot).all(|it| own > score(it))
                && (slot..=slot + CLEAR_SLOTS).all(|it| own >= score(it))
            {
                best.insert(best.partition_point(|it| it.0 >= own), (own, slot));
                best.truncate(most);
                least = best.get(most - 1).map_or(least, |it| it.0.saturating_add(1));
            }
        }
        let candidate = |(_, slot): (u16, usize)| {
            let frame = (slot * SLOT_FRAMES) as f64 - 0.5;
            let has_begun = |&first: &usize| (first - SECTION_FRAMES) as f64 <= frame.max(0.0);
            let take = index.first_frames[..index.takes.len()].partition_point(has_begun) - 1;
            let offset_frames = frame - (index.first_frames[take] + self.frames.start) as f64;
            let section = self.frames.start * HOP_SAMPLES..self.frames.end * HOP_SAMPLES;
            Candidate { take, offset: offset_frames * HOP_SAMPLES as f64, section }
        };
        best.into_iter().map(candidate).collect()
    }
}
