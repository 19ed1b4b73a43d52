//! The packs that describe a DV frame (IEC 61834, SMPTE ST 314 and ST 370).

use super::{FrameHeader, first_field};
use crate::bytes::array_at;

/// The tenth pack of the last block of auxiliary video data, in the first sequence of 80-byte blocks.
const SOURCE_PACK_AT: usize = 5 * 80 + 3 + 9 * 5;
const SOURCE: u8 = 0x60;
const SOURCE_CONTROL: u8 = 0x61;

pub(in crate::mxf) fn read(frame: &[u8]) -> Option<FrameHeader> {
    let is_50_hz = frame.get(3)? & 0x80 != 0;
    let [SOURCE, _, _, signal, _, SOURCE_CONTROL, _, _, fields] = array_at(frame, SOURCE_PACK_AT)?
    else {
        return None;
    };
    // Field 1 is the lower in standard definition, and the upper in HD.
    let is_field_one_first = fields & 0x40 != 0;
    let (size, is_top) = match signal & 0x1F {
        0 | 4 => ((720, if is_50_hz { 576 } else { 480 }), Some(!is_field_one_first)),
        0x14 => ((if is_50_hz { 1440 } else { 1280 }, 1080), Some(is_field_one_first)),
        0x18 => ((960, 720), None),
        _ => return None,
    };
    let field_order = is_top.map(first_field);
    Some(FrameHeader { size, bit_depth: Some(8), field_order, ..FrameHeader::default() })
}
