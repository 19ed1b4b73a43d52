//! Which stretches of which channels to transcribe.
//!
//! Channels are never mixed: a pair may be out of phase, and one may carry timecode or music. Each
//! stretch is taken from the channel on which it is clearest.

use std::ops::Range;

use super::activity::{Activity, LEAST_BURST, QUIET_DB, mean, steps};

/// The model reads a sentence better than its pieces, so one channel's speech goes on over such a pause.
const LONGEST_PAUSE: usize = steps(1500);
/// Kept around a voice, for its soft start and end.
const MARGIN: usize = steps(300);
/// The correlation of a stereo pair, or of a track and its quieter spare, over a whole window.
const SAME_CHANNEL: f32 = 0.9;
/// That of two microphones which hear one burst.
const SAME_BURST: f32 = 0.6;

/// A stretch of one channel.
#[derive(Clone, Debug)]
pub(super) struct Utterance {
    pub(super) channel: usize,
    pub(super) steps: Range<usize>,
}

impl Utterance {
    fn clarity_db(&self, channels: &[Activity]) -> f32 {
        mean(&channels[self.channel].0[self.steps.clone()])
    }
}

/// The step in the second half at which all the channels are quietest. Of equal pauses, it is the last.
pub(super) fn best_pause(channels: &[Activity]) -> usize {
    let count = channels[0].0.len();
    let busiest = |step: usize| channels.iter().fold(QUIET_DB, |most, it| it.0[step].max(most));
    let heights_db = Vec::from_iter((0..count).map(busiest));
    // A wide view prefers the end of a sentence, and a narrow one keeps off the nearest words.
    let around = |step: usize, reach| mean(&heights_db[step.saturating_sub(reach)..step + reach]);
    let cost = |step| around(step, MARGIN) + around(step, MARGIN / 6);
    // Just before the end, speech would pass for the floor.
    let candidates = (count / 2..count.saturating_sub(2 * MARGIN)).rev();
    candidates.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(count)
}

/// What may be speech in the steps before an end, the clearest first. What several channels hear
/// comes once, and people who talk at once on channels of their own each come whole.
pub(super) fn utterances(channels: &[Activity], end: usize) -> Vec<Utterance> {
    let clearest_first = |mut all: Vec<Utterance>| {
        all.sort_by(|a, b| b.clarity_db(channels).total_cmp(&a.clarity_db(channels)));
        all
    };
    let (mut distinct, mut bursts) = (Vec::<&Activity>::new(), Vec::new());
    let wholes = (0..channels.len()).map(|channel| Utterance { channel, steps: 0..end });
    for Utterance { channel, .. } in clearest_first(wholes.collect()) {
        let activity = &channels[channel];
        if distinct.iter().all(|other| activity.correlation(other, 0..end) < SAME_CHANNEL) {
            distinct.push(activity);
            bursts
                .extend(activity.bursts(end).into_iter().map(|steps| Utterance { channel, steps }));
        }
    }
    let mut utterances = joined(without_repeats(clearest_first(bursts), channels, end));
    utterances.iter_mut().for_each(|it| it.steps = with_margins(&it.steps, end));
    clearest_first(utterances)
}

/// Cuts out of each burst what one before it has of the same sound.
fn without_repeats(bursts: Vec<Utterance>, channels: &[Activity], end: usize) -> Vec<Utterance> {
    let mut kept = Vec::<Utterance>::new();
    for Utterance { channel, steps } in bursts {
        let mut is_repeat = vec![false; end];
        for clearer in &kept {
            let both = steps.start.max(clearer.steps.start)..steps.end.min(clearer.steps.end);
            if !both.is_empty()
                && channels[channel].correlation(&channels[clearer.channel], both) >= SAME_BURST
            {
                is_repeat[with_margins(&clearer.steps, end)].fill(true);
            }
        }
        let steps = Vec::from_iter(steps);
        let runs = steps.split(|&step| is_repeat[step]).filter(|run| run.len() >= LEAST_BURST);
        kept.extend(runs.map(|run| Utterance { channel, steps: run[0]..run[0] + run.len() }));
    }
    kept
}

/// Joins each channel's bursts over short pauses, but not over another's turn, which it may hear too.
fn joined(mut bursts: Vec<Utterance>) -> Vec<Utterance> {
    bursts.sort_by_key(|it| it.steps.start);
    let is_a_pause = |pause: Range<usize>| {
        let is_a_turn =
            |it: &Utterance| pause.contains(&it.steps.start) && it.steps.end <= pause.end + MARGIN;
        pause.len() <= LONGEST_PAUSE && !bursts.iter().any(is_a_turn)
    };
    let mut utterances = Vec::<Utterance>::new();
    for burst in &bursts {
        match utterances.iter_mut().rfind(|it| it.channel == burst.channel) {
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
