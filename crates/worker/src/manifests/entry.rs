//! A file or folder, with what the manifests above it say.

use std::path::Path;

use rushes_mhl::{Algorithm, Digest, Digests, Record};

use crate::storage::listing::{Kind, Stamp};

/// One name on a drive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// From the top of its tour.
    pub path: Box<Path>,
    /// What it is.
    pub kind: Kind,
    /// Whether it is a file only by way of a link.
    pub is_linked_file: bool,
    /// As it was listed.
    pub stamp: Stamp,
    /// What its own history says, or else the nearest manifest that has it. A folder has this only
    /// if its history spells it in another way.
    pub recorded: Option<Box<Recorded>>,
    /// Whether a manifest is about its folder, and so may be expected to have it.
    pub is_covered: bool,
    /// Whether it is part of a history, or one leaves it out.
    pub is_exempt: bool,
}

/// What a manifest says of a file.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub(super) record: Record,
    /// Its path there, if that stores its accents or separators in another way.
    pub(super) spelling: Option<Box<str>>,
    /// Whether that manifest is of the history that the file belongs to.
    pub(super) is_in_own_history: bool,
}

impl Recorded {
    /// `None` if only its size is known.
    pub fn digest(&self) -> Option<&Digest> {
        self.record.digest.as_ref()
    }

    /// Whether a file is as recorded. Its digests must be by [`Entry::algorithm`].
    pub fn matches(&self, size_bytes: u64, digests: &Digests) -> bool {
        let Record { is_folder, size_bytes: recorded_bytes, digest } = &self.record;
        !is_folder
            && recorded_bytes.is_none_or(|it| it == size_bytes)
            && digest.as_ref().is_none_or(|it| digests.get(it.algorithm()).as_ref() == Some(it))
    }
}

impl Entry {
    /// The checksum that it takes to compare it with its record.
    pub fn algorithm(&self) -> Option<Algorithm> {
        Some(self.recorded.as_ref()?.digest()?.algorithm())
    }
}
