//! What an offload is to do.

use std::path::PathBuf;

use rushes_mhl::Algorithm;

use crate::error::Error;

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
