//! What the stages of one destination share.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rushes_runtime::{Drive, lock};

use super::outcome::CopyOutcome;
use super::spec::{DestinationSpec, OffloadSpec};
use crate::control::{DestinationProgress, JobControl};
use crate::error::{Error, ErrorKind, Result};
use crate::manifests::Tree;
use crate::storage::Storage;
use crate::storage::listing::has_gone;

/// What all of an offload shares.
#[derive(Clone, Copy)]
pub(super) struct Offload<'a> {
    pub(super) storage: &'a Storage,
    pub(super) spec: &'a OffloadSpec,
    pub(super) control: &'a JobControl,
    /// The source's.
    pub(super) tree: &'a Tree,
}

/// What a destination needs done with one of the source's entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// Nothing has its name.
    Make,
    /// A file of its size has, and may be a copy.
    Compare,
    /// It is there, or cannot be.
    Nothing,
}

pub(super) struct Destination<'a> {
    pub(super) offload: Offload<'a>,
    pub(super) spec: &'a DestinationSpec,
    place: usize,
    pub(super) drive: Drive,
    /// For each of the source's entries.
    pub(super) steps: Vec<Step>,
    pub(super) outcome: Mutex<CopyOutcome>,
}

impl<'a> Destination<'a> {
    pub(super) fn new(offload: Offload<'a>, place: usize) -> Self {
        let (spec, count) = (&offload.spec.destinations[place], offload.tree.entries.len());
        let outcome = CopyOutcome { verified: vec![None; count], ..CopyOutcome::default() }.into();
        let (drive, steps) = (offload.storage.drive_of(&spec.folder), vec![Step::Make; count]);
        Self { offload, spec, place, drive, steps, outcome }
    }

    /// Where an entry's copy goes.
    pub(super) fn path_of(&self, number: usize) -> PathBuf {
        self.spec.folder.join(&self.offload.tree.entries[number].path)
    }

    pub(super) fn report(&self, change: impl FnOnce(&mut DestinationProgress)) {
        self.offload.control.report_destinations(|all| change(&mut all[self.place]));
    }

    pub(super) fn fail(&self, number: usize, error: Error) {
        let mut outcome = lock(&self.outcome);
        outcome.verified[number] = None;
        outcome.problems.add(&self.offload.tree.entries[number].path, error);
    }

    /// Notes failures of single files. Fails if they are the drive's, as all later ones would be.
    pub(super) async fn fail_all(
        &self,
        staging: &Path,
        failures: Vec<(usize, Error)>,
    ) -> Result<()> {
        if let Some((_, error)) = failures.iter().find(|(_, error)| error.is_disk_full) {
            return Err(error.clone());
        } else if !failures.is_empty() && has_gone(&self.drive, staging).await {
            return Err(gone(&self.spec.folder));
        }
        failures.into_iter().for_each(|(number, error)| self.fail(number, error));
        Ok(())
    }

    /// Ends all work here.
    pub(super) fn give_up(&self, error: Error) {
        let error =
            if error.kind == ErrorKind::Output { error } else { error.at(&self.spec.folder) };
        self.report(|progress| progress.failure = Some(error.reason()));
        lock(&self.outcome).problems.fatal.get_or_insert(error);
    }

    pub(super) fn has_given_up(&self) -> bool {
        lock(&self.outcome).problems.fatal.is_some()
    }
}

pub(super) fn gone(folder: &Path) -> Error {
    let remedy = "Connect it and offload again: what is verified is kept";
    Error::new(ErrorKind::Unavailable, "its drive has gone, or has stopped answering", remedy)
        .at(folder)
}

pub(super) fn taken(path: &Path) -> Error {
    let cause = "something else has this name, or one that the drive takes for the same, and was left alone";
    let remedy = "Move that away, or offload under another name or to another drive";
    Error::new(ErrorKind::Taken, cause, remedy).at(path)
}
