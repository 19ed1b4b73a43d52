//! The size marker of a JPEG 2000 codestream (T.800 section A.5.1).

use super::FrameHeader;
use crate::Video;
use crate::bytes::{u16_at, u32_at};

const START_AND_SIZE: [u8; 4] = [0xFF, 0x4F, 0xFF, 0x51];

pub(in crate::mxf) fn read(frame: &[u8]) -> Option<FrameHeader> {
    // FFmpeg may put it in the boxes of a JP2 file.
    let marker = &frame[frame.windows(4).position(|it| it == START_AND_SIZE)? + 4..];
    let side = |at| u32_at(marker, at)?.checked_sub(u32_at(marker, at + 8)?);
    let profile = match u16_at(marker, 2)? {
        1 => Some("JPEG 2000 codestream restriction 0"),
        2 => Some("JPEG 2000 codestream restriction 1"),
        3 => Some("JPEG 2000 digital cinema 2K"),
        4 => Some("JPEG 2000 digital cinema 4K"),
        capabilities => Video::jpeg2000_profile(capabilities),
    };
    Some(FrameHeader {
        profile,
        size: (side(4)?, side(8)?),
        bit_depth: Some((marker.get(38)? & 0x7F) + 1),
        ..FrameHeader::default()
    })
}
