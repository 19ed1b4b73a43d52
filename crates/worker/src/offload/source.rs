//! Reading the source: once for all destinations, and judged by its own manifests.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use rushes_mhl::{Algorithm, Digests, path_text};
use rushes_runtime::Drive;
use tokio::sync::mpsc;

use super::destination::{Offload, gone};
use super::outcome::Problems;
use crate::error::{Error, ErrorKind, Result};
use crate::manifests::{Entry, Fault, Tree};
use crate::storage::listing::{Kind, has_gone};
use crate::storage::whole_files::{Block, Wanted, WholeFiles, changed_meanwhile};

const TRY_ANOTHER_READER: &str = "Keep the card, and offload it again with another reader or cable";

pub(super) struct Source<'a> {
    offload: Offload<'a>,
    drive: Drive,
    /// For each entry.
    pub(super) digests: Vec<Option<Digests>>,
    pub(super) problems: Problems,
    /// Whether some of it is unknown, so that no copy can be called whole.
    pub(super) has_gaps: bool,
}

pub(super) fn read_differently(path: &Path) -> Error {
    let cause = "it gave different bytes when it was read again";
    Error::new(ErrorKind::Damaged, cause, TRY_ANOTHER_READER).at(path)
}

impl<'a> Source<'a> {
    /// Starts with what its listing shows.
    pub(super) fn new(offload: Offload<'a>) -> Self {
        let (top, tree) = (&offload.spec.source, offload.tree);
        let (drive, digests) = (offload.storage.drive_of(top), vec![None; tree.entries.len()]);
        let mut source =
            Self { offload, drive, digests, problems: Problems::default(), has_gaps: false };
        for (path, fault, error) in &tree.faults {
            match fault {
                Fault::Folder => source.lack(path, error.clone()),
                Fault::Legacy => source.problems.warn(error.clone()),
                Fault::History | Fault::Chain => source.problems.add(path, error.clone()),
            }
        }
        for (path, is_stray) in &tree.missing {
            let cause = "it is missing, though a manifest on the source names it";
            let error =
                Error::new(ErrorKind::Damaged, cause, "Look for it where the source came from");
            match error.at(&top.join(path)) {
                error if *is_stray => source.problems.warn(error),
                error => source.problems.add(path, error),
            }
        }
        for entry in &tree.entries {
            let note = |cause: &str| {
                Error::without_remedy(ErrorKind::Request, cause).at(&top.join(&entry.path))
            };
            match entry.kind {
                Kind::Special => source
                    .lack(&entry.path, note("it is a device or a pipe, which cannot be copied")),
                Kind::Link => source
                    .problems
                    .warn(note("it is a link, and is copied without what it leads to")),
                Kind::File if path_text(&entry.path).is_none() => {
                    source.problems.warn(note(
                        "it is copied and verified, but a manifest cannot hold its name",
                    ));
                }
                _ => {}
            }
        }
        source
    }

    fn lack(&mut self, path: &Path, error: Error) {
        let before = self.problems.failure_count;
        self.problems.add(path, error);
        self.has_gaps |= self.problems.failure_count > before;
    }

    /// Reads some files, and sends each block to every destination that still takes any.
    pub(super) async fn read(
        &mut self,
        numbers: impl Iterator<Item = usize>,
        algorithms: &[Algorithm],
        mut destinations: Vec<mpsc::Sender<Arc<Block>>>,
    ) -> Result<()> {
        let Offload { spec, tree, control, .. } = self.offload;
        let wanted = numbers.map(|number| {
            let entry = &tree.entries[number];
            let algorithms = algorithms.iter().copied().chain(entry.algorithm()).collect();
            Wanted { number, path: spec.source.join(&entry.path), algorithms }
        });
        let mut files = WholeFiles::new(self.drive.clone(), wanted).keeping_bytes();
        while !destinations.is_empty()
            && let Some(mut block) = files.next().await?
        {
            if spec.rereads_source {
                self.read_again(&mut block).await?;
            }
            self.judge(&mut block).await?;
            let block = Arc::new(block);
            for destination in &destinations {
                let _ = destination.send(block.clone()).await;
            }
            destinations.retain(|it| !it.is_closed());
            control.until_resumed().await;
        }
        Ok(())
    }

    /// Before any copy of a file gets its name, as a wrong one could then never be replaced.
    async fn read_again(&self, block: &mut Block) -> Result<()> {
        let Offload { spec, tree, control, .. } = self.offload;
        let path_of = |number: usize| spec.source.join(&tree.entries[number].path);
        let ends = block.pieces.iter_mut().filter_map(|it| Some((it.number, it.end.as_mut()?)));
        let mut ends = BTreeMap::from_iter(ends.filter(|(_, end)| end.is_ok()));
        let wanted =
            |&number: &usize| Wanted { number, path: path_of(number), algorithms: Vec::new() };
        let mut files = WholeFiles::new(
            self.drive.clone(),
            Vec::from_iter(ends.keys().map(wanted)).into_iter(),
        );
        while let Some(again) = files.next().await? {
            for (number, second) in
                again.pieces.into_iter().filter_map(|it| Some((it.number, it.end?)))
            {
                let Some(end) = ends.remove(&number) else { continue };
                match (&*end, second) {
                    (_, Err(error)) => *end = Err(error),
                    (Ok(first), Ok(second)) if first.digests.xxh64 == second.digests.xxh64 => {}
                    _ => *end = Err(read_differently(&path_of(number))),
                }
            }
            control.until_resumed().await;
        }
        Ok(())
    }

    /// Keeps the checksums of the files that have ended, and fails those that have changed.
    async fn judge(&mut self, block: &mut Block) -> Result<()> {
        let Offload { spec, tree, .. } = self.offload;
        for piece in &mut block.pieces {
            let (Some(end), entry) = (&mut piece.end, &tree.entries[piece.number]) else {
                continue;
            };
            if end.as_ref().is_ok_and(|it| it.stamp.brief() != entry.stamp.brief()) {
                *end = Err(changed_meanwhile().at(&spec.source.join(&entry.path)));
            } else if end.as_ref().is_ok_and(|it| !spec.allows(entry, it.digests.xxh64)) {
                let cause = "it is not as the library has verified it, so it was not copied";
                let remedy = "Verify it, and then offload a good copy or accept this one as it is";
                *end = Err(Error::new(ErrorKind::Damaged, cause, remedy)
                    .at(&spec.source.join(&entry.path)));
            }
            match end {
                Ok(file) => self.digests[piece.number] = Some(file.digests.clone()),
                Err(_) if has_gone(&self.drive, &spec.source).await => {
                    return Err(gone(&spec.source));
                }
                Err(error) => {
                    self.digests[piece.number] = None;
                    self.lack(&entry.path, error.clone());
                }
            }
        }
        Ok(())
    }

    /// Compares each file with its manifest, and lists the source again.
    pub(super) async fn check_at_end(&mut self) -> Result<()> {
        let Offload { storage, spec, tree, .. } = self.offload;
        for (number, entry) in tree.files() {
            if let Some((recorded, digests)) =
                entry.recorded.as_ref().zip(self.digests[number].as_ref())
                && !recorded.matches(entry.stamp.size_bytes, digests)
            {
                let error = Error::new(
                    ErrorKind::Damaged,
                    "it is not as the source's manifest says",
                    TRY_ANOTHER_READER,
                );
                self.problems.add(&entry.path, error.at(&spec.source.join(&entry.path)));
            }
        }
        let now = Tree::read_names(storage, &spec.source).await;
        let now = now.ok().filter(|it| !it.entries.is_empty()).ok_or_else(|| gone(&spec.source))?;
        let mut before =
            HashMap::<&Path, &Entry>::from_iter(tree.entries.iter().map(|it| (&*it.path, it)));
        let mut changes = Vec::new();
        for entry in &now.entries {
            match before.remove(&*entry.path) {
                None => changes.push((&*entry.path, "appeared")),
                Some(old)
                    if old.kind == entry.kind
                        && (old.kind != Kind::File || old.stamp == entry.stamp) => {}
                Some(_) => changes.push((&*entry.path, "changed")),
            }
        }
        changes.extend(before.into_keys().map(|path| (path, "went")));
        changes.sort_unstable();
        for (path, what) in changes {
            let remedy = "Wait until nothing is writing to the source, then offload again";
            let error = Error::new(
                ErrorKind::Unavailable,
                format_args!("it {what} during the offload"),
                remedy,
            );
            self.lack(path, error.at(&spec.source.join(path)));
        }
        Ok(())
    }
}
