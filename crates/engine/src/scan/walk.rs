//! Finding the video files under a root. It reads names only, so it runs well ahead of the rest.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rushes_media::cards::Survey;
use rushes_runtime::Drive;
use tokio::sync::mpsc;

use super::Scan;
use crate::folders::{Entries, originals_of};
use crate::library::{PROXIES, THUMBNAILS, WORK};
use crate::{Error, Library, drives};

/// Each round trip to a NAS costs the same, however little it brings.
const FOLDERS_AT_ONCE: usize = 8;
const FILES_PER_BATCH: usize = 128;

pub(super) struct Folder {
    /// Its path inside the source.
    pub(super) relative: PathBuf,
    /// Its absolute path, with links resolved.
    pub(super) real: PathBuf,
}

/// Some of one folder's takes, each by its first file.
pub(super) struct Batch {
    pub(super) folder: Arc<Folder>,
    pub(super) survey: Arc<Survey>,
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
        // Those are sources of their own.
        let mounted = drives::mounted_under(&top.real);
        let mut trees = vec![top.real.clone()];
        let mut pending = Branches { folders: vec![top], ..Branches::default() };
        let mut reading = FuturesUnordered::new();
        loop {
            while reading.len() < FOLDERS_AT_ONCE
                && let Some(folder) = pending.folders.pop()
            {
                if !self.library.owns(&folder.real) && !mounted.contains(&folder.real) {
                    // Only a person can mean a folder of proxies for its own sake.
                    let is_named =
                        self.request.settle.is_none() || folder.relative.as_os_str().is_empty();
                    let is_top = is_named && folder.real == trees[0];
                    reading.push(self.read_folder(drive, Arc::new(folder), is_top, batches));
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
        is_top: bool,
        batches: &mpsc::Sender<Batch>,
    ) -> Branches {
        let mut entries = match Entries::of(drive, &folder.real).await {
            Ok(entries) => entries,
            Err(error) => {
                self.fail(error.at(&folder.real));
                return Branches { unread: vec![folder.relative.clone()], ..Branches::default() };
            }
        };
        // Proxies are clips in their own right unless their originals are being scanned too.
        if !is_top && let Some((originals, way)) = originals_of(drive, &folder.real).await {
            entries.files.retain(|name| originals.take_of(&way.join(name)).is_none());
        }
        let survey = Arc::new(entries.survey(drive, &folder.real).await);
        entries.files.retain(|name| survey.is_lead(name));
        // The catalog's order, in which it looks them up fastest.
        entries.files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        self.progress.files.add_found(entries.files.len() as u64);
        for names in entries.files.chunks(FILES_PER_BATCH) {
            let mut names = PathBuf::from_iter(names);
            names.shrink_to_fit();
            let _ =
                batches.send(Batch { folder: folder.clone(), survey: survey.clone(), names }).await;
        }
        let branch = |name: &Path, real| Folder { relative: folder.relative.join(name), real };
        Branches {
            folders: entries
                .folders
                .iter()
                .map(|name| branch(name, folder.real.join(name)))
                .collect(),
            links: entries.links.into_iter().map(|(name, real)| branch(&name, real)).collect(),
            unread: entries.broken_links.iter().map(|name| folder.relative.join(name)).collect(),
        }
    }
}
