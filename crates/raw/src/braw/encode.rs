//! A slow, simple encoder, for fixtures and benchmarks.

use super::codes::{CHROMA_SCAN, Code, DC, END_OF_BLOCK, LUMA_SCAN, SIXTEEN_ZEROS, ac};
use super::header::*;
use super::slices::basis;
use super::{CLIP, FLARE, SLOPE, TOE};

const STRIP_PX: usize = 768;
const SLICE_ROWS: usize = 72;
const METADATA_BYTES: usize = 256;

/// Encodes a version 2 frame of the camera's own red, green and blue, which clip at 1.
///
/// The width is a multiple of 16 and the height of 8. `light` takes a column and a row.
pub fn encode(
    (width, height): (usize, usize),
    quantiser: u8,
    light: impl Fn(usize, usize) -> [f32; 3],
) -> Vec<u8> {
    let mut payload = vec![0; FIRST_SLICE_AT];
    let counts = [width.div_ceil(STRIP_PX) as u8, height.div_ceil(SLICE_ROWS) as u8];
    payload[..12].copy_from_slice(&[&b"braw\0\0\0\0\x02"[..], &[quantiser], &counts].concat());
    let matrices = (LUMA_MATRIX_AT..CHROMA_MATRIX_AT + 64).step_by(2).map(|at| (at, 33));
    let sizes = [(0x0C, width), (0x0E, height), (0x10, SLICE_ROWS), (0x20, 0x500), (0x22, 0x100)];
    let lefts = (0..width).step_by(STRIP_PX);
    let strips = (STRIP_WIDTHS_AT..).step_by(2).zip(lefts.clone().map(|x| STRIP_PX.min(width - x)));
    for (at, value) in matrices.chain(sizes).chain(strips) {
        payload[at..at + 2].copy_from_slice(&(value as u16).to_be_bytes());
    }

    let steps = Steps::read(&payload);
    let corners = lefts.flat_map(|x| (0..height).step_by(SLICE_ROWS).map(move |y| (x, y)));
    for (at, (left, top)) in (SLICE_OFFSETS_AT..).step_by(4).zip(corners) {
        let offset = payload.len() as u32;
        payload[at..at + 4].copy_from_slice(&offset.to_be_bytes());
        let mut slice = SliceWriter::default();
        for y in (top..height.min(top + SLICE_ROWS)).step_by(8) {
            for x in (left..width.min(left + STRIP_PX)).step_by(16) {
                slice.macroblock(&steps, |across, down| light(x + across, y + down));
            }
        }
        slice.bytes.resize(slice.bytes.len().next_multiple_of(8), 0);
        payload.extend(slice.bytes);
    }
    let size = payload.len() as u32;
    payload[4..8].copy_from_slice(&size.to_be_bytes());
    [&(METADATA_BYTES as u32).to_be_bytes(), b"bmdf", &[0; METADATA_BYTES - 8][..], &payload]
        .concat()
}

#[derive(Default)]
struct SliceWriter {
    bytes: Vec<u8>,
    bits: usize,
    predictors: [i32; 3],
}

impl SliceWriter {
    fn macroblock(&mut self, steps: &Steps, light: impl Fn(usize, usize) -> [f32; 3]) {
        let (mut luma, mut chroma) = ([[[0.0; 8]; 8]; 2], [[[0.0; 8]; 4]; 2]);
        for (x, y) in (0..128).map(|at| (at % 16, at / 16)) {
            let code = |light: f32| TOE + SLOPE * (light.clamp(0.0, 1.0) * CLIP + FLARE).sqrt();
            let [red, green, blue] = light(x, y).map(code);
            luma[x / 8][y][x % 8] = (red + 2.0 * green + blue) / 4.0 - 2048.0;
            chroma[0][y / 2][x / 2] += (blue - green) / 8.0;
            chroma[1][y / 2][x / 2] += (red - green) / 8.0;
        }
        luma.iter().for_each(|block| self.block(0, block, &steps.luma, &LUMA_SCAN));
        (1..)
            .zip(&chroma)
            .for_each(|(plane, it)| self.block(plane, it, &steps.chroma, &CHROMA_SCAN));
        self.put((0, 8));
    }

    fn block<const ROWS: usize>(
        &mut self,
        plane: usize,
        block: &[[f32; 8]; ROWS],
        steps: &[[f32; 8]; 8],
        scan: &[u8],
    ) {
        let (across, down) = (basis::<8>(8), basis::<ROWS>(ROWS));
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let columns = across.map(|wave| block.map(|row| dot(&row, &wave)));
        let mut levels = scan.iter().map(|&index| {
            let (v, u) = (usize::from(index / 8), usize::from(index % 8));
            (dot(&columns[u], &down[v]) / steps[v][u]).round() as i32
        });
        let first = levels.next().unwrap_or(0);
        let difference = first - std::mem::replace(&mut self.predictors[plane], first);
        self.put_value(difference, |size| DC[size as usize]);
        let mut run = 0;
        for level in levels {
            if level != 0 {
                (0..run / 16).for_each(|_| self.put(SIXTEEN_ZEROS));
                self.put_value(level, |size| ac(run % 16, size));
            }
            run = if level == 0 { run + 1 } else { 0 };
        }
        self.put(END_OF_BLOCK);
    }

    fn put_value(&mut self, value: i32, code_for: impl Fn(u32) -> Code) {
        let size = u32::BITS - value.unsigned_abs().leading_zeros();
        self.put(code_for(size));
        self.put(((value - i32::from(value < 0)).cast_unsigned(), size));
    }

    fn put(&mut self, (bits, count): Code) {
        for bit in (0..count).rev() {
            self.bytes.resize(self.bits / 8 + 1, 0);
            self.bytes[self.bits / 8] |= ((bits >> bit & 1) as u8) << (7 - self.bits % 8);
            self.bits += 1;
        }
    }
}
