//! A rough outline of a WAV file's sound, from a little of it at even steps.

use std::io::{Read, Seek};

use super::chunks::Chunks;
use crate::Result;
use crate::window::Window;

const BYTES_A_STEP: u64 = 32 << 10;

/// For each step, each channel's peak, of which 1 is full scale. `None` unless it is PCM in WAV.
pub fn sample_peaks(mut input: impl Read + Seek, steps: u64) -> Result<Option<Vec<Vec<f32>>>> {
    let Some(Chunks { track, samples, sound_offset, .. }) = Chunks::read(&mut input)? else {
        return Ok(None);
    };
    let Some((sample_bytes, value_of)) = reader_of(&track.codec) else { return Ok(None) };
    let (file, channels) = (&mut Window::new(&mut input)?, track.channels as usize);
    let instant_bytes = (channels * sample_bytes) as u64;
    let samples = samples.min(file.file_bytes / instant_bytes);
    let step_bytes = (samples.div_ceil(steps.max(1)) * instant_bytes).min(BYTES_A_STEP);
    let peaks_at = |step| {
        let start = (u128::from(samples) * u128::from(step) / u128::from(steps)) as u64;
        let (bytes, mut peaks) = (
            file.up_to(sound_offset + start * instant_bytes, step_bytes as usize)?,
            vec![0.0f32; channels],
        );
        for (sample, channel) in bytes.chunks_exact(sample_bytes).zip((0..channels).cycle()) {
            peaks[channel] = peaks[channel].max(value_of(sample).abs());
        }
        Ok(peaks)
    };
    (0..steps).map(peaks_at).collect::<Result<_>>().map(Some)
}

type SampleReader = fn(&[u8]) -> f32;

fn reader_of(codec: &str) -> Option<(usize, SampleReader)> {
    // The upper two bytes are enough to draw.
    let integer: SampleReader =
        |it| f32::from(i16::from_le_bytes(*it.last_chunk().unwrap_or(&[0; 2]))) / 32_768.0;
    Some(match codec {
        "pcm_u8" => (1, |it| f32::from(it[0]) / 128.0 - 1.0),
        "pcm_s16le" => (2, integer),
        "pcm_s24le" => (3, integer),
        "pcm_s32le" => (4, integer),
        "pcm_f32le" => (4, |it| f32::from_le_bytes(it.try_into().unwrap_or_default())),
        "pcm_f64le" => (8, |it| f64::from_le_bytes(it.try_into().unwrap_or_default()) as f32),
        _ => return None,
    })
}
