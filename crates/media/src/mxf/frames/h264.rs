//! The sequence parameter set in an H.264 byte stream (annex B).

use super::{FrameHeader, start_codes};
use crate::bytes::array_at;
use crate::codec::h264::read_parameter_set;

const SEQUENCE_PARAMETER_SET: u8 = 7;
/// With every scaling list, one is under half of this.
const MOST_SET_BYTES: usize = 2048;

pub(in crate::mxf) fn read(frame: &[u8]) -> Option<FrameHeader> {
    let is_set = |unit: &&[u8]| unit.first().is_some_and(|it| it & 0x9F == SEQUENCE_PARAMETER_SET);
    let unit = start_codes(frame).find(is_set)?;
    let sequence = read_parameter_set(&unit[..unit.len().min(MOST_SET_BYTES)])?;
    let [profile, constraints] = array_at(unit, 1)?;
    let profile = match profile {
        44 => Some("CAVLC 4:4:4"),
        66 if constraints & 0x40 != 0 => Some("Constrained Baseline"),
        88 => Some("Extended"),
        244 if constraints & 0x10 != 0 => Some("High 4:4:4 Intra"),
        244 => Some("High 4:4:4 Predictive"),
        _ => sequence.profile,
    };
    Some(FrameHeader {
        profile,
        size: sequence.size?,
        bit_depth: sequence.bit_depth,
        field_order: None,
        pixel_aspect: sequence.pixel_aspect,
        colour: sequence.colour,
    })
}
