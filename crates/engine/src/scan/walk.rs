//! Finding the video files under a root. It reads names only, so it runs well ahead of the rest.

use std::fs::{self, ReadDir};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rushes_media::{has_video_extension, is_housekeeping};
use rushes_runtime::Drive;
use tokio::sync::mpsc;

use super::Scan;
use crate::error::Result;
use crate::library::{PROXIES, THUMBNAILS, WORK};
use crate::{Error, Library};

/// Each round trip to a NAS costs the same, however little it brings.
const FOLDERS_AT_ONCE: usize = 8;
/// A huge folder is read in parts, each with a deadline of its own.
const ENTRIES_AT_ONCE: usize = 128;

pub(super) struct Folder {
    /// Its path inside the source.
    pub(super) relative: PathBuf,
    /// Its absolute path, with links resolved.
    pub(super) real: PathBuf,
}

/// Some of one folder's video files.
pub(super) struct Batch {
    pub(super) folder: Arc<Folder>,
    /// A component for each, which makes one allocation do for all.
    pub(super) names: PathBuf,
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

impl Library {
    /// Whether a real path is among the library's own thumbnails, proxies and working files.
    pub(super) fn owns(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.folder);
        inside.is_ok_and(|inside| {
            [THUMBNAILS, PROXIES, WORK].iter().any(|own| inside.starts_with(own))
        })
    }
}

impl Scan<'_> {
    /// Sends every video file under `top`, and returns the paths that it could not look under.
    pub(super) async fn walk(
        &self,
        drive: &Drive,
        top: Folder,
        batches: &mpsc::Sender<Batch>,
    ) -> Vec<PathBuf> {
        let mut trees = vec![top.real.clone()];
        let mut pending = Branches { folders: vec![top], ..Branches::default() };
        let mut reading = FuturesUnordered::new();
        loop {
            while reading.len() < FOLDERS_AT_ONCE
                && let Some(folder) = pending.folders.pop()
            {
                if !self.library.owns(&folder.real) {
                    reading.push(self.read_folder(drive, Arc::new(folder), batches));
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
                if trees
                    .iter()
                    .any(|tree| link.real.starts_with(tree) || tree.starts_with(&link.real))
                {
                    let reason = format!(
                        "the link was skipped, as {} overlaps what is being scanned",
                        link.real.display()
                    );
                    self.warn(Error::request(reason).at(&link.relative));
                } else {
                    trees.push(link.real.clone());
                    pending.folders.push(link);
                }
            }
            if pending.folders.is_empty() {
                return pending.unread;
            }
        }
    }

    async fn read_folder(
        &self,
        drive: &Drive,
        folder: Arc<Folder>,
        batches: &mpsc::Sender<Batch>,
    ) -> Branches {
        let mut branches = Branches::default();
        let read = async {
            let mut entries = None;
            loop {
                let (within, so_far) = (folder.clone(), entries.take());
                let part = drive.run(move || read_part(&within, so_far)).await?;
                let (names, found, rest) = part.map_err(Error::reading)?;
                branches.folders.extend(found.folders);
                branches.links.extend(found.links);
                branches.unread.extend(found.unread);
                if let count @ 1.. = names.iter().count() {
                    self.progress.files.add_found(count as u64);
                    let _ = batches.send(Batch { folder: folder.clone(), names }).await;
                }
                entries = rest;
                if entries.is_none() {
                    return Result::<()>::Ok(());
                }
            }
        };
        if let Err(error) = read.await {
            self.fail(error.at(&folder.real));
            branches.unread.push(folder.relative.clone());
        }
        branches
    }
}

/// Reads on in a folder, and gives the reader back unless it has reached the end.
fn read_part(
    folder: &Folder,
    so_far: Option<ReadDir>,
) -> io::Result<(PathBuf, Branches, Option<ReadDir>)> {
    let mut entries = so_far.map_or_else(|| fs::read_dir(&folder.real), Ok)?;
    let (mut names, mut branches, mut count) = (PathBuf::new(), Branches::default(), 0);
    for entry in entries.by_ref().take(ENTRIES_AT_ONCE) {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        let relative = || folder.relative.join(&name);
        count += 1;
        if is_housekeeping(&name) {
            continue;
        }
        let target = kind.is_symlink().then(|| entry.path().canonicalize());
        match target {
            Some(Err(_)) => branches.unread.push(relative()),
            Some(Ok(real)) if real.is_dir() => {
                branches.links.push(Folder { relative: relative(), real })
            }
            None if kind.is_dir() => {
                branches.folders.push(Folder { relative: relative(), real: entry.path() })
            }
            _ if has_video_extension(Path::new(&name)) => names.push(&name),
            _ => {}
        }
    }
    names.shrink_to_fit();
    Ok((names, branches, (count == ENTRIES_AT_ONCE).then_some(entries)))
}
