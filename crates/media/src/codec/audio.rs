//! Sound configuration records. MP4 sample entries often say "stereo" whatever the stream holds.

use crate::bytes::Bits;

/// The object type in an `esds` box and the decoder configuration after it (ISO 14496-1, 7.2.6).
pub(crate) fn read_descriptor(esds: &[u8]) -> Option<(u8, &[u8])> {
    let stream = descriptor_body(esds.get(4..)?, 3)?;
    let flags = stream.get(2)?;
    let mut at = 3 + if flags & 0x80 != 0 { 2 } else { 0 };
    if flags & 0x40 != 0 {
        at += 1 + usize::from(*stream.get(at)?);
    }
    at += if flags & 0x20 != 0 { 2 } else { 0 };
    let decoder = descriptor_body(stream.get(at..)?, 4)?;
    let configuration = decoder.get(13..).and_then(|rest| descriptor_body(rest, 5));
    Some((*decoder.first()?, configuration.unwrap_or_default()))
}

fn descriptor_body(bytes: &[u8], tag: u8) -> Option<&[u8]> {
    let rest = bytes.strip_prefix(&[tag])?;
    let length_bytes = rest.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
    rest.get(length_bytes..)
}

/// Channels in an AAC `AudioSpecificConfig` (ISO 14496-3, 1.6.2.1).
pub(crate) fn aac_channels(configuration: &[u8]) -> Option<u32> {
    const PARAMETRIC_STEREO: u32 = 29;
    let bits = &mut Bits::new(configuration);
    let object_type = bits.read(5)?;
    bits.skip(if object_type == 31 { 6 } else { 0 });
    let explicit_rate = bits.read(4)? == 15;
    bits.skip(if explicit_rate { 24 } else { 0 });
    match bits.read(4)? {
        0 if object_type <= 4 => program_channels(bits),
        1 if object_type == PARAMETRIC_STEREO => Some(2),
        channels @ 1..=6 => Some(channels),
        11 => Some(7),
        7 | 12 | 14 => Some(8),
        13 => Some(24),
        _ => None,
    }
}

/// Layouts without a number, such as quad, are spelt out in a program configuration element.
fn program_channels(bits: &mut Bits<'_>) -> Option<u32> {
    bits.skip(1);
    let has_core_delay = bits.flag()?;
    bits.skip(if has_core_delay { 14 } else { 0 } + 1 + 10);
    let elements = bits.read(4)? + bits.read(4)? + bits.read(4)?;
    let low_frequency = bits.read(2)?;
    bits.skip(7);
    for mixdown_bits in [4, 4, 3] {
        let present = bits.flag()?;
        bits.skip(if present { mixdown_bits } else { 0 });
    }
    (0..elements).try_fold(low_frequency, |channels, _| Some(channels + 1 + (bits.read(5)? >> 4)))
}

/// Channels in a `dac3` record, or in a `dec3` record's first stream (ETSI TS 102 366, annex F).
pub(crate) fn ac3_channels(record: &[u8], enhanced: bool) -> Option<u32> {
    let bits = &mut Bits::new(record);
    bits.skip(if enhanced { 28 } else { 10 });
    let mut channels = [2, 1, 2, 3, 3, 4, 4, 5][bits.read(3)? as usize] + bits.read(1)?;
    if enhanced && bits.read(7)? & 0xF != 0 {
        const PAIRS: u32 = 0b1_1001_1100;
        let locations = bits.read(9)?;
        channels += locations.count_ones() + (locations.reverse_bits() >> 23 & PAIRS).count_ones();
    }
    Some(channels)
}
