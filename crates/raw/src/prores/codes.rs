//! The adaptive codes of a plane string, and the order of its coefficients.

/// A Rice code that turns into an exponential Golomb code, written as three hexadecimal digits:
/// the most leading zeros of the Rice part, the Golomb order and the Rice order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Code(pub(super) u16);

pub(super) const FIRST_DC: Code = Code(0x2BC);
pub(super) const SECOND_DC: Code = Code(0x064);
pub(super) const FIRST_LEVEL: Code = Code(0x031);
pub(super) const FIRST_GAP: Code = Code(0x000);
pub(super) const FIRST_COUNT: Code = Code(0x042);

pub(super) const MAX_CODEWORD_BITS: u32 = 32;

/// The code that follows a DC step of this size.
pub(super) const fn dc_after(step: u32) -> Code {
    Code(match step {
        0 => 0x010,
        1 => 0x021,
        2 => 0x032,
        3..=5 => 0x033,
        6..=11 => 0x044,
        _ => 0x076,
    })
}

/// The level code that follows a coefficient of magnitude `level + 1`.
pub(super) const fn level_after(level: u32) -> Code {
    Code(match level {
        0 => 0x000,
        1 => 0x211,
        2..=3 => 0x111,
        4..=6 => 0x222,
        7..=9 => 0x122,
        10..=17 => 0x233,
        18..=19 => 0x133,
        20..=41 => 0x244,
        42..=93 => 0x355,
        _ => 0x166,
    })
}

/// The gap code that follows a gap of `gap + 1` zeros.
pub(super) const fn gap_after(gap: u32) -> Code {
    Code(match gap {
        0 => 0x200,
        1 => 0x100,
        2..=3 => 0x000,
        4..=5 => 0x211,
        6..=7 => 0x111,
        8..=9 => 0x011,
        10..=11 => 0x021,
        12 => 0x222,
        13..=24 => 0x022,
        25..=26 => 0x032,
        _ => 0x044,
    })
}

/// The count code that follows when the coefficient after a gap has magnitude `level + 1`.
pub(super) const fn count_after(level: u32) -> Code {
    Code(match level {
        0 => 0x100,
        1 => 0x111,
        2..=3 => 0x222,
        4..=5 => 0x122,
        6..=7 => 0x433,
        8..=13 => 0x233,
        _ => 0x033,
    })
}

impl Code {
    const fn parts(self) -> (u32, u32, u32) {
        ((self.0 >> 8) as u32, (self.0 >> 4) as u32 & 15, self.0 as u32 & 15)
    }

    /// The value and length of the codeword at the top of `bits`. A length above
    /// [`MAX_CODEWORD_BITS`] means that there is none.
    #[inline(always)]
    pub(super) const fn read(self, bits: u32) -> (u32, u32) {
        let ((most_zeros, golomb, rice), zeros) = (self.parts(), bits.leading_zeros());
        let (tail, base) = if zeros <= most_zeros {
            (rice, zeros << rice)
        } else {
            let tail = golomb + zeros - most_zeros - 1;
            (
                tail,
                ((most_zeros + 1) << rice).wrapping_sub(1 << golomb).wrapping_add(1 << (tail & 31)),
            )
        };
        let length = zeros + 1 + tail;
        let low_bits = bits.wrapping_shr(32u32.wrapping_sub(length)) & ((1 << (tail & 31)) - 1);
        (base.wrapping_add(low_bits), length)
    }

    /// The codeword for a value, and its length.
    pub(super) fn write(self, value: u32) -> (u32, u32) {
        let (most_zeros, golomb, rice) = self.parts();
        match value.checked_sub((most_zeros + 1) << rice) {
            None => ((1 << rice) | (value & ((1 << rice) - 1)), (value >> rice) + 1 + rice),
            Some(beyond) => {
                let word = beyond + (1 << golomb);
                (word, 2 * word.ilog2() - golomb + most_zeros + 2)
            }
        }
    }
}

/// The place in the coded order of each coefficient, by vertical and then horizontal frequency.
/// The first 4 are the top left 2x2 and the first 16 the top left 4x4.
pub(super) const SCAN: [[usize; 8]; 8] = [
    [0, 2, 8, 10, 32, 34, 35, 41],
    [1, 3, 9, 11, 33, 36, 40, 42],
    [4, 6, 12, 14, 37, 39, 43, 49],
    [5, 7, 13, 15, 38, 44, 48, 50],
    [16, 18, 19, 25, 45, 47, 51, 57],
    [17, 20, 24, 26, 46, 52, 56, 58],
    [21, 23, 27, 30, 53, 55, 59, 62],
    [22, 28, 29, 31, 54, 60, 61, 63],
];

/// 2^14 times sqrt(2) cos(n pi / 16), with the DC weight in place 0.
pub(super) const COSINES: [i32; 8] = [16384, 22725, 21407, 19265, 16384, 12873, 8867, 4520];
