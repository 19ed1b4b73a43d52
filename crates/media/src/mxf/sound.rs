//! A sound track, from its descriptor (ST 377-1, annex F.5).

use super::codec::{AVID_CONTAINER, ESSENCE_CONTAINER, MAPPING};
use super::klv::after;
use super::sets::Set;
use super::streams::{SAMPLING_RATE, Stream};
use crate::error::within;
use crate::limits::MAX_CHANNELS;
use crate::{AudioTrack, Result, StreamId};

const BITS_A_SAMPLE: u16 = 0x3D01;
const SOUND_CODING: u16 = 0x3D06;
const CHANNELS: u16 = 0x3D07;

const UNCOMPRESSED: [u8; 4] = [0x04, 0x02, 0x02, 0x01];
const BIG_ENDIAN: u8 = 0x7E;
const D10: u8 = 0x01;
const WAVE_OR_AES3: u8 = 0x06;
const AES3_DESCRIPTOR: u8 = 0x47;
const WAVE_DESCRIPTOR: u8 = 0x48;

/// Describes the track, and says whether its codec is known, as only PCM is.
pub(super) fn describe(stream: &Stream<'_>) -> Result<(AudioTrack, bool)> {
    let descriptor = stream.descriptor;
    let channels = descriptor.u32(CHANNELS).unwrap_or(0);
    within(channels.into(), MAX_CHANNELS.into(), "channels")?;
    let codec = pcm_name(descriptor);
    let track = AudioTrack {
        stream: StreamId::Index(stream.index),
        codec: codec.unwrap_or("unknown").into(),
        channels,
        sample_rate_hz: descriptor.ratio(SAMPLING_RATE).map_or(0, |rate| rate.to_f64() as u32),
        misstated_size: None,
    };
    Ok((track, codec.is_some()))
}

fn pcm_name(descriptor: &Set) -> Option<&'static str> {
    let is_big_endian = match descriptor.label(SOUND_CODING) {
        Some(coding) => after(&coding, &UNCOMPRESSED)?[0] == BIG_ENDIAN,
        None => {
            let container = descriptor.label(ESSENCE_CONTAINER)?;
            let is_avid_pcm = container.ends_with(&AVID_CONTAINER)
                && matches!(descriptor.class(), AES3_DESCRIPTOR | WAVE_DESCRIPTOR);
            let is_pcm = matches!(after(&container, &MAPPING), Some([D10 | WAVE_OR_AES3, ..]));
            (is_pcm || is_avid_pcm).then_some(false)?
        }
    };
    match (descriptor.u32(BITS_A_SAMPLE)?, is_big_endian) {
        (16, false) => Some("pcm_s16le"),
        (17..=24, false) => Some("pcm_s24le"),
        (32, false) => Some("pcm_s32le"),
        (16, true) => Some("pcm_s16be"),
        (17..=24, true) => Some("pcm_s24be"),
        (32, true) => Some("pcm_s32be"),
        _ => None,
    }
}
