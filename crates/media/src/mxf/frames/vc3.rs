//! The header of a DNxHD or DNxHR frame (SMPTE ST 2019-1).

use super::{FrameHeader, first_field};
use crate::Colour;
use crate::bytes::{array_at, u16_at, u32_at};

pub(in crate::mxf) fn read(frame: &[u8]) -> Option<FrameHeader> {
    let [0, 0, _, _, 1..=3, fields] = array_at(frame, 0)? else { return None };
    let (lines, width) = (u32::from(u16_at(frame, 0x18)?), u32::from(u16_at(frame, 0x1A)?));
    let bit_depth = match frame.get(0x21)? >> 5 {
        1 => 8,
        2 => 10,
        3 => 12,
        _ => return None,
    };
    // Thin rasters may state the width at which they are shown.
    let (profile, width) = match u32_at(frame, 0x28)? {
        1244 | 1259 | 1260 => ("DNXHD", 1440),
        1258 => ("DNXHD", 960),
        1270 => ("DNXHR 444", width),
        1271 => ("DNXHR HQX", width),
        1272 => ("DNXHR HQ", width),
        1273 => ("DNXHR SQ", width),
        1274 => ("DNXHR LB", width),
        _ => ("DNXHD", width),
    };
    let matrix = match frame.get(0x2C)? >> 1 & 3 {
        0 => Some(1),
        1 => Some(9),
        _ => None,
    };
    // Writers differ on whether a field's header counts its own lines or the frame's.
    let has_fields = fields & 2 != 0;
    let is_one_field = has_fields && lines.div_ceil(16) == u32::from(u16_at(frame, 0x16C)?);
    Some(FrameHeader {
        profile: Some(profile),
        size: (width, if is_one_field { 2 * lines } else { lines }),
        bit_depth: Some(bit_depth),
        field_order: has_fields.then(|| first_field(fields & 1 == 0)),
        pixel_aspect: None,
        colour: Colour { matrix, ..Colour::default() },
    })
}
