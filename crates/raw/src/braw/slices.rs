//! Slices to linear samples, a row of macroblocks at a time.
//!
//! A smaller picture transforms only each block's lowest frequencies. The loops are over short
//! arrays of floats, which the compiler turns into the [`Kernel`](crate::Kernel)'s vectors.

use std::f32::consts::PI;
use std::ops::Range;

use super::codes::{CHROMA_SCAN, LUMA_SCAN};
use super::entropy::CODEBOOK;
use super::header::Slice;
use super::{BLACK_CODE, BLACK_SAMPLE, BrawFrame, FLARE, SAMPLES_PER_LIGHT, SLOPE, TOE};
use crate::bits::Bits;
use crate::develop::{at_least, at_most};
use crate::simd::{Lanes, Task};
use crate::{Detail, Error, Result};

const EDGE_STRENGTH_BITS: u32 = 8;
const SLICE_PADDING_BITS: usize = 64;
/// The last slice also holds what rounds the frame up to a disk block.
const FRAME_PADDING_BITS: usize = 8 * 8192;

pub(super) struct Slices<'a> {
    pub(super) frame: &'a BrawFrame,
    pub(super) rows: Range<usize>,
    pub(super) detail: Detail,
    pub(super) out: &'a mut [u16],
}

impl Task for Slices<'_> {
    type Output = Result<()>;

    fn plain(self) -> Result<()> {
        self.at_any_size::<false>()
    }

    #[inline(always)]
    fn fast<L: Lanes>(self) -> Result<()> {
        self.at_any_size::<true>()
    }
}

/// One row of a slice's macroblocks, as rows of luma and of the two chromas.
struct Planes([Vec<f32>; 3]);

impl Slices<'_> {
    #[inline(always)]
    fn at_any_size<const TABLES: bool>(self) -> Result<()> {
        match self.detail {
            Detail::Full => self.decode::<TABLES, 8, 8, 4>(),
            Detail::Half => self.decode::<TABLES, 4, 8, 4>(),
            Detail::Quarter => self.decode::<TABLES, 2, 4, 2>(),
            _ => self.decode::<TABLES, 1, 2, 1>(),
        }
    }

    /// A luma block becomes `SIDE` pixels square, and a chroma block `WIDE` by `HIGH`.
    #[inline(always)]
    fn decode<const TABLES: bool, const SIDE: usize, const WIDE: usize, const HIGH: usize>(
        mut self,
    ) -> Result<()> {
        let (frame, book) = (self.frame, &*CODEBOOK);
        let luma = Transform::<SIDE, SIDE>::new(8, &frame.header.steps.luma);
        let chroma = Transform::<WIDE, HIGH>::new(4, &frame.header.steps.chroma);
        for (number, slice) in (1..).zip(&frame.header.slices) {
            if !self.rows.contains(&slice.rows.start) {
                continue;
            }
            let (mut bits, mut predictors) = (Bits::new(&frame.bytes[slice.bytes.clone()]), [0; 3]);
            let blocks = slice.columns.len() / 16;
            let sizes = [2 * SIDE * SIDE, WIDE * HIGH, WIDE * HIGH];
            let mut planes = Planes(sizes.map(|size| vec![0.0; size * blocks]));
            for top in slice.rows.clone().step_by(8) {
                for block in 0..blocks {
                    for half in 0..2 {
                        let levels = book.read_block::<TABLES, 64>(
                            &mut bits,
                            &mut predictors[0],
                            &LUMA_SCAN,
                        )?;
                        luma.inverse(&levels, &mut planes.0[0], 2 * block + half, 2 * blocks);
                    }
                    for (plane, predictor) in planes.0.iter_mut().zip(&mut predictors).skip(1) {
                        let levels =
                            book.read_block::<TABLES, 32>(&mut bits, predictor, &CHROMA_SCAN)?;
                        chroma.inverse(&levels, plane, block, blocks);
                    }
                    bits.skip(EDGE_STRENGTH_BITS);
                }
                self.store(&planes, slice, top);
            }
            let is_last = number == frame.header.slices.len();
            let padding = if is_last { FRAME_PADDING_BITS } else { SLICE_PADDING_BITS };
            if bits.left().is_none_or(|left| left >= padding) {
                return Err(Error::Malformed("a slice does not end where it should"));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn store(&mut self, Planes([luma, blue, red]): &Planes, slice: &Slice, top: usize) {
        let (divisor, channels) = (self.detail.divisor(), self.detail.channels());
        let (stride, len) = (self.frame.header.width / divisor, slice.columns.len() / divisor);
        let rows =
            self.out.chunks_exact_mut(channels * stride).skip((top - self.rows.start) / divisor);
        for (y, (out, luma)) in rows.zip(luma.chunks_exact(len)).enumerate() {
            let out = &mut out[slice.columns.start / divisor..];
            if self.detail == Detail::Full {
                let cells = out.as_chunks_mut().0.iter_mut().zip(luma.as_chunks::<2>().0);
                let chromas = blue[y / 2 * len / 2..].iter().zip(&red[y / 2 * len / 2..]);
                for ((out, luma), (&blue, &red)) in cells.zip(chromas) {
                    let [left, right] = [codes(luma[0], blue, red), codes(luma[1], blue, red)];
                    let pair = if y % 2 == 0 { [left[0], right[1]] } else { [left[1], right[2]] };
                    *out = [linear(pair[0]), linear(pair[1])];
                }
                continue;
            }
            let (blue, red) = (&blue[y * len..][..len], &red[y * len..][..len]);
            for channel in 0..3 {
                let out = &mut out[channel * stride..][..len];
                for x in 0..len {
                    out[x] = linear(codes(luma[x], blue[x], red[x])[channel]);
                }
            }
        }
    }
}

/// The camera's red, green and blue, before its curve is undone.
#[inline(always)]
fn codes(luma: f32, blue: f32, red: f32) -> [f32; 3] {
    let green = at_most(at_least(luma + 2048.0, 0.0), 4095.0) - 0.5 * (blue + red);
    [green + 2.0 * red, green, green + 2.0 * blue]
}

/// Below black the curve goes on as a straight line.
#[inline(always)]
fn linear(code: f32) -> u16 {
    const SLOPE_AT_BLACK: f32 = 2.0 * (BLACK_CODE - TOE) / (SLOPE * SLOPE);
    let root = (at_most(at_least(code, BLACK_CODE), 4095.0) - TOE) * (1.0 / SLOPE);
    let light = root * root - FLARE + at_most(code - BLACK_CODE, 0.0) * SLOPE_AT_BLACK;
    // Adding 2^23 rounds into the low bits, and unlike a cast it vectorises.
    (at_least(light * SAMPLES_PER_LIGHT + BLACK_SAMPLE, 0.0) + 8_388_608.0).to_bits() as u16
}

/// The orthonormal DCT of a side of `coded` samples, taken at `N` points: by frequency, then place.
pub(super) fn basis<const N: usize>(coded: usize) -> [[f32; N]; N] {
    std::array::from_fn(|frequency| {
        let weight = (if frequency == 0 { 1.0 } else { 2.0 } / coded as f32).sqrt();
        let angle = |place: usize| PI * ((2 * place + 1) * frequency) as f32 / (2 * N) as f32;
        std::array::from_fn(|place| weight * angle(place).cos())
    })
}

struct Transform<const WIDE: usize, const HIGH: usize> {
    steps: [[f32; 8]; 8],
    across: [[f32; WIDE]; WIDE],
    down: [[f32; HIGH]; HIGH],
}

impl<const WIDE: usize, const HIGH: usize> Transform<WIDE, HIGH> {
    fn new(coded_rows: usize, steps: &[[f32; 8]; 8]) -> Self {
        Self { steps: *steps, across: basis(8), down: basis(coded_rows) }
    }

    /// Writes one block of a plane that is `blocks` wide.
    #[inline(always)]
    fn inverse(&self, levels: &[i16; 64], plane: &mut [f32], block: usize, blocks: usize) {
        let mut rows = [[0.0; WIDE]; HIGH];
        for (v, row) in rows.iter_mut().enumerate() {
            let mut coefficients = [0.0; WIDE];
            for (u, coefficient) in coefficients.iter_mut().enumerate() {
                *coefficient = (f32::from(levels[8 * v + u]) * self.steps[v][u] + 0.5).floor();
            }
            *row = weighted_sum(&self.across, |u| coefficients[u]);
        }
        let pieces = plane.as_chunks_mut().0;
        for y in 0..HIGH {
            pieces[y * blocks + block] = weighted_sum(&rows, |v| self.down[v][y]);
        }
    }
}

#[inline(always)]
fn weighted_sum<const LEN: usize>(
    rows: &[[f32; LEN]],
    weight: impl Fn(usize) -> f32,
) -> [f32; LEN] {
    let mut sum = [0.0; LEN];
    for (at, row) in rows.iter().enumerate() {
        for x in 0..LEN {
            sum[x] += weight(at) * row[x];
        }
    }
    sum
}
