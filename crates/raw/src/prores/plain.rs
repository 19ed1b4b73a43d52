//! The decoder at its plainest: one codeword and one block at a time.

use super::OVERLONG;
use super::codes::{self, COSINES, Code, MAX_CODEWORD_BITS, SCAN};
use super::header::Header;
use crate::Result;

/// Why a string's reading stopped before its last position.
pub(super) enum Stop {
    /// Only zeros are left, which encoders may leave out.
    Ended,
    Overlong,
}

impl Stop {
    pub(super) fn outcome(self) -> Result<()> {
        match self {
            Self::Ended => Ok(()),
            Self::Overlong => Err(OVERLONG),
        }
    }
}

/// The value and length of the codeword at the top of `bits`.
#[inline(always)]
pub(super) fn codeword(code: Code, bits: u32) -> Result<(u32, u32), Stop> {
    match code.read(bits) {
        (value, length @ ..=MAX_CODEWORD_BITS) => Ok((value, length)),
        _ if bits == 0 => Err(Stop::Ended),
        _ => Err(Stop::Overlong),
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Reader<'_> {
    fn peek(&self) -> u32 {
        let byte = |index| u64::from(*self.bytes.get(self.position / 8 + index).unwrap_or(&0));
        ((0..5).fold(0, |bits, index| (bits << 8) | byte(index)) >> (8 - self.position % 8)) as u32
    }

    fn value(&mut self, code: Code) -> Result<u32, Stop> {
        let (value, length) = codeword(code, self.peek())?;
        self.position += length as usize;
        Ok(value)
    }

    /// A coefficient and its level.
    fn coefficient(&mut self, code: &mut Code) -> Result<(i16, u32), Stop> {
        let level = self.value(*code)?;
        let sign = if self.peek() >> 31 == 1 { -1 } else { 1 };
        self.position += 1;
        *code = codes::level_after(level);
        Ok((saturate(sign * (i64::from(level) + 1)), level))
    }
}

/// Dequantisation clamps to 16 bits, so clamping before it changes nothing.
#[inline(always)]
pub(super) fn saturate(value: i64) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// Fills `out` with a string's first coefficients: the DC of each block, then each block's first
/// AC, and so on.
pub(super) fn read_string(bytes: &[u8], blocks: usize, out: &mut [i16]) -> Result<()> {
    out.fill(0);
    let reader = &mut Reader { bytes, position: 0 };
    let (dc, ac) = out.split_at_mut(blocks);
    let outcome = read_dc(|code| reader.value(code), dc).and_then(|()| read_ac(reader, ac));
    outcome.or_else(Stop::outcome)
}

#[inline(always)]
pub(super) fn read_dc(
    mut next_value: impl FnMut(Code) -> Result<u32, Stop>,
    out: &mut [i16],
) -> Result<(), Stop> {
    let (mut term, mut reference_sign, mut code) = (0, 1, codes::FIRST_DC);
    for (block, out) in out.iter_mut().enumerate() {
        let value = next_value(code)?;
        let size = value.div_ceil(2);
        let step = i64::from(size) * if value % 2 == 0 { reference_sign } else { -reference_sign };
        term += step;
        *out = saturate(term);
        reference_sign = if block > 0 && step < 0 { -1 } else { 1 };
        code = if block == 0 { codes::SECOND_DC } else { codes::dc_after(size) };
    }
    Ok(())
}

fn read_ac(reader: &mut Reader<'_>, out: &mut [i16]) -> Result<(), Stop> {
    let (mut level_code, mut gap_code) = (codes::FIRST_LEVEL, codes::FIRST_GAP);
    let (mut count_code, mut position) = (codes::FIRST_COUNT, 0);
    while position < out.len() {
        for _ in 0..(reader.value(count_code)? as usize).min(out.len() - position) {
            out[position] = reader.coefficient(&mut level_code)?.0;
            position += 1;
        }
        if position == out.len() {
            break;
        }
        let gap = reader.value(gap_code)?;
        gap_code = codes::gap_after(gap);
        position += gap as usize + 1;
        if let Some(out) = out.get_mut(position) {
            let level;
            (*out, level) = reader.coefficient(&mut level_code)?;
            count_code = codes::count_after(level);
            position += 1;
        }
    }
    Ok(())
}

/// The weight of frequency `frequency` in output `output` of a transform of `side` points.
pub(super) fn basis(side: usize, output: usize, frequency: usize) -> i32 {
    match (2 * output + 1) * frequency * (8 / side) % 32 {
        angle @ 0..=7 => COSINES[angle],
        angle @ 9..=15 => -COSINES[16 - angle],
        angle @ 17..=23 => -COSINES[angle - 16],
        angle => COSINES[32 - angle],
    }
}

fn pass(side: usize, input: [i32; 8]) -> [i32; 8] {
    std::array::from_fn(|output| {
        let terms = (0..side).map(|at| basis(side, output % side, at).wrapping_mul(input[at]));
        terms.fold(0, i32::wrapping_add)
    })
}

/// One block as `side` by `side` linear samples. `coefficient` gives one by its place in the scan.
pub(super) fn transform_block(
    header: &Header,
    quantiser: u8,
    side: usize,
    coefficient: impl Fn(usize) -> i16,
) -> [[u16; 8]; 8] {
    let mut rows = [[0; 8]; 8];
    for (y, row) in rows.iter_mut().enumerate().take(side) {
        for x in 0..side {
            let step = i32::from(header.weights[8 * y + x]) * i32::from(quantiser);
            row[x] = (i32::from(coefficient(SCAN[y][x])) * step).clamp(-32_768, 32_767);
        }
        // The 1 added to the top row rounds the second pass.
        *row = pass(side, *row).map(|sum| (sum.wrapping_add(4096) >> 13) + i32::from(y == 0));
    }
    let mut samples = [[0; 8]; 8];
    for x in 0..side {
        for (y, sum) in pass(side, rows.map(|row| row[x])).into_iter().enumerate() {
            samples[y][x] = header.curve.linear(((sum >> 15) + 32_768).clamp(0, 65_535) as u16);
        }
    }
    samples
}
