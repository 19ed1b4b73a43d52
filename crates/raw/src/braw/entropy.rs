//! From a slice's bits to each block's levels.

use std::sync::LazyLock;

use super::codes::{Code, DC, END_OF_BLOCK, SIXTEEN_ZEROS, ac};
use crate::bits::Bits;
use crate::{Error, Result};

const INVALID: Error = Error::Malformed("a slice has an invalid code");
const LONGEST_AC_BITS: u32 = 18;
const LONGEST_DC_BITS: u32 = 13;
/// An AC code either fits in this many bits, or starts with `ESCAPE_BITS` ones.
const SHORT_AC_BITS: u32 = 10;
const ESCAPE_BITS: u32 = 7;

/// What a code stands for.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Symbol {
    /// Its own and its value's together.
    bits: u8,
    value_bits: u8,
    /// How far it moves the scan position. 0 ends the block.
    advance: u8,
}

/// It moves the position out of any block.
const NO_SYMBOL: Symbol = Symbol { bits: 0, value_bits: 0, advance: u8::MAX };

pub(super) struct Codebook {
    dc_codes: Vec<(Code, Symbol)>,
    ac_codes: Vec<(Code, Symbol)>,
    dc: [Symbol; 1 << LONGEST_DC_BITS],
    short_ac: [Symbol; 1 << SHORT_AC_BITS],
    long_ac: [Symbol; 1 << (LONGEST_AC_BITS - ESCAPE_BITS)],
}

pub(super) static CODEBOOK: LazyLock<Codebook> = LazyLock::new(|| {
    let entry = |code: Code, value_bits: u32, advance: usize| {
        let bits = (code.1 + value_bits) as u8;
        (code, Symbol { bits, value_bits: value_bits as u8, advance: advance as u8 })
    };
    let dc_codes = Vec::from_iter((0..).zip(DC).map(|(size, code)| entry(code, size, 0)));
    let mut ac_codes = vec![entry(END_OF_BLOCK, 0, 0), entry(SIXTEEN_ZEROS, 0, 16)];
    for run in 0..16 {
        ac_codes.extend((1..=12).map(|size| entry(ac(run, size), size, run + 1)));
    }
    let escape = !(u64::MAX >> ESCAPE_BITS);
    Codebook {
        dc: table(&dc_codes, 0, LONGEST_DC_BITS),
        short_ac: table(&ac_codes, 0, SHORT_AC_BITS),
        long_ac: table(&ac_codes, escape, LONGEST_AC_BITS),
        dc_codes,
        ac_codes,
    }
});

fn table<const N: usize>(codes: &[(Code, Symbol)], prefix: u64, bits: u32) -> [Symbol; N] {
    std::array::from_fn(|index| search(codes, prefix | (index as u64) << (64 - bits)))
}

fn search(codes: &[(Code, Symbol)], next: u64) -> Symbol {
    let found = codes.iter().find(|((bits, len), _)| next >> (64 - len) == u64::from(*bits));
    found.map_or(NO_SYMBOL, |&(_, symbol)| symbol)
}

impl Codebook {
    /// Reads one block. With `TABLES` a code is looked up; without, it is searched for.
    #[inline(always)]
    pub(super) fn read_block<const TABLES: bool, const N: usize>(
        &self,
        bits: &mut Bits<'_>,
        predictor: &mut i16,
        scan: &[u8; N],
    ) -> Result<[i16; 64]> {
        let (mut levels, next) = ([0; 64], bits.peek());
        let symbol = match TABLES {
            true => self.dc[(next >> (64 - LONGEST_DC_BITS)) as usize],
            false => search(&self.dc_codes, next),
        };
        if symbol.bits == 0 {
            return Err(INVALID);
        }
        *predictor = predictor.wrapping_add(take_value(bits, next, symbol));
        levels[0] = *predictor;

        let mut position = 0;
        loop {
            let next = bits.peek();
            let symbol = if !TABLES {
                search(&self.ac_codes, next)
            } else if next < !(u64::MAX >> ESCAPE_BITS) {
                self.short_ac[(next >> (64 - SHORT_AC_BITS)) as usize]
            } else {
                self.long_ac[(next >> (64 - LONGEST_AC_BITS)) as usize % self.long_ac.len()]
            };
            let value = take_value(bits, next, symbol);
            if symbol.advance == 0 {
                return Ok(levels);
            }
            position += usize::from(symbol.advance);
            let Some(&index) = scan.get(position) else { return Err(INVALID) };
            levels[usize::from(index) % 64] = value;
        }
    }
}

#[inline(always)]
fn take_value(bits: &mut Bits<'_>, next: u64, symbol: Symbol) -> i16 {
    bits.skip(symbol.bits.into());
    crate::bits::signed(next.rotate_left(symbol.bits.into()) as u32, symbol.value_bits.into())
        as i16
}
