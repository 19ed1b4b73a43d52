//! What is said on a set, as a function of time.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use super::chance::Chance;

/// The rate of a day's sound until it is written.
pub const DAY_RATE_HZ: usize = 16_000;
const RATE_HZ: f64 = DAY_RATE_HZ as f64;
const LONGEST_REUSED_S: usize = 7;
const LEVEL: f32 = 0.05;

/// What a day's talk is made of.
#[derive(Clone)]
pub enum Speech {
    /// Made-up sentences, no two alike.
    Synthetic,
    /// Parts of these recordings, each at a speed of its own that wavers.
    Varied(Vec<Arc<[f32]>>),
    /// The start of each of these, sample for sample, as in playback. Only order and pauses are new.
    Reused(Vec<Arc<[f32]>>),
}

impl Speech {
    /// Sentences and pauses.
    pub fn talk(&self, seconds: f64, chance: &mut Chance) -> Vec<f32> {
        let (mut talk, samples) = (Vec::new(), (seconds * RATE_HZ) as usize);
        while talk.len() < samples {
            let length = (chance.within(2.0..6.0) * RATE_HZ) as usize;
            let sentence = match self {
                Self::Synthetic => babble(length, chance),
                Self::Varied(recordings) => varied(part_of(recordings, length, chance), chance),
                Self::Reused(recordings) => {
                    let recording = &recordings[chance.below(recordings.len())];
                    recording[..recording.len().min(LONGEST_REUSED_S * DAY_RATE_HZ)].to_vec()
                }
            };
            let gain = LEVEL * chance.within(0.6..1.4) as f32 / power(&sentence).sqrt().max(1e-4);
            talk.extend(sentence.iter().map(|it| it * gain));
            talk.resize(talk.len() + (chance.within(0.1..0.9) * RATE_HZ) as usize, 0.0);
        }
        talk.truncate(samples);
        talk
    }
}

pub(super) fn power(sound: &[f32]) -> f32 {
    sound.iter().map(|it| it * it).sum::<f32>() / sound.len().max(1) as f32
}

/// The sound between two samples, or silence outside it.
pub(super) fn value_at(sound: &[f32], place: f64) -> f32 {
    match sound.get(place as usize..place as usize + 2) {
        Some(&[from, to]) if place >= 0.0 => {
            from + (to - from) * (place - (place as usize) as f64) as f32
        }
        _ => 0.0,
    }
}

fn part_of<'a>(recordings: &'a [Arc<[f32]>], samples: usize, chance: &mut Chance) -> &'a [f32] {
    let recording = &recordings[chance.below(recordings.len())];
    let samples = samples.min(recording.len());
    &recording[chance.below(recording.len() - samples + 1)..][..samples]
}

fn varied(sentence: &[f32], chance: &mut Chance) -> Vec<f32> {
    let (mut varied, mut place, speed) = (Vec::new(), 0.0, chance.within(0.85..1.15));
    while place < sentence.len() as f64 {
        let speed = speed * chance.within(0.97..1.03);
        varied.extend((0..DAY_RATE_HZ / 2).map(|at| value_at(sentence, place + speed * at as f64)));
        place += speed * RATE_HZ / 2.0;
    }
    varied
}

/// Syllables of gliding pitch and a little breath, each through two resonances of its own.
fn babble(samples: usize, chance: &mut Chance) -> Vec<f32> {
    let (mut sound, mut phase, voice_hz) = (Vec::new(), 0.0f32, chance.within(95.0..230.0));
    while sound.len() < samples {
        let length = (chance.within(0.1..0.3) * RATE_HZ) as usize;
        let [from, to] = [(); 2].map(|()| (voice_hz * chance.within(0.8..1.25) / RATE_HZ) as f32);
        let mut resonances = [300.0..850.0, 900.0..2600.0]
            .map(|hz| (1.94 * (TAU * (chance.within(hz) / RATE_HZ) as f32).cos(), [0.0f32; 2]));
        for at in 0..length {
            let share = at as f32 / length as f32;
            phase += from + (to - from) * share;
            let pulse = if phase >= 1.0 { 1.0 } else { 0.0 };
            phase -= pulse;
            let source = (pulse + 0.02 * chance.noise()) * (PI * share * (1.0 - share)).min(0.5);
            let ring = |(feedback, last): &mut (f32, [f32; 2])| {
                *last = [source + *feedback * last[0] - 0.9409 * last[1], last[0]];
                last[0]
            };
            sound.push(resonances.iter_mut().map(ring).sum());
        }
    }
    sound
}
