//! Getting the published files, checking them, and preparing the models.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use ring::digest;
use rushes_analysis::models::{ModelKind, PublishedFile, Repository, prepare};
use rushes_runtime::{CancellationToken, flush_file};
use rushes_worker::ErrorKind;
use rushes_worker::models::verified_id;
use tokio::sync::oneshot;

use super::download::download;
use super::progress::{InstallProgress, InstallStage, Meter};
use crate::error::{Error, Result};
use crate::files::Engine;

const LOCK_CHECK: Duration = Duration::from_millis(200);
/// As deep as the files lie in a cache of Hugging Face's own tools, and a little more.
const MOST_FOLDER_DEPTH: usize = 6;

/// Which models to install, and from where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InstallRequest {
    /// A folder that has the published files, under any names. Without one they are downloaded.
    pub from: Option<PathBuf>,
    /// Leaves out the model for speech.
    pub skip_speech: bool,
    /// Leaves out the model for pictures.
    pub skip_pictures: bool,
}

impl Engine {
    /// Installs the models that are lacking, outdated or damaged, and says whether there were any. Dropping
    /// the future stops it, and keeps what has been downloaded for the next time.
    pub async fn install_models(
        &self,
        request: InstallRequest,
        progress: &InstallProgress,
    ) -> Result<bool> {
        let (folder, cancel) = (self.worker.models().folder()?, CancellationToken::new());
        let _stop_on_drop = cancel.clone().drop_guard();
        let (drive, own) = (self.worker.storage().drive_of(&folder), folder.clone());
        drive
            .run(|| fs::create_dir_all(own))
            .await?
            .map_err(|error| Error::writing(&folder, error))?;
        let installation = Installation {
            free_bytes: self.worker.storage().free_bytes(&folder).await,
            hub: self.settings.model_hub.clone().unwrap_or(super::HUB.into()),
            meter: Meter { progress: progress.clone(), cancel },
            folder,
            request,
        };
        // It can last for hours, so it takes none of the permits for reading.
        let (sender, outcome) = oneshot::channel();
        let thread = std::thread::Builder::new().name("rushes-install".into());
        thread
            .spawn(move || sender.send(installation.run()))
            .map_err(rushes_worker::Error::internal)?;
        outcome.await.map_err(rushes_worker::Error::internal)?
    }
}

struct Installation {
    request: InstallRequest,
    folder: PathBuf,
    hub: String,
    free_bytes: Option<u64>,
    meter: Meter,
}

impl Installation {
    fn run(&self) -> Result<bool> {
        if self.lacking().is_empty() {
            return Ok(false);
        }
        let _lock = self.wait_for_others().map_err(|error| Error::writing(&self.folder, error))?;
        let kinds = self.lacking();
        let files = Vec::from_iter(kinds.iter().flat_map(|kind| kind.files()));
        let total_bytes = files.iter().map(|(_, file)| file.size_bytes).sum();
        self.check_room(&kinds)?;

        self.meter.start(InstallStage::Downloading, total_bytes);
        for (repository, file) in files.iter().filter(|_| self.request.from.is_none()) {
            download(
                &repository.url(&self.hub, file),
                &self.download_path(file),
                file.size_bytes,
                &self.meter,
            )?;
        }
        self.meter.start(InstallStage::Preparing, total_bytes);
        kinds.into_iter().try_for_each(|kind| self.prepare(kind))?;
        Ok(true)
    }

    fn lacking(&self) -> Vec<ModelKind> {
        let is_skipped = |kind| match kind {
            ModelKind::Speech => self.request.skip_speech,
            ModelKind::Pictures => self.request.skip_pictures,
        };
        let is_current = |kind| verified_id(&self.folder, kind).is_ok_and(|id| id == kind.id());
        ModelKind::ALL.into_iter().filter(|&kind| !is_skipped(kind) && !is_current(kind)).collect()
    }

    /// The system frees the lock however its holder ends.
    fn wait_for_others(&self) -> io::Result<File> {
        let lock = File::options().append(true).create(true).open(self.folder.join(".lock"))?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            self.meter.add(0)?;
            std::thread::sleep(LOCK_CHECK);
        }
        Ok(lock)
    }

    fn download_path(&self, file: &PublishedFile) -> PathBuf {
        self.folder.join(format!("{}.download", file.sha256))
    }

    fn check_room(&self, kinds: &[ModelKind]) -> Result<()> {
        let files =
            kinds.iter().flat_map(|kind| kind.files()).filter(|_| self.request.from.is_none());
        let to_come = |(_, file): (_, &PublishedFile)| {
            file.size_bytes
                .saturating_sub(fs::metadata(self.download_path(file)).map_or(0, |it| it.len()))
        };
        let needed = files.map(to_come).chain(kinds.iter().map(|it| it.prepared_bytes())).sum();
        let Some(free) = self.free_bytes.filter(|&free| free < needed) else { return Ok(()) };
        let [needed, free] = [needed, free].map(|bytes| ByteSize(bytes).display().si());
        let cause = format!(
            "installing the models takes {needed} for a while, and its disk has {free} free"
        );
        let remedy = "Free some space, or set RUSHES_MODELS to a folder on another disk";
        Err(Error::new(ErrorKind::Output, cause, remedy).at(&self.folder))
    }

    fn prepare(&self, kind: ModelKind) -> Result<()> {
        let files =
            kind.files().map(|(repository, file)| Ok((file.name, self.checked(repository, file)?)));
        let files = files.collect::<Result<Vec<_>>>()?;
        let target = self.folder.join(kind.file_name());
        let part = target.with_extension("part");
        let write = || {
            // Checking was the other half.
            let out =
                prepare(kind, kind.id(), &files, &part, &mut |bytes| self.meter.add(bytes / 2))?;
            flush_file(&out).and_then(|()| fs::rename(&part, &target))
        };
        write()
            .inspect_err(|_| _ = fs::remove_file(&part))
            .map_err(|error| Error::writing(&target, error))?;
        kind.files().for_each(|(_, file)| _ = fs::remove_file(self.download_path(file)));
        Ok(())
    }

    /// Where a file with the pinned content is.
    fn checked(&self, repository: &Repository, file: &PublishedFile) -> Result<PathBuf> {
        let name = format!("{} of {}", file.name, repository.title);
        let Some(from) = &self.request.from else {
            let path = self.download_path(file);
            if self.has_content(&path, file)? {
                return Ok(path);
            }
            fs::remove_file(&path).map_err(|error| Error::writing(&path, error))?;
            let cause = format!("the {name} that was downloaded is not the published one");
            return Err(Error::new(
                ErrorKind::Damaged,
                cause,
                "Try again. If HF_ENDPOINT names a mirror, check its copy",
            ));
        };
        fs::read_dir(from).map_err(|error| Error::reading(error).at(from))?;
        for path in files_of_size(from, file.size_bytes, MOST_FOLDER_DEPTH) {
            if self.has_content(&path, file)? {
                return Ok(path);
            }
        }
        let remedy = format!("Put {} in it", repository.url(super::HUB, file));
        Err(Error::request(format!("it has no whole {name}"), remedy).at(from))
    }

    fn has_content(&self, path: &Path, file: &PublishedFile) -> Result<bool> {
        let sha256 = || {
            let mut reader = BufReader::with_capacity(1 << 20, File::open(path)?);
            let mut sum = digest::Context::new(&digest::SHA256);
            while let bytes @ [_, ..] = reader.fill_buf()? {
                let count = bytes.len();
                sum.update(bytes);
                reader.consume(count);
                self.meter.add(count as u64 / 2)?;
            }
            Ok(String::from_iter(sum.finish().as_ref().iter().map(|byte| format!("{byte:02x}"))))
        };
        Ok(sha256().map_err(|error| Error::reading(error).at(path))? == file.sha256)
    }
}

/// Links to files are followed, and links to folders are not.
fn files_of_size(folder: &Path, size_bytes: u64, depth: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if depth > 0 && entry.file_type().is_ok_and(|it| it.is_dir()) {
            found.append(&mut files_of_size(&path, size_bytes, depth - 1));
        } else if fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() == size_bytes) {
            found.push(path);
        }
    }
    found
}
