//! Reading a destination's files back from its drive, and giving those that are right their names.

use std::fs::{self, File};
use std::io::{
    self,
    ErrorKind::{InvalidFilename, InvalidInput, NotFound},
};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rushes_runtime::lock;
use tokio::sync::mpsc;

use super::destination::{Destination, Step, taken};
use super::journal::{self, Note};
use super::outcome::VerifiedCopy;
use super::writer::{Arrival, hidden_path};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::listing::Stamp;
use crate::storage::whole_files::{Wanted, WholeFile, WholeFiles};
use crate::storage::{rename_if_free, uncached};

/// How many files may wait for a flush, which then serves them all.
pub(super) const MOST_WAITING: usize = 2048;
/// Up to so many are flushed one by one, which does not wait for what others have written.
const FEW_FILES: usize = 8;

/// A file that has been found right.
struct Proven {
    arrival: Arrival,
    /// Unless it has its name already.
    hidden: Option<PathBuf>,
    path: PathBuf,
    stamp: Stamp,
}

impl Proven {
    /// Blocks. Returns why it could not be given its times.
    fn publish(&mut self) -> Result<Option<io::Error>> {
        let Some(hidden) = &self.hidden else { return Ok(None) };
        let timed = File::options()
            .write(true)
            .open(hidden)
            .and_then(|it| it.set_times(self.arrival.source.times));
        let named =
            rename_if_free(hidden, &self.path).inspect_err(|_| drop(fs::remove_file(hidden)));
        match named.and_then(|()| self.path.metadata()) {
            Ok(metadata) => self.stamp = Stamp::of(&metadata),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                return Err(taken(&self.path));
            }
            Err(error) if matches!(error.kind(), NotFound | InvalidInput | InvalidFilename) => {
                let cause = format!("its drive would not give it this name: {error}");
                return Err(Error::new(
                    ErrorKind::Output,
                    cause,
                    "Offload to a drive of another format",
                )
                .at(&self.path));
            }
            Err(error) => return Err(Error::writing(&self.path, error)),
        }
        Ok(timed.err())
    }
}

impl Destination<'_> {
    /// An error ends this destination.
    pub(super) async fn check(
        &self,
        staging: &Arc<Path>,
        mut arrivals: mpsc::Receiver<Arrival>,
    ) -> Result<()> {
        let mut group = Vec::new();
        while arrivals.recv_many(&mut group, MOST_WAITING).await > 0 {
            self.flush(staging, &mut group).await?;
            self.read_back(staging, std::mem::take(&mut group)).await?;
        }
        Ok(())
    }

    fn hidden(&self, staging: &Path, number: usize) -> Option<PathBuf> {
        (self.steps[number] == Step::Make).then(|| hidden_path(staging, number))
    }

    fn present_path(&self, staging: &Path, number: usize) -> PathBuf {
        self.hidden(staging, number).unwrap_or_else(|| self.path_of(number))
    }

    /// What is not flushed would be read from memory. Files that fail leave the group.
    async fn flush(&self, staging: &Arc<Path>, group: &mut Vec<Arrival>) -> Result<()> {
        let (storage, folder) = (self.offload.storage, staging.clone());
        let (deadline, failed) =
            (storage.flush_deadline(u64::MAX), |it| Error::writing(&self.spec.folder, it));
        if group.len() > FEW_FILES
            && let Some(flushed) =
                self.drive.run_within(deadline, move || uncached::flush_volume(&folder)).await?
        {
            return flushed.map_err(failed);
        }
        let mut failures = Vec::new();
        for &Arrival { number, ref source } in &*group {
            let (path, deadline) = (
                self.present_path(staging, number),
                storage.flush_deadline(source.stamp.size_bytes),
            );
            // A file that was there may be locked against writing, and then has nothing to flush.
            if let Err(error) =
                self.drive.run_within(deadline, move || uncached::flush(&path)).await?
                && self.steps[number] == Step::Make
            {
                failures.push((number, Error::writing(&self.path_of(number), error)));
            }
        }
        group.retain(|it| failures.iter().all(|(number, _)| *number != it.number));
        self.fail_all(staging, failures).await?;
        let folder = staging.clone();
        self.drive
            .run_within(deadline, move || uncached::flush_drive(&folder))
            .await?
            .map_err(failed)
    }

    async fn read_back(&self, staging: &Arc<Path>, group: Vec<Arrival>) -> Result<()> {
        let wanted = group.iter().enumerate().map(|(number, it)| Wanted {
            number,
            path: self.present_path(staging, it.number),
            algorithms: Vec::new(),
        });
        let mut files = WholeFiles::new(self.drive.clone(), Vec::from_iter(wanted).into_iter());
        let mut group = Vec::from_iter(group.into_iter().map(Some));
        while let Some(block) = files.next().await? {
            self.report(|progress| progress.checked_bytes += block.read_bytes);
            let (mut proven, mut failures) = (Vec::new(), Vec::new());
            for piece in block.pieces {
                let Some((end, arrival)) =
                    piece.end.and_then(|end| Some((end, group[piece.number].take()?)))
                else {
                    continue;
                };
                let number = arrival.number;
                match self.compare(staging, arrival, end) {
                    Ok(file) => proven.push(file),
                    Err(error) => failures.push((number, error)),
                }
            }
            failures.extend(self.publish(proven).await?);
            self.fail_all(staging, failures).await?;
            self.offload.control.until_resumed().await;
        }
        Ok(())
    }

    fn compare(&self, staging: &Path, arrival: Arrival, copy: Result<WholeFile>) -> Result<Proven> {
        let (hidden, path) = (self.hidden(staging, arrival.number), self.path_of(arrival.number));
        let damaged = |cause: &str| {
            let remedy = "Check the drive and its cable, then offload again";
            Error::new(ErrorKind::Damaged, cause, remedy).at(&path)
        };
        let copy = copy.map_err(|error| {
            damaged(&format!("its copy could not be checked, as {}", error.cause))
        })?;
        let [found, expected] =
            [&copy, &arrival.source].map(|it| (it.stamp.size_bytes, it.digests.xxh64));
        match hidden {
            _ if found == expected => Ok(Proven { arrival, hidden, path, stamp: copy.stamp }),
            Some(_) => Err(damaged(
                "the drive gave back other bytes than were written, so the copy was not kept",
            )),
            None => Err(taken(&path)),
        }
    }

    /// Gives those that failed.
    async fn publish(&self, mut files: Vec<Proven>) -> Result<Vec<(usize, Error)>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let publish = move || (Vec::from_iter(files.iter_mut().map(Proven::publish)), files);
        let (outcomes, files) =
            self.drive.run_within(self.offload.storage.flush_deadline(0), publish).await?;
        let (mut notes, mut failures) = (Vec::new(), Vec::new());
        for (Proven { arrival: Arrival { number, source }, hidden, path, stamp }, published) in
            files.into_iter().zip(outcomes)
        {
            let mut outcome = lock(&self.outcome);
            match published {
                Err(error) => {
                    failures.push((number, error));
                    continue;
                }
                Ok(None) => {}
                Ok(Some(error)) => {
                    let cause = format!("its drive would not keep its time: {error}");
                    outcome
                        .problems
                        .warn(Error::without_remedy(ErrorKind::Output, cause).at(&path));
                }
            }
            outcome.verified[number] = Some(VerifiedCopy { stamp, xxh64: source.digests.xxh64 });
            outcome.written_files += usize::from(hidden.is_some());
            notes.push(Note {
                path: self.offload.tree.entries[number].path.to_path_buf(),
                source: source.stamp,
                copy: stamp,
                digests: source.digests,
                was_reread: self.offload.spec.rereads_source,
            });
        }
        journal::append(&self.spec.journal, notes).await;
        Ok(failures)
    }
}
