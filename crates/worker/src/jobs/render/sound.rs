//! A render's sound tracks: one in stereo, or one for each channel.

use rushes_media::mov::{ChannelLayout, PcmFormat};

use super::spec::RenderSpec;
use crate::decode::SAMPLE_RATE_HZ;
use crate::ffmpeg::Call;
use crate::jobs::encoding::{MONO_MASK, STEREO_MASK};
use crate::jobs::excerpts::Piece;

const KILOBITS_A_CHANNEL: u32 = 96;

/// As many as any piece has. A track has a name if the recorders that name it agree.
pub(super) fn tracks_of(spec: &RenderSpec, pieces: &[Piece]) -> Vec<PcmFormat> {
    let mask = if spec.keeps_channels_apart { MONO_MASK } else { STEREO_MASK };
    let sounds = spec.excerpts.sources.iter().filter_map(|it| it.sound.as_ref());
    let recorded = Vec::from_iter(sounds.map(|it| it.tracks()));
    let track = |at: usize| {
        let names = recorded.iter().filter_map(|tracks| Some(&tracks.get(at)?.name));
        let mut names = names.filter(|it| !it.is_empty());
        let name = names.next().filter(|&first| names.all(|it| it == first));
        PcmFormat {
            channels: mask.count_ones(),
            sample_rate_hz: SAMPLE_RATE_HZ as u32,
            bits: 32,
            is_float: true,
            layout: ChannelLayout::of_wave_mask(mask),
            name: name.cloned().unwrap_or_default(),
        }
    };
    (0..pieces.iter().map(|it| it.sound.len()).max().unwrap_or(0)).map(track).collect()
}

/// Compresses the tracks of a call's first input.
pub(super) fn add_output(call: &mut Call, tracks: &[PcmFormat]) {
    for (at, PcmFormat { channels, name, .. }) in tracks.iter().enumerate() {
        call.options(format!("-map 0:a:{at} -b:a:{at} {}k", channels * KILOBITS_A_CHANNEL));
        call.name_sound_track(at, name);
    }
    call.options("-c:a aac -aac_coder fast");
}
