//! Finding the footage under a root. It reads names only, so it runs well ahead of the rest.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rushes_media::FileStamp;
use rushes_media::cards::Survey;
use rushes_runtime::Drive;
use tokio::sync::mpsc;

use super::access::Storage;
use super::drives;
use super::fingerprint::stamp_of;
use super::folders::{Entries, originals_of, p2_pictures_beside};
use super::take::Take;
use crate::error::{Error, ErrorKind, Result};

/// Each round trip to a NAS costs the same, however little it brings.
const FOLDERS_AT_ONCE: usize = 8;
const FILES_PER_BATCH: usize = 128;

/// Whoever asks for a walk, and is told how it goes.
pub trait Observer: Sync {
    /// Whether to leave out a folder, given by its real path.
    fn skips(&self, folder: &Path) -> bool;
    /// Counts takes.
    fn found(&self, takes: usize);
    /// Counts files that are neither footage nor go with any.
    fn passed_over(&self, files: usize);
    /// A path inside the source is a link that has been followed, to a file or a folder.
    fn linked(&self, relative: PathBuf, real: PathBuf);
    /// Something was passed over.
    fn warn(&self, error: Error);
    /// A folder could not be read.
    fn fail(&self, error: Error);
}

struct Folder {
    /// Its path inside the source.
    relative: PathBuf,
    /// Its absolute path, with links resolved.
    real: PathBuf,
}

/// Some of one folder's takes, each by its first file.
pub struct Batch {
    folder: Arc<Folder>,
    survey: Arc<Survey>,
    /// A component for each, which makes one allocation do for all.
    names: PathBuf,
}

/// A take as its drive lists it.
#[non_exhaustive]
pub struct ListedTake {
    /// Its first file's path inside the source.
    pub relative: PathBuf,
    /// That file's absolute path, with links resolved.
    pub real: PathBuf,
    /// `None` for a file that stands alone, as most do, which a rescan then need not build.
    pub take: Option<Take>,
    /// Its size and time.
    pub stamp: FileStamp,
}

impl ListedTake {
    /// If this is an OP-Atom or WAV file that is joined to others, the takes that it is part of.
    ///
    /// Only headers tell, so a walk lists each such file by itself. Ask this of files that are new
    /// or changed, as those always seem to be, and a folder of other MXF costs nothing to rescan.
    pub async fn recordings(&self, storage: &Storage, drive: &Drive) -> Result<Vec<Self>> {
        if self.take.as_ref().is_some_and(|take| !take.files.sound.is_empty()) {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        for (name, sound) in storage.recordings_of(drive, &self.real).await? {
            let [relative, real] = [&self.relative, &self.real].map(|it| it.with_file_name(&name));
            let survey = storage.survey(drive, real.parent().unwrap_or(&real)).await?;
            let mut take = Take::led_by(&real, &survey);
            take.files.join_sound(sound);
            let (stamp, take) = drive.run(move || (take.stamp(), take)).await?;
            found.extend(stamp.map(|stamp| Self { relative, real, take: Some(take), stamp }));
        }
        Ok(found)
    }
}

/// What a batch's drive says of it.
#[derive(Default)]
#[non_exhaustive]
pub struct Listed {
    /// The takes that are regular files.
    pub takes: Vec<ListedTake>,
    /// The paths inside the source that could not be asked about.
    pub failures: Vec<(PathBuf, Error)>,
}

impl Batch {
    /// The one take that a file leads.
    pub async fn of_file(storage: &Storage, relative: &Path, real: &Path) -> Self {
        let folder_of = |file: &Path| file.parent().unwrap_or(file).to_owned();
        let folder = Arc::new(Folder { relative: folder_of(relative), real: folder_of(real) });
        let survey = storage.survey(&storage.drive_of(real), &folder.real).await;
        let names = real.file_name().unwrap_or_default().into();
        Self { folder, survey: survey.unwrap_or_default(), names }
    }

    /// How many takes it has.
    pub fn count(&self) -> usize {
        self.names.iter().count()
    }

    /// Asks the drive about each.
    pub async fn list(self, drive: &Drive) -> Listed {
        let folder = self.folder.clone();
        drive.run(move || self.stat_all()).await.unwrap_or_else(|stalled| {
            let failure = (folder.relative.clone(), Error::from(stalled).at(&folder.real));
            Listed { failures: vec![failure], ..Listed::default() }
        })
    }

    fn stat_all(&self) -> Listed {
        use io::ErrorKind::{InvalidInput, NotFound};
        let (Self { folder, survey, names }, mut listed) = (self, Listed::default());
        for name in names {
            let (relative, real) = (folder.relative.join(name), folder.real.join(name));
            let take = survey.take_of(name.as_ref()).map(|_| Take::led_by(&real, survey));
            match take.as_ref().map_or_else(|| stamp_of(&real), Take::stamp) {
                Ok(stamp) => listed.takes.push(ListedTake { relative, real, take, stamp }),
                Err(error) if matches!(error.kind(), NotFound | InvalidInput) => {}
                Err(error) => listed.failures.push((relative, Error::reading(error).at(&real))),
            }
        }
        listed
    }
}

/// What a folder holds besides files.
#[derive(Default)]
struct Branches {
    folders: Vec<Folder>,
    /// Links to folders, each with its target as its real path.
    links: Vec<Folder>,
    /// Folders that could not be read and links that lead nowhere, as a drive that is away leaves.
    unread: Vec<PathBuf>,
}

/// Sends every take under a folder, given by its path inside its source and its real one,
/// and returns the paths inside the source that it could not look under.
///
/// Proxies beside their originals are left out, unless `is_named` says that this folder of them
/// is wanted for its own sake. A change in any folder of a P2 card is one to its pictures' takes,
/// so those are sent too, if they are in the source.
pub async fn walk(
    observer: &impl Observer,
    drive: &Drive,
    (relative, real): (PathBuf, PathBuf),
    is_named: bool,
    batches: &mpsc::Sender<Batch>,
) -> Vec<PathBuf> {
    let top = Folder { relative, real };
    // Those are sources of their own.
    let mounted = drives::mounted_under(&top.real);
    let mut trees = vec![top.real.clone()];
    let mut pending = Branches::default();
    if top.relative.file_name().is_some()
        && let Some(name) = p2_pictures_beside(drive, &top.real).await
    {
        let [relative, real] = [&top.relative, &top.real].map(|it| it.with_file_name(&name));
        pending.folders.push(Folder { relative, real });
    }
    let is_named = is_named && pending.folders.is_empty();
    pending.folders.push(top);
    let mut reading = FuturesUnordered::new();
    loop {
        while reading.len() < FOLDERS_AT_ONCE
            && let Some(folder) = pending.folders.pop()
        {
            if !observer.skips(&folder.real) && !mounted.contains(&folder.real) {
                let is_top = is_named && folder.real == trees[0];
                reading.push(read_folder(observer, drive, Arc::new(folder), is_top, batches));
            }
        }
        if let Some(found) = reading.next().await {
            pending.folders.extend(found.folders);
            pending.links.extend(found.links);
            pending.unread.extend(found.unread);
            continue;
        }
        // Links wait until last, and go in order, so that every scan makes the same choices.
        pending.links.sort_by(|a, b| a.relative.cmp(&b.relative));
        for link in pending.links.drain(..) {
            if trees.iter().any(|tree| link.real.starts_with(tree) || tree.starts_with(&link.real))
            {
                let reason = format!(
                    "the link was skipped, as {} overlaps what is being scanned",
                    link.real.display()
                );
                observer.warn(Error::without_remedy(ErrorKind::Request, reason).at(&link.relative));
            } else {
                trees.push(link.real.clone());
                observer.linked(link.relative.clone(), link.real.clone());
                pending.folders.push(link);
            }
        }
        if pending.folders.is_empty() {
            return pending.unread;
        }
    }
}

async fn read_folder(
    observer: &impl Observer,
    drive: &Drive,
    folder: Arc<Folder>,
    is_top: bool,
    batches: &mpsc::Sender<Batch>,
) -> Branches {
    let mut entries = match Entries::of(drive, &folder.real).await {
        Ok(entries) => entries,
        Err(error) => {
            observer.fail(error.at(&folder.real));
            return Branches { unread: vec![folder.relative.clone()], ..Branches::default() };
        }
    };
    // Proxies are clips in their own right unless their originals are being scanned too.
    if !is_top && let Some((originals, way)) = originals_of(drive, &folder.real).await {
        entries.files.retain(|name| originals.take_of(&way.join(name)).is_none());
    }
    let survey = Arc::new(entries.survey(drive, &folder.real).await);
    observer.passed_over(entries.other_files + survey.count_strays(&entries.files));
    entries.files.retain(|name| survey.is_lead(name));
    // The catalog's order, in which it looks them up fastest.
    entries.files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    observer.found(entries.files.len());
    for names in entries.files.chunks(FILES_PER_BATCH) {
        let mut names = PathBuf::from_iter(names);
        names.shrink_to_fit();
        let _ = batches.send(Batch { folder: folder.clone(), survey: survey.clone(), names }).await;
    }
    for (name, real) in entries.linked_files {
        observer.linked(folder.relative.join(name), real);
    }
    let branch = |name: &Path, real| Folder { relative: folder.relative.join(name), real };
    Branches {
        folders: entries.folders.iter().map(|name| branch(name, folder.real.join(name))).collect(),
        links: entries.links.into_iter().map(|(name, real)| branch(&name, real)).collect(),
        unread: entries.broken_links.iter().map(|name| folder.relative.join(name)).collect(),
    }
}
