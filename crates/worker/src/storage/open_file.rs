//! Reading a file in pieces, as a player asks for them.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex};

use rushes_runtime::{Drive, lock};

use super::access::Storage;
use super::fingerprint::stamp_of;
use crate::error::{Error, Result};

/// A regular file, open for reading.
pub struct OpenFile {
    /// Its length.
    pub size_bytes: u64,
    file: Arc<Mutex<File>>,
    drive: Drive,
}

impl OpenFile {
    /// Opens it through its drive.
    pub async fn open(storage: &Storage, path: &Path) -> Result<Self> {
        let (drive, path) = (storage.drive_of(path), path.to_owned());
        let open = move || {
            let opened = stamp_of(&path).and_then(|it| Ok((it.size_bytes, File::open(&path)?)));
            opened.map_err(|error| Error::reading(error).at(&path))
        };
        let (size_bytes, file) = drive.run(open).await??;
        Ok(Self { size_bytes, file: Arc::new(Mutex::new(file)), drive })
    }

    /// Exactly `len` bytes from `offset` on.
    pub async fn read(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        let file = self.file.clone();
        let read = move || {
            let (mut file, mut bytes) = (lock(&file), vec![0; len]);
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut bytes).map(|()| bytes)
        };
        self.drive.run(read).await?.map_err(Error::reading)
    }
}
