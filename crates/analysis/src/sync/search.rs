//! The search for one clip: from candidates, through comparisons, to a choice.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::choice::{Hearing, Placing, are_twins, choose};
use super::comparison::{Comparison, Progress, REACH_SAMPLES};
use super::fit::are_both_eventful;
use super::index::Index;
use super::line::Line;
use super::recording::{Recording, Sample};
use super::votes::{Candidate, Votes, sections};
use super::{MOST_DRIFT, SAMPLE_RATE_HZ, seconds};

/// How far a guess may be out, besides what drift adds.
pub const GUESS_REACH_S: f64 = 1.0;
/// So many of each section's candidates are checked, and the rest too unless those match this
/// share of the clip.
const FIRST_CANDIDATES: usize = 6;
const SETTLING_SHARE: f64 = 0.7;
/// Offsets so close are the same one, or its echo.
const SAME_OFFSET_SAMPLES: f64 = 1.5 * REACH_SAMPLES as f64;
/// Bounds the work on a long clip of sound that recurs.
const MOST_PLACINGS: usize = 512;

/// Whose samples are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The clip's.
    Clip,
    /// Those of the take with this place.
    Take(usize),
}

enum Scope {
    All(Arc<Index>),
    /// The take that a guess is about.
    One(Arc<Recording>),
}

enum Task {
    Voting(Arc<Index>, Votes),
    /// Of the clip with a take.
    Checking(usize, Comparison),
    /// Of the takes of two placings with each other.
    Twinning([usize; 2], Comparison),
    Done(Hearing),
}

/// Read what it [wants](Self::wanted) and give that to a [step](Self::step), until it has a
/// [hearing](Self::hearing).
pub struct Search {
    clip: Arc<Recording>,
    scope: Scope,
    /// Those that have yet to vote.
    sections: VecDeque<Range<usize>>,
    candidates: VecDeque<Candidate>,
    reserves: Vec<Candidate>,
    placings: Vec<Placing>,
    answers: Vec<([usize; 2], bool)>,
    /// The guessed take, while it is eventful and has nothing in common with the clip.
    refuted: Option<usize>,
    task: Task,
}

impl Search {
    fn new(clip: Arc<Recording>, scope: Scope) -> Self {
        let (sections, candidates, reserves, placings, answers) = Default::default();
        let task = Task::Done(Hearing::default());
        Self { clip, scope, sections, candidates, reserves, placings, answers, refuted: None, task }
    }

    fn started(mut self) -> Self {
        if self.clip.is_lively() {
            self.task = self.next_task();
        }
        self
    }

    /// Among all the takes.
    pub fn among(clip: Arc<Recording>, index: Arc<Index>) -> Self {
        Self { sections: sections(&clip).into(), ..Self::new(clip, Scope::All(index)) }.started()
    }

    /// Near one offset in a take, starting from each of these spans of the clip. The take need have
    /// only what may go with them.
    pub fn near(
        clip: Arc<Recording>,
        (take, recording): (usize, Arc<Recording>),
        offset_s: f64,
        spans: &[Range<usize>],
    ) -> Self {
        let (rate_hz, sounds) = (SAMPLE_RATE_HZ as f64, [clip.clone(), recording.clone()]);
        let refuted = are_both_eventful(&sounds, offset_s * rate_hz, spans).then_some(take);
        let mut search = Self { refuted, ..Self::new(clip, Scope::One(recording)) };
        let step = 2.0 * REACH_SAMPLES as f64 - 100.0;
        for span in spans {
            let steps =
                ((GUESS_REACH_S * rate_hz + MOST_DRIFT * span.end as f64) / step).round() as i32;
            let outwards = (0..=steps).flat_map(|it| [it, -it]).skip(1);
            let offsets = outwards.map(|it| offset_s * rate_hz + f64::from(it) * step);
            search.candidates.extend(offsets.map(|offset| Candidate {
                take,
                offset,
                section: span.clone(),
            }));
        }
        search.started()
    }

    /// What was found, once it has ended.
    pub fn hearing(&self) -> Option<&Hearing> {
        if let Task::Done(hearing) = &self.task { Some(hearing) } else { None }
    }

    /// The samples that the next step needs. They may run past the end of a sound.
    pub fn wanted(&self) -> Vec<(Source, Range<usize>)> {
        let (sources, comparison) = match &self.task {
            Task::Checking(take, it) => ([Source::Clip, Source::Take(*take)], it),
            Task::Twinning(pair, it) => (pair.map(|at| Source::Take(self.placings[at].take)), it),
            Task::Voting(..) | Task::Done(_) => return Vec::new(),
        };
        comparison
            .next_windows()
            .iter()
            .flat_map(|it| sources.into_iter().zip(it.ranges()))
            .collect()
    }

    /// Does a little of the work, with as many as there are of each run of samples that it wanted.
    pub fn step(&mut self, samples: &[Vec<Sample>]) {
        let samples = samples.as_chunks().0;
        match &mut self.task {
            Task::Done(_) => return,
            Task::Voting(index, votes) => {
                if votes.step(index, &self.clip) {
                    return;
                }
                let mut candidates = votes.candidates(index).into_iter();
                self.candidates.extend(candidates.by_ref().take(FIRST_CANDIDATES));
                self.reserves.extend(candidates);
            }
            Task::Checking(take, comparison) => match comparison.step(samples) {
                Progress::Going => return,
                Progress::Unrelated => {}
                Progress::Unclear => self.refuted = None,
                Progress::Done(fit) => {
                    let (take, middle) = (*take, fit.overlap.start.midpoint(fit.overlap.end));
                    if !self.is_placed(take, fit.line.offset_at(middle as f64), middle) {
                        self.placings.push(Placing { take, fit });
                    }
                }
            },
            Task::Twinning(pair, comparison) => match comparison.step(samples) {
                Progress::Going => return,
                Progress::Unrelated | Progress::Unclear => self.answers.push((*pair, false)),
                Progress::Done(fit) => self.answers.push((*pair, are_twins(&fit))),
            },
        }
        self.task = self.next_task();
    }

    fn take(&self, take: usize) -> Arc<Recording> {
        match &self.scope {
            Scope::All(index) => index.takes[take].clone(),
            Scope::One(recording) => recording.clone(),
        }
    }

    fn is_placed(&self, take: usize, offset: f64, sample: usize) -> bool {
        let is_near =
            |line: Line| (line.offset_at(sample as f64) - offset).abs() < SAME_OFFSET_SAMPLES;
        self.placings.iter().any(|it| it.take == take && is_near(it.fit.line))
    }

    fn next_task(&mut self) -> Task {
        while let Some(Candidate { take, offset, section }) = self.candidates.pop_front() {
            let middle = section.start.midpoint(section.end);
            if self.placings.len() < MOST_PLACINGS && !self.is_placed(take, offset, middle) {
                let sounds = [self.clip.clone(), self.take(take)];
                return Task::Checking(take, Comparison::new(sounds, offset, section));
            }
        }
        if let (Scope::All(index), Some(frames)) = (&self.scope, self.sections.pop_front()) {
            return Task::Voting(index.clone(), Votes::new(index, &self.clip, frames));
        }
        let choice = choose(&self.placings, &self.answers);
        if let Some(pair) = choice.question {
            return Task::Twinning(pair, self.comparison_of_takes(pair));
        }
        let matched_s: f64 = choice.hearing.matches.iter().map(|it| it.matched_s).sum();
        if matched_s < SETTLING_SHARE * seconds(self.clip.samples as f64)
            && !self.reserves.is_empty()
        {
            self.candidates.extend(self.reserves.drain(..));
            return self.next_task();
        }
        let refuted = Vec::from_iter(self.refuted.filter(|_| self.placings.is_empty()));
        Task::Done(Hearing { refuted, ..choice.hearing })
    }

    /// Starts where the clip agrees best with the first.
    fn comparison_of_takes(&self, pair: [usize; 2]) -> Comparison {
        const REACH: f64 = 8.0 * SAMPLE_RATE_HZ as f64;
        let placings = pair.map(|at| &self.placings[at]);
        let best =
            placings[0].fit.agreeing().max_by(|a, b| a.exact_score.total_cmp(&b.exact_score));
        let [here, there] =
            placings.map(|it| it.fit.line.place_of(best.map_or(0, |it| it.sample as usize)));
        let span = (here - REACH) as usize..(here + REACH) as usize;
        Comparison::new(placings.map(|it| self.take(it.take)), there - here, span)
    }
}
