//! TIFF's directories of tagged values (TIFF 6.0, section 2).

use crate::bytes::{array_at, text};
use crate::error::within;
use crate::limits::{MAX_BOX_BYTES, MAX_TAG_NUMBERS};
use crate::window::Window;
use crate::{Error, Result};

const ENTRY_BYTES: usize = 12;

pub(super) struct Directory {
    pub(super) is_big_endian: bool,
    entries: Vec<[u8; ENTRY_BYTES]>,
}

impl Directory {
    /// The file's first directory, or `None` if it is not TIFF.
    pub(super) fn first(file: &mut Window<'_>) -> Result<Option<Self>> {
        let head = file.up_to(0, 8)?;
        let is_big_endian = match head {
            [b'I', b'I', 42, 0, _, _, _, _] => false,
            [b'M', b'M', 0, 42, _, _, _, _] => true,
            _ => return Ok(None),
        };
        let empty = Self { is_big_endian, entries: Vec::new() };
        let offset = empty.whole(&head[4..]);
        empty.other(file, offset).map(Some)
    }

    /// The directory at an offset in the same file.
    pub(super) fn other(&self, file: &mut Window<'_>, offset: u64) -> Result<Self> {
        let count = self.whole(file.exactly(offset, 2)?) as usize;
        let entries = file.exactly(offset + 2, count * ENTRY_BYTES)?.as_chunks().0.to_vec();
        Ok(Self { entries, ..*self })
    }

    fn whole(&self, bytes: &[u8]) -> u64 {
        let join = |value, &byte| (value << 8) | u64::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rfold(0, join) }
    }

    /// A tag's type and bytes, which are none if it is absent.
    fn value(&self, file: &mut Window<'_>, tag: u16) -> Result<(u64, Vec<u8>)> {
        let entry = self.entries.iter().find(|entry| self.whole(&entry[..2]) == u64::from(tag));
        let Some(entry) = entry else { return Ok((1, Vec::new())) };
        let kind = self.whole(&entry[2..4]);
        let len = size_of_kind(kind) as u64 * self.whole(&entry[4..8]);
        within(len, MAX_BOX_BYTES, "bytes in a tag")?;
        let bytes = match len as usize {
            len @ ..=4 => &entry[8..8 + len],
            len => file.exactly(self.whole(&entry[8..]), len)?,
        };
        Ok((kind, bytes.to_vec()))
    }

    pub(super) fn text(&self, file: &mut Window<'_>, tag: u16) -> Result<Option<String>> {
        Ok(text(&self.value(file, tag)?.1))
    }

    /// A tag's numbers, whatever their type. One that is not finite counts as 0.
    pub(super) fn numbers(&self, file: &mut Window<'_>, tag: u16) -> Result<Vec<f64>> {
        let (kind, bytes) = self.value(file, tag)?;
        within((bytes.len() / size_of_kind(kind)) as u64, MAX_TAG_NUMBERS, "numbers in a tag")?;
        let signed = |bytes: &[u8]| f64::from(self.whole(bytes) as i32);
        let number = |bytes: &[u8]| match kind {
            5 => self.whole(&bytes[..4]) as f64 / self.whole(&bytes[4..]) as f64,
            8 => f64::from(self.whole(bytes) as i16),
            9 => signed(bytes),
            10 => signed(&bytes[..4]) / signed(&bytes[4..]),
            11 => f32::from_bits(self.whole(bytes) as u32).into(),
            12 => f64::from_bits(self.whole(bytes)),
            _ => self.whole(bytes) as f64,
        };
        let numbers = bytes.chunks(size_of_kind(kind)).map(number);
        Ok(numbers.map(|it| if it.is_finite() { it } else { 0.0 }).collect())
    }

    /// A tag's first numbers, if it has that many.
    pub(super) fn array<const N: usize>(
        &self,
        file: &mut Window<'_>,
        tag: u16,
    ) -> Result<Option<[f64; N]>> {
        Ok(self.numbers(file, tag)?.first_chunk().copied())
    }

    pub(super) fn count(&self, file: &mut Window<'_>, tag: u16) -> Result<Option<usize>> {
        Ok(self.array(file, tag)?.map(|[number]| number as u32 as usize))
    }

    pub(super) fn bytes<const N: usize>(
        &self,
        file: &mut Window<'_>,
        tag: u16,
    ) -> Result<Option<[u8; N]>> {
        Ok(array_at(&self.value(file, tag)?.1, 0))
    }
}

fn size_of_kind(kind: u64) -> usize {
    match kind {
        3 | 8 => 2,
        4 | 9 | 11 | 13 => 4,
        5 | 10 | 12 => 8,
        _ => 1,
    }
}

pub(super) fn malformed(what: &'static str) -> Error {
    Error::Malformed { what, offset: 0 }
}
