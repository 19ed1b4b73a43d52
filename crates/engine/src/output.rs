//! Outputs that appear whole or not at all.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use rushes_media::cards::has_extension;
use rushes_media::has_video_extension;
use rushes_runtime::Drive;

use crate::error::Result;
use crate::scratch::Scratch;
use crate::{Engine, Error};

const PART_PREFIX: &str = ".rushes-";
const PART_SUFFIX: &str = ".part";

/// A name that no other call or process has, on this machine or one that shares its drives.
pub(crate) fn unique_name() -> String {
    use std::hash::{BuildHasher, RandomState};
    static PROCESS: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
    static CALLS: AtomicU64 = AtomicU64::new(0);
    format!("{:016x}-{}", *PROCESS, CALLS.fetch_add(1, Relaxed))
}

pub(crate) fn is_part_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name.starts_with(PART_PREFIX) && name.ends_with(PART_SUFFIX))
}

/// A hidden file beside its target, removed when dropped unless it has been committed.
pub(crate) struct PartFile {
    path: PathBuf,
    target: PathBuf,
    /// Tells a later run to remove the file, should this process be killed.
    note: Option<(PathBuf, Arc<Scratch>)>,
}

impl PartFile {
    pub(crate) fn create(target: &Path, scratch: Option<Arc<Scratch>>) -> Result<Self> {
        let path = target.with_file_name(format!("{PART_PREFIX}{}{PART_SUFFIX}", unique_name()));
        let note = scratch.map(|scratch| scratch.note_part(&path).map(|note| (note, scratch)));
        let part = Self { path, target: target.into(), note: note.transpose()? };
        let folder = target.parent().map_or(Ok(()), fs::create_dir_all);
        folder
            .and_then(|()| File::create_new(&part.path))
            .map_err(|error| Error::writing(target, error))?;
        Ok(part)
    }

    pub(crate) fn save(target: &Path, bytes: &[u8]) -> Result<()> {
        let part = Self::create(target, None)?;
        fs::write(&part.path, bytes).map_err(|error| Error::writing(target, error))?;
        part.commit()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Flushes it to its disk first, or a power cut could leave a short file under the final name.
    pub(crate) fn commit(self) -> Result<()> {
        let flushed =
            File::options().write(true).open(&self.path).and_then(|file| file.sync_data());
        let renamed = flushed.and_then(|()| fs::rename(&self.path, &self.target));
        renamed.map_err(|error| Error::writing(&self.target, error))
    }
}

impl Drop for PartFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        if let Some((note, _)) = &self.note {
            let _ = fs::remove_file(note);
        }
    }
}

/// An output that the user named.
pub(crate) struct Destination {
    pub(crate) path: PathBuf,
    pub(crate) drive: Drive,
    /// A device or a pipe, which is written to and never replaced.
    pub(crate) is_device: bool,
}

impl Destination {
    /// Refuses to replace the input, or any other footage, by whatever name.
    pub(crate) async fn check(engine: &Engine, input: &Path, output: &Path) -> Result<Self> {
        let path = std::path::absolute(output).map_err(|error| Error::writing(output, error))?;
        let (drive, input) = (engine.drive_of(&path), input.to_owned());
        let check = move || {
            let is_device = path.metadata().is_ok_and(|it| !it.is_file());
            match path.canonicalize() {
                Ok(real)
                    if has_video_extension(&real)
                        || has_extension(&real, &["dng"])
                        || input.canonicalize().is_ok_and(|it| it == real) =>
                {
                    Err(Error::request("that would overwrite footage. Choose another name")
                        .at(&path))
                }
                _ => Ok((path, is_device)),
            }
        };
        let (path, is_device) = drive.run(check).await??;
        Ok(Self { path, drive, is_device })
    }
}
