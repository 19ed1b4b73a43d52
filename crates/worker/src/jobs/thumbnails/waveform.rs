//! The thumbnail of a sound file: a lane of bars for each of its first channels.

use std::fs::File;

use rushes_media::wav::sample_peaks;

use crate::decode::{SoundFiles, Sounding, amplitude_of, waveform};
use crate::error::Result;
use crate::jobs::input::Input;
use crate::picture::{Size, Still};
use crate::worker::Worker;

const SIZE: Size = Size { width: 480, height: 270 };
const BARS: usize = 120;
const MOST_LANES: usize = 4;
const GROUND: [u8; 3] = [22, 26, 31];
const INK: [u8; 3] = [108, 196, 160];
/// Dialogue is recorded low, so the loudest bar fills its lane, unless it is quieter than this.
const LEAST_FULL_SCALE: f32 = 0.02;

/// A peak for each bar.
type Lane = [f32; BARS];

pub(super) async fn draw(worker: &Worker, input: &Input) -> Result<Still> {
    let take = worker.storage.take_at(&input.path()).await?;
    let mut lanes = Vec::new();
    // A long take has gigabytes, of which a scan reads only a sample.
    for path in take.own_files().into_iter().take(MOST_LANES) {
        let drive = worker.storage.drive_of(&path);
        let steps = drive.run(move || sample_peaks(File::open(path)?, BARS as u64)).await??;
        let Some(steps) = steps else { break };
        lanes.extend(
            (0..steps[0].len()).map(|channel| std::array::from_fn(|bar| steps[bar][channel])),
        );
    }
    if lanes.is_empty() {
        lanes = decoded(worker, SoundFiles::of(&take, &input.metadata)?).await?;
    }
    lanes.truncate(MOST_LANES);
    Ok(Still::new(SIZE, pixels_of(&lanes)))
}

async fn decoded(worker: &Worker, files: SoundFiles) -> Result<Vec<Lane>> {
    let channels = files.channels().min(MOST_LANES);
    let (mut chunks, mut levels) =
        (waveform(worker, Sounding::Files(files), channels).await?, Vec::new());
    while let Some(chunk) = chunks.next().await {
        levels.extend(chunk?);
    }
    let moments = levels.len() / channels;
    let peak = |channel: usize, bar: usize| {
        let span = bar * moments / BARS..((bar + 1) * moments).div_ceil(BARS);
        span.map(|at| levels[at * channels + channel]).max().map_or(0.0, amplitude_of)
    };
    Ok((0..channels).map(|channel| std::array::from_fn(|bar| peak(channel, bar))).collect())
}

fn pixels_of(lanes: &[Lane]) -> Vec<u8> {
    let (width, height) = (SIZE.width as usize, SIZE.height as usize);
    let (bar_px, lane_px) = (width / BARS, height / lanes.len());
    let full_scale =
        lanes.iter().flatten().fold(LEAST_FULL_SCALE, |most, &it| most.max(it.min(1.0)));
    let mut pixels = vec![GROUND; width * height];
    for (lane, middle) in lanes.iter().zip((lane_px / 2..).step_by(lane_px)) {
        for (peak, left) in lane.iter().zip((0..).step_by(bar_px)) {
            let reach_px = ((peak / full_scale).min(1.0).sqrt() * 0.42 * lane_px as f32) as usize;
            for row in middle - reach_px..=middle + reach_px {
                pixels[row * width + left..][..bar_px - 1].fill(INK);
            }
        }
    }
    pixels.into_flattened()
}
