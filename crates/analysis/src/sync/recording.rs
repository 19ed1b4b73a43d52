//! What is kept of a sound: its samples, which the caller stores, and a summary.

use std::ops::Range;

use super::mixdown::{Mixdown, power};
use super::peaks::{Peak, PeakFinder};
use super::{BLOCK_SAMPLES, percentile};

/// The upper half of an `f32`, which keeps 48 dB of any sound, however quiet.
pub type Sample = u16;

fn pack(value: f32) -> Sample {
    (value.to_bits().saturating_add(0x8000) >> 16) as u16
}

pub(super) fn unpack(sample: Sample) -> f32 {
    f32::from_bits(u32::from(sample) << 16)
}

/// What a sound is heard for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// To be searched for.
    Clip,
    /// To be indexed.
    Take,
    /// To check a guess, for which parts of it do.
    Excerpts,
}

/// The summary of a sound. An hour's takes about half a megabyte.
#[derive(Default)]
pub struct Recording {
    pub(super) samples: usize,
    /// The power of each block, or NaN where it was skipped.
    levels: Vec<f32>,
    pub(super) peaks: Vec<Peak>,
    is_lively: bool,
}

impl Recording {
    /// Its length.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// Whether it has more than silence, a tone or timecode.
    pub fn is_lively(&self) -> bool {
        self.is_lively
    }

    fn levels(&self, samples: &Range<usize>) -> &[f32] {
        let block = |at: usize| ((at + BLOCK_SAMPLES / 2) / BLOCK_SAMPLES).min(self.levels.len());
        &self.levels[block(samples.start)..block(samples.end)]
    }

    /// The mean power of some samples, or NaN if any were skipped.
    pub(super) fn power(&self, samples: Range<usize>) -> f32 {
        let levels = self.levels(&samples);
        levels.iter().sum::<f32>() / levels.len() as f32
    }

    /// The power of the loudest block among some samples, over that of the quietest.
    pub(super) fn swing(&self, samples: Range<usize>) -> f32 {
        let levels = || self.levels(&samples).iter().copied();
        levels().fold(0.0, f32::max) / levels().fold(f32::INFINITY, f32::min)
    }

    /// The power in the pauses among some samples.
    pub(super) fn floor(&self, samples: Range<usize>) -> f32 {
        percentile(self.levels(&samples).iter().copied().filter(|it| !it.is_nan()), 0.05)
    }

    /// The run of so many of these samples that is loud most steadily.
    pub fn liveliest(&self, within: Range<usize>, samples: usize) -> Range<usize> {
        let (levels, blocks) = (self.levels(&within), (samples / BLOCK_SAMPLES).max(1));
        let loudness = Vec::from_iter(levels.iter().map(|it| it.sqrt().sqrt()));
        let sums = loudness.windows(blocks).map(|it| it.iter().sum::<f32>()).enumerate().step_by(8);
        let best = sums.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |it| it.0);
        let start = within.start + best * BLOCK_SAMPLES;
        start..within.end.min(start + samples)
    }
}

/// Makes a [`Recording`] of sound as it comes.
pub struct Listener {
    mixdown: Mixdown,
    finder: Option<PeakFinder>,
    recording: Recording,
}

impl Listener {
    /// For sound of so many channels.
    pub fn new(role: Role, channels: usize) -> Self {
        // A clip gives more, as some of its own are noise.
        let finder = match role {
            Role::Clip => Some(PeakFinder::new(36)),
            Role::Take => Some(PeakFinder::new(24)),
            Role::Excerpts => None,
        };
        Self { mixdown: Mixdown::new(channels), finder, recording: Recording::default() }
    }

    /// Takes the next [chunk](super::CHUNK_SAMPLES), or less before a skip or the end, and gives
    /// the samples to store for it.
    pub fn hear(&mut self, interleaved: &[f32]) -> Vec<Sample> {
        let (mix, recording) = (self.mixdown.mix(interleaved), &mut self.recording);
        recording.samples += mix.len();
        recording.levels.extend(mix.chunks(BLOCK_SAMPLES).map(power));
        recording.peaks.extend(self.finder.iter_mut().flat_map(|it| it.find(&mix)));
        mix.into_iter().map(pack).collect()
    }

    /// Between excerpts, goes on to the start of a later block.
    pub fn skip_to(&mut self, block: usize) {
        if block >= self.recording.levels.len() {
            self.recording.levels.resize(block, f32::NAN);
            self.recording.samples = block * BLOCK_SAMPLES;
        }
    }

    /// Ends it.
    pub fn finish(mut self) -> Recording {
        self.recording.levels.shrink_to_fit();
        self.recording.peaks.shrink_to_fit();
        Recording { is_lively: self.mixdown.is_lively(), ..self.recording }
    }
}
