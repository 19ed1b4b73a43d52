//! Telling our renders and trims from other files, which are never replaced.
//!
//! The seal is a `free` box at the very end, so any conversion or shortening of the file loses it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use rushes_media::FileStamp;

use crate::storage::fingerprint::stamp_of;

/// Files on users' disks end with this, and then two digests.
const LEAD: &[u8; 16] = b"\0\0\0\x20freeRushes 1";
const DIGEST_BYTES: usize = 8;

/// What a file of ours is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seal {
    /// Of what it shows. A file may replace one that shows the same.
    subject: [u8; DIGEST_BYTES],
    /// Of the rest of what it was made from.
    recipe: [u8; DIGEST_BYTES],
}

/// What is at the path that a file with some seal would take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occupant {
    Nothing,
    /// Just such a file.
    Same(FileStamp),
    /// One of ours that shows the same, and was made otherwise.
    Earlier(FileStamp),
    Other,
}

impl Occupant {
    /// The file that may be replaced.
    pub(crate) fn stamp(self) -> Option<FileStamp> {
        let (Self::Same(stamp) | Self::Earlier(stamp)) = self else { return None };
        Some(stamp)
    }
}

/// Blocks. Whether a file is one of our renders or trims.
pub fn is_sealed(path: &Path) -> bool {
    end_of(path).is_ok_and(|(_, end)| end.starts_with(LEAD))
}

fn end_of(path: &Path) -> io::Result<(FileStamp, [u8; LEAD.len() + 2 * DIGEST_BYTES])> {
    let (stamp, mut end) = (stamp_of(path)?, [0; _]);
    let mut file = File::open(path)?;
    file.seek(SeekFrom::End(-(end.len() as i64)))?;
    file.read_exact(&mut end).map(|()| (stamp, end))
}

impl Seal {
    pub(crate) fn new(subject: &str, recipe: &str) -> Self {
        let digest = |text: &str| {
            let hash = blake3::hash(text.as_bytes());
            std::array::from_fn(|at| hash.as_bytes()[at])
        };
        Self { subject: digest(subject), recipe: digest(recipe) }
    }

    /// Blocks.
    pub(crate) fn append_to(self, mut movie: &File) -> io::Result<()> {
        movie.seek(SeekFrom::End(0))?;
        movie.write_all(&[&LEAD[..], &self.subject, &self.recipe].concat())
    }

    /// Blocks.
    pub(crate) fn occupant_at(self, path: &Path) -> Occupant {
        match path.symlink_metadata() {
            // If the folder cannot be used at all, creating the file will say why.
            Err(_) => Occupant::Nothing,
            Ok(metadata) if !metadata.is_file() => Occupant::Other,
            Ok(_) => end_of(path).map_or(Occupant::Other, |(stamp, end)| {
                match end.strip_prefix(LEAD).and_then(|it| it.strip_prefix(&self.subject)) {
                    Some(recipe) if recipe == self.recipe => Occupant::Same(stamp),
                    Some(_) => Occupant::Earlier(stamp),
                    None => Occupant::Other,
                }
            }),
        }
    }
}
