//! Header metadata: sets of tagged properties, which name each other by id (ST 377-1, section 9).
//!
//! Every property read here has a fixed tag, so the primer, which explains the others, is not needed.

use std::collections::HashMap;

use super::klv::{Item, Label, after, ber_length, malformed};
use super::partition::Partition;
use crate::bytes::{array_at, text, u16_at, u32_at};
use crate::error::within;
use crate::limits::{
    MAX_MXF_COMPONENTS, MAX_MXF_ITEMS, MAX_MXF_METADATA_BYTES, MAX_MXF_PROPERTIES,
};
use crate::window::Window;
use crate::{Ratio, Result};

const INSTANCE_ID: u16 = 0x3C0A;
const INDEX_ENTRIES: u16 = 0x3F0A;
/// The sixth byte of a set's key, if its lengths are BER and not two bytes.
const BER_LENGTHS: u8 = 0x13;

/// The tag and value of each property in a set, as far as they are whole.
pub(super) fn properties<'a>(
    key: &Label,
    mut bytes: &'a [u8],
) -> impl Iterator<Item = (u16, &'a [u8])> + use<'a> {
    let has_ber_lengths = key[5] == BER_LENGTHS;
    let next = move || {
        let tag = u16_at(bytes, 0)?;
        let (mut length, length_bytes) = match has_ber_lengths {
            true => ber_length(&bytes[2..])?,
            false => (u16_at(bytes, 2)?.into(), 2),
        };
        let rest = &bytes[2 + length_bytes..];
        // Avid lets this one outgrow its two bytes of length, so the array's own count decides.
        if let (INDEX_ENTRIES, Some(count), Some(each)) = (tag, u32_at(rest, 0), u32_at(rest, 4)) {
            length = length.max(8 + u64::from(count) * u64::from(each));
        }
        let value;
        (value, bytes) = rest.split_at_checked(length.try_into().ok()?)?;
        Some((tag, value))
    };
    std::iter::from_fn(next).take(MAX_MXF_PROPERTIES)
}

/// One set. A property that is absent or of the wrong size is `None`.
pub(super) struct Set {
    key: Label,
    bytes: Box<[u8]>,
}

impl Set {
    /// The byte of its key that says what it is.
    pub(super) fn class(&self) -> u8 {
        self.key[14]
    }

    pub(super) fn get(&self, tag: u16) -> Option<&[u8]> {
        properties(&self.key, &self.bytes).find(|it| it.0 == tag).map(|it| it.1)
    }

    pub(super) fn array<const N: usize>(&self, tag: u16) -> Option<[u8; N]> {
        self.get(tag)?.try_into().ok()
    }

    pub(super) fn u8(&self, tag: u16) -> Option<u8> {
        self.array(tag).map(u8::from_be_bytes)
    }

    pub(super) fn u32(&self, tag: u16) -> Option<u32> {
        self.array(tag).map(u32::from_be_bytes)
    }

    pub(super) fn i64(&self, tag: u16) -> Option<i64> {
        self.array(tag).map(i64::from_be_bytes)
    }

    /// A count of edit units, which is negative where it was not known.
    pub(super) fn length(&self, tag: u16) -> Option<u64> {
        self.i64(tag)?.try_into().ok()
    }

    pub(super) fn ratio(&self, tag: u16) -> Option<Ratio> {
        let terms = self.array::<8>(tag)?;
        let term = |at| u64::try_from(u32_at(&terms, at)?.cast_signed()).ok();
        Ratio::new(term(0)?, term(4)?)
    }

    /// One of all zeros names nothing. Avid stores some with their halves swapped, as AAF does.
    pub(super) fn label(&self, tag: u16) -> Option<Label> {
        let mut label = self.array(tag).filter(|it| it != &[0; 16])?;
        if after(&label, &[]).is_none() {
            label.rotate_left(8);
        }
        Some(label)
    }

    /// UTF-16 up to its first NUL, trimmed.
    pub(super) fn text(&self, tag: u16) -> Option<String> {
        let units = self.get(tag)?.chunks_exact(2).filter_map(|unit| u16_at(unit, 0));
        text(String::from_utf16_lossy(&Vec::from_iter(units)).as_bytes())
    }
}

/// One copy of the header metadata.
pub(super) struct Sets {
    /// Where it starts in the file.
    pub(super) offset: u64,
    sets: Vec<Set>,
    places: HashMap<[u8; 16], usize>,
}

impl Sets {
    /// The footer's, if the header's was written before the recording ended.
    pub(super) fn latest(file: &mut Window<'_>, header: &Partition) -> Result<Self> {
        if !header.is_final
            && let Some(footer) = header.footer(file)?
            && !footer.metadata.is_empty()
            && footer.metadata.end <= file.file_bytes
        {
            return Self::read(file, &footer);
        }
        Self::read(file, header)
    }

    fn read(file: &mut Window<'_>, partition: &Partition) -> Result<Self> {
        let mut at = partition.metadata.start;
        let mut found = Self { offset: at, sets: Vec::new(), places: HashMap::new() };
        let (mut items, mut kept_bytes) = (0, 0u64);
        while at < partition.metadata.end {
            let item = Item::at(file, at)?.ok_or(malformed("the metadata breaks off", at))?;
            (at, items) = (item.value.end, items + 1);
            within(items, MAX_MXF_ITEMS, "items of metadata")?;
            // The rest is fill, descriptive metadata, and Avid's dictionary.
            if after(&item.key, &[0x0D, 0x01, 0x01, 0x01, 0x01, 0x01]).is_none() {
                continue;
            }
            kept_bytes = kept_bytes.saturating_add(item.value_bytes());
            within(kept_bytes, MAX_MXF_METADATA_BYTES, "bytes of metadata")?;
            let bytes = file.exactly(item.value.start, item.value_bytes() as usize)?.into();
            let set = Set { key: item.key, bytes };
            found.places.extend(set.array(INSTANCE_ID).map(|id| (id, found.sets.len())));
            found.sets.push(set);
        }
        Ok(found)
    }

    pub(super) fn of_class(&self, class: u8) -> impl Iterator<Item = &Set> {
        self.sets.iter().filter(move |set| set.class() == class)
    }

    fn by_id(&self, id: [u8; 16]) -> Option<&Set> {
        self.places.get(&id).map(|&place| &self.sets[place])
    }

    /// The set that a property names.
    pub(super) fn child(&self, parent: &Set, tag: u16) -> Option<&Set> {
        self.by_id(parent.array(tag)?)
    }

    /// The sets that a property lists, without those that are not there.
    pub(super) fn children<'a>(
        &'a self,
        parent: &'a Set,
        tag: u16,
    ) -> impl Iterator<Item = &'a Set> + use<'a> {
        let ids = parent.get(tag).and_then(|list| list.get(8..)).unwrap_or_default();
        let ids = ids.chunks_exact(16).take(MAX_MXF_COMPONENTS as usize);
        ids.filter_map(|id| self.by_id(array_at(id, 0)?))
    }
}
