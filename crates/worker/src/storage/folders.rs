//! Reading a folder's names, and what they say of its takes.

use std::ffi::OsStr;
use std::fs::{self, ReadDir};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use rushes_media::cards::{Survey, has_extension, is_of_interest};
use rushes_media::{has_video_extension, is_housekeeping};
use rushes_runtime::{Drive, lock};
use tokio::sync::OnceCell;

use super::drives::real_path;
use crate::error::{Error, Result};

/// A huge folder is read in parts, each with a deadline of its own.
const ENTRIES_AT_ONCE: usize = 512;
const PROXY_FOLDERS: [&str; 2] = ["proxy", "proxies"];
/// Sony keeps clips and their proxies in folders side by side.
const SONY_CLIPS: &str = "clip";
const SONY_PROXIES: &str = "sub";
/// P2 keeps a clip's picture, sound, XML and proxy in folders side by side, inside one.
const P2_CONTENTS: &str = "contents";
const P2_PICTURES: &str = "video";
const P2_OTHERS: [&str; 3] = ["audio", "clip", "proxy"];
pub(super) const SURVEY_LIFE: Duration = Duration::from_secs(2);

/// A folder's names, without those that cannot matter.
#[derive(Default)]
pub(crate) struct Entries {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) folders: Vec<PathBuf>,
    /// Links to folders, each with its target.
    pub(crate) links: Vec<(PathBuf, PathBuf)>,
    /// Those of the files that are links, each with its target.
    pub(crate) linked_files: Vec<(PathBuf, PathBuf)>,
    /// Links that lead nowhere or to an empty folder, as a drive that is away leaves.
    pub(crate) broken_links: Vec<PathBuf>,
    /// How many files were left out, apart from hidden ones.
    pub(crate) other_files: usize,
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

fn is_p2(folder: &Path, names: &[&str]) -> bool {
    is_named(folder, names) && folder.parent().is_some_and(|it| is_named(it, &[P2_CONTENTS]))
}

/// Blocks. Whether a new folder can take a path: nothing is there, or an empty folder is.
pub fn is_vacant(path: &Path) -> bool {
    fs::read_dir(path).map_or_else(|_| !path.exists(), |it| it.count() == 0)
}

pub(super) fn is_litter(name: &OsStr) -> bool {
    is_housekeeping(name) || name == ".DS_Store"
}

/// An unmounted share leaves a folder with nothing in it, or with a file manager's litter.
pub fn is_bare(folder: &Path) -> io::Result<bool> {
    for entry in fs::read_dir(folder)? {
        if !is_litter(&entry?.file_name()) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Entries {
    pub(crate) async fn of(drive: &Drive, folder: &Path) -> Result<Self> {
        let (mut entries, mut reader) = (Self::default(), None);
        loop {
            let folder = folder.to_owned();
            let read = move || {
                io::Result::Ok((
                    entries.read_on(reader.map_or_else(|| fs::read_dir(folder), Ok)?)?,
                    entries,
                ))
            };
            (reader, entries) = drive.run(read).await?.map_err(Error::reading)?;
            if reader.is_none() {
                return Ok(entries);
            }
        }
    }

    /// Gives the reader back unless it has reached the end.
    fn read_on(&mut self, mut reader: ReadDir) -> io::Result<Option<ReadDir>> {
        for _ in 0..ENTRIES_AT_ONCE {
            let Some(entry) = reader.next().transpose()? else { return Ok(None) };
            let (name, kind) = (PathBuf::from(entry.file_name()), entry.file_type()?);
            if is_housekeeping(name.as_os_str()) {
                continue;
            }
            match kind.is_symlink().then(|| real_path(&entry.path())) {
                Some(Err(_)) => self.broken_links.push(name),
                Some(Ok(real)) if is_bare(&real).is_ok_and(|it| it) => self.broken_links.push(name),
                Some(Ok(real)) if real.is_dir() => self.links.push((name, real)),
                None if kind.is_dir() => self.folders.push(name),
                link if is_of_interest(&name) => {
                    self.linked_files
                        .extend(link.into_iter().flatten().map(|real| (name.clone(), real)));
                    self.files.push(name);
                }
                _ => {
                    self.other_files +=
                        usize::from(!name.as_os_str().as_encoded_bytes().starts_with(b"."))
                }
            }
        }
        Ok(Some(reader))
    }

    /// A folder of proxies that cannot be read is passed over here; a scan reports it by itself.
    pub(crate) async fn survey(&self, drive: &Drive, folder: &Path) -> Survey {
        let mut places =
            Vec::from_iter(self.folders.iter().filter(|it| is_named(it, &PROXY_FOLDERS)).cloned());
        let beside = if is_named(folder, &[SONY_CLIPS]) {
            siblings(drive, folder, &[SONY_PROXIES]).await
        } else if is_p2(folder, &[P2_PICTURES]) {
            siblings(drive, folder, &P2_OTHERS).await
        } else {
            Vec::new()
        };
        places.extend(beside.iter().map(|name| Path::new("..").join(name)));
        let mut proxies = Vec::new();
        for place in places {
            let files = Self::of(drive, &folder.join(&place)).await.unwrap_or_default().files;
            let matters = |name: &&PathBuf| match is_named(&place, &["clip"]) {
                true => has_extension(name, &["xml"]),
                false => has_video_extension(name),
            };
            proxies.extend(files.iter().filter(matters).map(|name| place.join(name)));
        }
        Survey::new(self.files.iter().map(PathBuf::as_path), &proxies)
    }
}

async fn siblings(drive: &Drive, folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let Some(parent) = folder.parent() else { return Vec::new() };
    let mut found = Entries::of(drive, parent).await.unwrap_or_default().folders;
    found.retain(|it| is_named(it, names));
    found
}

/// For one of a P2 card's other folders, the name of the one that has its pictures.
pub(crate) async fn p2_pictures_beside(drive: &Drive, folder: &Path) -> Option<PathBuf> {
    if is_p2(folder, &P2_OTHERS) {
        siblings(drive, folder, &[P2_PICTURES]).await.pop()
    } else {
        None
    }
}

/// For a folder of companions, the survey of their originals' folder, and the way from there to it.
pub(crate) async fn originals_of(drive: &Drive, folder: &Path) -> Option<(Survey, PathBuf)> {
    let (parent, name) = folder.parent().zip(folder.file_name())?;
    let beside = match is_named(folder, &[SONY_PROXIES]) {
        true => siblings(drive, folder, &[SONY_CLIPS]).await.pop(),
        false => p2_pictures_beside(drive, folder).await,
    };
    let (originals, way) = match beside {
        Some(sibling) => (parent.join(sibling), Path::new("..").join(name)),
        None if is_named(folder, &PROXY_FOLDERS) => (parent.into(), name.into()),
        None => return None,
    };
    Some((Entries::of(drive, &originals).await.ok()?.survey(drive, &originals).await, way))
}

/// The folders surveyed last, so that naming many files of one does not read it for each.
#[derive(Default)]
pub(crate) struct Surveys(Mutex<Vec<Surveyed>>);

struct Surveyed {
    folder: (PathBuf, Option<SystemTime>),
    at: Instant,
    survey: Arc<OnceCell<Arc<Survey>>>,
}

impl Surveys {
    /// In a folder that cannot be listed, every file stands alone.
    pub(super) async fn get(&self, drive: &Drive, folder: &Path) -> Result<Arc<Survey>> {
        let path = folder.to_owned();
        let key =
            drive.run(move || (path.metadata().and_then(|it| it.modified()).ok(), path)).await?;
        let (key, cell) = ((key.1, key.0), Arc::default());
        let cell = {
            let mut known = lock(&self.0);
            known.retain(|it| it.at.elapsed() < SURVEY_LIFE);
            match known.iter().find(|it| it.folder == key) {
                Some(surveyed) => surveyed.survey.clone(),
                None => known
                    .push_mut(Surveyed { folder: key, at: Instant::now(), survey: cell })
                    .survey
                    .clone(),
            }
        };
        let read = || async {
            Arc::new(
                Entries::of(drive, folder).await.unwrap_or_default().survey(drive, folder).await,
            )
        };
        Ok(cell.get_or_init(read).await.clone())
    }
}
