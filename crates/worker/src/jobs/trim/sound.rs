//! The sound tracks of a trimmed file: its source's, or those of its synced sound.

use rushes_media::AudioTrack;
use rushes_media::mov::{ChannelLayout, PcmFormat};

use crate::decode::Sounding;
use crate::error::Result;
use crate::jobs::encoding::{OpenSound, describe_sound, pcm_format};
use crate::jobs::excerpts::{Opened, Sound};
use crate::worker::Worker;

pub(super) struct TrimSound<'a> {
    pub(super) own: Sound,
    pub(super) synced: Option<OpenSound<'a>>,
    /// What each track becomes.
    pub(super) formats: Vec<PcmFormat>,
}

impl<'a> TrimSound<'a> {
    /// A source's track that cannot be decoded is left out, with a warning.
    pub(super) async fn of(
        worker: &Worker,
        excerpt: &Opened<'a>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        if let Some(carried) = &excerpt.source.sound {
            let synced = carried.open(worker).await?;
            let tracks = synced.tracks.iter().cloned();
            let formats = tracks.map(|it| format_of(&it.format, it.layout, it.name)).collect();
            return Ok(Self { own: Sound::LeftOut, synced: Some(synced), formats });
        }
        let (footage, mut tracks) = (excerpt.footage, Vec::new());
        for (number, track) in (1..).zip(&footage.audio) {
            if Sounding::Footage(footage.clone()).can_decode(worker, track).await? {
                tracks.push(track.clone());
            } else {
                let codec = &track.codec;
                warnings.push(format!(
                    "audio track {number} ({codec}) cannot be decoded and was left out"
                ));
            }
        }
        let (tracks, layouts) = describe_sound(worker, footage, tracks).await?;
        let mut layouts = layouts.into_iter();
        let format = |track| format_of(track, layouts.next().unwrap_or_default(), String::new());
        let formats = tracks.iter().map(format).collect();
        Ok(Self { own: Sound::Apart(tracks), synced: None, formats })
    }
}

fn format_of(track: &AudioTrack, layout: ChannelLayout, name: String) -> PcmFormat {
    let ((codec, bits), &AudioTrack { channels, sample_rate_hz, .. }) = (pcm_format(track), track);
    PcmFormat { channels, sample_rate_hz, bits, is_float: codec.starts_with("pcm_f"), layout, name }
}
