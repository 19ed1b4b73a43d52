//! The sequence parameter set in an `avcC` record (H.264 section 7.3.2.1).

use super::{Sequence, chroma_unit, cropped, unescape};
use crate::bytes::{Bits, u16_at};

pub(crate) fn read_record(record: &[u8]) -> Option<Sequence> {
    if record.get(5)? & 0x1F == 0 {
        return None;
    }
    read_parameter_set(record.get(8..8 + usize::from(u16_at(record, 6)?))?)
}

pub(crate) fn read_parameter_set(unit: &[u8]) -> Option<Sequence> {
    let unit = unescape(unit);
    let bits = &mut Bits::new(unit.get(1..)?);
    let profile = bits.read(8)?;
    // `constraint_set3_flag`, in the profiles that have an intra form (A.2.8).
    let is_intra = bits.read(8)? & 0x10 != 0;
    bits.skip(8); // level
    bits.skip_golombs(1)?; // id

    let (mut chroma_format, mut bit_depth) = (1, 8);
    if !matches!(profile, 66 | 77 | 88) {
        chroma_format = bits.golomb()?;
        bits.skip(u32::from(chroma_format == 3));
        bit_depth = u8::try_from(bits.golomb()?).ok()?.checked_add(8)?;
        bits.skip_golombs(1)?; // chroma depth
        bits.skip(1);
        if bits.flag()? {
            skip_scaling_lists(bits, if chroma_format == 3 { 12 } else { 8 })?;
        }
    }
    skip_picture_order(bits)?;

    let (columns, rows) = (bits.golomb()?.checked_add(1)?, bits.golomb()?.checked_add(1)?);
    let interlaced = !bits.flag()?;
    bits.skip(u32::from(interlaced) + 1);
    let fields = 1 + u32::from(interlaced);
    let coded = (columns.checked_mul(16)?, rows.checked_mul(16 * fields)?);
    let (across, down) = chroma_unit(chroma_format);
    let mut sequence = Sequence {
        profile: profile_name(profile, is_intra),
        size: Some(cropped(bits, coded, (across, down * fields))?),
        bit_depth: Some(bit_depth),
        interlaced,
        ..Sequence::default()
    };
    if bits.flag() == Some(true) {
        sequence.read_usability(bits);
    }
    Some(sequence)
}

fn skip_scaling_lists(bits: &mut Bits<'_>, lists: u32) -> Option<()> {
    for list in 0..lists {
        if !bits.flag()? {
            continue;
        }
        let mut scale = 8i64;
        for _ in 0..if list < 6 { 16 } else { 64 } {
            let code = i64::from(bits.golomb()?);
            scale = (scale + if code % 2 == 1 { (code + 1) / 2 } else { -code / 2 }) & 0xFF;
            if scale == 0 {
                break;
            }
        }
    }
    Some(())
}

fn skip_picture_order(bits: &mut Bits<'_>) -> Option<()> {
    bits.skip_golombs(1)?; // frame number length
    match bits.golomb()? {
        0 => bits.skip_golombs(1)?,
        1 => {
            bits.skip(1);
            bits.skip_golombs(2)?;
            let cycle = bits.golomb()?;
            bits.skip_golombs(cycle)?;
        }
        _ => {}
    }
    bits.skip_golombs(1)?; // reference frames
    bits.skip(1);
    Some(())
}

fn profile_name(profile: u32, is_intra: bool) -> Option<&'static str> {
    Some(match profile {
        66 => "Baseline",
        77 => "Main",
        100 => "High",
        110 if is_intra => "High 10 Intra",
        110 => "High 10",
        122 if is_intra => "High 4:2:2 Intra",
        122 => "High 4:2:2",
        244 => "High 4:4:4",
        _ => return None,
    })
}
