//! Outputs that appear whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rushes_media::cards::has_extension;
use rushes_media::has_video_extension;
use rushes_runtime::Drive;

use crate::error::Result;
use crate::scratch::Scratch;
use crate::{Engine, Error};

const PART_PREFIX: &str = ".rushes-";
const PART_SUFFIX: &str = ".part";
const MOST_UNFLUSHED_BYTES: u64 = 4 << 30;
const SLOWEST_BYTES_A_SECOND: u64 = 1 << 20;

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

pub(crate) fn remove_part(part: &Path) -> io::Result<()> {
    let remove = || if part.is_dir() { fs::remove_dir_all(part) } else { fs::remove_file(part) };
    // On Windows a killed FFmpeg holds its file for a moment longer.
    for _ in (0..10).take_while(|_| cfg!(windows) && remove().is_err() && part.exists()) {
        std::thread::sleep(Duration::from_millis(20));
    }
    remove()
}

/// A hidden file or folder beside its target, removed when dropped unless it has been committed.
pub(crate) struct Part {
    path: PathBuf,
    target: PathBuf,
    /// Tells a later run to remove it, should this process be killed.
    note: Option<(PathBuf, Arc<Scratch>)>,
    /// Set if it may be dropped where nothing may block.
    drive: Option<Drive>,
}

impl Part {
    /// Blocks. It makes nothing but the folders above.
    fn beside(target: &Path, scratch: Option<Arc<Scratch>>, drive: Option<Drive>) -> Result<Self> {
        let path = target.with_file_name(format!("{PART_PREFIX}{}{PART_SUFFIX}", unique_name()));
        let folder = target.parent().map_or(Ok(()), fs::create_dir_all);
        folder.map_err(|error| Error::writing(target, error))?;
        let note = scratch.map(|scratch| scratch.note_part(&path).map(|note| (note, scratch)));
        Ok(Self { path, target: target.into(), note: note.transpose()?, drive })
    }

    /// An empty file.
    pub(crate) async fn file(engine: &Engine, target: &Path) -> Result<Self> {
        Self::create(engine, target, |path| File::create_new(path).map(drop)).await
    }

    /// An empty folder.
    pub(crate) async fn folder(engine: &Engine, target: &Path) -> Result<Self> {
        Self::create(engine, target, |path| fs::create_dir(path)).await
    }

    async fn create(
        engine: &Engine,
        target: &Path,
        make: fn(&Path) -> io::Result<()>,
    ) -> Result<Self> {
        let (drive, target, scratch) =
            (engine.drive_of(target), target.to_owned(), engine.scratch().await?);
        let own_drive = drive.clone();
        let create = move || {
            let part = Self::beside(&target, Some(scratch), Some(own_drive))?;
            make(&part.path).map(|()| part).map_err(|error| Error::writing(&target, error))
        };
        drive.run(create).await?
    }

    /// Blocks.
    pub(crate) fn save(target: &Path, bytes: &[u8]) -> Result<()> {
        let part = Self::beside(target, None, None)?;
        fs::write(&part.path, bytes).map_err(|error| Error::writing(target, error))?;
        part.put_in_place()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Gives it its name. Flushing may rightly take longer than any read, in step with its size.
    pub(crate) async fn commit(self, engine: &Engine) -> Result<()> {
        let (drive, path) = (engine.drive_of(&self.target), self.path.clone());
        let size_bytes = drive.run(move || path.metadata().map_or(0, |it| it.len())).await?;
        let flushing =
            Duration::from_secs(size_bytes.min(MOST_UNFLUSHED_BYTES) / SLOWEST_BYTES_A_SECOND);
        drive
            .run_within(3 * engine.settings.stall_timeout + flushing, || self.put_in_place())
            .await?
    }

    /// Flushes it to its disk first, or a power cut could leave a short file under the final name.
    fn put_in_place(mut self) -> Result<()> {
        self.drive = None;
        let flushed = match self.path.is_dir() {
            true => Ok(()),
            false => File::options().write(true).open(&self.path).and_then(|file| file.sync_data()),
        };
        let renamed = flushed.and_then(|()| fs::rename(&self.path, &self.target));
        renamed.map_err(|error| Error::writing(&self.target, error))?;
        // The name lasts only once its folder is flushed, which not every system can do.
        let _ =
            File::open(self.target.parent().unwrap_or(&self.target)).and_then(|it| it.sync_all());
        Ok(())
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        let (path, note) = (std::mem::take(&mut self.path), self.note.take());
        let remove = move || {
            let is_gone = remove_part(&path)
                .map_or_else(|it| it.kind() == io::ErrorKind::NotFound, |()| true);
            if let Some((note, _)) = note.filter(|_| is_gone) {
                let _ = fs::remove_file(note);
            }
        };
        match &self.drive {
            Some(drive) => drive.tidy(remove),
            None => remove(),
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
