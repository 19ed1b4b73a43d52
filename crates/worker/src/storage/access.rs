//! Reaching drives through the I/O pool, and this process's working folder.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rushes_media::cards::{Survey, is_clip_name};
use rushes_runtime::{Drive, IoPool, IoUse, spawn_local_io};
use tokio::sync::OnceCell;

use super::atoms::{AtomFolders, Recordings};
use super::drives;
use super::folders::{Surveys, p2_pictures_beside};
use super::scratch::{self, InHand, Scratch, WORK_FOLDER};
use super::take::Take;
use crate::error::{Error, Result};

/// How long a drive may hold up work that is only tidying or looking.
pub const QUICK_TIMEOUT: Duration = Duration::from_secs(2);

/// Access to every drive, within one limit on reads. Clones share it.
#[derive(Clone)]
pub struct Storage {
    io: IoPool,
    pub(super) stall_timeout: Duration,
    surveys: Arc<Surveys>,
    atoms: Arc<AtomFolders>,
    /// Where each process has its working folder.
    work: Arc<Path>,
    scratch: Arc<OnceCell<Arc<Scratch>>>,
}

impl Storage {
    pub(crate) fn new(io_permits: usize, stall_timeout: Duration) -> Self {
        let folders = directories::ProjectDirs::from("", "", "Rushes");
        let cache = folders.map_or_else(std::env::temp_dir, |it| it.cache_dir().into());
        let (io, (surveys, atoms, scratch)) =
            (IoPool::new(io_permits, stall_timeout), Default::default());
        Self { io, stall_timeout, surveys, atoms, work: cache.join(WORK_FOLDER).into(), scratch }
    }

    pub(crate) fn working_in(self, work: PathBuf) -> Self {
        Self { work: work.into(), scratch: Arc::default(), ..self }
    }

    pub(crate) fn usage(&self) -> IoUse {
        self.io.usage()
    }

    /// The drive that holds an absolute path, found without touching it.
    pub fn drive_of(&self, path: &Path) -> Drive {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        self.io.drive(hasher.hash_one(drives::mount_point(path)))
    }

    /// A GPU can hang as a drive can, so it is waited for as one is.
    pub(crate) fn gpu(&self) -> Drive {
        self.io.drive(0)
    }

    /// A network can hang as a drive can, so it is waited for as one is.
    pub fn network(&self) -> Drive {
        self.io.drive(1)
    }

    /// The room on the disk that holds a path, if it answers at once.
    pub async fn free_bytes(&self, path: &Path) -> Option<u64> {
        let (drive, path) = (self.drive_of(path), path.to_owned());
        drive.run_within(QUICK_TIMEOUT, move || drives::free_bytes(&path)).await.ok()?
    }

    /// A file's content. One over the limit gives a byte more than that, for its reader to refuse.
    pub async fn read(&self, path: &Path, limit_bytes: usize) -> Result<Vec<u8>> {
        let (owned, mut bytes) = (path.to_owned(), Vec::new());
        let read = move || {
            File::open(owned)?.take(limit_bytes as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
        };
        self.drive_of(path).run(read).await?.map_err(|error| Error::reading(error).at(path))
    }

    /// What a folder's names say of its takes.
    pub async fn survey(&self, drive: &Drive, folder: &Path) -> Result<Arc<Survey>> {
        self.surveys.get(drive, folder).await
    }

    /// The file that leads the take which this one is a part, a sound track or a companion of.
    pub async fn lead_of(&self, drive: &Drive, path: &Path) -> Result<PathBuf> {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else {
            return Ok(path.into());
        };
        let (folder, name) = match p2_pictures_beside(drive, folder).await {
            Some(pictures) => {
                let way = Path::new("..").join(folder.file_name().unwrap_or_default());
                (folder.with_file_name(pictures), way.join(name))
            }
            None => (folder.into(), name.into()),
        };
        let survey = self.survey(drive, &folder).await?;
        if let Some(take) = survey.take_of(&name).filter(|take| take.parts[0].1 != name) {
            return Ok(folder.join(&take.parts[0].1));
        }
        let lead = self.recordings_of(drive, path).await?.into_keys().next();
        Ok(lead.map_or_else(|| path.into(), |name| path.with_file_name(name)))
    }

    /// The take that a file leads, or the only one in a folder such as a RED or CinemaDNG clip has.
    pub async fn take_at(&self, path: &Path) -> Result<Take> {
        let (drive, owned) = (&self.drive_of(path), path.to_owned());
        if !is_clip_name(path) && drive.run(move || owned.is_dir()).await? {
            let survey = self.survey(drive, path).await?;
            if let [files] =
                &Vec::from_iter(survey.takes().filter(|take| take.spanning.is_some()))[..]
            {
                return Ok(Take { folder: path.into(), files: (*files).clone() });
            }
        }
        let mut take =
            Take::led_by(path, &*self.survey(drive, path.parent().unwrap_or(path)).await?);
        if take.files.sound.is_empty()
            && let Some(sound) =
                self.recordings_of(drive, path).await?.remove(Path::new(&take.files.parts[0].1))
        {
            take.files.join_sound(sound);
        }
        Ok(take)
    }

    /// The recordings in its folder that a file is the picture or a sound track of.
    pub(super) async fn recordings_of(&self, drive: &Drive, path: &Path) -> Result<Recordings> {
        self.atoms.recordings_of(drive, path).await
    }

    /// This process's working folder, which is made when it is first needed.
    pub async fn scratch(&self) -> Result<Arc<Scratch>> {
        let create = || async {
            self.clear_abandoned_work().await;
            let work = self.work.clone();
            spawn_local_io(move || Scratch::create(&work).map(Arc::new)).await
        };
        self.scratch.get_or_try_init(create).await.cloned()
    }

    /// Whether the process with this [name](Scratch::name) is alive.
    pub async fn is_process_alive(&self, name: &str) -> bool {
        let folder = self.work.join(name);
        spawn_local_io(move || scratch::is_in_use(&folder)).await
    }

    /// Removes what dead processes left. Returns their names, with the clips that each was working on.
    pub async fn clear_abandoned_work(&self) -> Vec<InHand> {
        let work = self.work.clone();
        let found = spawn_local_io(move || scratch::abandoned(&work)).await;
        let (folders, in_progress) = found.unwrap_or_default();
        for folder in folders {
            let drive = self.drive_of(&folder);
            let _ = drive.run_within(QUICK_TIMEOUT, move || scratch::clear(&folder)).await;
        }
        in_progress
    }
}
