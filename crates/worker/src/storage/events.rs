//! One source's file events, within limits that leave the machine's watches to other programs.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use notify::event::{CreateKind, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use rushes_media::cards::is_of_interest;
use rushes_media::is_housekeeping;
use rushes_runtime::{Drive, lock};
use tokio::sync::{Notify, Semaphore, SemaphorePermit};

use super::access::Storage;
use super::drives::{self, FolderIdentity};
use super::folders::Entries;
use super::temporary::is_part_file;
use crate::wording::without_os_codes;

/// Each has a thread, and on Linux one of the user's 128 inotify instances.
const MOST_WATCHERS: usize = 16;
/// With more than this to look at, the whole source is scanned.
const MOST_CHANGED_FOLDERS: usize = 256;
/// Only inotify needs a watch for every folder.
const IS_BY_FOLDER: bool = cfg!(target_os = "linux");

static WATCHERS: Semaphore = Semaphore::const_new(MOST_WATCHERS);

/// So that all sources together take a quarter of the user's watches at most.
static MOST_FOLDERS: LazyLock<usize> = LazyLock::new(|| {
    let limit =
        std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").unwrap_or_default();
    (limit.trim().parse().unwrap_or(8192) / 4 / MOST_WATCHERS).min(4096)
});

#[derive(Default)]
struct Changes {
    folders: BTreeSet<PathBuf>,
    /// Whether folders may have come or gone.
    is_reshaped: bool,
}

/// What the watcher's thread shares with us.
struct Inbox {
    root: PathBuf,
    ignored: Arc<Path>,
    changes: Mutex<Changes>,
    arrived: Notify,
}

impl Inbox {
    fn receive(&self, event: notify::Result<Event>) {
        let mut changes = lock(&self.changes);
        match event {
            Ok(event) if !event.need_rescan() => {
                let is_write = matches!(
                    event.kind,
                    EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_))
                );
                let matters = |path: &&PathBuf| {
                    let is_ours = path.starts_with(&self.ignored) || is_part_file(path);
                    let is_inside = path
                        .strip_prefix(&self.root)
                        .is_ok_and(|it| !it.iter().any(is_housekeeping));
                    is_inside
                        && !is_ours
                        && !event.kind.is_access()
                        && (!is_write || is_of_interest(path))
                };
                for path in event.paths.iter().filter(matters) {
                    let is_folder =
                        event.kind == EventKind::Create(CreateKind::Folder) || *path == self.root;
                    changes.folders.extend(
                        if is_folder { Some(&**path) } else { path.parent() }.map(Into::into),
                    );
                    changes.is_reshaped |=
                        !is_write && event.kind != EventKind::Create(CreateKind::File);
                }
            }
            _ => *changes = Changes { folders: [self.root.clone()].into(), is_reshaped: true },
        }
        if changes.folders.len() > MOST_CHANGED_FOLDERS {
            changes.folders = [self.root.clone()].into();
        }
        if !changes.folders.is_empty() {
            self.arrived.notify_one();
        }
    }
}

/// Blocks.
fn reason_not_to_watch(root: &Path) -> Option<&'static str> {
    if FolderIdentity::of(root).is_ok_and(|it| it.is_remote) {
        return Some("it is on a network, where other machines' changes raise no events");
    }
    // Only there is a watch an open handle.
    #[cfg(windows)]
    if rushes_runtime::is_ejectable(root) {
        return Some("it is on a removable drive, which could not be ejected while it was watched");
    }
    None
}

struct Watching {
    watcher: RecommendedWatcher,
    folders: HashSet<PathBuf>,
    _permit: SemaphorePermit<'static>,
}

/// Says which folders under a root have changed.
pub struct FolderEvents {
    inbox: Arc<Inbox>,
    drive: Drive,
    watching: Option<Watching>,
    fault: Option<String>,
}

impl FolderEvents {
    /// Nothing is watched until the first [`take`](Self::take), nor ever under `ignored`.
    pub fn new(storage: &Storage, root: &Path, ignored: Arc<Path>) -> Self {
        let (changes, arrived) = Default::default();
        let inbox = Inbox { root: root.into(), ignored, changes, arrived };
        Self { inbox: Arc::new(inbox), drive: storage.drive_of(root), watching: None, fault: None }
    }

    /// Waits until something has changed.
    pub async fn arrived(&self) {
        self.inbox.arrived.notified().await;
    }

    /// The folders to scan, which are watched from now on, and why events cannot be relied on.
    pub async fn take(&mut self, wants_all: bool) -> (Vec<PathBuf>, Option<String>) {
        let Changes { folders, is_reshaped } = std::mem::take(&mut *lock(&self.inbox.changes));
        if wants_all || (is_reshaped && IS_BY_FOLDER) {
            self.fault = self.watch_folders().await.err();
        }
        let folders =
            if wants_all { vec![self.inbox.root.clone()] } else { Vec::from_iter(folders) };
        (folders, self.fault.clone())
    }

    async fn watch_folders(&mut self) -> Result<(), String> {
        let root = self.inbox.root.clone();
        let reason = self.drive.run(move || reason_not_to_watch(&root)).await;
        if let Some(reason) = reason.map_err(|stalled| stalled.to_string())? {
            self.watching = None;
            return Err(reason.into());
        }
        let (mut watching, (folders, is_all)) = (self.start()?, self.list_folders().await);
        let mode =
            if IS_BY_FOLDER { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };
        let update = move || {
            for gone in watching.folders.difference(&folders) {
                let _ = watching.watcher.unwatch(gone);
            }
            // Known ones too, as a folder that was made again has lost its watch.
            let mut faults = folders.iter().filter_map(|it| watching.watcher.watch(it, mode).err());
            let fault = faults.find(|it| !matches!(it.kind, notify::ErrorKind::PathNotFound));
            (Watching { folders, ..watching }, fault)
        };
        let (watching, fault) =
            self.drive.run(update).await.map_err(|stalled| stalled.to_string())?;
        self.watching = Some(watching);
        match fault {
            Some(fault) => Err(explain(fault)),
            None if is_all => Ok(()),
            None => Err(format!("only {} of its folders can be watched", *MOST_FOLDERS)),
        }
    }

    fn start(&mut self) -> Result<Watching, String> {
        if let Some(watching) = self.watching.take() {
            return Ok(watching);
        }
        let permit = WATCHERS.try_acquire();
        let permit =
            permit.map_err(|_| format!("only {MOST_WATCHERS} sources can have file events"))?;
        let inbox = self.inbox.clone();
        let watcher = notify::recommended_watcher(move |event| inbox.receive(event));
        let watcher = watcher.map_err(explain)?;
        Ok(Watching { watcher, folders: HashSet::new(), _permit: permit })
    }

    /// The folders to watch, nearest the top first, where cards arrive, and whether that is all.
    async fn list_folders(&self) -> (HashSet<PathBuf>, bool) {
        let root = &self.inbox.root;
        if !IS_BY_FOLDER {
            return ([root.clone()].into(), true);
        }
        let (mut pending, mut folders) = (VecDeque::from([root.clone()]), HashSet::new());
        let elsewhere = drives::mounted_under(root);
        while folders.len() < *MOST_FOLDERS
            && let Some(folder) = pending.pop_front()
        {
            let Ok(entries) = Entries::of(&self.drive, &folder).await else { continue };
            let inside = entries.folders.iter().map(|name| folder.join(name));
            pending
                .extend(inside.filter(|it| **it != *self.inbox.ignored && !elsewhere.contains(it)));
            folders.insert(folder);
        }
        (folders, pending.is_empty())
    }
}

fn explain(fault: notify::Error) -> String {
    format!("its file events have failed ({})", without_os_codes(fault.set_paths(Vec::new())))
}
