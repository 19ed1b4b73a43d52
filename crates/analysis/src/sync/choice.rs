//! Which of a clip's fits are matches.
//!
//! A sound that is played back fits wherever it was played. So a fit must hold throughout its
//! overlap, and have something that each of its rivals lacks.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::fit::{Finding, Fit};
use super::{SAMPLE_RATE_HZ, seconds};

const LEAST_STRENGTH: f32 = 1.6;
/// Over less, a sample's error is 30 ppm.
const LEAST_DRIFT_SPAN_S: f64 = 4.0;
/// Two crystals differ by less than this share.
const USUAL_DRIFT: f64 = 250e-6;
const LONGEST_ECHO_S: f64 = 1.2;
/// Less overlap than this counts only if it is most of the shorter sound.
const SENTENCE_S: f64 = 4.0;
const SECOND: f64 = SAMPLE_RATE_HZ as f64;

/// Where a clip lies in a sound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// Its place among the sounds.
    pub sound: usize,
    /// The time in the sound at the clip's first frame. Negative if the clip starts first.
    pub offset_s: f64,
    /// Positive if that offset grows along the clip. `None` if too little agrees to tell.
    pub drift_ppm: Option<f64>,
    /// The peak of their correlation over the runner-up.
    pub strength: f64,
    /// How much of the clip was found to agree, from the first such second to the last.
    pub matched_s: f64,
}

/// What was found for a clip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hearing {
    /// Only verified ones, the best first, and at most one for each sound.
    pub matches: Vec<Match>,
    /// Whether it has sound that could have matched: more than silence, a tone or timecode.
    pub is_lively: bool,
    /// Whether it was refused as it fits in several places.
    pub repeats: bool,
    /// The guessed sounds that are surely of something else: where the guess lays them together,
    /// both have clear events such as speech, and nothing agrees. Steady noise refutes nothing.
    pub refuted: Vec<usize>,
}

impl Hearing {
    /// Adds what another search for the same clip found.
    pub fn merge(&mut self, other: Self) {
        self.add(other.matches);
        self.is_lively |= other.is_lively;
        self.repeats = (self.repeats || other.repeats) && self.matches.is_empty();
        self.refuted.extend(other.refuted);
        self.refuted.retain(|&sound| self.matches.iter().all(|it| it.sound != sound));
    }

    /// Of two for one sound, the better stays.
    fn add(&mut self, matches: impl IntoIterator<Item = Match>) {
        // Length counts most, so that strength decides only between two recorders.
        let merit = |it: &Match| it.matched_s * it.strength.powf(0.25);
        self.matches.extend(matches);
        self.matches.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let mut sounds = HashSet::new();
        self.matches.retain(|it| sounds.insert(it.sound));
    }
}

/// What is asked of a fit.
struct Standard {
    /// The windows that may differ, for each that agrees. A microphone hears what a camera cannot.
    differing_share: f32,
    counts_doubts: bool,
    /// The overlap is this share of the shorter sound, or else so long.
    overlap_share: f64,
    overlap_s: f64,
}

const USUAL: Standard =
    Standard { differing_share: 0.12, counts_doubts: false, overlap_share: 0.25, overlap_s: 15.0 };
/// For a clip with sound that is known to be played back, where one sentence proves nothing.
const STRICT: Standard =
    Standard { differing_share: 0.04, counts_doubts: true, overlap_share: 0.6, overlap_s: 30.0 };

impl Standard {
    fn is_borne_out(&self, fit: &Fit) -> bool {
        let differing = fit.differing + if self.counts_doubts { fit.doubtful / 2 } else { 0 };
        !fit.is_off_speed()
            && differing as f32 <= self.differing_share * fit.agreeing().count() as f32
    }

    fn is_met(&self, fit: &Fit) -> bool {
        let least = (self.overlap_share * fit.shorter_samples as f64).min(self.overlap_s * SECOND);
        let least =
            least.max((STRICT.overlap_share * fit.shorter_samples as f64).min(SENTENCE_S * SECOND));
        self.is_borne_out(fit) && fit.overlap.len() as f64 >= least
    }
}

/// Whether two takes that fit a clip equally well are of one event, as from two recorders.
pub(super) fn are_twins(fit_of_takes: &Fit) -> bool {
    USUAL.is_borne_out(fit_of_takes)
}

/// A fit of the clip to a take.
pub(super) struct Placing {
    pub(super) take: usize,
    pub(super) fit: Fit,
}

impl Placing {
    /// Whether it is the other again, fainter and a moment off. A loop is no fainter.
    fn is_echo_of(&self, other: &Self) -> bool {
        let sample = self.fit.overlap.start as f64;
        let delay = other.fit.line.offset_at(sample) - self.fit.line.offset_at(sample);
        let margin = if delay > 0.0 { 1.1 } else { 1.4 };
        self.take == other.take
            && seconds(delay.abs()) < LONGEST_ECHO_S
            && margin * self.fit.mean_score() < other.fit.mean_score()
    }

    /// Whether it clearly agrees somewhere that the other does not.
    fn beats(&self, other: &Self) -> bool {
        let reaches = |it: &&Finding| other.fit.overlap.contains(&(it.sample as usize));
        let is_own = |it: &&Finding| {
            let distance = |other: &&Finding| (other.sample - it.sample).abs() as u64;
            let nearest = other.fit.findings.iter().min_by_key(distance).filter(|_| reaches(it));
            it.exact_score > 5.0
                && nearest.is_none_or(|nearest| nearest.exact_score < 0.4 * it.exact_score)
        };
        let count = self.fit.agreeing().count();
        // A loop fits one period on as well, though less of it then overlaps.
        let is_loop =
            self.take == other.take && 2 * self.fit.agreeing().filter(reaches).count() >= count;
        let own = self.fit.agreeing().filter(|it| !is_loop || reaches(it)).filter(is_own);
        own.count() >= (count / 16).max(2)
    }

    /// Whether it runs as two real clocks do, and the other at a speed that none does.
    fn keeps_time_unlike(&self, other: &Self) -> bool {
        self.fit.line.drift.abs() < USUAL_DRIFT && other.fit.is_off_speed()
    }

    fn as_match(&self) -> Match {
        let Fit { line, overlap, strength, .. } = &self.fit;
        let matched_s = seconds(self.fit.agreeing_samples().min(overlap.len() as f64));
        let drift = (matched_s >= LEAST_DRIFT_SPAN_S).then_some(line.drift);
        let first_agreeing = self.fit.agreeing().next().map_or(0.0, |it| it.sample);
        Match {
            sound: self.take,
            offset_s: seconds(line.offset_at(if drift.is_some() { 0.0 } else { first_agreeing })),
            drift_ppm: drift.map(|it| it * 1e6),
            strength: f64::from(*strength),
            matched_s,
        }
    }
}

/// The choice among some placings, each named by its place.
pub(super) struct Choice {
    pub(super) hearing: Hearing,
    /// Two that it needs to know to be [twins](are_twins) or not.
    pub(super) question: Option<[usize; 2]>,
}

pub(super) fn choose(placings: &[Placing], answers: &[([usize; 2], bool)]) -> Choice {
    let is_direct =
        |(_, it): &(usize, &Placing)| !placings.iter().any(|other| it.is_echo_of(other));
    let placings = Vec::from_iter(placings.iter().enumerate().filter(is_direct));
    let is_playback = placings.iter().any(|it| !USUAL.is_borne_out(&it.1.fit));
    let standard = if is_playback { STRICT } else { USUAL };
    let (mut hearing, mut question) = (Hearing { is_lively: true, ..Hearing::default() }, None);
    let (mut tied, mut standing) = (HashSet::new(), Vec::new());
    for &(at, placing) in placings.iter().filter(|it| standard.is_met(&it.1.fit)) {
        let (mut is_beaten, mut is_tied, mut unknown) =
            (false, placing.fit.strength < LEAST_STRENGTH, None);
        for &(other_at, other) in &placings {
            if other_at == at || placing.beats(other) || placing.keeps_time_unlike(other) {
                continue;
            }
            let pair = [at.min(other_at), at.max(other_at)];
            if other.beats(placing) {
                is_beaten = true;
            } else if other.take == placing.take || !USUAL.is_borne_out(&other.fit) {
                is_tied = true;
            } else {
                match answers.iter().find(|it| it.0 == pair) {
                    Some((_, are_twins)) => is_tied |= !are_twins,
                    None => unknown = unknown.or(Some(pair)),
                }
            }
        }
        match (is_beaten, is_tied, unknown) {
            (true, ..) => {}
            (_, true, _) => _ = tied.insert(at),
            (.., Some(pair)) => question = question.or(Some(pair)),
            _ => standing.push((at, placing)),
        }
    }
    // A take that is nothing but the playback is the twin of every take that has it.
    let has_tied_twin = |at: usize| {
        let pairs = answers.iter().filter(|(pair, are_twins)| *are_twins && pair.contains(&at));
        pairs.flat_map(|(pair, _)| pair).any(|twin| tied.contains(twin))
    };
    hearing.add(standing.iter().filter(|it| !has_tied_twin(it.0)).map(|it| it.1.as_match()));
    hearing.repeats = !tied.is_empty() && hearing.matches.is_empty();
    Choice { hearing, question }
}
