//! An encoder for test fixtures and demonstration footage. It is not meant for real pictures.

use std::f32::consts::{PI, SQRT_2};

use super::codes::{self, Code, SCAN};
use super::header::{Curve, DEFAULT_CURVE, HAS_CURVE, HAS_WEIGHTS, tile_blocks};
use super::{CELL_PX, string_sites};
use crate::{Colour, Error, Geometry, Result};

/// How to code a frame.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    /// The frame's size and layout.
    pub geometry: Geometry,
    /// Its colour values. The format fixes black at 256 and green's factor at 1.
    pub colour: Colour,
    /// The quantiser scale: larger is coarser.
    pub quantiser: u8,
    /// The widest tile has two to this power blocks, from 0 to 4.
    pub widest_tile_log2: u32,
    /// Quantisation weights, row by row.
    pub weights: Option<[u8; 64]>,
    /// Rising points of a curve.
    pub curve: Option<[u16; 8]>,
    /// Whether strings end at their last coefficient, which FFmpeg 9.0 misreads.
    pub ends_early: bool,
}

/// Codes a mosaic of linear samples, given row by row.
pub fn encode(mosaic: &[u16], encoding: &Encoding) -> Result<Vec<u8>> {
    let Geometry { width, height, pattern, .. } = encoding.geometry;
    let curve = Curve::through(encoding.curve.unwrap_or(DEFAULT_CURVE));
    // Padding repeats the last cell, so that it keeps the Bayer phase.
    let inside = |at: usize, side: usize| at.min(side - 2 + at % 2);
    let code_at = |y, x| code_value(&curve, mosaic[inside(y, height) * width + inside(x, width)]);
    let size_of = |bytes: &[u8]| match u16::try_from(bytes.len()) {
        Ok(size) => Ok(size.to_be_bytes()),
        Err(_) => Err(Error::Malformed("a tile is over 64 KiB; raise the quantiser")),
    };

    let basis = forward_basis();
    let (mut frame, mut tiles) = (header(encoding), Vec::new());
    for top in (0..height).step_by(CELL_PX) {
        let mut left = 0;
        for blocks in tile_blocks(width, encoding.widest_tile_log2) {
            let strings = string_sites(pattern).map(|(row, column)| {
                let mut coefficients = vec![0; 64 * blocks];
                for block in 0..blocks {
                    let left = left + block * CELL_PX + column;
                    let spectrum = forward(&basis, |y, x| code_at(top + row + 2 * y, left + 2 * x));
                    for (at, value) in spectrum.as_flattened().iter().enumerate() {
                        let weight = encoding.weights.map_or(1, |weights| weights[at]);
                        let step = f32::from(weight) * f32::from(encoding.quantiser);
                        coefficients[SCAN[at / 8][at % 8] * blocks + block] =
                            (value / step).round() as i32;
                    }
                }
                write_string(&coefficients, blocks, encoding.ends_early)
            });
            let mut tile = vec![8 << 3, encoding.quantiser];
            for string in &strings[..3] {
                tile.extend(size_of(string)?);
            }
            tile.extend(strings.concat());
            frame.extend(size_of(&tile)?);
            tiles.append(&mut tile);
            left += blocks * CELL_PX;
        }
    }
    frame.append(&mut tiles);
    let size = u32::try_from(frame.len()).map_err(|_| Error::OverLimit)?;
    frame[..4].copy_from_slice(&size.to_be_bytes());
    Ok(frame)
}

fn header(encoding: &Encoding) -> Vec<u8> {
    let Encoding { geometry, colour, weights, curve, .. } = encoding;
    let mut optional = Vec::from_iter(weights.iter().flatten().copied());
    optional.extend(curve.iter().flatten().flat_map(|point| point.to_be_bytes()));
    let flags = weights.map_or(0, |_| HAS_WEIGHTS)
        | curve.map_or(0, |_| HAS_CURVE)
        | (encoding.widest_tile_log2 as u16) << 1;
    let words = |words: [usize; 2]| words.map(|word| (word as u16).to_be_bytes()).concat();
    let mut floats = vec![colour.white_balance[0], colour.white_balance[2]];
    floats.extend(colour.to_xyz.as_flattened().iter().chain([&colour.gain]));
    [
        &b"\0\0\0\0prrf"[..],
        &words([72 + optional.len(), usize::from(curve.is_some())]),
        b"test",
        &words([geometry.width, geometry.height]),
        &geometry.crop.map(|margin| margin as u8),
        &words([geometry.pattern as usize, colour.range as usize]),
        &floats.iter().flat_map(|float| float.to_be_bytes()).collect::<Vec<_>>(),
        &words([5600, flags.into()]),
        &optional,
    ]
    .concat()
}

/// The inverse of the curve, less the half scale that the transform adds back.
fn code_value(curve: &Curve, sample: u16) -> f32 {
    let segment = curve.starts[1..].partition_point(|&start| start <= sample.into());
    let along = (i32::from(sample) - curve.starts[segment]) as f32 / curve.rises[segment] as f32;
    (segment as f32 + along.max(0.0)) * 8192.0 - 32_768.0
}

fn forward_basis() -> [[f32; 8]; 8] {
    std::array::from_fn(|frequency| {
        let scale = if frequency == 0 { 1.0 } else { SQRT_2 } / 8.0;
        std::array::from_fn(|at| scale * (((2 * at + 1) * frequency) as f32 * PI / 16.0).cos())
    })
}

fn forward(basis: &[[f32; 8]; 8], sample: impl Fn(usize, usize) -> f32) -> [[f32; 8]; 8] {
    let transform = |values: [f32; 8]| -> [f32; 8] {
        basis.map(|wave| wave.iter().zip(values).map(|(weight, value)| weight * value).sum())
    };
    let columns: [_; 8] = std::array::from_fn(|x| transform(std::array::from_fn(|y| sample(y, x))));
    std::array::from_fn(|y| transform(columns.map(|column| column[y])))
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl Writer {
    fn bits(&mut self, (bits, length): (u32, u32)) {
        self.pending = (self.pending << length) | u64::from(bits);
        self.pending_bits += length;
        while self.pending_bits >= 8 {
            self.pending_bits -= 8;
            self.bytes.push((self.pending >> self.pending_bits) as u8);
        }
    }

    fn coefficient(&mut self, code: &mut Code, value: i32) {
        self.bits(code.write(value.unsigned_abs() - 1));
        self.bits((u32::from(value < 0), 1));
        *code = codes::level_after(value.unsigned_abs() - 1);
    }
}

pub(super) fn write_string(coefficients: &[i32], blocks: usize, ends_early: bool) -> Vec<u8> {
    let mut writer = Writer::default();
    let (dc, mut ac) = coefficients.split_at(blocks);
    let (mut previous, mut reference_sign, mut code) = (0, 1, codes::FIRST_DC);
    for (block, &term) in dc.iter().enumerate() {
        let step = term - std::mem::replace(&mut previous, term);
        writer.bits(code.write(2 * step.unsigned_abs() - u32::from(step * reference_sign < 0)));
        reference_sign = if block > 0 && step < 0 { -1 } else { 1 };
        code = if block == 0 { codes::SECOND_DC } else { codes::dc_after(step.unsigned_abs()) };
    }

    let (mut level_code, mut gap_code) = (codes::FIRST_LEVEL, codes::FIRST_GAP);
    let mut count_code = codes::FIRST_COUNT;
    let is_over = |rest: &[i32]| rest.iter().all(|&value| ends_early && value == 0);
    while !is_over(ac) {
        let (run, rest) = ac.split_at(ac.iter().take_while(|&&value| value != 0).count());
        writer.bits(count_code.write(run.len() as u32));
        run.iter().for_each(|&value| writer.coefficient(&mut level_code, value));
        if is_over(rest) {
            break;
        }
        let zeros = rest.iter().take_while(|&&value| value == 0).count();
        writer.bits(gap_code.write(zeros as u32 - 1));
        gap_code = codes::gap_after(zeros as u32 - 1);
        let Some((&value, rest)) = rest[zeros..].split_first() else { break };
        writer.coefficient(&mut level_code, value);
        (count_code, ac) = (codes::count_after(value.unsigned_abs() - 1), rest);
    }
    writer.bits((0, 7));
    writer.bytes
}
