//! What a codec's configuration record says about the stream.

pub(crate) mod audio;
pub(crate) mod h264;
pub(crate) mod hevc;

use crate::bytes::Bits;
use crate::{Colour, Ratio};

/// The facts of a sequence parameter set. The container's own boxes take precedence.
#[derive(Debug, Default)]
pub(crate) struct Sequence {
    pub(crate) profile: Option<&'static str>,
    pub(crate) size: Option<(u32, u32)>,
    pub(crate) bit_depth: Option<u8>,
    pub(crate) interlaced: bool,
    pub(crate) pixel_aspect: Option<Ratio>,
    pub(crate) colour: Colour,
}

impl Sequence {
    /// The start of the video usability information, which H.264 and HEVC share (annex E of each).
    fn read_usability(&mut self, bits: &mut Bits<'_>) -> Option<()> {
        #[rustfmt::skip]
        const ASPECTS: [(u32, u32); 17] = [
            (0, 0), (1, 1), (12, 11), (10, 11), (16, 11), (40, 33), (24, 11), (20, 11), (32, 11),
            (80, 33), (18, 11), (15, 11), (64, 33), (160, 99), (4, 3), (3, 2), (2, 1),
        ];
        if bits.flag()? {
            let (width, height) = match bits.read(8)? {
                255 => (bits.read(16)?, bits.read(16)?),
                index => ASPECTS.get(index as usize).copied().unwrap_or_default(),
            };
            self.pixel_aspect = Ratio::new(width.into(), height.into());
        }
        if bits.flag()? {
            bits.skip(1); // overscan
        }
        if bits.flag()? {
            bits.skip(3); // video format
            self.colour.full_range = bits.flag()?;
            if bits.flag()? {
                let codes = [bits.read(8)?, bits.read(8)?, bits.read(8)?];
                self.colour = Colour::from_codes(codes, self.colour.full_range);
            }
        }
        Some(())
    }
}

/// A coded size less its cropping window, whose margins count in `unit` pixels.
fn cropped(bits: &mut Bits<'_>, size: (u32, u32), unit: (u32, u32)) -> Option<(u32, u32)> {
    if !bits.flag()? {
        return Some(size);
    }
    let mut crop = |side: u32, unit: u32| {
        side.checked_sub(bits.golomb()?.checked_add(bits.golomb()?)?.checked_mul(unit)?)
    };
    Some((crop(size.0, unit.0)?, crop(size.1, unit.1)?))
}

/// Luma samples to a chroma sample, across and down.
fn chroma_unit(chroma_format: u32) -> (u32, u32) {
    match chroma_format {
        1 => (2, 2),
        2 => (2, 1),
        _ => (1, 1),
    }
}

/// Removes the 3 that follows each pair of zeros in a NAL unit.
pub(crate) fn unescape(unit: &[u8]) -> Vec<u8> {
    let is_escape = |at: usize| at >= 2 && unit[at - 2..=at] == [0, 0, 3];
    (0..unit.len()).filter(|&at| !is_escape(at)).map(|at| unit[at]).collect()
}

/// An `av1C` record.
pub(crate) fn av1(record: &[u8]) -> Option<Sequence> {
    let bit_depth = match record.get(2)? & 0x60 {
        0x60 => 12,
        0x40 => 10,
        _ => 8,
    };
    Some(Sequence { bit_depth: Some(bit_depth), ..Sequence::default() })
}

/// A `vpcC` record.
pub(crate) fn vp9(record: &[u8]) -> Option<Sequence> {
    let [layout, primaries, transfer, matrix] = crate::bytes::array_at(record, 6)?;
    let colour = Colour::from_codes([primaries, transfer, matrix].map(u32::from), layout & 1 == 1);
    Some(Sequence { bit_depth: Some(layout >> 4), colour, ..Sequence::default() })
}
