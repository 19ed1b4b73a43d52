//! Getting a destination ready: what is there already, whether the rest fits, and its folders.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use rushes_mhl::{Algorithm, CHAIN_FILE, Digests, HISTORY_FOLDER};
use rushes_runtime::lock;
use unicode_normalization::UnicodeNormalization;

use super::destination::{Destination, Step, taken};
use super::journal;
use super::outcome::VerifiedCopy;
use crate::error::{Error, ErrorKind, FREE_SPACE, Result};
use crate::manifests::{Entry, Tree};
use crate::storage::listing::{Kind, is_litter};
use crate::storage::{Part, drives, is_part_file};

/// What most file systems round a file up to.
const CLUSTER_BYTES: u64 = 4096;
const MANIFEST_BYTES_PER_ENTRY: u64 = 512;
const ENTRIES_AT_ONCE: usize = 128;
/// Held by the offload that a hidden folder belongs to.
const LOCK: &str = "offload.lock";

/// The hidden folder in which files lie until they are verified. Dropping it removes it.
pub(super) struct Staging {
    _lock: File,
    pub(super) part: Part,
}

/// Whether an entry is the chain of a history, which a copy's own generations have changed.
pub(super) fn is_chain(tree: &Tree, entry: &Entry) -> bool {
    let folder = entry.path.ancestors().nth(2).filter(|it| tree.histories.contains_key(*it));
    folder.is_some() && entry.path.ends_with(Path::new(HISTORY_FOLDER).join(CHAIN_FILE))
}

/// For each of the source's entries, the place of the one in the copy that has its name. No two
/// share one, as they would where a drive takes their names for the same.
pub(super) fn counterparts(source: &Tree, copy: &Tree) -> Vec<Option<usize>> {
    let mut unmatched =
        HashMap::<_, _>::from_iter(copy.entries.iter().map(|it| &*it.path).zip(0..));
    let mut places = Vec::from_iter(source.entries.iter().map(|it| unmatched.remove(&*it.path)));
    // Some drives store accents in one way, whichever they are given.
    let composed = |path: &Path| Some(path.to_str()?.nfc().collect::<String>());
    let mut unmatched = HashMap::<_, _>::from_iter(
        unmatched.into_iter().filter_map(|(path, at)| Some((composed(path)?, at))),
    );
    for (place, entry) in places.iter_mut().zip(&source.entries).filter(|it| it.0.is_none()) {
        *place = composed(&entry.path).and_then(|it| unmatched.remove(&it));
    }
    places
}

impl Destination<'_> {
    /// Decides the steps. Adds to `digests` those of the source that its journal has, and to
    /// `algorithms` those that its own histories use.
    pub(super) async fn plan(
        &mut self,
        digests: &mut [Option<Digests>],
        algorithms: &mut Vec<Algorithm>,
    ) -> Result<()> {
        self.spec.refusal.clone().map_or(Ok(()), Err)?;
        let (offload, folder) = (self.offload, self.spec.folder.clone());
        if !self.drive.run(move || remove_abandoned_staging(&folder)).await? {
            return Ok(());
        }
        let there = Tree::read(offload.storage, &self.spec.folder).await?;
        algorithms
            .extend(HashSet::<_>::from_iter(there.entries.iter().filter_map(Entry::algorithm)));
        let places = counterparts(offload.tree, &there);
        let is_own = |(_, it): &(usize, &Entry)| !it.is_exempt && !is_litter(&it.path);
        let shared = places
            .iter()
            .flatten()
            .map(|&at| (at, &there.entries[at]))
            .filter(|it| it.1.kind == Kind::File);
        if let others @ 1.. = there.files().filter(is_own).count() - shared.filter(is_own).count() {
            let cause =
                format!("it has files that the source does not, which are left alone: {others}");
            lock(&self.outcome)
                .problems
                .warn(Error::without_remedy(ErrorKind::Taken, cause).at(&self.spec.folder));
        }
        let (mut notes, mut blocked) = (journal::read(&self.spec.journal).await, HashSet::new());
        for (number, entry) in offload.tree.entries.iter().enumerate() {
            let is_inside_blocked = entry.path.parent().is_some_and(|it| blocked.contains(it));
            let Some(copy) = places[number].map(|at| &there.entries[at]) else {
                if is_inside_blocked {
                    blocked.insert(&*entry.path);
                    self.steps[number] = Step::Nothing;
                }
                continue;
            };
            let note = notes.remove(&*entry.path).filter(|note| {
                let needed = [Some(offload.spec.algorithm), entry.algorithm(), copy.algorithm()];
                (note.source, note.copy) == (entry.stamp, copy.stamp)
                    // That may have been a bad read, which another reader would not repeat.
                    && entry.recorded.as_ref().is_none_or(|it| it.matches(entry.stamp.size_bytes, &note.digests))
                    && offload.spec.allows(entry, note.digests.xxh64)
                    && (note.was_reread || !offload.spec.rereads_source)
                    && needed.into_iter().flatten().all(|it| note.digests.get(it).is_some())
            });
            self.steps[number] = Step::Nothing;
            let is_alike = entry.kind == copy.kind && !copy.is_linked_file;
            if let Some(note) = note.filter(|_| is_alike) {
                let verified = VerifiedCopy { stamp: copy.stamp, xxh64: note.digests.xxh64 };
                lock(&self.outcome).verified[number] = Some(verified);
                digests[number] = Some(note.digests);
            } else if is_alike && (entry.kind != Kind::File || is_chain(offload.tree, entry)) {
                continue;
            } else if is_alike && entry.stamp.size_bytes == copy.stamp.size_bytes {
                self.steps[number] = Step::Compare;
            } else if there.histories.contains_key(Path::new("")) && !is_litter(&entry.path) {
                // Another card's files would be mixed into a copy that is finished.
                let cause = "a finished copy there has another file of this name, so nothing was added to it";
                let remedy = "Offload under another name or, if that file is damaged, move it away";
                return Err(Error::new(ErrorKind::Taken, cause, remedy)
                    .with_flag("--name")
                    .at(&self.path_of(number)));
            } else {
                // A link could lead back to the source, so it is no copy, and nothing goes through it.
                blocked.insert(&*entry.path);
                self.fail(number, taken(&self.path_of(number)));
            }
        }
        Ok(())
    }

    /// `claimed` is what the destinations before it will take of each volume.
    pub(super) async fn check_room(&self, claimed: &mut HashMap<PathBuf, u64>) -> Result<()> {
        let entries = self.offload.tree.entries.iter().zip(&self.steps);
        let needed_bytes =
            entries.filter(|(_, step)| **step == Step::Make).fold(0, |sum: u64, (it, _)| {
                let clusters = it.stamp.size_bytes.div_ceil(CLUSTER_BYTES);
                sum.saturating_add(clusters.saturating_mul(CLUSTER_BYTES))
                    .saturating_add(MANIFEST_BYTES_PER_ENTRY)
            });
        let (folder, claimed) = (
            self.spec.folder.clone(),
            claimed.entry(drives::mount_point(&self.spec.folder)).or_default(),
        );
        // Some shares do not say.
        let free_bytes =
            self.drive.run(move || drives::free_bytes(&folder)).await?.unwrap_or(u64::MAX);
        let free_bytes = free_bytes.saturating_sub(*claimed);
        if needed_bytes > free_bytes {
            let [needed, free] = [needed_bytes, free_bytes].map(|it| ByteSize(it).display().si());
            let cause =
                format!("there is no room: the copy needs {needed}, and its drive has {free} free");
            return Err(Error::new(ErrorKind::Output, cause, FREE_SPACE).at(&self.spec.folder));
        }
        *claimed += needed_bytes;
        Ok(())
    }

    /// Makes the copy's folder, and a hidden one in it.
    pub(super) async fn stage(&self) -> Result<Staging> {
        let part = Part::folder(self.offload.storage, &self.spec.folder.join(LOCK)).await?;
        let path = part.path().join(LOCK);
        // Where a drive has no locks, the library's own note of the folder still clears it.
        let lock =
            self.drive.run(move || File::create(path).inspect(|it| drop(it.try_lock()))).await?;
        Ok(Staging { _lock: lock.map_err(|error| Error::writing(&self.spec.folder, error))?, part })
    }

    /// Makes every folder and link. What would lie in a folder that fails is passed over.
    pub(super) async fn make_folders(&mut self, staging: &Path) -> Result<()> {
        let (entries, mut failed) = (&self.offload.tree.entries, HashSet::<PathBuf>::new());
        let is_due = |&at: &usize| {
            self.steps[at] == Step::Make && matches!(entries[at].kind, Kind::Folder | Kind::Link)
        };
        for some in Vec::from_iter((0..entries.len()).filter(is_due)).chunks(ENTRIES_AT_ONCE) {
            let link_at = |at: usize| {
                (entries[at].kind == Kind::Link)
                    .then(|| self.offload.spec.source.join(&entries[at].path))
            };
            let some = Vec::from_iter(some.iter().map(|&at| (at, self.path_of(at), link_at(at))));
            let make = move || (make_all(some, &mut failed), failed);
            let failures;
            (failures, failed) =
                self.drive.run_within(self.offload.storage.flush_deadline(0), make).await?;
            self.fail_all(staging, failures).await?;
        }
        for at in (0..entries.len()).filter(|_| !failed.is_empty()) {
            if self.path_of(at).ancestors().any(|it| failed.contains(it)) {
                self.steps[at] = Step::Nothing;
            }
        }
        Ok(())
    }
}

/// Blocks. Each has its number, its path and, if it is a link, the source's.
fn make_all(
    entries: Vec<(usize, PathBuf, Option<PathBuf>)>,
    failed: &mut HashSet<PathBuf>,
) -> Vec<(usize, Error)> {
    let mut failures = Vec::new();
    for (number, path, link) in entries {
        if path.parent().is_some_and(|it| failed.contains(it)) {
            failed.insert(path);
            continue;
        }
        let error = match link.map_or_else(|| fs::create_dir(&path), |it| copy_link(&it, &path)) {
            Ok(()) => continue,
            // It may be there with its accents stored in another way. The last listing tells.
            Err(_) if path.symlink_metadata().is_ok_and(|it| it.is_dir()) => continue,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => taken(&path),
            Err(error) => Error::writing(&path, error),
        };
        failures.push((number, error));
        failed.insert(path);
    }
    failures
}

fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(link.read_link()?, copy);
    #[cfg(windows)]
    std::os::windows::fs::symlink_dir(link.read_link()?, copy)
}

/// Blocks. Removes what a killed offload left, whichever library ran it. Returns whether the folder
/// is there.
fn remove_abandoned_staging(folder: &Path) -> bool {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    for part in paths.filter(|it| is_part_file(it)) {
        if File::options().write(true).open(part.join(LOCK)).is_ok_and(|it| it.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(part);
        }
    }
    folder.exists()
}
