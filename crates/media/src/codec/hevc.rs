//! The sequence parameter set in an `hvcC` record (H.265 section 7.3.2.2).
//!
//! Cameras often leave out the `colr` box, so HDR is known only from the far end of this structure.

use super::{Sequence, chroma_unit, cropped, unescape};
use crate::bytes::{Bits, u16_at};

const SEQUENCE_PARAMETER_SET: u8 = 33;

pub(crate) fn read_record(record: &[u8]) -> Option<Sequence> {
    let profile = match record.get(1)? & 0x1F {
        1 => Some("Main"),
        2 => Some("Main 10"),
        4 => Some("Range Extensions"),
        _ => None,
    };
    let bit_depth = Some((record.get(17)? & 7) + 8);
    let mut sequence = Sequence { profile, bit_depth, ..Sequence::default() };
    if let Some(unit) = first_parameter_set(record) {
        read_parameter_set(&mut Bits::new(&unescape(unit)), &mut sequence);
    }
    Some(sequence)
}

fn first_parameter_set(record: &[u8]) -> Option<&[u8]> {
    let mut at = 23;
    for _ in 0..*record.get(22)? {
        let (kind, units) = (record.get(at)? & 0x3F, u16_at(record, at + 1)?);
        at += 3;
        for _ in 0..units {
            let end = at + 2 + usize::from(u16_at(record, at)?);
            if kind == SEQUENCE_PARAMETER_SET {
                return record.get(at + 2..end);
            }
            at = end;
        }
    }
    None
}

fn read_parameter_set(bits: &mut Bits<'_>, sequence: &mut Sequence) -> Option<()> {
    bits.skip(16 + 4); // unit header, video parameter set
    let sub_layers = bits.read(3)?;
    bits.skip(1);
    skip_profile_tier_level(bits, sub_layers)?;
    bits.skip_golombs(1)?; // id
    let chroma_format = bits.golomb()?;
    bits.skip(u32::from(chroma_format == 3));
    let coded = (bits.golomb()?, bits.golomb()?);
    sequence.size = Some(cropped(bits, coded, chroma_unit(chroma_format))?);

    bits.skip_golombs(2)?; // bit depths
    let order_count_bits = bits.golomb()?.min(12) + 4;
    let ordered_layers = if bits.flag()? { sub_layers + 1 } else { 1 };
    bits.skip_golombs(3 * ordered_layers + 6)?; // buffering, block sizes
    if bits.flag()? && bits.flag()? {
        skip_scaling_lists(bits)?;
    }
    bits.skip(2);
    if bits.flag()? {
        bits.skip(8); // PCM
        bits.skip_golombs(2)?;
        bits.skip(1);
    }
    skip_reference_sets(bits)?;
    if bits.flag()? {
        let long_term_pictures = bits.golomb()?.min(32);
        bits.skip(long_term_pictures * (order_count_bits + 1));
    }
    bits.skip(2);
    if bits.flag()? { sequence.read_usability(bits) } else { Some(()) }
}

fn skip_profile_tier_level(bits: &mut Bits<'_>, sub_layers: u32) -> Option<()> {
    bits.skip(96);
    if sub_layers > 0 {
        let mut layer_bits = 0;
        for _ in 0..sub_layers {
            layer_bits += 88 * bits.read(1)? + 8 * bits.read(1)?;
        }
        bits.skip(2 * (8 - sub_layers) + layer_bits);
    }
    Some(())
}

fn skip_scaling_lists(bits: &mut Bits<'_>) -> Option<()> {
    for (lists, values) in [(6, 16), (6, 64), (6, 65), (2, 65)] {
        for _ in 0..lists {
            let codes = if bits.flag()? { values } else { 1 };
            bits.skip_golombs(codes)?;
        }
    }
    Some(())
}

/// Section 7.3.7. A set may be predicted from the one before, so its size has to be tracked.
fn skip_reference_sets(bits: &mut Bits<'_>) -> Option<()> {
    let mut pictures = 0u32;
    for set in 0..bits.golomb()? {
        if set > 0 && bits.flag()? {
            bits.skip(1);
            bits.skip_golombs(1)?;
            pictures = (0..=pictures)
                .try_fold(0, |kept, _| Some(kept + u32::from(bits.flag()? || bits.flag()?)))?;
        } else {
            pictures = bits.golomb()?.checked_add(bits.golomb()?)?;
            for _ in 0..pictures {
                bits.skip_golombs(1)?;
                bits.skip(1);
            }
        }
    }
    Some(())
}
