//! A clip's own sound as files of bare samples, from the call that gives its pictures.

use std::path::PathBuf;

use rushes_media::AudioTrack;

use crate::decode::{Inputs, Tracks, stereo_gains};
use crate::ffmpeg::{DROP_REPEATED_SOUND, pcm_without_repeats, plain_sound, seconds};
use crate::jobs::encoding::{LIMITER, channels_apart, pcm_format};

/// A little sound is left over at the end of a piece, as the assembly rounds.
pub(super) const SPARE_SOUND_S: f64 = 0.01;

/// What becomes of it.
pub(crate) enum Sound {
    /// Nothing, as synced sound will take its place.
    LeftOut,
    /// Each track as it is.
    Apart(Vec<AudioTrack>),
    /// One stereo track of 32-bit floats.
    Mixed(Tracks),
    /// A track of those for each channel.
    Channels(Tracks),
}

impl Sound {
    /// Those that are read.
    pub(crate) fn tracks(&self) -> &[AudioTrack] {
        match self {
            Self::LeftOut => &[],
            Self::Apart(tracks)
            | Self::Mixed(Tracks { tracks, .. })
            | Self::Channels(Tracks { tracks, .. }) => tracks,
        }
    }

    /// Each is a file of samples, from the first frame on.
    pub(super) fn add_outputs(
        &self,
        inputs: &mut Inputs<'_>,
        duration_s: f64,
        new_path: impl Fn() -> PathBuf,
    ) -> Vec<PathBuf> {
        let (end, mut files) = (format!("atrim=end={:.6}", duration_s + SPARE_SOUND_S), Vec::new());
        let (graph, labels) = match self {
            _ if inputs.sound.is_empty() => return files,
            Self::LeftOut => return files,
            Self::Mixed(tracks) => {
                let mix = tracks.graph(inputs, "stereo", |track, at, _| stereo_gains(track, at));
                // Only a sum of several can be louder than any of them.
                let is_sum = tracks.channels > 2 || tracks.tracks.len() > 1;
                let limit = if is_sum { LIMITER } else { "anull" };
                (format!("{mix},{limit},{end}[sound]"), vec!["[sound]".into()])
            }
            Self::Channels(tracks) => {
                let (split, labels) = channels_apart(tracks.channels, "sound");
                (format!("{},{end},{split}", tracks.graph_of_channels(inputs)), labels)
            }
            Self::Apart(_) => {
                let start = seconds(inputs.sound_start_us);
                for (track, stream) in &inputs.sound {
                    let (plain, (codec, _)) = (plain_sound(track, "track"), pcm_format(track));
                    let bitstream = pcm_without_repeats(track).map(|it| format!("-bsf:a {it}"));
                    inputs.call.options(format!(
                        "-map {stream} -af asetpts=PTS-({start})/TB,{plain},{end} -ar {} \
                         -c:a {codec} {} -f {}",
                        track.sample_rate_hz,
                        bitstream.unwrap_or_default(),
                        codec.trim_start_matches("pcm_"),
                    ));
                    inputs.call.file(files.push_mut(new_path()));
                }
                return files;
            }
        };
        inputs.call.text("-filter_complex", graph).options("-filter_complex_threads 1");
        for label in labels {
            inputs.call.options(format!(
                "-map {label} -c:a pcm_f32le -bsf:a pcm_rechunk=n=64:p=0,{DROP_REPEATED_SOUND} -f f32le"
            ));
            inputs.call.file(files.push_mut(new_path()));
        }
        files
    }
}
