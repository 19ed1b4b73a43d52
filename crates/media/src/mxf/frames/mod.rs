//! What the start of a first frame says. A descriptor is a writer's account of the essence, and
//! often rounds its size up or leaves things out, so the frame has the last word on what it is.

pub(super) mod dv;
pub(super) mod h264;
pub(super) mod jpeg2000;
pub(super) mod mpeg2;
pub(super) mod prores;
pub(super) mod vc3;

use crate::{Colour, FieldOrder, Ratio};

/// The facts of a frame's header. Profiles have FFmpeg's names, as libraries have stored those.
#[derive(Debug, Default)]
pub(super) struct FrameHeader {
    pub(super) profile: Option<&'static str>,
    pub(super) size: (u32, u32),
    pub(super) bit_depth: Option<u8>,
    /// Set only if the frame has fields and says which comes first.
    pub(super) field_order: Option<FieldOrder>,
    pub(super) pixel_aspect: Option<Ratio>,
    pub(super) colour: Colour,
}

/// What follows each `00 00 01`.
fn start_codes(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let places = bytes.windows(3).enumerate().filter(|(_, code)| code == &[0, 0, 1]);
    places.map(|(at, _)| &bytes[at + 3..])
}

fn first_field(is_top: bool) -> FieldOrder {
    if is_top { FieldOrder::TopFirst } else { FieldOrder::BottomFirst }
}
