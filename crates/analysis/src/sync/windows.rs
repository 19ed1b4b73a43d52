//! Which windows of two sounds are compared, and lining their samples up.

use std::ops::Range;
use std::sync::Arc;

use super::BLOCK_SAMPLES;
use super::line::Line;
use super::recording::{Recording, Sample, unpack};

/// Some samples of one sound, and where a line puts them in another.
#[derive(Clone, Copy)]
pub(super) struct Window {
    start: usize,
    samples: usize,
    line: Line,
}

impl Window {
    /// At most so many, spread over a span. Each is the loudest of its part, so none misses a clap.
    pub(super) fn spread(
        sounds: &[Arc<Recording>; 2],
        line: Line,
        span: Range<usize>,
        samples: usize,
        most: usize,
    ) -> Vec<Self> {
        let Some(room) = span.len().checked_sub(samples) else { return Vec::new() };
        let steps = room.div_ceil(samples / 2).max(1);
        let all =
            (0..=steps).map(|at| Self { start: span.start + at * room / steps, samples, line });
        let all = all.map(|it| (it, it.weight(sounds))).filter(|(_, weight)| !weight.is_nan());
        let all = Vec::from_iter(all);
        let parts = most.min(all.len());
        let loudest = |part: usize| {
            let windows = &all[part * all.len() / parts..(part + 1) * all.len() / parts];
            windows.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
        };
        (0..parts).filter_map(loudest).collect()
    }

    pub(super) fn middle(self) -> f64 {
        (self.start + self.samples / 2) as f64
    }

    /// The samples that it needs of each sound.
    pub(super) fn ranges(self) -> [Range<usize>; 2] {
        let end = self.start + self.samples;
        let place = |sample| self.line.place_of(sample) as usize;
        [self.start..end, place(self.start)..place(end) + 2]
    }

    /// One side of it without its ends, which the taper hides.
    fn core(self, side: usize) -> Range<usize> {
        let (whole, end) = (&self.ranges()[side], self.samples / 8);
        whole.start + end..whole.end - end
    }

    pub(super) fn powers(self, sounds: &[Arc<Recording>; 2]) -> [f32; 2] {
        [0, 1].map(|side| sounds[side].power(self.core(side)))
    }

    pub(super) fn swings(self, sounds: &[Arc<Recording>; 2]) -> [f32; 2] {
        [0, 1].map(|side| sounds[side].swing(self.core(side)))
    }

    /// Whether it has little but the edge of a sound. That of a beep passes for a click.
    pub(super) fn is_sliver(self, sounds: &[Arc<Recording>; 2]) -> bool {
        let wholes =
            self.ranges().map(|it| it.start.saturating_sub(BLOCK_SAMPLES)..it.end + BLOCK_SAMPLES);
        (0..2)
            .any(|side| self.powers(sounds)[side] < 0.3 * sounds[side].power(wholes[side].clone()))
    }

    pub(super) fn weight(self, sounds: &[Arc<Recording>; 2]) -> f32 {
        self.powers(sounds).iter().map(|it| it.powf(0.125)).product()
    }

    /// Those samples, with the second sound on the first one's clock.
    pub(super) fn lined_up(self, [first, second]: &[Vec<Sample>; 2]) -> [Vec<f32>; 2] {
        let (start, step) =
            (self.line.place_of(self.start).max(0.0).fract(), 1.0 + self.line.drift);
        let value = |samples: &[Sample], at: usize| samples.get(at).map_or(0.0, |&it| unpack(it));
        let resampled = |at: usize| {
            let place = start + step * f64::from(at as u32);
            let before = place as u32;
            let [from, to] = [before, before + 1].map(|it| value(second, it as usize));
            from + (to - from) * (place - f64::from(before)) as f32
        };
        let all = || 0..self.samples;
        [all().map(|at| value(first, at)).collect(), all().map(resampled).collect()]
    }
}
