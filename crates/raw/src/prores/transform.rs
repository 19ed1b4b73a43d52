//! Dequantisation, inverse DCT and curve for eight blocks at once.
//!
//! A string stores the same coefficient of all its blocks side by side, so each vector lane takes
//! one block and nothing is transposed until the samples are written. The arithmetic is the plain
//! version's, regrouped; as it wraps, the results are identical.

use super::Tile;
use super::codes::{COSINES, SCAN};
use super::header::Header;
use crate::simd::Lanes;

/// Transforms the eight blocks that start `coefficients`, whose scan places are `blocks` apart,
/// and hands over each of the `SIDE` rows, `8 * SIDE` samples long, in pieces of sixteen.
#[inline(always)]
pub(super) fn transform_blocks<L: Lanes, const SIDE: usize>(
    header: &Header,
    &Tile { quantiser, blocks, .. }: &Tile<'_>,
    coefficients: &[i16],
    out: &mut [[u16; 64]; 8],
) {
    let mut rows = [[L::splat(0); SIDE]; SIDE];
    for (y, row) in rows.iter_mut().enumerate() {
        for (x, value) in row.iter_mut().enumerate() {
            let coded = coefficients[SCAN[y][x] * blocks..].first_chunk().unwrap_or(&[0; 8]);
            let step = i32::from(header.weights[8 * y + x]) * i32::from(quantiser);
            *value = L::widen(coded).mul(L::splat(step)).clamp(-32_768, 32_767);
        }
        *row = pass(*row, 4096);
        for value in row {
            *value = value.shift_right::<13>();
        }
    }
    let (starts, rises) = (L::load(&header.curve.starts), L::load(&header.curve.rises));
    for x in 0..SIDE {
        let mut column = rows[0];
        for y in 0..SIDE {
            column[y] = rows[y][x];
        }
        for (y, sum) in pass(column, COSINES[0]).into_iter().enumerate() {
            let code = sum.shift_right::<15>().add(L::splat(32_768)).clamp(0, 65_535);
            let (segment, along) = (code.shift_right::<13>(), code.and(L::splat(8191)));
            let rise = segment.look_up(rises).mul(along).add(L::splat(4096)).shift_right::<13>();
            rows[y][x] = segment.look_up(starts).add(rise).clamp(0, 65_535);
        }
    }
    for (row, out) in rows.iter().zip(out) {
        store_row(row, out);
    }
}

/// A one-dimensional transform, with `rounding` added to every output.
#[inline(always)]
fn pass<L: Lanes, const SIDE: usize>(input: [L; SIDE], rounding: i32) -> [L; SIDE] {
    let mut out = input;
    let dc = input[0].shift_left::<14>().add(L::splat(rounding));
    if SIDE == 1 {
        out[0] = dc;
        return out;
    }
    let middle = input[SIDE / 2].shift_left::<14>();
    let mut even = [dc.add(middle), dc.sub(middle), dc, dc];
    if SIDE >= 4 {
        let inputs = [input[SIDE / 4], input[3 * SIDE / 4]];
        let (outer, inner) = (weigh(inputs, [2, 6]), weigh(inputs, [6, -2]));
        even = [even[0].add(outer), even[1].add(inner), even[1].sub(inner), even[0].sub(outer)];
    }
    if SIDE < 8 {
        out.copy_from_slice(&even[..SIDE]);
        return out;
    }
    const ODD: [[isize; 4]; 4] = [[1, 3, 5, 7], [3, -7, -1, -5], [5, -1, 7, 3], [7, -5, 3, -1]];
    let inputs = [input[1], input[3], input[5], input[7]];
    for at in 0..4 {
        let odd = weigh(inputs, ODD[at]);
        (out[at], out[7 - at]) = (even[at].add(odd), even[at].sub(odd));
    }
    out
}

/// The sum of each input times a cosine, given by its number and sign.
#[inline(always)]
fn weigh<L: Lanes, const N: usize>(inputs: [L; N], cosines: [isize; N]) -> L {
    let mut sum = L::splat(0);
    for at in 0..N {
        let weight = COSINES[cosines[at].unsigned_abs()] * cosines[at].signum() as i32;
        sum = sum.add(inputs[at].mul(L::splat(weight)));
    }
    sum
}

/// Turns a vector for each column into samples in picture order: block 0's, then block 1's.
#[inline(always)]
fn store_row<L: Lanes, const SIDE: usize>(columns: &[L; SIDE], out: &mut [u16; 64]) {
    let mut pairs = [columns[0]; 4];
    for at in 0..SIDE / 2 {
        pairs[at] = columns[2 * at].add(columns[2 * at + 1].shift_left::<16>());
    }
    if SIDE == 4 {
        [pairs[0], pairs[1]] = pairs[0].zip(pairs[1]);
    } else if SIDE == 8 {
        let (even, odd) = (pairs[0].zip(pairs[2]), pairs[1].zip(pairs[3]));
        [pairs[0], pairs[1]] = even[0].zip(odd[0]);
        [pairs[2], pairs[3]] = even[1].zip(odd[1]);
    }
    for (pair, out) in pairs.into_iter().zip(out.as_chunks_mut().0).take(SIDE.div_ceil(2)) {
        pair.store_halves(out);
    }
    if SIDE == 1 {
        for block in 1..8 {
            out[block] = out[2 * block];
        }
    }
}
