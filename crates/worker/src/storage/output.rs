//! Outputs that appear whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rushes_media::FileStamp;
use rushes_media::cards::has_extension;
use rushes_media::cards::is_clip_name;
use rushes_runtime::{Drive, OwedTidying, flush_file};

use super::access::Storage;
use super::drives::real_path;
use super::fingerprint::stamp_of;
use super::flushing::{flush, size_bytes};
use super::rename::rename_new;
use super::scratch::Scratch;
use super::temporary::{part_beside, remove_part};
use crate::error::{Error, Result};

/// A hidden file or folder beside its target, removed when dropped unless it has been committed.
pub struct Part {
    path: PathBuf,
    target: PathBuf,
    /// Tells a later run to remove it, should this process be killed.
    note: Option<(PathBuf, Arc<Scratch>)>,
    /// Set if it may be dropped where nothing may block.
    drive: Option<Drive>,
    _owed: OwedTidying,
}

impl Part {
    /// Blocks. It makes nothing but the folders above.
    fn at(
        path: PathBuf,
        target: &Path,
        scratch: Option<Arc<Scratch>>,
        drive: Option<Drive>,
    ) -> Result<Self> {
        let folder = target.parent().map_or(Ok(()), fs::create_dir_all);
        folder.map_err(|error| Error::writing(target, error))?;
        let note = scratch.map(|scratch| scratch.note_part(&path).map(|note| (note, scratch)));
        let (note, _owed) = (note.transpose()?, OwedTidying::default());
        Ok(Self { path, target: target.into(), note, drive, _owed })
    }

    /// An empty file.
    pub async fn file(storage: &Storage, target: &Path) -> Result<Self> {
        Self::tagged_file(storage, target, None).await
    }

    /// The same, with a tag in its name by which another machine can [remove](super::remove_tagged_parts) it.
    pub(crate) async fn tagged_file(
        storage: &Storage,
        target: &Path,
        tag: Option<&str>,
    ) -> Result<Self> {
        Self::create(storage, target, tag, |path| File::create_new(path).map(drop)).await
    }

    /// An empty folder.
    pub async fn folder(storage: &Storage, target: &Path) -> Result<Self> {
        Self::create(storage, target, None, |path| fs::create_dir(path)).await
    }

    async fn create(
        storage: &Storage,
        target: &Path,
        tag: Option<&str>,
        make: fn(&Path) -> io::Result<()>,
    ) -> Result<Self> {
        let (drive, target, scratch) =
            (storage.drive_of(target), target.to_owned(), storage.scratch().await?);
        let (own_drive, path) = (drive.clone(), part_beside(&target, tag));
        // From before it begins, as this may be dropped and the process end at any moment.
        let owed = OwedTidying::default();
        let create = move || {
            let _owed = owed;
            let part = Self::at(path, &target, Some(scratch), Some(own_drive))?;
            make(&part.path).map(|()| part).map_err(|error| Error::writing(&target, error))
        };
        drive.run(create).await?
    }

    /// Blocks. Writes a small file, whole or not at all.
    fn save(target: &Path, bytes: &[u8]) -> Result<()> {
        let part = Self::at(part_beside(target, None), target, None, None)?;
        let written = fs::write(&part.path, bytes).and_then(|()| flush(&part.path));
        written.map_err(|error| Error::writing(target, error))?;
        part.rename()
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The name that it is to have.
    pub(crate) fn target(&self) -> &Path {
        &self.target
    }

    /// Gives it its name, in place of whatever has that.
    pub async fn commit(self, storage: &Storage) -> Result<()> {
        self.flush_then(storage, Self::rename).await
    }

    /// Gives a file its name, unless anything has that but the file with the stamp `replaces`.
    /// Returns whether it did.
    pub async fn publish(self, storage: &Storage, replaces: Option<FileStamp>) -> Result<bool> {
        let publish = move |part: Self| {
            if replaces.is_some() && stamp_of(&part.target).ok() == replaces {
                return part.rename().map(|()| true);
            }
            match rename_new(&part.path, &part.target) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
                outcome => part.finish_renaming(outcome).map(|()| true),
            }
        };
        self.flush_then(storage, publish).await
    }

    async fn flush_then<T: Send + 'static>(
        mut self,
        storage: &Storage,
        rename: impl FnOnce(Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (drive, path) = (storage.drive_of(&self.target), self.path.clone());
        let deadline = storage.flush_deadline(size_bytes(&drive, &path).await?);
        // Two steps, so that work which is cancelled during a long flush never gets its name.
        let flushed = drive.run_within(deadline, move || flush(&path)).await?;
        flushed.map_err(|error| Error::writing(&self.target, error))?;
        let rename = move || {
            self.drive = None;
            rename(self)
        };
        drive.run_within(deadline, rename).await?
    }

    fn rename(self) -> Result<()> {
        self.finish_renaming(fs::rename(&self.path, &self.target))
    }

    fn finish_renaming(&self, outcome: io::Result<()>) -> Result<()> {
        outcome.map_err(|error| Error::writing(&self.target, error))?;
        // The name lasts only once its folder is flushed, which not every system can do.
        let _ =
            File::open(self.target.parent().unwrap_or(&self.target)).and_then(|it| flush_file(&it));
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

impl Storage {
    /// Saves a small file as `STEM.EXTENSION` or, if another has that name, as `STEM 2.EXTENSION`
    /// and so on. One that is there with the same bytes will do.
    pub async fn save_new(
        &self,
        folder: &Path,
        stem: &str,
        extension: &str,
        bytes: Vec<u8>,
    ) -> Result<PathBuf> {
        let (drive, bytes) = (self.drive_of(folder), Arc::<[u8]>::from(bytes));
        let mut path = folder.join(format!("{stem}.{extension}"));
        for next in 2.. {
            let (taken, wanted) = (path.clone(), bytes.clone());
            let is_same = move || {
                taken.metadata().is_ok_and(|it| it.len() == wanted.len() as u64)
                    && fs::read(taken).is_ok_and(|it| it == *wanted)
            };
            if drive.run(is_same).await? {
                break;
            }
            let part = Part::file(self, &path).await?;
            let (hidden, bytes) = (part.path.clone(), bytes.clone());
            let written = drive.run(move || fs::write(hidden, bytes)).await?;
            written.map_err(|error| Error::writing(&path, error))?;
            if part.publish(self, None).await? {
                break;
            }
            path = folder.join(format!("{stem} {next}.{extension}"));
        }
        Ok(path)
    }
}

/// An output that the user named.
pub struct Destination {
    pub(crate) path: PathBuf,
    pub(crate) drive: Drive,
    /// A device or a pipe, which is written to and never replaced.
    pub(crate) is_device: bool,
}

impl Destination {
    /// Refuses to replace the input, or any other footage, by whatever name.
    pub async fn check(storage: &Storage, input: &Path, output: &Path) -> Result<Self> {
        let path = std::path::absolute(output).map_err(|error| Error::writing(output, error))?;
        let (drive, input) = (storage.drive_of(&path), input.to_owned());
        let check = move || {
            let is_device = path.metadata().is_ok_and(|it| !it.is_file());
            match real_path(&path) {
                Ok(real)
                    if is_clip_name(&real)
                        || has_extension(&real, &["dng"])
                        || real_path(&input).is_ok_and(|it| it == real) =>
                {
                    Err(Error::request("that would overwrite footage", "Choose another name")
                        .at(&path))
                }
                _ => Ok((path, is_device)),
            }
        };
        let (path, is_device) = drive.run(check).await??;
        Ok(Self { path, drive, is_device })
    }

    /// Writes all of it.
    pub async fn save(self, bytes: Vec<u8>) -> Result<()> {
        let Self { path, drive, is_device } = self;
        let save = move || match is_device {
            true => fs::write(&path, bytes).map_err(|error| Error::writing(&path, error)),
            false => Part::save(&path, &bytes),
        };
        drive.run(save).await?
    }
}
