//! All that is under a folder, in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rushes_mhl::MOST_RECORDS;

use super::entry::Entry;
use super::load::History;
use super::tour::{Fault, Met, Tour};
use crate::error::{Error, Result};
use crate::storage::Storage;
use crate::storage::listing::Kind;

/// A whole [`Tour`]. Paths are from its top.
#[derive(Default)]
pub struct Tree {
    /// A folder comes before all that is in it.
    pub entries: Vec<Entry>,
    pub(crate) histories: BTreeMap<PathBuf, History>,
    /// What its manifests name and is not there, and whether those are [stray](Met::Missing).
    pub(crate) missing: Vec<(PathBuf, bool)>,
    pub(crate) faults: Vec<(PathBuf, Fault, Error)>,
}

impl Tree {
    /// Fails only if the folder itself cannot be read, or holds more than a manifest may.
    pub async fn read(storage: &Storage, top: &Path) -> Result<Self> {
        Self::of(Tour::of_all(storage, top), top).await
    }

    /// The same without reading any manifest.
    pub async fn read_names(storage: &Storage, top: &Path) -> Result<Self> {
        Self::of(Tour::of_all(storage, top).without_manifests(), top).await
    }

    async fn of(mut tour: Tour, top: &Path) -> Result<Self> {
        let mut tree = Self::default();
        while let Some(met) = tour.next().await {
            match met {
                Met::Entries(entries) => tree.entries.extend(entries),
                Met::History(folder, history) => drop(tree.histories.insert(folder, history)),
                Met::Missing { files, is_stray } => {
                    tree.missing.extend(files.into_iter().map(|(path, _)| (path, is_stray)));
                }
                Met::Fault(path, Fault::Folder, error) if path.as_os_str().is_empty() => {
                    return Err(error);
                }
                Met::Fault(path, fault, error) => tree.faults.push((path, fault, error)),
            }
            if tree.entries.len() > MOST_RECORDS {
                let cause = format!("it holds more than {MOST_RECORDS} files");
                return Err(Error::request(cause, "Take its folders one at a time").at(top));
            }
        }
        tree.entries.shrink_to_fit();
        Ok(tree)
    }

    /// Its files, each with its place among the entries.
    pub fn files(&self) -> impl Iterator<Item = (usize, &Entry)> + Clone {
        self.entries.iter().enumerate().filter(|(_, entry)| entry.kind == Kind::File)
    }

    /// Their sizes, added up.
    pub fn size_bytes(&self) -> u64 {
        self.files().fold(0, |sum, (_, file)| sum.saturating_add(file.stamp.size_bytes))
    }
}
