//! What a batch of proxies would do, as a person is told before it starts.

use std::path::Path;

use bytesize::ByteSize;
use rushes_worker::ErrorKind;
use serde::Serialize;

use crate::error::{Error, Result};

/// What a batch would do. Each clip is to be made, waiting, there already or left out.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ProxyEstimate {
    /// How many proxies there would be jobs for: those to be made now, and those waiting.
    pub jobs: u64,
    /// How many can be made now.
    pub to_make: u64,
    /// Those that would wait for a drive.
    pub waiting: Vec<ClipGroup>,
    /// How many are there already.
    pub existing: u64,
    /// The clips that would get none.
    pub left_out: Vec<ClipGroup>,
    /// How many of those are refused, as they would be written in a camera card.
    pub in_cards: u64,
    /// Those to be made that would replace a proxy, or go in a subfolder.
    pub warnings: Vec<ClipGroup>,
    /// Where the first would go, or lies.
    pub example: Option<String>,
    /// The size of those to be made.
    pub bytes: u64,
    /// The disks that they go on.
    pub disks: Vec<DiskEstimate>,
}

/// Some clips of a batch, of which the same is to be said.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ClipGroup {
    /// What that is, as it would be said of one.
    pub reason: String,
    /// How many they are.
    pub clips: u64,
    /// The path of the first or, in a warning, of its proxy.
    pub example: String,
}

impl ClipGroup {
    pub(super) fn count(groups: &mut Vec<Self>, reason: &str, path: &Path) {
        match groups.iter_mut().find(|group| group.reason == reason) {
            Some(group) => group.clips += 1,
            None => groups.push(Self {
                reason: reason.into(),
                clips: 1,
                example: path.to_string_lossy().into(),
            }),
        }
    }
}

/// One disk's share of a batch.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DiskEstimate {
    /// A folder on it under which proxies go.
    pub folder: String,
    /// Their size.
    pub bytes: u64,
    /// The room that it has, if it says.
    pub free_bytes: Option<u64>,
}

impl ProxyEstimate {
    /// Fails, with both figures, if some disk has too little room.
    pub fn check_room(&self) -> Result<()> {
        for DiskEstimate { folder, bytes, free_bytes } in &self.disks {
            if let Some(free_bytes) = free_bytes.filter(|free| free < bytes) {
                let [needed, free] = [*bytes, free_bytes].map(|it| ByteSize(it).display().si());
                let cause =
                    format!("the proxies need about {needed}, and its disk has {free} free");
                let remedy =
                    "Free some space, choose another folder or a smaller size, or start anyway";
                let error = Error::new(ErrorKind::Unavailable, cause, remedy).with_flag("--force");
                return Err(error.at(Path::new(folder)));
            }
        }
        Ok(())
    }
}
