//! One process's working folder, and clearing up after processes that died.
//!
//! Each folder has a lock file that its process holds, and the system lets go of the lock however
//! the process ends. A folder whose lock can be had is therefore abandoned.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rushes_runtime::spawn_local_io;

use super::temporary::{is_part_file, remove_part, unique_name};
use crate::error::{Error, Result};

/// The name of the folder in which each process has its own.
pub const WORK_FOLDER: &str = "in-progress";
/// Names a partial file that lies elsewhere.
const NOTE_EXTENSION: &str = "note";
/// Lists the clips whose thumbnails are being made.
const CLIPS_IN_PROGRESS_EXTENSION: &str = "clips";

/// A dead process's name, and clips whose thumbnails it was making.
pub(super) type InHand = (String, Vec<i64>);

/// A working file, or a folder of them, removed when dropped.
pub struct ScratchFile {
    path: PathBuf,
    /// The folder to remove, if it is one or has one to itself.
    folder: Option<PathBuf>,
    _scratch: Arc<Scratch>,
}

impl ScratchFile {
    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes a folder stand for the one file in it.
    pub(crate) fn narrowed_to(mut self, file: &Path) -> Self {
        self.path = file.into();
        self
    }
}

impl Drop for ScratchFile {
    fn drop(&mut self) {
        let _ =
            self.folder.as_ref().map_or_else(|| fs::remove_file(&self.path), fs::remove_dir_all);
    }
}

/// One process's working folder, removed when dropped.
pub struct Scratch {
    folder: PathBuf,
    _lock: File,
}

impl Scratch {
    pub(super) fn create(work: &Path) -> Result<Self> {
        let create = || {
            fs::create_dir_all(work)?;
            let (_gate, folder) = (lock_gate(work)?, work.join(unique_name()));
            fs::create_dir(&folder)?;
            let lock = File::create(folder.join("lock"))?;
            lock.lock()?;
            io::Result::Ok(Self { folder, _lock: lock })
        };
        create().map_err(|error| Error::writing(work, error))
    }

    /// What the process is known by in the queue.
    pub fn name(&self) -> String {
        name_of(&self.folder)
    }

    /// Records, until the result is dropped, that a crash would be these clips' doing.
    pub async fn note_clips_in_progress(self: Arc<Self>, clips: &[i64]) -> Result<ScratchFile> {
        self.file(CLIPS_IN_PROGRESS_EXTENSION, serde_json::json!(clips).to_string().into()).await
    }

    /// A path for a file of our own, which nothing has yet.
    pub fn new_path(&self) -> PathBuf {
        self.folder.join(unique_name())
    }

    /// Blocks. Saves a file whole, on this folder's disk. It is not flushed, so it must be one
    /// that is made again if a power cut leaves it empty.
    pub fn put(&self, bytes: &[u8], path: &Path) -> io::Result<()> {
        let part = self.new_path();
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let saved = fs::write(&part, bytes).and_then(|()| fs::rename(&part, path));
        saved.inspect_err(|_| drop(fs::remove_file(&part)))
    }

    pub(crate) async fn file(
        self: Arc<Self>,
        extension: &str,
        bytes: Vec<u8>,
    ) -> Result<ScratchFile> {
        let file = ScratchFile {
            path: self.new_path().with_extension(extension),
            folder: None,
            _scratch: self,
        };
        spawn_local_io(move || {
            fs::write(&file.path, bytes)
                .map_err(|error| Error::writing(&file.path, error))
                .map(|()| file)
        })
        .await
    }

    /// An empty folder for working files.
    pub async fn folder(self: Arc<Self>) -> Result<ScratchFile> {
        let path = self.new_path();
        let folder = ScratchFile { folder: Some(path.clone()), path, _scratch: self };
        spawn_local_io(move || {
            fs::create_dir(&folder.path)
                .map_err(|error| Error::writing(&folder.path, error))
                .map(|()| folder)
        })
        .await
    }

    /// Records that a partial file is about to exist elsewhere, and returns the record's path.
    pub(crate) fn note_part(&self, part: &Path) -> Result<PathBuf> {
        let note = self.new_path().with_extension(NOTE_EXTENSION);
        let written = serde_json::to_vec(part.as_os_str()).map_err(io::Error::from);
        written
            .and_then(|json| fs::write(&note, json))
            .inspect_err(|_| drop(fs::remove_file(&note)))
            .map_err(|error| Error::writing(&note, error))?;
        Ok(note)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A partial file that is still noted is on a drive that did not answer.
        if files_in(&self.folder, NOTE_EXTENSION).next().is_none() {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

pub(super) fn is_in_use(folder: &Path) -> bool {
    File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock().is_err())
}

/// Keeps a sweep from seeing a new folder before it is locked.
fn lock_gate(work: &Path) -> io::Result<File> {
    let gate = File::create(work.join("gate"))?;
    gate.lock().map(|()| gate)
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into()
}

fn files_in(folder: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(move |file| file.extension().is_some_and(|own| own == extension))
}

/// The folders of processes that are gone, and the clips that they were working on, given only once.
pub(super) fn abandoned(work: &Path) -> io::Result<(Vec<PathBuf>, Vec<InHand>)> {
    let _gate = lock_gate(work)?;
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
    let folders =
        Vec::from_iter(entries.map(|entry| entry.path()).filter(|folder| is_free(folder)));
    let mut in_progress = Vec::new();
    for folder in &folders {
        for list in files_in(folder, CLIPS_IN_PROGRESS_EXTENSION) {
            in_progress.push((
                name_of(folder),
                serde_json::from_slice(&fs::read(&list)?).unwrap_or_default(),
            ));
            fs::remove_file(list)?;
        }
    }
    Ok((folders, in_progress))
}

/// Removes the partial files that a folder has notes of, and then the folder. If one of them is on
/// a drive that is away, the folder stays for a later try.
pub(super) fn clear(folder: &Path) -> io::Result<()> {
    for note in files_in(folder, NOTE_EXTENSION) {
        if let Ok(part) = serde_json::from_slice::<OsString>(&fs::read(&note)?).map(PathBuf::from)
            && is_part_file(&part)
            && let Err(error) = remove_part(&part)
            && (error.kind() != io::ErrorKind::NotFound || !part.parent().is_some_and(Path::exists))
        {
            return Err(error);
        }
    }
    fs::remove_dir_all(folder)
}
