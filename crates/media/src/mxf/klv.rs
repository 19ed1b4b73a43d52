//! Items of a key, a length and a value (SMPTE ST 336), which are all that an MXF file holds.

use std::ops::Range;

use crate::bytes::array_at;
use crate::window::Window;
use crate::{Error, Result};

/// A key, or a label that names a codec or a kind of track.
pub(super) type Label = [u8; 16];

const SMPTE: [u8; 4] = [0x06, 0x0E, 0x2B, 0x34];
const MOST_HEAD_BYTES: usize = 16 + 9;

/// What follows `item` in a label of SMPTE's register.
///
/// `item` starts at the ninth byte. The eighth is the register's version, which means nothing.
pub(super) fn after<'a>(label: &'a Label, item: &[u8]) -> Option<&'a [u8]> {
    label[8..].strip_prefix(item).filter(|_| label.starts_with(&SMPTE))
}

/// A BER length, and the bytes that it takes.
pub(super) fn ber_length(bytes: &[u8]) -> Option<(u64, usize)> {
    match *bytes.first()? {
        short @ ..=0x7F => Some((short.into(), 1)),
        long @ 0x81..=0x88 => {
            let digits = bytes.get(1..=usize::from(long & 0x7F))?;
            Some((digits.iter().fold(0, |sum, &it| sum << 8 | u64::from(it)), 1 + digits.len()))
        }
        _ => None,
    }
}

/// An item, without its value, which may run past the end of the file.
pub(super) struct Item {
    pub(super) key: Label,
    pub(super) value: Range<u64>,
}

impl Item {
    /// `None` where the file ends, or holds no item.
    pub(super) fn at(file: &mut Window<'_>, start: u64) -> Result<Option<Self>> {
        let head = file.up_to(start, MOST_HEAD_BYTES)?;
        let read = || {
            // A copy in progress is often all zeros from some point on.
            let key = array_at(head, 0).filter(|key| key != &[0; 16])?;
            let (length, length_bytes) = ber_length(&head[16..])?;
            let value = start + 16 + length_bytes as u64;
            Some(Self { key, value: value..value.checked_add(length)? })
        };
        Ok(read())
    }

    pub(super) fn value_bytes(&self) -> u64 {
        self.value.end - self.value.start
    }

    /// Its value, or the start of it.
    pub(super) fn head<'a>(&self, file: &'a mut Window<'_>, most: usize) -> Result<&'a [u8]> {
        file.up_to(self.value.start, self.value_bytes().min(most as u64) as usize)
    }

    pub(super) fn is_fill(&self) -> bool {
        after(&self.key, &[0x03, 0x01, 0x02, 0x10, 0x01]).is_some()
    }

    /// For a pack or a set of the file's own structure, the three bytes that say which.
    pub(super) fn structure(&self) -> Option<[u8; 3]> {
        array_at(after(&self.key, &[0x0D, 0x01, 0x02, 0x01, 0x01])?, 0)
    }
}

pub(super) fn malformed(what: &'static str, offset: u64) -> Error {
    Error::Malformed { what, offset }
}
