//! A clip's sound tracks as one stream, for the viewer or a render. Channels are numbered from 0 across tracks.

use std::sync::Arc;

use rushes_media::AudioTrack;
use rushes_runtime::{Demand, Priority};

use super::footage::{Footage, Inputs};
use super::recorder_mix::recorder_gains;
use super::sound_files::{SoundFiles, SyncedSound};
use crate::error::Result;
use crate::ffmpeg::{FFMPEG_BASE_BYTES, plain_sound, readable_part, seconds, start_of_plain_sound};
use crate::worker::Worker;

/// So many of a clip's channels can be heard and metered.
pub const MOST_CHANNELS: usize = 32;
pub(crate) const SAMPLE_RATE_HZ: usize = 48_000;

/// What is played or measured.
#[derive(Clone)]
pub enum Sounding {
    /// A clip with a picture.
    Footage(Arc<Footage>),
    /// A clip with sound alone.
    Files(SoundFiles),
    /// A picture with a recorder's sound in place of its own.
    Synced(Arc<Footage>, SyncedSound),
}

/// The tracks that can be decoded, each with the number of its first channel.
#[derive(Clone)]
pub(crate) struct Tracks {
    pub(crate) tracks: Vec<AudioTrack>,
    first_channels: Vec<usize>,
    /// Those of the other tracks are counted too, and are silent.
    pub(crate) channels: usize,
    /// That of what a graph gives.
    pub(crate) rate_hz: usize,
    /// If only so much is read of a graph, it is in step however late its sound starts.
    pub(crate) wanted_s: Option<usize>,
}

impl Sounding {
    fn audio(&self) -> &[AudioTrack] {
        match self {
            Self::Footage(footage) if footage.lacks_its_sound() => &[],
            Self::Footage(footage) => &footage.audio,
            Self::Files(files) | Self::Synced(_, SyncedSound { files, .. }) => &files.audio,
        }
    }

    pub(crate) fn channels(&self) -> u32 {
        self.audio().iter().map(|track| track.channels).sum()
    }

    pub(crate) fn footage(&self) -> Option<&Footage> {
        match self {
            Self::Footage(footage) | Self::Synced(footage, _) => Some(footage),
            Self::Files(_) => None,
        }
    }

    /// A channel's share in each side of the mix, from its track, its place there and its number.
    pub(crate) fn stereo_gains(&self, track: &AudioTrack, at: usize, number: usize) -> Vec<f32> {
        match self {
            Self::Files(files) | Self::Synced(_, SyncedSound { files, .. })
                if files.has_microphones() =>
            {
                recorder_gains(files, number).into()
            }
            _ => stereo_gains(track, at),
        }
    }

    pub(crate) async fn tracks(&self, worker: &Worker) -> Result<Tracks> {
        self.tracks_up_to(worker, MOST_CHANNELS, Priority::Interactive).await
    }

    pub(crate) async fn tracks_up_to(
        &self,
        worker: &Worker,
        most_channels: usize,
        priority: Priority,
    ) -> Result<Tracks> {
        let (tracks, first_channels) = Default::default();
        let mut found =
            Tracks { tracks, first_channels, channels: 0, rate_hz: SAMPLE_RATE_HZ, wanted_s: None };
        for track in self.audio() {
            if found.channels < most_channels && self.try_track(worker, track, priority).await? {
                found.tracks.push(track.clone());
                found.first_channels.push(found.channels);
            }
            found.channels = (found.channels + track.channels as usize).min(most_channels);
        }
        Ok(found)
    }

    pub(crate) async fn can_decode(&self, worker: &Worker, track: &AudioTrack) -> Result<bool> {
        self.try_track(worker, track, Priority::Interactive).await
    }

    async fn try_track(
        &self,
        worker: &Worker,
        track: &AudioTrack,
        priority: Priority,
    ) -> Result<bool> {
        let (file, bytes) = match self {
            Self::Footage(footage) => (footage.sound_file(), readable_part(&footage.video)),
            Self::Files(files) | Self::Synced(_, SyncedSound { files, .. }) => {
                (Some(files.lead().into()), None)
            }
        };
        let is_common = track.codec.starts_with("pcm_")
            || ["aac", "ac3", "mp2", "mp3", "opus", "flac"].contains(&&*track.codec);
        let Some(file) = file.filter(|_| !is_common) else { return Ok(track.channels > 0) };
        let _claim =
            worker.budget.admit(Demand { cores: 1, bytes: FFMPEG_BASE_BYTES }, priority).await;
        worker.ffmpeg.can_decode(&file, bytes, track, priority).await
    }
}

/// A track's first two channels go left and right, and the rest to both.
pub(crate) fn stereo_gains(track: &AudioTrack, at: usize) -> Vec<f32> {
    match at {
        0 | 1 if track.channels > 1 => vec![f32::from(at == 0), f32::from(at == 1)],
        _ => vec![std::f32::consts::FRAC_1_SQRT_2; 2],
    }
}

impl Tracks {
    /// A [graph](Self::graph) that keeps each channel apart.
    pub(crate) fn graph_of_channels(&self, inputs: &Inputs<'_>) -> String {
        let own_channel =
            |_: &_, _, number| Vec::from_iter((0..self.channels).map(|it| f32::from(it == number)));
        self.graph(inputs, &format!("{}C", self.channels), own_channel)
    }

    /// A graph that ends in an open chain of `layout`, to which more filters can be added. `gains`
    /// gives a channel's share in each of those, from its track, its place there and its number.
    pub(crate) fn graph(
        &self,
        inputs: &Inputs<'_>,
        layout: &str,
        gains: impl Fn(&AudioTrack, usize, usize) -> Vec<f32>,
    ) -> String {
        let (mut graph, mut labels) = (inputs.sound_graph.clone(), Vec::new());
        for ((track, source), &first) in inputs.sound.iter().zip(&self.first_channels) {
            let channels = 0..(track.channels as usize).min(self.channels - first);
            let gains = Vec::from_iter(channels.map(|at| gains(track, at, first + at)));
            let row = |output: usize| {
                let terms =
                    gains.iter().enumerate().map(|(at, it)| format!("{}*c{at}", it[output]));
                format!("|c{output}={}", Vec::from_iter(terms).join("+"))
            };
            let (name, start) = (format!("track{first}"), seconds(inputs.sound_start_us));
            let plain = match self.wanted_s {
                Some(wanted_s) => start_of_plain_sound(track, &name, wanted_s),
                None => plain_sound(track, &name),
            };
            graph.push(format!(
                "[{source}]asetpts=PTS-({start})/TB,{plain},aresample={},\
                 pan={layout}{}[{name}]",
                self.rate_hz,
                String::from_iter((0..gains[0].len()).map(row)),
            ));
            labels.push(format!("[{name}]"));
        }
        // When its first input ends, FFmpeg 5.1's `amix` drops what it holds of that while it waits for a
        // shorter track. So that input is a silent copy, which only keeps the time.
        if let [first, _, ..] = &labels[..] {
            graph.push(format!("{first}asplit[to_mute][heard];[to_mute]volume=0[clock]"));
            labels.splice(..1, ["[clock]", "[heard]"].map(String::from));
        }
        format!("{};{}amix=inputs={}:normalize=0", graph.join(";"), labels.concat(), labels.len())
    }
}
