//! What a camera's microphone makes of the sound on a set.

use super::chance::Chance;
use super::talk::{DAY_RATE_HZ, power};

const REFLECTIONS: usize = 3;
const TAIL_ECHOES: usize = 64;

/// Adds a few strong reflections, and a tail with up to twice the energy of the direct sound.
pub fn with_echo(sound: &[f32], chance: &mut Chance) -> Vec<f32> {
    let mut echoes = Vec::from_iter(
        (0..REFLECTIONS).map(|_| (chance.within(0.005..0.09), chance.within(0.2..0.7))),
    );
    let (decay_s, energy) = (chance.within(0.3..0.9), chance.within(0.3..2.0));
    for _ in 0..TAIL_ECHOES {
        // Echoes of one size that thin out, so that their energy falls by 60 dB in that time.
        let delay_s = 0.01 - decay_s / 13.8 * chance.within(1e-4..1.0).ln();
        echoes.push((
            delay_s,
            (energy / TAIL_ECHOES as f64).sqrt().copysign(chance.within(-1.0..1.0)),
        ));
    }
    let mut heard = sound.to_vec();
    for (delay_s, gain) in echoes {
        let later = &mut heard[((delay_s * DAY_RATE_HZ as f64) as usize).min(sound.len())..];
        later.iter_mut().zip(sound).for_each(|(sum, it)| *sum += gain as f32 * it);
    }
    heard
}

/// Adds noise, from white to a rumble, that is so far below the sound.
pub fn add_noise(sound: &mut [f32], below_db: f64, chance: &mut Chance) {
    let (pole, mut last) = (chance.within(0.0..0.9) as f32, 0.0);
    let gain = (power(sound) * (1.0 - pole * pole)).sqrt() * 10f32.powf(-below_db as f32 / 20.0);
    for sample in sound {
        last = pole * last + chance.noise();
        *sample += gain * last;
    }
}
