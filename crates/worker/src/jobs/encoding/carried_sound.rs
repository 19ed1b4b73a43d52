//! A recorder's sound in place of a picture's own: its mix, or each channel as a track.

use std::ops::Range;

use rushes_media::mov::ChannelLayout;
use rushes_media::{AudioTrack, StreamId};
use rushes_runtime::Priority;
use serde::{Deserialize, Serialize};

use super::sound::{LIMITER, MONO_MASK, STEREO_MASK, channels_apart, pcm_format};
use crate::decode::{Inputs, MOST_CHANNELS, SAMPLE_RATE_HZ, Sounding, SyncedSound, Tracks};
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::input::SoundInput;
use crate::worker::Worker;

/// A camera often runs for a few frames longer than its recorder, and nobody misses those.
const MOST_UNREMARKED_SILENCE_US: i64 = 250_000;
/// A MOV gives a track's name a length of one byte.
const MOST_NAME_BYTES: usize = 255;

/// The synced sound that an output has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CarriedSound {
    /// Where it is, and where the picture lies in it.
    pub sound: SoundInput,
    /// Whether it becomes one stereo track, and not a track for each channel.
    pub is_mixed: bool,
}

/// One track of an output.
#[derive(Clone)]
pub(crate) struct CarriedTrack {
    pub(crate) format: AudioTrack,
    pub(crate) layout: ChannelLayout,
    /// Empty if it has none.
    pub(crate) name: String,
}

/// A [`CarriedSound`] whose files are there.
pub(crate) struct OpenSound<'a> {
    carried: &'a CarriedSound,
    synced: SyncedSound,
    recorded: Tracks,
    /// What it becomes.
    pub(crate) tracks: Vec<CarriedTrack>,
    /// Whether that can hold peaks over full scale.
    has_headroom: bool,
}

fn is_float(track: &AudioTrack) -> bool {
    pcm_format(track).0 == "pcm_f32le"
}

impl CarriedSound {
    /// All that decides its samples. Files on users' disks carry a digest of it, so it never changes.
    pub(crate) fn summary(&self) -> String {
        let SoundInput { input, offset_us } = &self.sound;
        let (content, other_files) = (input.content, input.metadata.sound_atoms);
        let (way, version) =
            (if self.is_mixed { "mix" } else { "tracks" }, content.version.unwrap_or(0));
        format!("{way} of {} {version} {other_files} at {offset_us}", content.fingerprint)
    }

    /// What it becomes as PCM, at the recorder's rate.
    pub(crate) fn tracks(&self) -> Vec<CarriedTrack> {
        let metadata = &self.sound.input.metadata;
        let track = |codec: &str, sample_rate_hz, mask: u32, name| CarriedTrack {
            format: AudioTrack {
                stream: StreamId::Index(0),
                codec: codec.into(),
                channels: mask.count_ones(),
                sample_rate_hz,
                misstated_size: None,
            },
            layout: ChannelLayout::of_wave_mask(mask),
            name,
        };
        if self.is_mixed {
            let codec = if metadata.audio.iter().any(is_float) { "pcm_f32le" } else { "pcm_s24le" };
            let rate_hz = metadata.audio.iter().map(|it| it.sample_rate_hz).max();
            return Vec::from_iter(rate_hz.map(|it| track(codec, it, STEREO_MASK, String::new())));
        }
        let mut names = metadata.track_names().iter();
        let channels = metadata.audio.iter().flat_map(|it| (0..it.channels).map(move |_| it));
        let channel = |recorded: &AudioTrack| {
            let mut name = names.next().map_or("", |it| it).replace(char::is_control, " ");
            name.truncate(name.floor_char_boundary(MOST_NAME_BYTES));
            track(pcm_format(recorded).0, recorded.sample_rate_hz, MONO_MASK, name)
        };
        channels.map(channel).collect()
    }

    pub(crate) async fn open(&self, worker: &Worker) -> Result<OpenSound<'_>> {
        let open = async {
            let synced = self.sound.open(worker).await?;
            let most = if self.is_mixed { MOST_CHANNELS } else { usize::MAX };
            let sounding = Sounding::Files(synced.files.clone());
            let recorded = sounding.tracks_up_to(worker, most, Priority::Interactive).await?;
            let least = if self.is_mixed { 1 } else { synced.files.audio.len().max(1) };
            if recorded.tracks.len() < least {
                let remedy = "Install a newer FFmpeg, or convert it to WAV";
                return Err(Error::new(ErrorKind::Unsupported, "it cannot be decoded", remedy));
            }
            let tracks = self.tracks();
            let has_headroom = tracks.iter().all(|it| is_float(&it.format));
            Ok(OpenSound { carried: self, synced, recorded, tracks, has_headroom })
        };
        open.await.map_err(|error| self.naming_it(error))
    }

    /// FFmpeg takes a file that goes away for one that has ended, and silence would fill the rest.
    pub(crate) async fn check_unchanged(&self, worker: &Worker) -> Result<()> {
        let take = self.sound.input.unchanged_take(worker).await;
        take.map(drop).map_err(|error| self.naming_it(error))
    }

    fn naming_it(&self, error: Error) -> Error {
        error.in_synced_sound(&self.sound.input.path())
    }
}

impl OpenSound<'_> {
    /// As a render takes it: 32-bit floats at 48 kHz, on their way to AAC.
    pub(crate) fn for_render(mut self) -> Self {
        for CarriedTrack { format, .. } in &mut self.tracks {
            (format.codec, format.sample_rate_hz) = ("pcm_f32le".into(), SAMPLE_RATE_HZ as u32);
        }
        Self { has_headroom: false, ..self }
    }

    /// Adds a span of the picture's time to a call. Gives the label of each of its tracks, to be mapped.
    pub(crate) fn add_to(
        &self,
        inputs: &mut Inputs<'_>,
        span_us: Range<i64>,
    ) -> Result<Vec<String>> {
        inputs.add_synced_sound(&self.synced, &self.recorded.tracks, span_us)?;
        let (graph, labels) = match self.carried.is_mixed {
            true => (self.mix_graph(inputs) + "[mix]", vec!["[mix]".into()]),
            false => self.graph_of_channels(inputs),
        };
        inputs.call.text("-filter_complex", graph).options("-filter_complex_threads 1");
        Ok(labels)
    }

    fn mix_graph(&self, inputs: &Inputs<'_>) -> String {
        let sounding = Sounding::Files(self.synced.files.clone());
        let gains = |track: &AudioTrack, at, number| sounding.stereo_gains(track, at, number);
        let recorded = &self.synced.files.audio;
        let channels =
            recorded.iter().flat_map(|it| (0..it.channels as usize).map(move |at| (it, at)));
        let shares =
            Vec::from_iter((0..).zip(channels).map(|(number, (it, at))| gains(it, at, number)));
        let is_sum = (0..2).any(|side| shares.iter().map(|it| it[side]).sum::<f32>() > 1.0);
        let may_clip = !self.has_headroom && (is_sum || recorded.iter().any(is_float));
        let mut tracks = self.recorded.clone();
        tracks.rate_hz = self.tracks[0].format.sample_rate_hz as usize;
        let mix = tracks.graph(inputs, "stereo", gains);
        if may_clip { format!("{mix},{LIMITER}") } else { mix }
    }

    /// No sample goes through a mixer, which would round a 32-bit one.
    fn graph_of_channels(&self, inputs: &Inputs<'_>) -> (String, Vec<String>) {
        let (mut graph, mut labels) = (inputs.sound_graph.clone(), Vec::new());
        for (track, source) in &inputs.sound {
            let rate_hz = self.tracks[labels.len()].format.sample_rate_hz;
            let (split, more) = channels_apart(track.channels as usize, source);
            graph.push(format!("[{source}]aresample={rate_hz},{split}"));
            labels.extend(more);
        }
        (graph.join(";"), labels)
    }

    /// The nearest time to one of the picture's at which a sample starts, and then so many seconds
    /// later in whole samples. Spans that start so follow one another without a seam.
    pub(crate) fn time_of_sample_us(&self, start_s: f64, later_s: f64) -> i64 {
        let (rate_hz, offset_us) =
            (f64::from(self.recorded.tracks[0].sample_rate_hz), self.synced.offset_us);
        let first = ((start_s + offset_us as f64 / 1e6) * rate_hz).round();
        ((first + (later_s * rate_hz).round()) * 1e6 / rate_hz).round() as i64 - offset_us
    }

    /// What to say if the recorder missed a real part of a span of the picture's time.
    pub(crate) fn warning_for(&self, span_us: Range<i64>) -> Option<&'static str> {
        let own_us = self.synced.span_us();
        let heard_us = own_us.end.min(span_us.end) - own_us.start.max(span_us.start);
        (heard_us <= 0 || span_us.end - span_us.start - heard_us > MOST_UNREMARKED_SILENCE_US)
            .then_some("the recorder was not running for some of it, and that part is silent")
    }

    /// For a call that read nothing else.
    pub(crate) fn blame(&self, error: Error) -> Error {
        match error.kind {
            ErrorKind::Damaged | ErrorKind::Unavailable => self.carried.naming_it(error),
            _ => error,
        }
    }

    pub(crate) async fn check_unchanged(&self, worker: &Worker) -> Result<()> {
        self.carried.check_unchanged(worker).await
    }
}
