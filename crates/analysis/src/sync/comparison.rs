//! Checks one candidate, in passes: a quick one where it was proposed, and then over wider spans,
//! each lined up by the last, until one covers the overlap.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use super::SAMPLE_RATE_HZ;
use super::correlation::Correlation;
use super::fit::Fit;
use super::line::{Correction, Evidence, Line};
use super::recording::{Recording, Sample};
use super::transform::Transform;
use super::windows::Window;

/// How far a candidate's offset may be out.
pub(super) const REACH_SAMPLES: usize = 600;
/// Chance reaches about 5 over all the lags and drifts of a first pass.
const LEAST_FIRST_SCORE: f32 = 5.5;
const WIDENING: f64 = 6.0;
const LEAST_WIDE_SAMPLES: f64 = 60.0 * SAMPLE_RATE_HZ as f64;
const SAMPLES_A_STEP: usize = 64 << 10;

struct Pass {
    transform: Transform,
    most_windows: usize,
    reach_samples: usize,
}

/// Its windows are short, as drift is not yet known and smears them.
static FIRST_PASS: LazyLock<Pass> = LazyLock::new(|| Pass {
    transform: Transform::new(4096, 0.5),
    most_windows: 16,
    reach_samples: REACH_SAMPLES,
});
static LATER_PASS: LazyLock<Pass> = LazyLock::new(|| Pass {
    transform: Transform::new(8192, 0.5),
    most_windows: 48,
    reach_samples: 24,
});

pub(super) enum Progress {
    Going,
    Unrelated,
    /// They may have something in common, but too little to tell, or only tones.
    Unclear,
    Done(Fit),
}

pub(super) struct Comparison {
    sounds: [Arc<Recording>; 2],
    line: Line,
    is_first_pass: bool,
    span: Range<usize>,
    /// Where the line is surest.
    pivot: f64,
    windows: Vec<Window>,
    /// For those of the windows that are done.
    evidence: Vec<Evidence>,
}

impl Comparison {
    /// Of two sounds that may have this offset in a span of the first.
    pub(super) fn new(sounds: [Arc<Recording>; 2], offset: f64, span: Range<usize>) -> Self {
        let (line, windows, evidence) = (Line { offset, drift: 0.0 }, Vec::new(), Vec::new());
        let mut new =
            Self { sounds, line, is_first_pass: true, span: 0..0, pivot: 0.0, windows, evidence };
        new.start_pass(span);
        new.pivot = new.span.start.midpoint(new.span.end) as f64;
        new
    }

    fn pass(&self) -> &'static Pass {
        if self.is_first_pass { &FIRST_PASS } else { &LATER_PASS }
    }

    fn overlap(&self) -> Range<usize> {
        self.line.overlap(self.sounds.each_ref().map(|it| it.samples))
    }

    fn start_pass(&mut self, span: Range<usize>) {
        let (overlap, Pass { transform, most_windows, .. }) = (self.overlap(), self.pass());
        self.span = span.start.max(overlap.start)..span.end.min(overlap.end);
        self.windows = Window::spread(
            &self.sounds,
            self.line,
            self.span.clone(),
            transform.samples(),
            *most_windows,
        );
        self.evidence.clear();
    }

    /// Those of the next step.
    pub(super) fn next_windows(&self) -> &[Window] {
        let left = &self.windows[self.evidence.len()..];
        &left[..left.len().min(SAMPLES_A_STEP / self.pass().transform.samples())]
    }

    /// Takes the samples of those windows.
    pub(super) fn step(&mut self, samples: &[[Vec<Sample>; 2]]) -> Progress {
        let pass = self.pass();
        let evidence = |(window, samples): (&Window, _)| Evidence {
            sample: window.middle(),
            weight: window.weight(&self.sounds),
            correlation: Correlation::of(&pass.transform, window.lined_up(samples)),
        };
        let evidence = Vec::from_iter(self.next_windows().iter().zip(samples).map(evidence));
        self.evidence.extend(evidence);
        if self.evidence.len() < self.windows.len() {
            return Progress::Going;
        }

        let correction =
            Correction::best(self.line, &self.evidence, self.pivot, pass.reach_samples);
        if self.windows.is_empty()
            || (self.is_first_pass && correction.score.abs() < LEAST_FIRST_SCORE)
        {
            let tones = self.evidence.iter().filter(|it| it.correlation.tone_hz.is_some()).count();
            return if 4 * tones > self.windows.len() {
                Progress::Unclear
            } else {
                Progress::Unrelated
            };
        }
        if !self.is_first_pass && self.span == self.overlap() {
            let fit = Fit::new(&self.sounds, self.line, correction, &self.windows, &self.evidence);
            return fit.map_or(Progress::Unclear, Progress::Done);
        }
        (self.line, self.pivot) =
            (correction.applied_to(self.line), correction.centre(&self.evidence));
        let reach = (self.span.len() as f64 * WIDENING / 2.0).max(LEAST_WIDE_SAMPLES);
        let reach = if self.is_first_pass { LEAST_WIDE_SAMPLES } else { reach };
        self.is_first_pass = false;
        self.start_pass((self.pivot - reach) as usize..(self.pivot + reach) as usize);
        Progress::Going
    }
}
