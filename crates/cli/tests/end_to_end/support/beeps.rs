//! Sound with short beeps at uneven times, and finding them again.

#![cfg(target_os = "linux")]

use std::path::Path;

use super::decode;

const RATE_HZ: f64 = 8000.0;

/// An input for [`Bench::film`](super::Bench::film). No two gaps between its beeps are the same.
pub(crate) fn beeps(seconds: f64) -> String {
    let is_on = r"lt(mod(t+t*t/20+0.1\,0.21)\,0.03)";
    format!("-f lavfi -i aevalsrc=0.5*cos(2*PI*1000*t)*{is_on}:s=48000:d={seconds}")
}

/// When each starts in a track, from its first sample, and how long the track lasts.
pub(crate) fn beeps_in(file: &Path, track: usize) -> (Vec<f64>, f64) {
    let bytes =
        decode(file, &format!("-map 0:a:{track} -af pan=mono|c0=c0 -ar {RATE_HZ} -f f32le"));
    let samples = Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)));
    let loud = (0..).zip(&samples).filter(|(_, level)| level.abs() > 0.15);
    let loud = Vec::from_iter(loud.map(|(at, _)| f64::from(at) / RATE_HZ));
    let starts = loud.chunk_by(|a, b| b - a < 0.005).map(|beep| beep[0]);
    (starts.collect(), samples.len() as f64 / RATE_HZ)
}
