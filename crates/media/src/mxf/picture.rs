//! A picture track, from its descriptor (ST 377-1, annex G) and its first frame.

use super::codec::Codec;
use super::colour::{COMPONENT_DEPTH, colour};
use super::frames::FrameHeader;
use super::sets::Set;
use super::streams::{STORED_WIDTH, Stream};
use crate::bytes::u32_at;
use crate::error::within;
use crate::limits::MAX_SIDE_PX;
use crate::{FieldOrder, Rate, Ratio, Result, StreamId, Video};

const STORED_HEIGHT: u16 = 0x3202;
const DISPLAY_HEIGHT: u16 = 0x3208;
const DISPLAY_WIDTH: u16 = 0x3209;
const FRAME_LAYOUT: u16 = 0x320C;
const VIDEO_LINE_MAP: u16 = 0x320D;
const ASPECT_RATIO: u16 = 0x320E;
const FIELD_DOMINANCE: u16 = 0x3212;
const PIXEL_LAYOUT: u16 = 0x3401;

const SEPARATE_FIELDS: u8 = 1;
const MIXED_FIELDS: u8 = 3;
const SEGMENTED_FRAME: u8 = 4;

/// Describes all but its length. `frame` is the header of its first, if that could be read.
pub(super) fn describe(
    stream: &Stream<'_>,
    codec: Option<Codec>,
    frame: Option<FrameHeader>,
) -> Result<Video> {
    let descriptor = stream.descriptor;
    let frame = frame.unwrap_or_else(|| FrameHeader {
        size: stated_size(descriptor, codec),
        bit_depth: stated_depth(descriptor),
        ..FrameHeader::default()
    });
    let (width, height) = frame.size;
    within(width.max(height).into(), MAX_SIDE_PX.into(), "pixels on a side")?;
    let stated_aspect = descriptor.ratio(ASPECT_RATIO).and_then(|shape| {
        let (across, down) = (u64::from(shape.numerator()), u64::from(shape.denominator()));
        Ratio::new(across * u64::from(height), down * u64::from(width))
    });
    Ok(Video {
        stream: StreamId::Index(stream.index),
        codec: codec.map_or("unknown", Codec::name).into(),
        profile: frame.profile.map(Into::into),
        width,
        height,
        pixel_aspect: stated_aspect.or(frame.pixel_aspect).unwrap_or(Ratio::ONE),
        rate: stream.rate.map(Rate::tidied),
        field_order: match descriptor.u8(FRAME_LAYOUT) {
            Some(SEPARATE_FIELDS | MIXED_FIELDS) => {
                frame.field_order.unwrap_or_else(|| stated_field_order(descriptor))
            }
            _ => FieldOrder::Progressive,
        },
        bit_depth: frame.bit_depth,
        colour: colour(descriptor, frame.colour),
        ..Video::default()
    })
}

/// A compressed picture's stored size is rounded up to whole blocks, which a decoder crops away.
fn stated_size(descriptor: &Set, codec: Option<Codec>) -> (u32, u32) {
    let size = |width, height| descriptor.u32(width).zip(descriptor.u32(height));
    let shown = size(DISPLAY_WIDTH, DISPLAY_HEIGHT)
        .filter(|&(width, height)| width > 0 && height > 0 && codec != Some(Codec::Uncompressed));
    let (width, height) = shown.or(size(STORED_WIDTH, STORED_HEIGHT)).unwrap_or_default();
    match descriptor.u8(FRAME_LAYOUT) {
        Some(SEPARATE_FIELDS | SEGMENTED_FRAME) => (width, height.saturating_mul(2)),
        _ => (width, height),
    }
}

fn stated_depth(descriptor: &Set) -> Option<u8> {
    const HALF_FLOAT: u32 = 253;
    const FLOAT: u32 = 254;
    let first_component = || descriptor.get(PIXEL_LAYOUT)?.get(1).copied().map(u32::from);
    match descriptor.u32(COMPONENT_DEPTH).or_else(first_component)? {
        bits @ 1..=32 => Some(bits as u8),
        HALF_FLOAT => Some(16),
        FLOAT => Some(32),
        _ => None,
    }
}

/// The line map has each field's first line. Where one is odd and one even, field 1 is the upper.
fn stated_field_order(descriptor: &Set) -> FieldOrder {
    let line = |at| u32_at(descriptor.get(VIDEO_LINE_MAP)?, at).filter(|&line| line > 0);
    let is_one_upper = line(8).zip(line(12)).is_none_or(|(one, two)| one % 2 != two % 2);
    let is_one_first = descriptor.u8(FIELD_DOMINANCE) != Some(2);
    if is_one_upper == is_one_first { FieldOrder::TopFirst } else { FieldOrder::BottomFirst }
}
