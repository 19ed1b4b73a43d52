//! The fast reader of plane strings.

use super::MAX_BLOCKS;
use super::codes::{self, Code, MAX_CODEWORD_BITS};
use super::plain::{OVERLONG, saturate};
use crate::Result;

const STRING_BYTES: usize = 1 << 14;
pub(super) const COEFFICIENTS: usize = 64 * MAX_BLOCKS + 8;

pub(super) struct StringReader {
    bytes: [u8; STRING_BYTES + 8],
}

impl StringReader {
    pub(super) fn new() -> Self {
        Self { bytes: [0; STRING_BYTES + 8] }
    }

    #[inline(always)]
    fn peek(&self, bit: usize) -> u64 {
        let at = bit / 8 % STRING_BYTES;
        u64::from_be_bytes(*self.bytes[at..].first_chunk().unwrap_or(&[0; 8])) << (bit % 8)
    }

    #[inline(always)]
    pub(super) fn read(&mut self, string: &[u8], blocks: usize, out: &mut [i16]) -> Result<()> {
        let len = string.len().min(13 * out.len());
        self.bytes[..len].copy_from_slice(&string[..len]);
        self.bytes[len..len + 16].fill(0);
        out.fill(0);
        let mut bit = 0;
        macro_rules! value {
            ($code:expr) => {{
                let bits = (self.peek(bit) >> 32) as u32;
                let (value, length) = Code::read($code, bits);
                if length > MAX_CODEWORD_BITS {
                    return if bits == 0 { Ok(()) } else { Err(OVERLONG) };
                }
                bit += length as usize;
                value
            }};
        }
        let (mut term, mut reference_sign, mut code) = (0, 1, codes::FIRST_DC);
        for (block, out) in out[..blocks].iter_mut().enumerate() {
            let value = value!(code);
            let size = value.div_ceil(2);
            let step =
                i64::from(size) * if value % 2 == 0 { reference_sign } else { -reference_sign };
            term += step;
            *out = saturate(term);
            reference_sign = if block > 0 && step < 0 { -1 } else { 1 };
            code = if block == 0 { codes::SECOND_DC } else { codes::dc_after(size) };
        }
        let (mut level_code, mut gap_code) = (codes::FIRST_LEVEL, codes::FIRST_GAP);
        let (mut count_code, mut position) = (codes::FIRST_COUNT, blocks);
        macro_rules! coefficient {
            () => {{
                let level = value!(level_code);
                let sign = (self.peek(bit) as i64 >> 63) | 1;
                bit += 1;
                level_code = codes::level_after(level);
                out[position] = saturate(sign * (i64::from(level) + 1));
                position += 1;
                level
            }};
        }
        while position < out.len() {
            for _ in 0..(value!(count_code) as usize).min(out.len() - position) {
                coefficient!();
            }
            if position == out.len() {
                break;
            }
            let gap = value!(gap_code);
            gap_code = codes::gap_after(gap);
            position += gap as usize + 1;
            if position < out.len() {
                count_code = codes::count_after(coefficient!());
            }
        }
        Ok(())
    }
}
