//! One process's working folder inside a library, and clearing up after processes that died.
//!
//! Each folder has a lock file that its process holds, and the system lets go of the lock however
//! the process ends. A folder whose lock can be had is therefore abandoned.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::Result;
use crate::output::{is_part_file, unique_name};

const NOTE_EXTENSION: &str = "note";

pub(crate) struct Scratch {
    folder: PathBuf,
    _lock: File,
}

impl Scratch {
    pub(crate) fn create(work: &Path) -> Result<Self> {
        let create = || {
            fs::create_dir_all(work)?;
            let (_gate, folder) = (enter(work)?, work.join(unique_name()));
            fs::create_dir(&folder)?;
            let lock = File::create(folder.join("lock"))?;
            lock.lock()?;
            io::Result::Ok(Self { folder, _lock: lock })
        };
        create().map_err(|error| Error::writing(work, error))
    }

    /// A path for a file of our own, which nothing has yet.
    pub(crate) fn new_path(&self) -> PathBuf {
        self.folder.join(unique_name())
    }

    /// Records that a partial file is about to exist elsewhere, and returns the record's path.
    pub(crate) fn note_part(&self, part: &Path) -> Result<PathBuf> {
        let note = self.new_path().with_extension(NOTE_EXTENSION);
        let written = serde_json::to_vec(part.as_os_str()).map_err(io::Error::from);
        written
            .and_then(|json| fs::write(&note, json))
            .map_err(|error| Error::writing(&note, error))?;
        Ok(note)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = clear(&self.folder);
    }
}

/// Keeps a sweep from seeing a new folder before it is locked.
fn enter(work: &Path) -> io::Result<File> {
    let gate = File::create(work.join("gate"))?;
    gate.lock().map(|()| gate)
}

/// The folders of processes that are gone.
pub(crate) fn abandoned(work: &Path) -> io::Result<Vec<PathBuf>> {
    let _gate = enter(work)?;
    let is_free =
        |folder: &Path| File::create(folder.join("lock")).is_ok_and(|lock| lock.try_lock().is_ok());
    // The library may share its folder with the user's own files.
    let is_ours = |name: &OsString| {
        let parts = name.to_str().and_then(|name| name.split_once('-'));
        parts.is_some_and(|(process, _)| {
            process.len() == 16 && u64::from_str_radix(process, 16).is_ok()
        })
    };
    let entries = fs::read_dir(work)?.flatten().filter(|entry| is_ours(&entry.file_name()));
    Ok(entries.map(|entry| entry.path()).filter(|folder| is_free(folder)).collect())
}

/// Removes the partial files that a folder has notes of, and then the folder. If one of them is on
/// a drive that is away, the folder stays for a later try.
pub(crate) fn clear(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let note = entry?.path();
        if note.extension().is_some_and(|extension| extension == NOTE_EXTENSION)
            && let Ok(part) =
                serde_json::from_slice::<OsString>(&fs::read(&note)?).map(PathBuf::from)
            && is_part_file(&part)
            && let Err(error) = fs::remove_file(&part)
            && (error.kind() != io::ErrorKind::NotFound || !part.parent().is_some_and(Path::exists))
        {
            return Err(error);
        }
    }
    fs::remove_dir_all(folder)
}
