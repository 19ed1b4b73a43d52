//! Bounds-checked big-endian reading from memory. Running out of input gives `None`.

use crate::limits::MAX_TEXT_CHARS;
use crate::{Rate, Timecode};

pub(crate) fn array_at<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

pub(crate) fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    array_at(bytes, at).map(u16::from_be_bytes)
}

pub(crate) fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    array_at(bytes, at).map(u32::from_be_bytes)
}

pub(crate) fn u64_at(bytes: &[u8], at: usize) -> Option<u64> {
    array_at(bytes, at).map(u64::from_be_bytes)
}

/// Text up to its first NUL, trimmed; `None` if nothing is left.
pub(crate) fn text(bytes: &[u8]) -> Option<String> {
    let bytes = bytes.split(|&byte| byte == 0).next()?;
    let text: String = String::from_utf8_lossy(bytes).trim().chars().take(MAX_TEXT_CHARS).collect();
    (!text.is_empty()).then_some(text)
}

/// Bytes that each hold two decimal digits.
pub(crate) fn from_bcd<const N: usize>(bytes: [u8; N]) -> Option<[u32; N]> {
    let are_digits = bytes.iter().all(|byte| byte >> 4 < 10 && byte & 15 < 10);
    are_digits.then(|| bytes.map(|byte| u32::from(10 * (byte >> 4) + (byte & 15))))
}

/// Frames, seconds, minutes and hours with flags in their top bits, as SMPTE ST 331 has them.
///
/// There is room for only 39 frames, so above that rate it counts pairs.
pub(crate) fn smpte_timecode(bytes: [u8; 4], picture_rate: Rate) -> Option<Timecode> {
    let [frames, seconds, minutes, hours] = bytes;
    let label = from_bcd([hours & 0x3F, minutes & 0x7F, seconds & 0x7F, frames & 0x3F])?;
    let (ratio, step) = (picture_rate.0, (picture_rate.fps() / 30.5).ceil() as u64);
    let rate = Rate::new(ratio.numerator().into(), step.checked_mul(ratio.denominator().into())?)?;
    Timecode::from_label(label, rate, frames & 0x40 != 0)
}

/// Reads bits, most significant first.
pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub(crate) fn flag(&mut self) -> Option<bool> {
        let byte = self.bytes.get(self.position / 8)?;
        let bit = (byte << (self.position % 8)) & 0x80;
        self.position += 1;
        Some(bit != 0)
    }

    pub(crate) fn read(&mut self, count: u32) -> Option<u32> {
        (0..count).try_fold(0, |value, _| Some((value << 1) | u32::from(self.flag()?)))
    }

    pub(crate) fn skip(&mut self, count: u32) {
        self.position += count as usize;
    }

    /// An unsigned Exp-Golomb code (H.264 section 9.1).
    pub(crate) fn golomb(&mut self) -> Option<u32> {
        let mut zeros = 0;
        while !self.flag()? {
            zeros += 1;
        }
        (1u32.checked_shl(zeros)? - 1).checked_add(self.read(zeros)?)
    }

    /// Passes over Exp-Golomb codes, signed or not.
    pub(crate) fn skip_golombs(&mut self, count: u32) -> Option<()> {
        (0..count).try_for_each(|_| self.golomb().map(drop))
    }
}
