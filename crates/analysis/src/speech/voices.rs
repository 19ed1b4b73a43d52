//! Where the voices are, in time and among the channels.
//!
//! Channels are never mixed: a pair may be out of phase, and one may carry timecode or music. Each
//! utterance is taken from the channel on which it is clearest.

use std::ops::Range;

use rayon::prelude::*;

use super::spectrum::SAMPLE_RATE_HZ;

/// The detector judges 16 ms at a time.
pub(super) const STEP_SAMPLES: usize = 256;

const fn steps(milliseconds: usize) -> usize {
    milliseconds * SAMPLE_RATE_HZ / 1000 / STEP_SAMPLES
}

/// A voice starts above the first score, and goes on above the second.
const OPENS_AT: f32 = 0.5;
const CLOSES_AT: f32 = 0.4;
/// A burst with less voice than this is a click or a knock.
const LEAST_VOICE: usize = steps(130);
const LEAST_PAUSE: usize = steps(320);
/// The model reads a sentence better than its pieces, so one channel's speech goes on over such a pause.
const LONGEST_PAUSE: usize = steps(1500);
/// Kept around a voice, for its soft start and end.
const MARGIN: usize = steps(300);
/// Two microphones hear the same speech if their levels have this correlation.
const SAME_SPEECH: f32 = 0.55;

/// A stretch of speech on one channel.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Utterance {
    pub(super) channel: usize,
    pub(super) steps: Range<usize>,
}

pub(super) struct Channel {
    /// Brought up to a usual level.
    pub(super) samples: Vec<f32>,
    /// For each step, how much it is like a voice, from 0 to 1.
    voice: Vec<f32>,
    levels_db: Vec<f32>,
}

impl Channel {
    pub(super) fn all_of(interleaved: &[i16], channels: usize) -> Vec<Self> {
        let own = |channel| {
            interleaved.iter().skip(channel).step_by(channels).map(|&it| f32::from(it) / 32_768.0)
        };
        (0..channels).into_par_iter().map(|channel| Self::new(own(channel).collect())).collect()
    }

    fn new(mut samples: Vec<f32>) -> Self {
        const USUAL_DB: f32 = -20.0;
        const MOST_GAIN_DB: f32 = 45.0;
        let level_db = |step: &[f32]| {
            10.0 * (step.iter().map(|it| it * it).sum::<f32>() / step.len() as f32 + 1e-10).log10()
        };
        let levels_db = Vec::from_iter(samples.chunks_exact(STEP_SAMPLES).map(level_db));
        // The loudest moments may be a clapper's, so they do not set the level.
        let loud_db = nth_lowest(&levels_db, levels_db.len().saturating_sub(LEAST_PAUSE));
        let gain = 10f32.powf((USUAL_DB - loud_db).min(MOST_GAIN_DB) / 20.0);
        samples.iter_mut().for_each(|it| *it = (*it * gain).clamp(-1.0, 1.0));

        let mut detector = earshot::Detector::default();
        let voice =
            samples.chunks_exact(STEP_SAMPLES).map(|step| detector.predict_f32(step)).collect();
        Self { samples, voice, levels_db }
    }

    /// The runs of voice, with no margins, in the steps before an end.
    fn bursts(&self, end: usize) -> Vec<Range<usize>> {
        let mut bursts = Vec::<Range<usize>>::new();
        for (step, &score) in self.voice[..end].iter().enumerate() {
            match bursts.last_mut() {
                Some(open) if score > CLOSES_AT && step < open.end + LEAST_PAUSE => {
                    open.end = step + 1
                }
                _ if score > OPENS_AT => bursts.push(step..step + 1),
                _ => {}
            }
        }
        let voiced = |burst: &Range<usize>| {
            self.voice[burst.clone()].iter().filter(|&&it| it > OPENS_AT).count()
        };
        bursts.retain(|burst| voiced(burst) >= LEAST_VOICE);
        bursts
    }

    /// How far some steps stand above the channel's noise, in decibels, times how much they are like a voice.
    fn clarity(&self, steps: &Range<usize>) -> f32 {
        let noise_db = nth_lowest(&self.levels_db, self.levels_db.len() / 20);
        let above =
            steps.clone().map(|step| self.voice[step] * (self.levels_db[step] - noise_db).max(0.0));
        above.sum::<f32>() / steps.len() as f32
    }

    /// Whether the two rise and fall together, as they do whatever the gain, the phase and a little delay.
    fn hears_the_same(&self, other: &Self, steps: Range<usize>) -> bool {
        let [ours, theirs] = [self, other].map(|channel| {
            let levels = &channel.levels_db[steps.clone()];
            // The depths of a pause say more of the microphone than of the speech.
            let floor = levels.iter().fold(f32::MIN, |floor, it| floor.max(it - 30.0));
            let mean = levels.iter().map(|it| it.max(floor)).sum::<f32>() / levels.len() as f32;
            Vec::from_iter(levels.iter().map(|it| it.max(floor) - mean))
        });
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        dot(&ours, &theirs) >= SAME_SPEECH * (dot(&ours, &ours) * dot(&theirs, &theirs)).sqrt()
    }
}

fn nth_lowest(values: &[f32], rank: usize) -> f32 {
    if values.is_empty() {
        0.0
    } else {
        *values.to_vec().select_nth_unstable_by(rank, f32::total_cmp).1
    }
}

/// The step in the second half at which all the channels are quietest. Of equal pauses, it is the last.
pub(super) fn best_pause(channels: &[Channel]) -> usize {
    let count = channels[0].voice.len();
    let voice =
        |step: usize| channels.iter().fold(CLOSES_AT / 2.0, |most, it| it.voice[step].max(most));
    let voice = Vec::from_iter((0..count).map(voice));
    // A wide view prefers the end of a sentence, and a narrow one keeps off the nearest words.
    let around = |step: usize, reach| {
        voice[step.saturating_sub(reach)..step + reach].iter().sum::<f32>() / reach as f32
    };
    let cost = |step| around(step, MARGIN) + around(step, MARGIN / 4);
    let candidates = (count / 2..count.saturating_sub(MARGIN)).rev();
    candidates.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(count)
}

/// The speech in the steps before an end, in the order in which it starts. What several channels
/// hear comes once, and people who talk at once on channels of their own each come whole.
pub(super) fn utterances(channels: &[Channel], end: usize) -> Vec<Utterance> {
    let mut bursts = Vec::new();
    for (number, channel) in channels.iter().enumerate() {
        bursts.extend(
            channel.bursts(end).into_iter().map(|steps| (channel.clarity(&steps), number, steps)),
        );
    }
    bursts.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut chosen = Vec::<Utterance>::new();
    for (_, channel, steps) in bursts {
        let mut is_new = vec![true; end];
        for clearer in &chosen {
            let both = steps.start.max(clearer.steps.start)..steps.end.min(clearer.steps.end);
            if !both.is_empty()
                && channels[channel].hears_the_same(&channels[clearer.channel], both)
            {
                is_new[with_margins(&clearer.steps, end)].fill(false);
            }
        }
        let all = Vec::from_iter(steps);
        let runs = all.split(|&step| !is_new[step]).filter(|run| run.len() >= LEAST_VOICE);
        chosen.extend(runs.map(|run| Utterance { channel, steps: run[0]..run[0] + run.len() }));
    }
    chosen.sort_by_key(|it| it.steps.start);
    let mut utterances = joined(&chosen);
    utterances.iter_mut().for_each(|it| it.steps = with_margins(&it.steps, end));
    utterances
}

/// Joins each channel's bursts over short pauses, but not over another channel's turn, which it may hear too.
fn joined(bursts: &[Utterance]) -> Vec<Utterance> {
    let mut utterances = Vec::<Utterance>::new();
    for burst in bursts {
        let before = utterances.iter_mut().rfind(|it| it.channel == burst.channel);
        let is_a_pause = |pause: Range<usize>| {
            pause.len() <= LONGEST_PAUSE
                && !bursts
                    .iter()
                    .any(|it| pause.contains(&it.steps.start) && it.steps.end <= pause.end + MARGIN)
        };
        match before {
            Some(before) if is_a_pause(before.steps.end..burst.steps.start) => {
                before.steps.end = burst.steps.end
            }
            _ => utterances.push(burst.clone()),
        }
    }
    utterances
}

fn with_margins(steps: &Range<usize>, end: usize) -> Range<usize> {
    steps.start.saturating_sub(MARGIN)..(steps.end + MARGIN).min(end)
}
