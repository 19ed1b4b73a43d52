//! Reading bits, most significant first. Past the end they are zeros.

pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    /// The first byte that is not counted in `held`.
    next_byte: usize,
    window: u64,
    held: u32,
}

impl<'a> Bits<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, next_byte: 0, window: 0, held: 0 }
    }

    /// At least the next 56 bits, at the top of a word.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> u64 {
        let word = match self.bytes.get(self.next_byte..self.next_byte + 8) {
            Some(word) => word.try_into().unwrap_or_default(),
            None => last_word(self.bytes, self.next_byte),
        };
        self.window |= u64::from_be_bytes(word) >> self.held;
        self.next_byte += (63 - self.held as usize) / 8;
        self.held |= 56;
        self.window
    }

    /// Passes over bits that have been peeked at.
    #[inline(always)]
    pub(crate) fn skip(&mut self, count: u32) {
        self.window <<= count;
        self.held -= count;
    }

    /// Bits not yet passed over; `None` if more were taken than there are.
    pub(crate) fn left(&self) -> Option<usize> {
        (8 * self.bytes.len() + self.held as usize).checked_sub(8 * self.next_byte)
    }
}

#[cold]
fn last_word(bytes: &[u8], at: usize) -> [u8; 8] {
    std::array::from_fn(|index| bytes.get(at + index).copied().unwrap_or(0))
}

/// The low `size` bits as JPEG reads a difference: a leading 0 makes it negative.
#[inline(always)]
pub(crate) fn signed(bits: u32, size: u32) -> i32 {
    let mask = (1 << size) - 1;
    let value = bits.cast_signed() & mask;
    value - (mask & ((2 * value - mask) >> 31))
}
