//! A summary of a text that rules out most words without the text being read.

use postcard::fixint;
use serde::{Deserialize, Serialize};

/// One bit for each pair of neighbouring bytes, many pairs sharing each bit.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Pairs(#[serde(with = "fixint::le")] u64, #[serde(with = "fixint::le")] u64);

impl Pairs {
    pub(super) fn of(text: &str) -> Self {
        let mut bits = [0; 2];
        for pair in text.as_bytes().windows(2) {
            let pair = u32::from(pair[0]) << 8 | u32::from(pair[1]);
            let bit = pair.wrapping_mul(0x9E37_79B1) >> 25;
            bits[bit as usize / 64] |= 1 << (bit % 64);
        }
        Self(bits[0], bits[1])
    }

    /// False only if this text cannot contain the other.
    pub(super) fn may_contain(self, part: Self) -> bool {
        (part.0 & !self.0) | (part.1 & !self.1) == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_text_passes_and_other_words_do_not() {
        let text = "a042c017_240309_r1jc.mov\nprores\narri alexa mini";
        let passes = |word: &str| Pairs::of(text).may_contain(Pairs::of(word));
        for start in 0..text.len() {
            assert!((start..=text.len()).all(|end| passes(&text[start..end])));
        }
        assert!(!["wedding", "interview", "img_0421"].into_iter().any(passes));
    }
}
