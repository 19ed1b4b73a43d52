//! The header of a ProRes frame (SMPTE RDD 36). Only the container names the profile.

use super::{FrameHeader, first_field};
use crate::Colour;
use crate::bytes::{array_at, u16_at};

/// `flavour` ends the label of its codec (RDD 44).
pub(in crate::mxf) fn read(frame: &[u8], flavour: u8) -> Option<FrameHeader> {
    let header = frame.get(4..)?.strip_prefix(b"icpf")?;
    let (profile, bit_depth) = match flavour {
        1 => ("Proxy", 10),
        2 => ("LT", 10),
        3 => ("Standard", 10),
        4 => ("HQ", 10),
        5 => ("4444", 12),
        6 => ("XQ", 12),
        _ => return None,
    };
    let scan = header.get(12)? >> 2 & 3;
    Some(FrameHeader {
        profile: Some(profile),
        size: (u16_at(header, 8)?.into(), u16_at(header, 10)?.into()),
        bit_depth: Some(bit_depth),
        field_order: (scan != 0).then(|| first_field(scan == 1)),
        pixel_aspect: None,
        colour: Colour::from_codes(array_at(header, 14)?.map(u32::from), false),
    })
}
