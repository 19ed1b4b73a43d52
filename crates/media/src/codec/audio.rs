//! Sound configuration records. MP4 sample entries often say "stereo" whatever the stream holds.

use crate::bytes::{Bits, u32_at};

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

/// The rate that the same record decodes to. `stated_hz` is the sample entry's.
pub(crate) fn aac_rate_hz(configuration: &[u8], stated_hz: u32) -> Option<u32> {
    const RATES_HZ: [u32; 13] = [
        96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025,
        8000, 7350,
    ];
    const WITH_SBR: [u32; 2] = [5, 29];
    /// The extension's sync word, its object type, and the flag that it is present.
    const SBR_EXTENSION: u32 = 0x2B7 << 6 | 5 << 1 | 1;
    let read_rate = |bits: &mut Bits<'_>| match bits.read(4)? {
        15 => bits.read(24).filter(|&rate_hz| rate_hz > 0),
        index => RATES_HZ.get(index as usize).copied(),
    };
    let bits = &mut Bits::new(configuration);
    // The rates of USAC and the other later types are given in ways of their own.
    let object_type = bits.read(5).filter(|&it| it != 31)?;
    let core_hz = read_rate(bits)?;
    bits.skip(4);
    // Band replication doubles the rate. It is announced first, last, or only by the sample entry.
    if WITH_SBR.contains(&object_type) || bits.read(3 + 17) == Some(SBR_EXTENSION) {
        return read_rate(bits);
    }
    Some(if stated_hz == 2 * core_hz && core_hz <= 24_000 { stated_hz } else { core_hz })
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

/// The rate in the same records.
pub(crate) fn ac3_rate_hz(record: &[u8], enhanced: bool) -> Option<u32> {
    let code = record.get(if enhanced { 2 } else { 0 })? >> 6;
    [48_000, 44_100, 32_000].get(usize::from(code)).copied()
}

/// Channels and rate in an `alac` box.
pub(crate) fn alac_format(alac: &[u8]) -> Option<(u32, u32)> {
    Some((u32::from(*alac.get(13)?), u32_at(alac, 24)?)).filter(|it| it.0 > 0 && it.1 > 0)
}

/// Channels and rate in a `dfLa` box, whose first block is `STREAMINFO` (RFC 9639, 8.2).
pub(crate) fn flac_format(dfla: &[u8]) -> Option<(u32, u32)> {
    let word = u32_at(dfla, 18)?;
    Some(((word >> 9 & 7) + 1, word >> 12)).filter(|it| it.1 > 0)
}

/// Channels in the header of an MPEG audio frame (ISO 11172-3, 2.4.1.3).
pub(crate) fn mpeg_channels(frame: &[u8]) -> Option<u32> {
    const SINGLE_CHANNEL: u32 = 3;
    let header = u32_at(frame, 0).filter(|header| header >> 21 == 0x7FF)?;
    Some(if header >> 6 & 3 == SINGLE_CHANNEL { 1 } else { 2 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn band_replication_doubles_the_rate_however_it_is_announced() {
        for (configuration, stated_hz, expected) in [
            (&[0x13, 0x10][..], 44_100, 24_000),
            (&[0x13, 0x10], 48_000, 48_000),
            (&[0x2B, 0x11, 0x88, 0x00], 24_000, 48_000),
            (&[0x13, 0x10, 0x56, 0xE5, 0x98], 24_000, 48_000),
            (&[0x13, 0x10, 0x56, 0xE5, 0x00], 24_000, 24_000),
        ] {
            assert_eq!(aac_rate_hz(configuration, stated_hz), Some(expected), "{configuration:x?}");
        }
    }
}
