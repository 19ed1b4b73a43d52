//! Where two sounds were found to agree, and where to differ.

use std::ops::Range;
use std::sync::Arc;

use super::correlation::{TONE_REACH_HZ, standardise};
use super::line::{Correction, Evidence, Line};
use super::recording::Recording;
use super::windows::Window;
use super::{MOST_DRIFT, SAMPLE_RATE_HZ, percentile};

/// Scores are in standard deviations of chance. This is the least for all the windows together.
const LEAST_SCORE: f32 = 8.0;
const AGREEING_SCORE: f32 = 3.5;
/// A talker who moves 7 m shifts a window by so many samples. Chance has more tries there.
const WANDER_SAMPLES: usize = 160;
const WANDER_PENALTY: f32 = 1.5;
/// The runner-up is sought between these distances from the highest peak.
const CLEAR_SAMPLES: usize = 200;
const RIVAL_SAMPLES: usize = 1600;
/// An earlier peak of this share of the highest is the direct sound, and the highest a reflection.
const DIRECT_SHARE: f32 = 0.75;
const REFLECTION_SAMPLES: usize = 1200;
/// The blocks of steady noise differ in power by less than this factor.
const NOISE_SWING: f32 = 2.0;
const SECOND: f64 = SAMPLE_RATE_HZ as f64;

/// What one window says.
pub(super) struct Finding {
    /// Its middle, in the first sound.
    pub(super) sample: f64,
    /// On the line, or near it.
    score: f32,
    pub(super) exact_score: f32,
    powers: [f32; 2],
    swings: [f32; 2],
    is_sliver: bool,
    tone_hz: Option<usize>,
}

impl Finding {
    fn agrees(&self) -> bool {
        self.score >= AGREEING_SCORE
    }
}

/// Two sounds that have something in common, though perhaps only a sentence.
pub(super) struct Fit {
    pub(super) line: Line,
    /// In the first sound's samples.
    pub(super) overlap: Range<usize>,
    /// The length of the shorter sound.
    pub(super) shorter_samples: usize,
    /// The highest peak over the highest that is no echo of it.
    pub(super) strength: f32,
    pub(super) findings: Vec<Finding>,
    /// How many windows do not agree though both sounds are lively.
    pub(super) differing: usize,
    /// How many more agree only off the line, or not at all though one sound is loud.
    pub(super) doubtful: usize,
}

impl Fit {
    /// `None` if they agree no more than chance, a beep or one click can explain.
    pub(super) fn new(
        sounds: &[Arc<Recording>; 2],
        line: Line,
        correction: Correction,
        windows: &[Window],
        evidence: &[Evidence],
    ) -> Option<Self> {
        let mut sums = correction.sums(evidence, RIVAL_SAMPLES);
        sums.iter_mut().for_each(|it| *it *= correction.score.signum());
        // An echo has a peak on one side, and sound that repeats has one on each.
        let [before, after] =
            [&sums[..RIVAL_SAMPLES - CLEAR_SAMPLES], &sums[RIVAL_SAMPLES + CLEAR_SAMPLES..]];
        let strength = sums[RIVAL_SAMPLES] / highest(before).min(highest(after)).max(1e-3);
        let early_samples = lead_of_direct_sound(&sums[RIVAL_SAMPLES..][..REFLECTION_SAMPLES]);
        standardise(&mut sums);

        let finding = |(window, it): (&Window, &Evidence)| {
            let near = |reach| it.correlation.around(correction.lag_of(it), reach);
            let exact_score =
                near(1).iter().map(|it| it * correction.score.signum()).fold(0.0, f32::max);
            let score = exact_score.max(highest(near(WANDER_SAMPLES)) - WANDER_PENALTY);
            Finding {
                sample: it.sample,
                score,
                exact_score,
                powers: window.powers(sounds),
                swings: window.swings(sounds),
                is_sliver: window.is_sliver(sounds),
                tone_hz: it.correlation.tone_hz,
            }
        };
        let line = correction.applied_to(line);
        let lengths = sounds.each_ref().map(|it| it.samples);
        let mut fit = Self {
            line: Line { offset: line.offset + early_samples as f64, ..line },
            overlap: line.overlap(lengths),
            shorter_samples: lengths[0].min(lengths[1]),
            strength,
            findings: windows.iter().zip(evidence).map(finding).collect(),
            differing: 0,
            doubtful: 0,
        };
        fit.count_differences(sounds);
        (sums[RIVAL_SAMPLES] >= LEAST_SCORE && fit.has_several_events()).then_some(fit)
    }

    pub(super) fn agreeing(&self) -> impl DoubleEndedIterator<Item = &Finding> {
        self.findings.iter().filter(|it| it.agrees())
    }

    pub(super) fn mean_score(&self) -> f32 {
        self.findings.iter().map(|it| it.score).sum::<f32>() / self.findings.len() as f32
    }

    /// From the start of the first window that agrees to the end of the last.
    pub(super) fn agreeing_samples(&self) -> f64 {
        extent(self.agreeing()) + SECOND
    }

    /// Whether the second is a playback of the first at another speed.
    pub(super) fn is_off_speed(&self) -> bool {
        // Over a short span, drift is known only to a sample or two.
        self.line.drift.abs() > MOST_DRIFT + 1.0 / self.agreeing_samples()
    }

    fn has_several_events(&self) -> bool {
        let mut pitches = Vec::from_iter(self.agreeing().filter_map(|it| it.tone_hz));
        pitches.sort_unstable();
        pitches.dedup_by(|higher, lower| *higher - *lower < TONE_REACH_HZ);
        let least = (self.overlap.len() as f64 / 5.0).min(0.9 * SECOND);
        pitches.len() >= 3
            || extent(self.agreeing().filter(|it| it.tone_hz.is_none() && !it.is_sliver)) >= least
    }

    fn count_differences(&mut self, sounds: &[Arc<Recording>; 2]) {
        let floors = floors(sounds, self.line, &self.overlap);
        let usual = [0, 1].map(|side| percentile(self.agreeing().map(|it| it.powers[side]), 0.5));
        let level = |side: usize, share: f32| floors[side] + share * (usual[side] - floors[side]);
        // Not far below what agrees, and either clear of the noise or too uneven to be that.
        let is_lively = |it: &Finding, side: usize| {
            let clear = level(side, 0.3).min(3.0 * floors[side]).max(level(side, 0.05));
            it.powers[side] > clear
                || (it.powers[side] > 0.1 * usual[side] && it.swings[side] > NOISE_SWING)
        };
        let usual_score = percentile(self.agreeing().map(|it| it.score), 0.5);
        let least_score = (0.4 * usual_score).min(AGREEING_SCORE);
        for it in &self.findings {
            if it.exact_score >= least_score || it.tone_hz.is_some() {
                continue;
            }
            if it.score >= least_score {
                self.doubtful += usize::from(it.score > 2.0 * it.exact_score && it.agrees());
            } else if (0..2).all(|side| is_lively(it, side)) {
                self.differing += 1;
            } else if (0..2).any(|side| it.powers[side] > level(side, 0.7)) {
                self.doubtful += 1;
            }
        }
    }
}

/// Whether both sounds have such clear events in these spans of the first that, if they were of one
/// scene, something would have to agree.
pub(super) fn are_both_eventful(
    sounds: &[Arc<Recording>; 2],
    offset: f64,
    spans: &[Range<usize>],
) -> bool {
    const CLEAR_OF_FLOOR: f32 = 5.0;
    const LEAST_WINDOWS: usize = 5;
    let (line, mut in_second, mut in_both) = (Line { offset, drift: 0.0 }, 0, 0);
    for span in spans {
        let floors = floors(sounds, line, span);
        for window in Window::spread(sounds, line, span.clone(), SAMPLE_RATE_HZ, usize::MAX) {
            let (powers, swings) = (window.powers(sounds), window.swings(sounds));
            let has_event = |side: usize| {
                powers[side] > CLEAR_OF_FLOOR * floors[side] && swings[side] > NOISE_SWING
            };
            in_second += usize::from(has_event(1));
            in_both += usize::from(has_event(0) && has_event(1));
        }
    }
    in_both >= LEAST_WINDOWS.max(in_second / 2)
}

fn floors(sounds: &[Arc<Recording>; 2], line: Line, span: &Range<usize>) -> [f32; 2] {
    let there = line.place_of(span.start) as usize..line.place_of(span.end) as usize;
    [sounds[0].floor(span.clone()), sounds[1].floor(there)]
}

fn highest(scores: &[f32]) -> f32 {
    scores.iter().map(|it| it.abs()).fold(0.0, f32::max)
}

fn extent<'a>(mut findings: impl DoubleEndedIterator<Item = &'a Finding>) -> f64 {
    let first = findings.next();
    first.zip(findings.next_back()).map_or(0.0, |(first, last)| last.sample - first.sample)
}

/// `sums` start at the highest peak, and go on to where the first sound hears the second sooner.
fn lead_of_direct_sound(sums: &[f32]) -> usize {
    let is_arrival = |&at: &usize| sums[at] >= DIRECT_SHARE * sums[0] && sums[at] >= sums[at - 1];
    (1..sums.len()).rfind(is_arrival).unwrap_or(0)
}
