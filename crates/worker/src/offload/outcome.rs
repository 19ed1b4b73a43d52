//! What became of an offload.

use std::path::{Path, PathBuf};

use rushes_mhl::Digests;

use crate::error::Error;
use crate::manifests::Tree;
use crate::storage::listing::{Stamp, is_litter};

const MOST_KEPT: usize = 1000;

/// What went wrong with the source, or with one copy.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Problems {
    /// What ended all work there.
    pub fatal: Option<Error>,
    /// The first of those that each cost one file.
    pub failures: Vec<Error>,
    /// How many of those there were.
    pub failure_count: usize,
    /// The first of those that cost nothing of worth.
    pub warnings: Vec<Error>,
}

impl Problems {
    /// `path` is inside the source. A system's own litter may be locked or change at any time, and
    /// is no reason to keep a card.
    pub(super) fn add(&mut self, path: &Path, error: Error) {
        if is_litter(path) {
            return self.warn(error);
        }
        self.failure_count += 1;
        self.failures.extend((self.failures.len() < MOST_KEPT).then_some(error));
    }

    pub(super) fn warn(&mut self, error: Error) {
        self.warnings.extend((self.warnings.len() < MOST_KEPT).then_some(error));
    }

    /// Whether there are only warnings.
    pub fn is_clear(&self) -> bool {
        self.fatal.is_none() && self.failure_count == 0
    }

    /// All but the warnings.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.fatal.iter().chain(&self.failures)
    }
}

/// A file at a destination that has been read from its drive, and found to be as the source's.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VerifiedCopy {
    /// Its size and times.
    pub stamp: Stamp,
    /// Its checksum.
    pub xxh64: u64,
}

/// What became of one destination.
#[derive(Default)]
#[non_exhaustive]
pub struct CopyOutcome {
    /// For each of the source's entries.
    pub verified: Vec<Option<VerifiedCopy>>,
    /// How many files were written this time.
    pub written_files: usize,
    /// What went wrong there.
    pub problems: Problems,
    /// Whether all that the source has is verified there.
    pub is_whole: bool,
    /// The newest generation of its history, if it is whole.
    pub manifest: Option<PathBuf>,
}

/// What became of an offload.
#[non_exhaustive]
pub struct Offloaded {
    /// What the source held.
    pub tree: Tree,
    /// For each of its entries that is a file and could be read.
    pub digests: Vec<Option<Digests>>,
    /// What is wrong with the source. Unless that is clear, no copy can be trusted to be all of it.
    pub problems: Problems,
    /// For each destination.
    pub copies: Vec<CopyOutcome>,
}
