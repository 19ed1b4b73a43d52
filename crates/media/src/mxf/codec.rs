//! The codec that a picture descriptor names, by the labels of SMPTE RP 224.

use super::frames::{FrameHeader, dv, h264, jpeg2000, mpeg2, prores, vc3};
use super::klv::after;
use super::sets::Set;

const RGBA_DESCRIPTOR: u8 = 0x29;
pub(super) const ESSENCE_CONTAINER: u16 = 0x3004;
const PICTURE_CODING: u16 = 0x3201;

const COMPRESSED: [u8; 4] = [0x04, 0x01, 0x02, 0x02];
const AVID_DNXHD: [u8; 6] = [0x0E, 0x04, 0x02, 0x01, 0x02, 0x04];
/// What follows this names the mapping of a codec into the generic container.
pub(super) const MAPPING: [u8; 5] = [0x0D, 0x01, 0x03, 0x01, 0x02];
/// Avid names this container whatever the essence is.
pub(super) const AVID_CONTAINER: [u8; 8] = [0x4B, 0x46, 0x41, 0x41, 0x00, 0x0D, 0x4D, 0x4F];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Codec {
    Aces,
    Dv,
    Ffv1,
    H264,
    Jpeg2000,
    Mpeg2,
    ProRes(u8),
    Uncompressed,
    Vc3,
}

impl Codec {
    pub(super) fn of(descriptor: &Set) -> Option<Self> {
        let container = descriptor.label(ESSENCE_CONTAINER).unwrap_or_default();
        let Some(coding) = descriptor.label(PICTURE_CODING) else {
            let is_rgb = descriptor.class() == RGBA_DESCRIPTOR;
            return match after(&container, &MAPPING) {
                Some([0x01, ..] | [0x04, 0x60..=0x6F, _]) => Some(Self::Mpeg2),
                Some([0x02, ..]) => Some(Self::Dv),
                Some([0x05, ..]) if is_rgb => Some(Self::Uncompressed),
                Some([0x0C, ..]) => Some(Self::Jpeg2000),
                Some([0x10, ..]) => Some(Self::H264),
                Some([0x11, ..]) => Some(Self::Vc3),
                _ => (is_rgb && container.ends_with(&AVID_CONTAINER)).then_some(Self::Uncompressed),
            };
        };
        match after(&coding, &COMPRESSED) {
            Some([0x01, 0x01..=0x0F, ..]) => Some(Self::Mpeg2),
            Some([0x01, 0x30..=0x3F, ..]) => Some(Self::H264),
            Some([0x02, ..]) => Some(Self::Dv),
            Some([0x03, 0x01, ..]) => Some(Self::Jpeg2000),
            Some([0x03, 0x02, ..] | [0x71, ..]) => Some(Self::Vc3),
            Some([0x03, 0x04, ..]) => Some(Self::Aces),
            Some(&[0x03, 0x06, flavour, _]) => Some(Self::ProRes(flavour)),
            Some([0x03, 0x09, ..]) => Some(Self::Ffv1),
            _ => after(&coding, &AVID_DNXHD).map(|_| Self::Vc3),
        }
    }

    /// FFmpeg's, where it has one.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Aces => "aces",
            Self::Dv => "dvvideo",
            Self::Ffv1 => "ffv1",
            Self::H264 => "h264",
            Self::Jpeg2000 => "jpeg2000",
            Self::Mpeg2 => "mpeg2video",
            Self::ProRes(_) => "prores",
            Self::Uncompressed => "rawvideo",
            Self::Vc3 => "dnxhd",
        }
    }

    /// Whether the descriptor says all that there is to know.
    pub(super) fn needs_no_frame(self) -> bool {
        matches!(self, Self::Aces | Self::Uncompressed)
    }

    pub(super) fn read_frame(self, frame: &[u8]) -> Option<FrameHeader> {
        match self {
            Self::Dv => dv::read(frame),
            Self::H264 => h264::read(frame),
            Self::Jpeg2000 => jpeg2000::read(frame),
            Self::Mpeg2 => mpeg2::read(frame),
            Self::ProRes(flavour) => prores::read(frame, flavour),
            Self::Vc3 => vc3::read(frame),
            Self::Aces | Self::Ffv1 | Self::Uncompressed => None,
        }
    }
}
