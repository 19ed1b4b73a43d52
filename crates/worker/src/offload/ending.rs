//! Finishing a destination: listing it against the source, its history, and its folders' times.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rushes_media::is_same_time;
use rushes_mhl::Digests;
use rushes_runtime::{flush_file, lock};

use super::destination::{Destination, Step, gone};
use super::outcome::VerifiedCopy;
use super::plan::{counterparts, is_chain};
use super::source::{Source, read_differently};
use crate::error::{Error, ErrorKind, Result};
use crate::manifests::{Entry, Fault, HistoryOptions, Tree};
use crate::storage::listing::{Kind, is_litter};
use crate::storage::uncached;

const FOLDERS_AT_ONCE: usize = 64;

impl Destination<'_> {
    /// Nothing may be writing here any more. An error ends this destination.
    pub(super) async fn finish(&self, source: &Source<'_>) -> Result<()> {
        let (storage, folder, tree) = (self.offload.storage, &self.spec.folder, self.offload.tree);
        let copy = Tree::read(storage, folder).await.map_err(|_| gone(folder))?;
        let (mut digests, mut lacks_any) = (vec![None; copy.entries.len()], source.has_gaps);
        let mut is_present = Vec::new();
        for ((number, entry), place) in
            tree.entries.iter().enumerate().zip(counterparts(tree, &copy))
        {
            let known = source.digests[number].as_ref();
            let is_there = self.confirm(number, place.map(|at| &copy.entries[at]), known);
            is_present.push(is_there);
            lacks_any |= !is_there && !is_litter(&entry.path);
            if let Some(at) = place.filter(|_| is_there) {
                digests[at] = known;
            }
        }
        let is_source_sound =
            tree.faults.iter().all(|it| !matches!(it.1, Fault::History | Fault::Chain));
        let mut manifest = None;
        if !lacks_any && is_source_sound {
            let algorithm = self.offload.spec.algorithm;
            let options = HistoryOptions { algorithm, digests: &digests, source: Some(tree) };
            manifest = Some(copy.write_histories(storage, folder, &options).await?);
        }
        self.settle_folders(&is_present).await?;
        let outcome = &mut *lock(&self.outcome);
        (outcome.is_whole, outcome.manifest) =
            (!lacks_any && outcome.problems.is_clear(), manifest);
        Ok(())
    }

    /// Whether one of the source's entries is there. If that is news, it is noted as a problem.
    fn confirm(&self, number: usize, copy: Option<&Entry>, digests: Option<&Digests>) -> bool {
        let (tree, verified) = (self.offload.tree, lock(&self.outcome).verified[number]);
        let (entry, path) = (&tree.entries[number], || self.path_of(number));
        let copy = copy.filter(|it| it.kind == entry.kind);
        let fault = |cause, remedy| Error::new(ErrorKind::Damaged, cause, remedy).at(&path());
        let error = match (copy, verified) {
            (Some(_), _) if entry.kind != Kind::File => return true,
            (Some(_), None) => return is_chain(tree, entry) && self.steps[number] == Step::Nothing,
            (None, None) if entry.kind == Kind::File || self.steps[number] == Step::Nothing => {
                return false;
            }
            (None, _) => fault(
                "it is not there under this name, which the drive may take for another",
                "Offload again, to a drive that keeps such names apart if it happens again",
            ),
            (Some(copy), Some(VerifiedCopy { stamp, xxh64 })) => match digests {
                None => return false,
                Some(it) if it.xxh64 != xxh64 => {
                    read_differently(&self.offload.spec.source.join(&entry.path))
                }
                _ if stamp.size_bytes != copy.stamp.size_bytes
                    || !is_same_time(stamp.modified_ns, copy.stamp.modified_ns) =>
                {
                    fault(
                        "it has changed since it was verified",
                        "Move it away, then offload again",
                    )
                }
                Some(it) => {
                    let agrees = |it: &Entry, digests| {
                        it.recorded
                            .as_ref()
                            .is_none_or(|record| record.matches(stamp.size_bytes, digests))
                    };
                    // It is still a true copy, and its history is to say that it failed.
                    if agrees(entry, it) && !agrees(copy, it) {
                        let cause = "a manifest there has another file under this name";
                        lock(&self.outcome)
                            .problems
                            .add(&entry.path, fault(cause, "Offload under another name"));
                    }
                    return true;
                }
            },
        };
        self.fail(number, error);
        false
    }

    /// Gives folders their times, which adding to them has changed, and makes the names in them last.
    async fn settle_folders(&self, is_present: &[bool]) -> Result<()> {
        let (offload, top) = (self.offload, self.spec.folder.clone());
        let folders = offload
            .tree
            .entries
            .iter()
            .zip(is_present)
            .filter(|it| it.0.kind == Kind::Folder && *it.1);
        let mut folders =
            Vec::from_iter(folders.map(|(it, _)| (top.join(&it.path), Some(it.stamp.modified()))));
        let source = offload.spec.source.clone();
        let modified =
            offload.storage.drive_of(&source).run(move || source.metadata()?.modified()).await;
        folders.push((top.clone(), modified.ok().and_then(Result::ok)));
        folders.extend(top.ancestors().skip(1).map(|it| (it.to_owned(), None)).take(2));
        self.with_each(&folders, |folder, modified| {
            modified.map_or(Ok(()), |it| folder.set_modified(it))
        })
        .await?;
        let flush = move || uncached::flush_volume(&top);
        match self.drive.run_within(offload.storage.flush_deadline(u64::MAX), flush).await? {
            Some(flushed) => flushed.map_err(|error| Error::writing(&self.spec.folder, error)),
            None => self.with_each(&folders, |folder, _| flush_file(folder)).await,
        }
    }

    /// Does to each folder what not every system can, and so may fail.
    async fn with_each(
        &self,
        folders: &[Folder],
        work: fn(&File, Option<SystemTime>) -> io::Result<()>,
    ) -> Result<()> {
        for some in folders.chunks(FOLDERS_AT_ONCE).map(<[_]>::to_vec) {
            let one = move |(path, modified): Folder| {
                drop(open_folder(&path).and_then(|it| work(&it, modified)))
            };
            let deadline = self.offload.storage.flush_deadline(0);
            self.drive.run_within(deadline, move || some.into_iter().for_each(one)).await?;
        }
        Ok(())
    }
}

/// A folder's path, and the time that it should have.
type Folder = (PathBuf, Option<SystemTime>);

fn open_folder(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    // FILE_FLAG_BACKUP_SEMANTICS, without which Windows opens no folder.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::custom_flags(options.write(true), 0x0200_0000);
    options.read(true).open(path)
}
