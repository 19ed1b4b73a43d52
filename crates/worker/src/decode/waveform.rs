//! The peaks of each sound channel over time, for a waveform and for meters.

use rushes_runtime::{Demand, Priority, spawn_decode_at};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::chunks::{ChunkSender, Chunks};
use super::footage::Inputs;
use super::mix::{SAMPLE_RATE_HZ, Sounding, Tracks};
use crate::error::{Error, Result};
use crate::ffmpeg::{Call, DROP_REPEATED_SOUND, FFMPEG_BASE_BYTES, Tool};
use crate::worker::Worker;

const PEAKS_A_SECOND: usize = 25;
const PEAK_SAMPLES: usize = SAMPLE_RATE_HZ / PEAKS_A_SECOND;
const PEAKS_AT_ONCE: usize = 4 * PEAKS_A_SECOND;
const PRIORITY: Priority = Priority::Background;

/// For each moment from the first frame on, a byte for each channel: 255 is full scale, each step
/// below is half a decibel, and 0 is silence, as in those of the `channels` that it lacks.
pub async fn waveform(worker: &Worker, sounding: Sounding, channels: usize) -> Result<Chunks> {
    let (worker, mut tracks) = (worker.clone(), sounding.tracks(worker).await?);
    tracks.channels = channels;
    Chunks::start(|sender| async move {
        let mut meter = Meter { worker: &worker, tracks: &tracks, sender, sent_peaks: 0 };
        match &sounding {
            _ if tracks.tracks.is_empty() => Ok(()),
            Sounding::Files(files) => {
                meter.measure(Inputs::of_sound(files, &tracks.tracks, 0)?, None).await
            }
            Sounding::Synced(..) => Err(Error::internal("synced sound is measured by itself")),
            Sounding::Footage(footage) => {
                let index = footage.index(&worker, u64::MAX, PRIORITY).await?;
                let (timeline, mut frame) = (index.timeline(), 0);
                loop {
                    let cue = index.cues(frame).pop().unwrap_or_default();
                    let inputs = footage.sound_inputs(&worker, &tracks.tracks, &cue).await?;
                    frame = index.span_of(frame).end;
                    if frame >= index.frames() {
                        return meter.measure(inputs, None).await;
                    }
                    let end = (timeline.time_s(frame) * PEAKS_A_SECOND as f64).round() as usize;
                    meter.measure(inputs, Some(end)).await?;
                }
            }
        }
    })
    .await
}

struct Meter<'a> {
    worker: &'a Worker,
    tracks: &'a Tracks,
    sender: ChunkSender,
    sent_peaks: usize,
}

impl Meter<'_> {
    /// Sends one file's peaks. With an `end`, exactly so many have then been sent in all.
    async fn measure(&mut self, mut inputs: Inputs<'_>, end: Option<usize>) -> Result<()> {
        let (worker, tracks, channels) = (self.worker, self.tracks, self.tracks.channels);
        let ffmpeg = &worker.ffmpeg;
        let mut graph = tracks.graph_of_channels(&inputs);
        if let Some(end) = end {
            let samples = end.saturating_sub(self.sent_peaks).max(1) * PEAK_SAMPLES;
            graph += &format!(",apad,atrim=end_sample={samples}");
        }
        let call: &mut Call =
            inputs.call.options("-filter_complex_threads 1").text("-filter_complex", graph);
        call.options(format!(
            "-bsf:a pcm_rechunk=n={PEAK_SAMPLES}:p=0,{DROP_REPEATED_SOUND} -f s16le pipe:1"
        ));

        let _claim =
            worker.budget.admit(Demand { cores: 1, bytes: 2 * FFMPEG_BASE_BYTES }, PRIORITY).await;
        let (process, _, mut stdout) = ffmpeg.start(call, PRIORITY).await?;
        rushes_runtime::widen_output_pipe(&stdout);
        loop {
            let most_bytes = 2 * channels * PEAK_SAMPLES * PEAKS_AT_ONCE;
            let (mut pcm, mut some) =
                (Vec::with_capacity(most_bytes), (&mut stdout).take(most_bytes as u64));
            let read = timeout(ffmpeg.patience(Tool::Ffmpeg), some.read_to_end(&mut pcm)).await;
            if read.map_err(|_| ffmpeg.stuck(Tool::Ffmpeg))?.map_err(Error::reading)? == 0 {
                break;
            }
            let peaks = spawn_decode_at(PRIORITY, move || peaks_of(&pcm, channels)).await?;
            self.sent_peaks += peaks.len() / channels;
            self.sender.send(peaks).await?;
        }
        match process.finish().await? {
            exit if exit.status.success() && !exit.lost_its_input() => Ok(()),
            exit => Err(ffmpeg.diagnose(&exit, "its sound could not be decoded").await),
        }
    }
}

/// The reverse of a peak's byte, of which 1 is full scale.
pub(crate) fn amplitude_of(level: u8) -> f32 {
    10f32.powf((f32::from(level) - 255.0) / 40.0)
}

fn peaks_of(pcm: &[u8], channels: usize) -> Vec<u8> {
    let level = |peak: u16| (255.0 + 40.0 * (f32::from(peak) / 32_767.0).log10()).round() as u8;
    let moment = |samples: &[[u8; 2]]| {
        let mut peaks = vec![0; channels];
        for instant in samples.chunks(channels) {
            for (peak, &sample) in peaks.iter_mut().zip(instant) {
                *peak = i16::from_le_bytes(sample).unsigned_abs().max(*peak);
            }
        }
        peaks.into_iter().map(level)
    };
    pcm.as_chunks().0.chunks(channels * PEAK_SAMPLES).flat_map(moment).collect()
}
