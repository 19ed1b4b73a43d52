//! Decodes a run of bands: a few tiles at a time, so that coefficients never leave the cache.

use std::cell::Cell;
use std::ops::Range;

use super::entropy::Batch;
use super::transform::transform_blocks;
use super::{CELL_PX, MAX_BLOCKS, ProResFrame, plain, string_sites};
use crate::simd::{Lanes, Task};
use crate::{Detail, Frame, Result};

thread_local! {
    /// Kept between units, as fresh pages would cost more than a small picture does.
    static BATCH: Cell<Option<Batch>> = const { Cell::new(None) };
}

pub(super) struct Bands<'a> {
    pub(super) frame: &'a ProResFrame,
    pub(super) bands: Range<usize>,
    pub(super) detail: Detail,
    pub(super) out: &'a mut [u16],
}

impl Task for Bands<'_> {
    type Output = Result<()>;

    fn plain(self) -> Result<()> {
        let Self { frame, bands, detail, out } = self;
        let side = (CELL_PX / detail.divisor()).min(8);
        let stride = frame.band_size().1 / detail.divisor();
        let sites = string_sites(frame.header.geometry.pattern);
        let strings = frame.strings_for(detail);
        let mut coefficients = [0; 64 * MAX_BLOCKS];
        for (out, band) in out.chunks_exact_mut(out.len() / bands.len()).zip(bands) {
            for tile in frame.tiles(band) {
                let tile = tile?;
                let coefficients = &mut coefficients[..side * side * tile.blocks];
                for (channel, &string) in strings.iter().enumerate() {
                    plain::read_string(tile.strings[string], tile.blocks, coefficients)?;
                    let place = |y: usize, x: usize| match (detail, sites[string]) {
                        (Detail::Full, (row, column)) => (2 * y + row) * stride + 2 * x + column,
                        _ => (3 * y + channel) * stride + x,
                    };
                    for block in 0..tile.blocks {
                        let coded = |scan: usize| coefficients[scan * tile.blocks + block];
                        let samples =
                            plain::transform_block(&frame.header, tile.quantiser, side, coded);
                        for (y, x) in (0..side * side).map(|at| (at / side, at % side)) {
                            out[place(y, (tile.first_block + block) * side + x)] = samples[y][x];
                        }
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn fast<L: Lanes>(self) -> Result<()> {
        match self.detail {
            Detail::Full | Detail::Half => self.decode::<L, 8>(),
            Detail::Quarter => self.decode::<L, 4>(),
            Detail::Eighth => self.decode::<L, 2>(),
            Detail::Sixteenth => self.decode::<L, 1>(),
        }
    }
}

impl Bands<'_> {
    #[inline(always)]
    fn decode<L: Lanes, const SIDE: usize>(self) -> Result<()> {
        let Self { frame, bands, detail, out } = self;
        let stride = frame.band_size().1 / detail.divisor();
        let strings = &frame.strings_for(detail)[..];
        let mut batch = BATCH.take().unwrap_or_else(Batch::new);
        let (mut planes, mut queued) = ([[[0; 64]; 8]; 4], Vec::new());
        for (out, band) in out.chunks_exact_mut(out.len() / bands.len()).zip(bands) {
            let mut tiles = frame.tiles(band).peekable();
            while tiles.peek().is_some() {
                batch.clear();
                while batch.has_room(SIDE * SIDE * MAX_BLOCKS)
                    && let Some(tile) = tiles.next()
                {
                    let (tile, mut firsts) = (tile?, [0; 4]);
                    let wanted = SIDE * SIDE * tile.blocks;
                    for (first, &string) in firsts.iter_mut().zip(strings) {
                        *first = batch.add(tile.strings[string], tile.blocks, wanted)?;
                    }
                    queued.push((tile, firsts));
                }
                batch.read()?;
                for (tile, firsts) in queued.drain(..) {
                    for block in (0..tile.blocks).step_by(8) {
                        for (first, plane) in firsts.iter().zip(&mut planes).take(strings.len()) {
                            let coded = batch.coefficients(first + block);
                            transform_blocks::<L, SIDE>(&frame.header, &tile, coded, plane);
                        }
                        let left = (tile.first_block + block) * SIDE;
                        let width = tile.blocks.min(8) * SIDE;
                        if SIDE == 8 && detail == Detail::Full {
                            weave_mosaic(&planes, width, &mut out[2 * left..], stride);
                        } else {
                            copy_rgb::<SIDE>(&planes, width, &mut out[left..], stride);
                        }
                    }
                }
            }
        }
        BATCH.set(Some(batch));
        Ok(())
    }
}

/// Rows of up to eight blocks, for each plane.
type Planes = [[[u16; 64]; 8]; 4];

#[inline(always)]
fn weave_mosaic(planes: &Planes, width: usize, out: &mut [u16], stride: usize) {
    for (y, out) in out.chunks_mut(stride).enumerate() {
        let (left, right) = (&planes[y % 2 * 2][y / 2], &planes[y % 2 * 2 + 1][y / 2]);
        for ((out, &left), &right) in
            out[..2 * width].as_chunks_mut().0.iter_mut().zip(left).zip(right)
        {
            *out = [left, right];
        }
    }
}

#[inline(always)]
fn copy_rgb<const SIDE: usize>(planes: &Planes, width: usize, out: &mut [u16], stride: usize) {
    for (row, out) in out.chunks_mut(stride).enumerate() {
        let samples = &planes[row % 3][row / 3];
        // With a fixed length the copy is a few vector moves and not a call.
        if width == 8 * SIDE {
            out[..8 * SIDE].copy_from_slice(&samples[..8 * SIDE]);
        } else {
            out[..width].copy_from_slice(&samples[..width]);
        }
    }
}
