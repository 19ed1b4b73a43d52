//! Checking and copying a library while it is in use.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rushes_catalog::Catalog;
use rushes_runtime::{Drive, flush_file};
use rushes_worker::ErrorKind;
use rushes_worker::doctor::{self, Check};
use rushes_worker::storage::{Part, WORK_FOLDER, drives, is_vacant};

use super::{CATALOG, Library, REPORTS, THUMBNAILS};
use crate::error::{Error, Result};
use crate::files::Engine;

impl Engine {
    /// Reads the whole of the library in a folder, if there is one.
    pub async fn check_library(&self, folder: &Path) -> Check {
        if !folder.join(CATALOG).exists() {
            return doctor::found("library", format!("{} (not made yet)", folder.display()));
        }
        match async { Library::open(folder, self.clone()).await?.check().await }.await {
            Ok(()) => doctor::found("library", folder.display().to_string()),
            Err(error) => doctor::failed("library", error.details),
        }
    }
}

impl Library {
    /// Reads the whole catalog, and fails if any part is damaged.
    pub async fn check(&self) -> Result<()> {
        self.with_catalog(Catalog::check).await
    }

    /// Makes a new folder that opens as this library does at one moment. It has the catalog, the
    /// reports and the thumbnails, which offline clips could not get back, and no proxies.
    pub async fn back_up(&self, target: &Path) -> Result<()> {
        let target = std::path::absolute(target).map_err(|error| Error::writing(target, error))?;
        let (drive, path, own) =
            (self.storage().drive_of(&target), target.clone(), self.folder.join(THUMBNAILS));
        let is_free = move || is_vacant(&path) && !drives::future_path(&path).starts_with(own);
        if !drive.run(is_free).await? {
            let cause = "something is there already, and a backup replaces nothing";
            return Err(Error::request(cause, "Name a new folder").at(&target));
        }
        let spare;
        let part = match Part::folder(self.storage(), &target).await {
            Err(error) if error.kind == ErrorKind::Output => {
                spare = SpareWorkFolder::beside(&target, drive.clone());
                let worker = self.worker().clone().working_in(spare.path.clone());
                Part::folder(worker.storage(), &target).await?
            }
            part => part?,
        };
        let copy = part.path().join(CATALOG);
        self.with_catalog(move |catalog| Ok(catalog.copy_to(&copy))).await?.map_err(|error| {
            match error {
                rushes_catalog::Error::Damaged(_) | rushes_catalog::Error::ChangedMeanwhile => {
                    Error::from(error).at(&self.folder.join(CATALOG))
                }
                _ => Error::writing(&target, error),
            }
        })?;

        // Each was in place before the catalog said so, so the copy has all that it names.
        let subfolders = fs::read_dir(self.folder.join(THUMBNAILS)).into_iter().flatten().flatten();
        let thumbnails = subfolders.map(|it| Path::new(THUMBNAILS).join(it.file_name()));
        for folder in thumbnails.chain([REPORTS.into()]) {
            let to = part.path().join(&folder);
            for file in fs::read_dir(self.folder.join(folder)).into_iter().flatten().flatten() {
                let to = to.clone();
                let copied = drive.run(move || copy_into(&file.path(), &to)).await?;
                copied.map_err(|error| Error::writing(&target, error))?;
            }
        }
        Ok(part.commit(self.storage()).await?)
    }
}

/// Where a backup notes its unfinished folder if the library's own disk cannot take the note. It is
/// named after the target, so that the next try clears up after one that was killed.
struct SpareWorkFolder {
    path: PathBuf,
    drive: Drive,
}

impl SpareWorkFolder {
    fn beside(target: &Path, drive: Drive) -> Self {
        let name = target.file_name().unwrap_or_default().display();
        Self { path: target.with_file_name(format!(".{name}.rushes-{WORK_FOLDER}")), drive }
    }
}

impl Drop for SpareWorkFolder {
    fn drop(&mut self) {
        let path = std::mem::take(&mut self.path);
        self.drive.tidy(move || drop(fs::remove_dir_all(path)));
    }
}

fn copy_into(file: &Path, folder: &Path) -> io::Result<()> {
    let mut from = match File::open(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    fs::create_dir_all(folder)?;
    let mut to = File::create(folder.join(file.file_name().unwrap_or_default()))?;
    io::copy(&mut from, &mut to).and_then(|_| flush_file(&to))
}
