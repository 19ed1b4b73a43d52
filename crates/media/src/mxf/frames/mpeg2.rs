//! The headers before an MPEG-2 picture's first slice (H.262 section 6.2).

use super::{FrameHeader, first_field, start_codes};
use crate::bytes::Bits;
use crate::{Colour, FieldOrder, Ratio};

const SEQUENCE_HEADER: u8 = 0xB3;
const EXTENSION: u8 = 0xB5;
const SEQUENCE: u32 = 1;
const DISPLAY: u32 = 2;
const PICTURE_CODING: u32 = 8;

pub(in crate::mxf) fn read(frame: &[u8]) -> Option<FrameHeader> {
    let bodies = |code| start_codes(frame).filter_map(move |it| it.strip_prefix(&[code]));
    let extension = |id| {
        let mut each = bodies(EXTENSION).map(Bits::new);
        each.find_map(|mut bits| (bits.read(4)? == id).then_some(bits))
    };
    let mut header = Bits::new(bodies(SEQUENCE_HEADER).next()?);
    let (width, height, aspect_code) = (header.read(12)?, header.read(12)?, header.read(4)?);

    // MPEG-1 has none.
    let mut sequence = extension(SEQUENCE)?;
    sequence.skip(1);
    let profile = match sequence.read(3)? {
        0 => Some("4:2:2"),
        1 => Some("High"),
        2 => Some("Spatially Scalable"),
        3 => Some("SNR Scalable"),
        4 => Some("Main"),
        5 => Some("Simple"),
        _ => None,
    };
    sequence.skip(4 + 1 + 2); // level, progressive, chroma
    let size = (sequence.read(2)? << 12 | width, sequence.read(2)? << 12 | height);
    let shape = match aspect_code {
        2 => Some((4, 3)),
        3 => Some((16, 9)),
        4 => Some((221, 100)),
        _ => None,
    };
    Some(FrameHeader {
        profile,
        size,
        bit_depth: Some(8),
        field_order: extension(PICTURE_CODING).and_then(field_order),
        pixel_aspect: shape.and_then(|(across, down)| {
            Ratio::new(across * u64::from(size.1), down * u64::from(size.0))
        }),
        colour: extension(DISPLAY).and_then(colour).unwrap_or_default(),
    })
}

fn field_order(mut bits: Bits<'_>) -> Option<FieldOrder> {
    const TOP_FIELD: u32 = 1;
    const FRAME: u32 = 3;
    bits.skip(16 + 2); // motion ranges, DC precision
    let (structure, is_top_first) = (bits.read(2)?, bits.flag()?);
    bits.skip(7);
    let is_progressive = bits.flag()?;
    let is_top = if structure == FRAME { is_top_first } else { structure == TOP_FIELD };
    (!is_progressive).then(|| first_field(is_top))
}

fn colour(mut bits: Bits<'_>) -> Option<Colour> {
    bits.skip(3); // video format
    bits.flag().filter(|&is_described| is_described)?;
    Some(Colour::from_codes([bits.read(8)?, bits.read(8)?, bits.read(8)?], false))
}
