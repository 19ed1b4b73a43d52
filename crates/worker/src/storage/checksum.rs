//! Reading every byte of a take, to prove that two copies are the same.

use std::fs::File;
use std::io::{self, Read};

use rushes_media::{Checksum, FileStamp};

use super::access::Storage;
use super::take::Take;
use crate::error::{Error, Result};

/// Each step has a deadline of its own, and dropping the future stops after it.
const STEP_BYTES: u64 = 4 << 20;

impl Storage {
    /// BLAKE3 of a take's own files, or `None` if it is not, or does not stay, as `stamp` has it.
    pub async fn checksum(&self, take: &Take, stamp: FileStamp) -> Result<Option<Checksum>> {
        let (drive, mut hasher) = (self.drive_of(&take.folder), Box::new(blake3::Hasher::new()));
        for path in take.own_files() {
            let owned = path.clone();
            let failed = |error| Error::reading(error).at(&path);
            let mut file = drive.run(move || File::open(owned)).await?.map_err(failed)?;
            loop {
                let step = move || {
                    let mut piece = (&file).take(STEP_BYTES);
                    hasher.update_reader(&mut piece)?;
                    io::Result::Ok((piece.limit() > 0, file, hasher))
                };
                let has_ended;
                (has_ended, file, hasher) = drive.run(step).await?.map_err(failed)?;
                if has_ended {
                    break;
                }
            }
        }
        Ok(self.has_stamp(take, stamp).await.then(|| Checksum(hasher.finalize().into())))
    }

    /// Whether a take is there, as it was.
    pub async fn has_stamp(&self, take: &Take, stamp: FileStamp) -> bool {
        let (drive, take) = (self.drive_of(&take.folder), take.clone());
        matches!(drive.run(move || take.stamp()).await, Ok(Ok(now)) if now == stamp)
    }
}
