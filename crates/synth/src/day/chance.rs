//! Seeded random numbers.

use std::ops::Range;

/// SplitMix64.
#[derive(Clone)]
pub struct Chance(pub u64);

impl Chance {
    /// Any number.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// One of these, evenly.
    pub fn within(&mut self, range: Range<f64>) -> f64 {
        range.start + (range.end - range.start) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A place among so many.
    pub fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    /// A sample of white noise with a power of 1, and nearly normal.
    pub fn noise(&mut self) -> f32 {
        let bits = self.bits();
        let sum: u32 = [0, 16, 32, 48].map(|shift| u32::from((bits >> shift) as u16)).iter().sum();
        (sum as f32 - 131_070.0) / 37_837.0
    }
}
