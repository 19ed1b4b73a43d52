//! What an offload is to do.

use std::collections::HashMap;
use std::path::PathBuf;

use rushes_media::FileStamp;
use rushes_mhl::Algorithm;

use crate::error::Error;
use crate::manifests::Entry;

/// Each takes buffers and two reads at once.
pub const MOST_DESTINATIONS: usize = 8;

/// One offload. Its paths are absolute, with links resolved, and none lies in another.
#[derive(Clone, Debug)]
pub struct OffloadSpec {
    /// The folder to copy, which is only ever read.
    pub source: PathBuf,
    /// Where to.
    pub destinations: Vec<DestinationSpec>,
    /// The checksum for the manifests.
    pub algorithm: Algorithm,
    /// Whether each file is read twice, which exposes a faulty reader or cable.
    pub rereads_source: bool,
    /// What earlier checks say of its files, by their paths inside it.
    pub expected: HashMap<PathBuf, Expected>,
}

/// What a file of the source must be, or it is not copied.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    /// It holds only while the file has this size and time. With none, it always does.
    pub stamp: Option<FileStamp>,
    /// With none, the file is known to be wrong.
    pub xxh64: Option<u64>,
}

impl OffloadSpec {
    /// Whether nothing that is expected speaks against a file's checksum.
    pub(super) fn allows(&self, entry: &Entry, xxh64: u64) -> bool {
        let expected = self.expected.get(&*entry.path);
        expected.is_none_or(|it| {
            it.xxh64 == Some(xxh64) || it.stamp.is_some_and(|it| it != entry.stamp.brief())
        })
    }
}

/// One copy to make.
#[derive(Clone, Debug)]
pub struct DestinationSpec {
    /// The folder that is to hold what the source does.
    pub folder: PathBuf,
    /// A local file that notes what is verified, so that another try need not read that again.
    pub journal: PathBuf,
    /// Why it must not be tried.
    pub refusal: Option<Error>,
}
