//! The index: an entry for each clip, and the labels and folders that they share.

use std::collections::HashMap;
use std::path::Path;

use foldhash::fast::RandomState;
use rusqlite::Connection;

use super::entry::{Entry, Folder, Labels};
use crate::error::Result;
use crate::ids::{DriveId, SourceId};
use crate::sources;
use crate::sources::Source;
use crate::text::natural_order;

pub(super) type Sources = HashMap<SourceId, Source>;

/// What search needs to know of every clip: about 250 bytes each. It starts empty.
#[derive(Debug, Default)]
pub struct Index {
    pub(super) revision: i64,
    /// In order of id.
    pub(super) entries: Vec<Entry>,
    pub(super) labels: Labels,
    pub(super) folders: Vec<Folder>,
    /// By source, and path in that.
    pub(super) folder_numbers: HashMap<(SourceId, Vec<u8>), u32, RandomState>,
    /// The drive of each volume.
    pub(super) drives: HashMap<u32, DriveId, RandomState>,
}

impl Index {
    /// The catalog revision that it reflects.
    pub fn revision(&self) -> i64 {
        self.revision
    }

    /// Runs `add`, which stores entries, and then brings what is known of their folders up to date.
    pub(super) fn extend<T>(
        &mut self,
        sql: &Connection,
        add: impl FnOnce(&mut Self, &Sources) -> Result<T>,
    ) -> Result<T> {
        let sources = HashMap::from_iter(sources::all(sql)?.into_iter().map(|it| (it.id, it)));
        let known_folders = self.folders.len();
        let outcome = add(self, &sources);
        let volumes = sources::volumes(sql)?;
        self.drives = volumes.iter().map(|&(id, .., drive)| (id, drive)).collect();
        let drives = HashMap::<_, _>::from_iter(
            volumes.iter().map(|(_, identity, _, drive)| (identity, *drive)),
        );
        let places = sources.iter().map(|(id, it)| {
            (id, (it.online, drives.get(&it.volume_identity).copied().unwrap_or(0)))
        });
        let places = HashMap::<_, _, RandomState>::from_iter(places);
        for folder in &mut self.folders {
            (folder.source_online, folder.drive) =
                places.get(&folder.source).copied().unwrap_or_default();
        }
        if self.folders.len() > known_folders {
            self.rank_folders();
        }
        outcome
    }

    pub(super) fn store(&mut self, entry: Entry) {
        if self.entries.last().is_none_or(|last| last.id < entry.id) {
            return self.entries.push(entry);
        }
        match self.entries.binary_search_by_key(&entry.id, |known| known.id) {
            Ok(at) => self.entries[at] = entry,
            Err(at) => self.entries.insert(at, entry),
        }
    }

    pub(super) fn folder_number(
        &mut self,
        sources: &Sources,
        source: SourceId,
        relative: &[u8],
    ) -> u32 {
        *self.folder_numbers.entry((source, relative.into())).or_insert_with(|| {
            let root = sources.get(&source).map_or(Path::new(""), |known| &known.root);
            self.folders.push(Folder::new(source, root, relative));
            self.folders.len() as u32 - 1
        })
    }

    fn rank_folders(&mut self) {
        let mut folders: Vec<&mut Folder> = self.folders.iter_mut().collect();
        folders.sort_by(|a, b| {
            natural_order(&a.words, &b.words)
                .then_with(|| (&a.path, a.source).cmp(&(&b.path, b.source)))
        });
        folders.into_iter().zip(0..).for_each(|(folder, rank)| folder.rank = rank);
    }
}
