//! The entries of neighbouring clips, as bytes: a CRC-32, and then a [`Block`] in Postcard.
//!
//! These bytes are part of the catalog's format. A change to them, or to how an entry is made of its
//! rows, needs a new format that marks every block stale, and a new [`FORMAT`].

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::entry::{Entry, Label};
use super::index::{Index, Sources};
use crate::ids::{ClipId, SourceId};

/// The triggers have it too. Any change to a clip may cost its block's packing, so they are small.
const SHIFT: u32 = 6;

/// The catalog format that last changed these bytes.
const FORMAT: u32 = 10;

/// Its entries number labels and folders by its own lists, so it depends on no other.
#[derive(Serialize, Deserialize)]
struct Block<'a> {
    /// From label 1 on.
    #[serde(borrow)]
    labels: Vec<&'a str>,
    #[serde(borrow)]
    folders: Vec<(SourceId, &'a [u8])>,
    entries: Vec<Entry>,
}

/// The numbers that a block's clips can have.
pub(super) fn ids_of(number: i64) -> RangeInclusive<ClipId> {
    number << SHIFT..=number << SHIFT | ((1 << SHIFT) - 1)
}

/// An earlier release that still has the catalog open packs blocks in its own way, and those fail it.
pub(super) fn checksum_of(packed: &[u8]) -> u32 {
    crc32fast::hash(packed) ^ FORMAT
}

impl Index {
    /// Packs an index that has one block's clips.
    pub(super) fn into_block(self) -> postcard::Result<Vec<u8>> {
        let labels = self.labels.texts[1..].iter().map(|(written, _)| &**written).collect();
        let mut folders = vec![(0, &[][..]); self.folders.len()];
        for ((source, path), &number) in &self.folder_numbers {
            folders[number as usize] = (*source, path);
        }
        let block = Block { labels, folders, entries: self.entries };
        let mut bytes = postcard::to_extend(&block, vec![0; size_of::<u32>()])?;
        let (checksum, packed) = bytes.split_at_mut(size_of::<u32>());
        checksum.copy_from_slice(&checksum_of(packed).to_le_bytes());
        Ok(bytes)
    }

    /// Stores a block's entries. If it is damaged this gives `None`, and may have stored some.
    pub(super) fn unpack(&mut self, sources: &Sources, number: i64, bytes: &[u8]) -> Option<()> {
        let (checksum, packed) = bytes.split_first_chunk()?;
        if u32::from_le_bytes(*checksum) != checksum_of(packed) {
            return None;
        }
        let Block { labels, folders, entries } = postcard::from_bytes(packed).ok()?;
        if !entries.iter().all(|entry| ids_of(number).contains(&entry.id) && is_whole(entry)) {
            return None;
        }
        let texts = [None].into_iter().chain(labels.into_iter().map(Some));
        let labels = Vec::from_iter(texts.map(|text| self.labels.number(text)));
        let folders =
            folders.iter().map(|(source, path)| self.folder_number(sources, *source, path));
        let folders = Vec::from_iter(folders);
        for mut entry in entries {
            renumber(&mut entry, &labels, &folders)?;
            self.store(entry);
        }
        Some(())
    }
}

/// Sorting takes for granted that there is a copy, and a line of text before each later one's name.
fn is_whole(entry: &Entry) -> bool {
    entry.places.len() == 1
        || (entry.places.len() > 1 && entry.names().count() == entry.places.len())
}

fn renumber(entry: &mut Entry, labels: &[Label], folders: &[u32]) -> Option<()> {
    let logged = entry.logged.iter_mut().flat_map(|it| &mut it.labels).map(|(_, label)| label);
    for label in [&mut entry.codec, &mut entry.camera, &mut entry.reel].into_iter().chain(logged) {
        *label = *labels.get(*label as usize)?;
    }
    for place in entry.places.iter_mut() {
        place.folder = *folders.get(place.folder as usize)?;
    }
    Some(())
}
