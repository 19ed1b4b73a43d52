//! From FFmpeg, through a listener, to a scratch file, a chunk at a time.

use rushes_analysis::sync::{BLOCK_SAMPLES, CHUNK_SAMPLES, Listener, Role, SAMPLE_RATE_HZ};
use rushes_runtime::spawn_decode_at;
use tokio::io::AsyncReadExt;

use super::heard::{Heard, PRIORITY, SampleFile};
use crate::control::Suspension;
use crate::decode::{Inputs, MOST_CHANNELS, Sounding, Tracks};
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::pcm_without_repeats;
use crate::worker::Worker;

/// No more of one sound is heard, whatever its timestamps claim.
pub(super) const MOST_SAMPLES: usize = 24 * 3600 * SAMPLE_RATE_HZ;
/// FFmpeg may hold as much silence as is [wanted](Tracks::wanted_s), so that is not said of more.
const MOST_WANTED_S: f64 = 300.0;

/// One sound, as it is heard.
pub(super) struct Decoder<'a> {
    worker: &'a Worker,
    suspension: &'a Suspension,
    pub(super) tracks: Tracks,
    /// It is away while the pool has it.
    listener: Option<Listener>,
    /// Less than a chunk, which it has yet to hear.
    pending: Vec<u8>,
    /// The sample at which that starts.
    position: usize,
    file: SampleFile,
}

impl<'a> Decoder<'a> {
    pub(super) async fn new(
        (worker, suspension): (&'a Worker, &'a Suspension),
        sounding: &Sounding,
        duration_s: Option<f64>,
        role: Role,
    ) -> Result<Self> {
        let mut tracks = sounding.tracks_up_to(worker, MOST_CHANNELS, PRIORITY).await?;
        if tracks.tracks.is_empty() {
            let remedy = "Install a newer FFmpeg, or sync it by timecode";
            return Err(Error::new(ErrorKind::Unsupported, "its sound cannot be decoded", remedy));
        }
        tracks.rate_hz = SAMPLE_RATE_HZ;
        tracks.wanted_s = duration_s.filter(|&it| it < MOST_WANTED_S).map(|it| it.ceil() as usize);
        let (listener, file) =
            (Some(Listener::new(role, tracks.channels)), SampleFile::new(worker).await?);
        Ok(Self { worker, suspension, tracks, listener, pending: Vec::new(), position: 0, file })
    }

    fn bytes_of(&self, samples: usize) -> usize {
        samples * self.tracks.channels * size_of::<f32>()
    }

    /// How much more the present chunk takes, if the sound is to stop at `end`.
    fn room_bytes(&self, end: usize) -> usize {
        let samples = end.saturating_sub(self.position).min(CHUNK_SAMPLES);
        self.bytes_of(samples).saturating_sub(self.pending.len())
    }

    /// Hears these next, until they end or the sound has reached the sample `end`.
    pub(super) async fn hear(&mut self, mut inputs: Inputs<'_>, end: usize) -> Result<()> {
        let (ffmpeg, graph) = (&self.worker.ffmpeg, self.tracks.graph_of_channels(&inputs));
        let call = inputs.call.options("-filter_complex_threads 1").text("-filter_complex", graph);
        if let Some(filter) = self.tracks.tracks.iter().find_map(pcm_without_repeats) {
            call.text("-bsf:a", filter);
        }
        // Floats, as a quiet 24-bit track has nothing in its upper 16.
        call.options("-flush_packets 0 -f f32le pipe:1").obeying(self.suspension.clone());
        self.suspension.until_lifted().await;
        let (process, _, mut stdout) = ffmpeg.start(call, PRIORITY).await?;
        rushes_runtime::widen_output_pipe(&stdout);

        while let room_bytes @ 1.. = self.room_bytes(end.min(MOST_SAMPLES)) {
            self.pending.reserve_exact(room_bytes);
            let mut some = (&mut stdout).take(room_bytes as u64);
            let read = ffmpeg.wait_for(&process, some.read_buf(&mut self.pending)).await?;
            if read.map_err(Error::reading)? == 0 {
                return match ffmpeg.finish(process).await? {
                    exit if exit.status.success() && !exit.lost_its_input() => Ok(()),
                    exit => Err(ffmpeg.diagnose(&exit, "its sound could not be decoded").await),
                };
            }
            self.pass_on(CHUNK_SAMPLES).await?;
        }
        Ok(())
    }

    /// Hears silence up to a sample.
    pub(super) async fn pad_to(&mut self, end: usize) -> Result<()> {
        while let room_bytes @ 1.. = self.room_bytes(end.min(MOST_SAMPLES)) {
            self.pending.resize(self.pending.len() + room_bytes, 0);
            self.pass_on(CHUNK_SAMPLES).await?;
        }
        Ok(())
    }

    /// Leaves out all before a later block.
    pub(super) async fn skip_to(&mut self, block: usize) -> Result<()> {
        self.pass_on(1).await?;
        self.listener.iter_mut().for_each(|it| it.skip_to(block));
        self.position = self.position.max(block * BLOCK_SAMPLES);
        Ok(())
    }

    /// Gives the listener what is pending, if that is at least so many samples.
    async fn pass_on(&mut self, least_samples: usize) -> Result<()> {
        let is_enough = self.pending.len() >= self.bytes_of(least_samples);
        let Some(mut listener) = self.listener.take_if(|_| is_enough) else { return Ok(()) };
        let bytes = std::mem::take(&mut self.pending);
        let hear = move || {
            let floats =
                Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)));
            (listener.hear(&floats), listener)
        };
        self.suspension.until_lifted().await;
        let (samples, listener) = spawn_decode_at(PRIORITY, hear).await?;
        let start = self.position;
        (self.listener, self.position) = (Some(listener), start + samples.len());
        self.file.write(start, samples).await
    }

    pub(super) async fn finish(mut self) -> Result<Heard> {
        self.pass_on(1).await?;
        let recording = self.listener.map(Listener::finish).unwrap_or_default();
        Ok(Heard { recording: recording.into(), samples: self.file })
    }
}
