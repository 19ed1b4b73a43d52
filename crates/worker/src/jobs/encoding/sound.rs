//! What a clip's sound becomes as PCM: how deep it must be, and its channels' labels.

use std::fs::File;

use rushes_media::mov::{self, ChannelLayout};
use rushes_media::{AudioTrack, StreamId, mxf};

use crate::decode::Footage;
use crate::error::Result;
use crate::ffmpeg::{has_fixed_format, readable_part};
use crate::worker::Worker;

/// The speakers of a WAV file's channel mask: front centre, and front left and right.
pub(crate) const MONO_MASK: u32 = 0x4;
pub(crate) const STEREO_MASK: u32 = 0x3;
/// It holds peaks to full scale, and delays nothing.
pub(crate) const LIMITER: &str = "alimiter=level=0:latency=1";

/// Filters that end a chain with an output for each of its channels, and the labels of those.
pub(crate) fn channels_apart(channels: usize, name: &str) -> (String, Vec<String>) {
    let label = |kind: &str, at: usize| format!("[{name}_{kind}{at}]");
    let copies = String::from_iter((0..channels).map(|at| label("copy", at)));
    let pick = |at| format!(";{}channelmap={at}:mono{}", label("copy", at), label("channel", at));
    let picks = String::from_iter((0..channels).map(pick));
    let labels = (0..channels).map(|at| label("channel", at)).collect();
    (format!("asplit={channels}{copies}{picks}"), labels)
}

/// The encoder of a track, and its bits a sample.
pub(crate) fn pcm_format(track: &AudioTrack) -> (&'static str, u32) {
    const MAY_BE_DEEP: [&str; 7] = ["alac", "flac", "truehd", "mlp", "s302m", "tta", "dts"];
    let codec = track.codec.as_str();
    let is_shallow = codec.contains("16") || codec.ends_with('8') || codec.ends_with("law");
    if codec.starts_with("pcm_f") || codec == "wavpack" {
        // Float is recorded so that peaks over full scale can be brought back.
        ("pcm_f32le", 32)
    } else if codec.starts_with("pcm_s32") {
        ("pcm_s32le", 32)
    } else if (codec.starts_with("pcm_") && !is_shallow) || MAY_BE_DEEP.contains(&codec) {
        ("pcm_s24le", 24)
    } else {
        ("pcm_s16le", 16)
    }
}

/// The tracks with the channels that they will have when decoded, and the layout of each.
pub(crate) async fn describe_sound(
    worker: &Worker,
    footage: &Footage,
    mut tracks: Vec<AudioTrack>,
) -> Result<(Vec<AudioTrack>, Vec<ChannelLayout>)> {
    let wav = || footage.take.sidecar("wav").filter(|_| footage.take.is_sequence());
    let Some(path) = footage.sound_file().or_else(wav) else { return Ok((tracks, Vec::new())) };
    // Asking ffprobe would take longer than a short trim does.
    if footage.container() == "mxf" && tracks.iter().all(has_fixed_format) {
        let file = path.clone();
        let is_labelled = move || mxf::has_channel_labels(File::open(file)?);
        if matches!(worker.storage.drive_of(&path).run(is_labelled).await?, Ok(false)) {
            return Ok((tracks, Vec::new()));
        }
    }
    let mut stated = Vec::new();
    if tracks.iter().any(|track| matches!(track.stream, StreamId::Track(_))) {
        let movie = path.clone();
        let read = move || mov::channel_layouts(File::open(movie)?);
        stated = worker.storage.drive_of(&path).run(read).await??;
    }
    let stated_for = |track: &AudioTrack| {
        stated.iter().find(|(stream, _)| *stream == track.stream).map(|(_, layout)| layout)
    };
    let known = Vec::from_iter(tracks.iter().map(|track| known_layout(track, stated_for(track))));
    let decoded = match known.contains(&None) {
        true => worker.ffmpeg.decoded_sound(&path, readable_part(&footage.video)).await?,
        false => Vec::new(),
    };
    let layouts = tracks.iter_mut().zip(known).map(|(track, known)| {
        let from_decoder = || {
            let found = decoded.iter().find(|it| it.is(track.stream) && it.channels > 0)?;
            // An MP4's header says "two channels" of many a codec that has more.
            if !track.codec.starts_with("pcm_") {
                track.channels = found.channels;
            }
            (track.channels == found.channels).then(|| found.layout())
        };
        known.or_else(from_decoder).unwrap_or_default()
    });
    let layouts = layouts.collect();
    Ok((tracks, layouts))
}

/// A track's layout, if it can be told without a decoder. `stated` is what a MOV or MP4 says.
fn known_layout(track: &AudioTrack, stated: Option<&ChannelLayout>) -> Option<ChannelLayout> {
    let is_common = ["aac", "ac3", "mp2", "mp3"].contains(&&*track.codec);
    match (stated, track.channels) {
        (Some(stated), _) if track.codec.starts_with("pcm_") => Some(stated.clone()),
        // Beyond two channels, a decoder puts speakers in an order of its own.
        (Some(stated), channels)
            if *stated != ChannelLayout::default() && (channels <= 2 || !stated.has_speakers()) =>
        {
            Some(stated.clone())
        }
        (_, 1) if is_common => Some(ChannelLayout::of_wave_mask(MONO_MASK)),
        (_, 2) if is_common => Some(ChannelLayout::of_wave_mask(STEREO_MASK)),
        _ => None,
    }
}
