//! Sound that passes for speech: a buzz of changing pitch through the resonances of vowels.

use std::f32::consts::{PI, TAU};

const SAMPLE_RATE_HZ: f32 = 16_000.0;
const SYLLABLE_S: f32 = 0.23;
/// The first three resonances of five vowels.
const VOWELS_HZ: [[f32; 3]; 5] = [
    [730.0, 1090.0, 2440.0],
    [270.0, 2290.0, 3010.0],
    [570.0, 840.0, 2410.0],
    [530.0, 1840.0, 2480.0],
    [300.0, 870.0, 2240.0],
];
const RESONANCE_WIDTH_HZ: f32 = 90.0;

/// So many seconds of it, at 16 kHz, with no pause.
pub fn voice(seconds: f32) -> Vec<i16> {
    let (mut phase, mut rings) = (0.0f32, [[0.0f32; 2]; 3]);
    let decay = (-PI * RESONANCE_WIDTH_HZ / SAMPLE_RATE_HZ).exp();
    let sample = |at| {
        let time_s = at as f32 / SAMPLE_RATE_HZ;
        let syllable = time_s / SYLLABLE_S + 0.3 * (time_s * 3.7).sin();
        let [from, to] = [0, 1].map(|step| VOWELS_HZ[(syllable as usize + step) % VOWELS_HZ.len()]);
        phase = (phase + (125.0 + 25.0 * (time_s * 5.0).sin()) / SAMPLE_RATE_HZ).fract();
        let mut value = (0.5 - phase) * (0.15 + (syllable * PI).sin().abs());
        for ((ring, from), to) in rings.iter_mut().zip(from).zip(to) {
            let hz = from + (to - from) * syllable.fract().powi(3);
            let (first, second) = (2.0 * decay * (TAU * hz / SAMPLE_RATE_HZ).cos(), -decay * decay);
            value = (1.0 - first - second) * value + first * ring[0] + second * ring[1];
            *ring = [value, ring[0]];
        }
        (value * 6000.0) as i16
    };
    (0..(seconds * SAMPLE_RATE_HZ) as usize).map(sample).collect()
}
