//! Landmarks, which are pairs of peaks, and where in the takes each kind of them is.

use std::sync::Arc;

use super::peaks::{HOP_SAMPLES, Peak};
use super::recording::Recording;

/// A landmark's second peak is fewer frames and bins than these from its first.
const REACH_FRAMES: usize = 32;
const REACH_BINS: usize = 64;
const KEYS: usize = 256 * 2 * REACH_BINS * REACH_FRAMES;
const LANDMARKS_A_PEAK: usize = 6;
const PEAKS_A_STEP: usize = 4096;
/// A clip is looked up in sections of at most 24 s, over which drift stays within two frames.
pub(super) const SECTION_FRAMES: usize = 1500;

/// A pair of peaks, wherever it is.
#[derive(Clone, Copy)]
pub(super) struct Landmark(usize);

impl Landmark {
    /// Those that start at the first of these peaks.
    pub(super) fn starting(peaks: &[Peak]) -> impl Iterator<Item = Self> {
        let first = peaks[0];
        let near =
            peaks[1..].iter().take_while(move |it| it.frame() < first.frame() + REACH_FRAMES);
        near.filter(move |it| it.bin().abs_diff(first.bin()) < REACH_BINS).map(move |second| {
            let bins = first.bin() * 2 * REACH_BINS + (second.bin() + REACH_BINS - first.bin());
            Self(bins * REACH_FRAMES + second.frame() - first.frame())
        })
    }
}

/// All the takes, end to end on one scale of frames. An hour of them takes about 2 MB, and
/// any number 4 MB more.
pub struct Index {
    pub(super) takes: Vec<Arc<Recording>>,
    /// Where each take starts, and then where another would. Before each is a section's gap.
    pub(super) first_frames: Vec<usize>,
    /// Where each key's run in `frames` starts, and then where the last ends.
    starts: Vec<u32>,
    frames: Vec<u32>,
}

impl Index {
    /// The frames at which it starts, give or take a frame in its length.
    pub(super) fn frames_of(&self, Landmark(key): Landmark) -> &[u32] {
        let length = key % REACH_FRAMES;
        let (first, last) =
            (key - usize::from(length > 0), key + usize::from(length < REACH_FRAMES - 1));
        &self.frames[self.starts[first] as usize..self.starts[last + 1] as usize]
    }
}

/// Goes through the peaks twice: to count the landmarks of each key, and to place them.
pub struct IndexBuilder {
    index: Index,
    is_counting: bool,
    take: usize,
    peak: usize,
}

impl IndexBuilder {
    /// A match names a take by its place among these.
    pub fn new(takes: Vec<Arc<Recording>>) -> Self {
        let mut first_frames = vec![SECTION_FRAMES];
        for (at, take) in takes.iter().enumerate() {
            first_frames.push(first_frames[at] + take.samples / HOP_SAMPLES + SECTION_FRAMES);
        }
        let index = Index { takes, first_frames, starts: vec![0; KEYS + 1], frames: Vec::new() };
        Self { index, is_counting: true, take: 0, peak: 0 }
    }

    /// Does a little of the work, and says whether there is more.
    pub fn step(&mut self) -> bool {
        let Index { takes, first_frames, starts, frames } = &mut self.index;
        let Some(take) = takes.get(self.take) else {
            if self.is_counting {
                // Each run is filled from its end, which leaves its start.
                (1..=KEYS).for_each(|key| starts[key] += starts[key - 1]);
                (*frames, self.take) = (vec![0; starts[KEYS] as usize], 0);
            }
            return std::mem::take(&mut self.is_counting);
        };
        let end = take.peaks.len().min(self.peak + PEAKS_A_STEP);
        for at in self.peak..end {
            for Landmark(key) in Landmark::starting(&take.peaks[at..]).take(LANDMARKS_A_PEAK) {
                if self.is_counting {
                    starts[key] += 1;
                } else {
                    starts[key] -= 1;
                    frames[starts[key] as usize] =
                        (first_frames[self.take] + take.peaks[at].frame()) as u32;
                }
            }
        }
        (self.take, self.peak) =
            if end < take.peaks.len() { (self.take, end) } else { (self.take + 1, 0) };
        true
    }

    /// Does any steps that are left.
    pub fn finish(mut self) -> Index {
        while self.step() {}
        self.index
    }
}
