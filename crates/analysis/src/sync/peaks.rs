//! The points of a spectrogram that are likeliest to outlast echo and noise.

use std::ops::Range;
use std::sync::LazyLock;

use super::percentile;
use super::transform::Transform;

/// From one frame to the next.
pub(super) const HOP_SAMPLES: usize = 128;
const FRAME_SAMPLES: usize = 512;
const BINS: usize = FRAME_SAMPLES / 2;
/// From 190 to 3,500 Hz.
const BAND: Range<usize> = 12..224;
/// A peak is a rise over so many frames, as echo blurs how a sound ends but not how it starts.
const RISE_FRAMES: usize = 3;
/// It is the highest within so many frames and bins.
const CLEAR_FRAMES: usize = 2;
const CLEAR_BINS: usize = 1;
const HALF_SECOND_FRAMES: usize = 31;
/// With fewer frames, the background of those before them serves.
const BACKGROUND_FRAMES: usize = 64;

static TRANSFORM: LazyLock<Transform> = LazyLock::new(|| Transform::new(FRAME_SAMPLES, 1.0));

/// A frame and a bin, in order of time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Peak(u32);

impl Peak {
    /// Three days' worth.
    const MOST_FRAMES: usize = 1 << 24;

    pub(super) fn frame(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub(super) fn bin(self) -> usize {
        (self.0 & 0xff) as usize
    }
}

type Spectrum = [f32; BINS];

pub(super) struct PeakFinder {
    peaks_a_second: usize,
    /// Those that are not yet in a frame, or will be in another.
    samples: Vec<f32>,
    /// The powers from `first_frame` on.
    spectra: Vec<Spectrum>,
    first_frame: usize,
    background: Option<Spectrum>,
}

impl PeakFinder {
    pub(super) fn new(peaks_a_second: usize) -> Self {
        let (samples, spectra, first_frame, background) = Default::default();
        Self { peaks_a_second, samples, spectra, first_frame, background }
    }

    /// Those that the next samples settle, in order.
    pub(super) fn find(&mut self, samples: &[f32]) -> Vec<Peak> {
        self.add_spectra(samples);
        let context = RISE_FRAMES + 2 * CLEAR_FRAMES;
        if self.spectra.len() <= context {
            return Vec::new();
        }
        let background = match self.background {
            Some(known) if self.spectra.len() < BACKGROUND_FRAMES => known,
            _ => *self.background.insert(background_of(&self.spectra)),
        };
        let rise = |frames: &[Spectrum]| -> Spectrum {
            std::array::from_fn(|bin| (frames[RISE_FRAMES][bin] - frames[0][bin]) / background[bin])
        };
        let rises = Vec::from_iter(self.spectra.windows(RISE_FRAMES + 1).map(rise));
        let peaks = self.strongest(summits(&rises), rises.len());
        let done = self.spectra.len() - context;
        self.spectra.drain(..done);
        self.first_frame += done;
        peaks
    }

    fn add_spectra(&mut self, samples: &[f32]) {
        self.samples.extend(samples);
        let mut rest = &self.samples[..];
        while let Some(both) = rest.get(..FRAME_SAMPLES + HOP_SAMPLES) {
            let spectra = TRANSFORM.spectra(&both[..FRAME_SAMPLES], &both[HOP_SAMPLES..]);
            let powers = |which: usize| std::array::from_fn(|bin| spectra[bin][which].norm_sqr());
            self.spectra.extend([powers(0), powers(1)]);
            rest = &rest[2 * HOP_SAMPLES..];
        }
        self.samples = rest.to_vec();
    }

    fn strongest(&self, mut summits: Vec<(f32, usize, usize)>, frames: usize) -> Vec<Peak> {
        summits.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut kept_nearby, mut peaks) = (vec![0; frames], Vec::new());
        for (_, at, bin) in summits {
            let frame = self.first_frame + at;
            if kept_nearby[at] < self.peaks_a_second && frame < Peak::MOST_FRAMES {
                let nearby =
                    at.saturating_sub(HALF_SECOND_FRAMES)..frames.min(at + HALF_SECOND_FRAMES);
                kept_nearby[nearby].iter_mut().for_each(|it| *it += 1);
                peaks.push(Peak((frame << 8 | bin) as u32));
            }
        }
        peaks.sort_unstable();
        peaks
    }
}

/// What a rise is measured against: each bin's usual power, which has any hum or hiss, and the
/// mean of all, as what is faint in a clean take is lost in a camera's noise.
fn background_of(spectra: &[Spectrum]) -> Spectrum {
    let sum: f32 = spectra.iter().map(|it| it[BAND].iter().sum::<f32>()).sum();
    let least = sum / (spectra.len() * BAND.len()) as f32 + 1e-20;
    std::array::from_fn(|bin| percentile(spectra.iter().step_by(4).map(|it| it[bin]), 0.5) + least)
}

/// The height, frame and bin of each local maximum.
fn summits(rises: &[Spectrum]) -> Vec<(f32, usize, usize)> {
    let mut summits = Vec::new();
    for (at, frames) in (CLEAR_FRAMES..).zip(rises.windows(2 * CLEAR_FRAMES + 1)) {
        let mut highest = frames[0];
        for frame in frames {
            highest.iter_mut().zip(frame).for_each(|(most, it)| *most = most.max(*it));
        }
        for bin in BAND {
            let height = frames[CLEAR_FRAMES][bin];
            if height > 0.1
                && height == highest[bin]
                && highest[bin - CLEAR_BINS..=bin + CLEAR_BINS].iter().all(|&it| it <= height)
            {
                summits.push((height, at, bin));
            }
        }
    }
    summits
}
