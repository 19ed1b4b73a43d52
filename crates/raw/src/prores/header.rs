//! The frame header.

use super::CELL_PX;
use crate::{Colour, Error, Geometry, MAX_PIXELS, Pattern, Result};

pub(super) const FIXED_BYTES: usize = 80;
pub(super) const HAS_WEIGHTS: u16 = 1;
pub(super) const HAS_CURVE: u16 = 1 << 4;
pub(super) const BLACK: f32 = 256.0;
pub(super) const DEFAULT_CURVE: [u16; 8] = [0, 512, 1024, 2048, 4096, 8192, 16384, 32768];

const CUT_SHORT: Error = Error::Malformed("its header is cut short");

pub(super) struct Header {
    pub(super) frame_bytes: usize,
    pub(super) tile_table_at: usize,
    pub(super) geometry: Geometry,
    pub(super) colour: Colour,
    widest_tile_log2: u32,
    /// Quantisation weights, row by row.
    pub(super) weights: [u8; 64],
    pub(super) curve: Curve,
}

fn word(fixed: &[u8; FIXED_BYTES], at: usize) -> u16 {
    u16::from_be_bytes([fixed[at], fixed[at + 1]])
}

pub(super) fn geometry(bytes: &[u8]) -> Result<Geometry> {
    let fixed = bytes.first_chunk().ok_or(CUT_SHORT)?;
    let (width, height) = (usize::from(word(fixed, 16)), usize::from(word(fixed, 18)));
    let crop = [20, 21, 22, 23].map(|at| usize::from(fixed[at]));
    if &fixed[4..8] != b"prrf" {
        return Err(Error::Malformed("it does not start as a ProRes RAW frame does"));
    }
    if fixed[11] > 1 {
        return Err(Error::Unsupported(format!("ProRes RAW version {}", fixed[11])));
    }
    if width % 2 + height % 2 != 0 || crop[0] + crop[1] >= width || crop[2] + crop[3] >= height {
        return Err(Error::Malformed("its size is odd, or smaller than its margins"));
    }
    if width * height > MAX_PIXELS {
        return Err(Error::OverLimit);
    }
    Ok(Geometry { width, height, crop, pattern: Pattern::ALL[usize::from(fixed[25] & 3)] })
}

impl Header {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let geometry = geometry(bytes)?;
        let fixed = bytes.first_chunk().ok_or(CUT_SHORT)?;
        let long = |at| (u32::from(word(fixed, at)) << 16) | u32::from(word(fixed, at + 2));
        let float = |at| f32::from_bits(long(at));
        let (frame_bytes, flags) = (long(0) as usize, word(fixed, 78));
        if frame_bytes > bytes.len() {
            return Err(Error::Malformed("it is shorter than it says"));
        }
        let widest_tile_log2 = u32::from((flags >> 1) & 7);
        if widest_tile_log2 > 4 {
            return Err(Error::Malformed("its tiles are wider than 16 blocks"));
        }

        let tile_table_at = 8 + usize::from(word(fixed, 8));
        let mut optional = bytes.get(FIXED_BYTES..tile_table_at).ok_or(CUT_SHORT)?;
        let (mut weights, mut points) = (&[1; 64], DEFAULT_CURVE);
        if flags & HAS_WEIGHTS != 0 {
            (weights, optional) = optional.split_first_chunk().ok_or(CUT_SHORT)?;
        }
        if flags & HAS_CURVE != 0 {
            points = optional.as_chunks().0.first_chunk().ok_or(CUT_SHORT)?.map(u16::from_be_bytes);
        }
        let colour = Colour {
            black: BLACK,
            range: word(fixed, 26).into(),
            white_balance: [float(28), 1.0, float(32)],
            to_xyz: [36, 48, 60].map(|row| [0, 4, 8].map(|column| float(row + column))),
            gain: float(72),
        };
        let (weights, curve) = (*weights, Curve::through(points));
        Ok(Self { frame_bytes, tile_table_at, geometry, colour, widest_tile_log2, weights, curve })
    }

    pub(super) fn tile_blocks(&self) -> impl Iterator<Item = usize> + use<> {
        tile_blocks(self.geometry.width, self.widest_tile_log2)
    }
}

/// The blocks in each tile of a band: as many of the widest as fit, then ever narrower ones.
pub(super) fn tile_blocks(width: usize, widest_log2: u32) -> impl Iterator<Item = usize> {
    let blocks = width.div_ceil(CELL_PX);
    let narrower =
        (0..widest_log2).rev().map(|bit| 1 << bit).filter(move |size| blocks & size != 0);
    std::iter::repeat_n(1 << widest_log2, blocks >> widest_log2).chain(narrower)
}

/// Eight straight segments from code values to linear samples.
#[derive(Clone, Copy)]
pub(super) struct Curve {
    pub(super) starts: [i32; 8],
    pub(super) rises: [i32; 8],
}

impl Curve {
    pub(super) fn through(points: [u16; 8]) -> Self {
        let starts = points.map(i32::from);
        let rises = std::array::from_fn(|at| starts.get(at + 1).unwrap_or(&65_536) - starts[at]);
        Self { starts, rises }
    }

    pub(super) fn linear(&self, code: u16) -> u16 {
        let (segment, along) = (usize::from(code >> 13), i32::from(code & 8191));
        (self.starts[segment] + ((self.rises[segment] * along + 4096) >> 13)).clamp(0, 65_535)
            as u16
    }
}
