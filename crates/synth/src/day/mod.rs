//! A seeded shooting day: a recorder's takes, clips with a camera's own sound, and which go together.

mod chance;
mod files;
mod room;
mod talk;

use std::f64::consts::TAU;
use std::ops::Range;

pub use self::chance::Chance;
pub use self::files::{DAY_FPS, read_speech, write_wav};
pub use self::room::{add_noise, with_echo};
use self::talk::value_at;
pub use self::talk::{DAY_RATE_HZ, Speech};

const RATE_HZ: f64 = DAY_RATE_HZ as f64;
/// A set is heard for so long before and after its take.
const MARGIN_S: f64 = 4.0;
/// One clip in so many belongs to no take.
const UNRELATED_EVERY: usize = 7;

/// Each take and each clip is made when it is asked for, and is the same each time.
#[derive(Clone)]
pub struct Day {
    /// Days of one seed are the same.
    pub seed: u64,
    /// How many the recorder made.
    pub takes: usize,
    /// How many the cameras did. They go round the takes.
    pub clips: usize,
    /// How long a take may be.
    pub take_s: Range<f64>,
    /// How long a clip may be, if its take is long enough.
    pub clip_s: Range<f64>,
    /// How far the noise may be below a camera's sound.
    pub noise_db: Range<f64>,
    /// What is said.
    pub speech: Speech,
}

/// Where a clip truly lies.
#[derive(Clone, Copy, Debug)]
pub struct Truth {
    /// The number of its take.
    pub take: usize,
    /// The time in that at its first frame.
    pub offset_s: f64,
    /// How fast that offset grows.
    pub drift_ppm: f64,
}

impl Day {
    /// With takes of 20 to 40 s, clips of 8 to 25 s, and noise from 0 to 15 dB below them.
    pub fn new(seed: u64, takes: usize, clips: usize, speech: Speech) -> Self {
        Self {
            seed,
            takes,
            clips,
            take_s: 20.0..40.0,
            clip_s: 8.0..25.0,
            noise_db: 0.0..15.0,
            speech,
        }
    }

    fn chance(&self, purpose: u64, number: usize) -> Chance {
        Chance(Chance(self.seed ^ purpose << 56 ^ (number as u64) << 24).bits())
    }

    fn length_of_take_s(&self, take: usize) -> f64 {
        self.chance(1, take).within(self.take_s.clone())
    }

    /// The talk on the set of a take, with its margins.
    fn set(&self, take: usize) -> Vec<f32> {
        self.speech.talk(self.length_of_take_s(take) + 2.0 * MARGIN_S, &mut self.chance(2, take))
    }

    /// What the recorder has of a take.
    pub fn take_sound(&self, take: usize) -> Vec<f32> {
        let (set, margin) = (self.set(take), (MARGIN_S * RATE_HZ) as usize);
        let mut sound = set[margin..set.len() - margin].to_vec();
        add_noise(&mut sound, 35.0, &mut self.chance(3, take));
        sound
    }

    /// A clip's length, and its place unless it is unrelated. It may start before its take or end after it.
    fn plan(&self, clip: usize) -> (f64, Option<Truth>) {
        let mut chance = self.chance(4, clip);
        let length_s = chance.within(self.clip_s.clone());
        if clip % UNRELATED_EVERY == UNRELATED_EVERY - 1 {
            return (length_s, None);
        }
        let take = (clip - clip / UNRELATED_EVERY) % self.takes;
        let take_s = self.length_of_take_s(take);
        let length_s = length_s.min(take_s);
        let outside_s = (length_s / 4.0).min(MARGIN_S - 0.5);
        let offset_s = chance.within(-outside_s..take_s - length_s + outside_s);
        let most_ppm = if clip.is_multiple_of(4) { 1000.0 } else { 100.0 };
        (length_s, Some(Truth { take, offset_s, drift_ppm: chance.within(-most_ppm..most_ppm) }))
    }

    /// `None` for a clip that belongs to no take.
    pub fn truth(&self, clip: usize) -> Option<Truth> {
        self.plan(clip).1
    }

    /// What the camera has of a clip.
    pub fn clip_sound(&self, clip: usize) -> Vec<f32> {
        let ((length_s, truth), mut chance) = (self.plan(clip), self.chance(5, clip));
        let samples = 0..(length_s * RATE_HZ) as usize;
        let direct = match (truth, clip / UNRELATED_EVERY % 8) {
            (Some(Truth { take, offset_s, drift_ppm }), _) => {
                let (set, start) = (self.set(take), (MARGIN_S + offset_s) * RATE_HZ);
                samples
                    .map(|at| value_at(&set, start + at as f64 * (1.0 + drift_ppm / 1e6)))
                    .collect()
            }
            (None, 3) => return samples.map(|_| 0.0).collect(),
            (None, 5) => {
                return samples
                    .map(|at| 0.1 * (TAU * 1000.0 * at as f64 / RATE_HZ).sin() as f32)
                    .collect();
            }
            (None, 7) => samples.map(|_| 0.02 * chance.noise()).collect(),
            (None, _) => self.speech.talk(length_s, &mut chance),
        };
        let mut sound = with_echo(&direct, &mut chance);
        add_noise(&mut sound, chance.within(self.noise_db.clone()), &mut chance);
        sound
    }
}
