//! One root's files: which have changed, what those are, and which have gone.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rushes_catalog::{Catalog, FileStamp, Finding, KnownFile, LocationId};
use rushes_runtime::{Drive, lock};
use tokio::sync::mpsc;

use super::Scan;
use super::roots::{Root, RootKind};
use super::walk::{Batch, Folder};
use crate::error::Result;
use crate::inspect::{Inspection, READERS_VERSION};
use crate::{Error, ErrorKind, fingerprint};

/// Lets the walk run about two million files ahead, at some 30 bytes each.
const BATCHES_WAITING: usize = 16_384;
const BATCHES_AT_ONCE: usize = 4;

/// A file as the drive lists it.
struct Listed {
    relative: PathBuf,
    real: PathBuf,
    stamp: FileStamp,
    is_known: bool,
}

struct Reading<'a> {
    scan: Scan<'a>,
    root: &'a Root,
    drive: Drive,
    /// Locations that were present and have not been seen yet, sorted, each with whether it is so.
    unseen: Mutex<Vec<(LocationId, bool)>>,
    unread: Mutex<Vec<PathBuf>>,
}

fn drain<T>(mut receiver: mpsc::Receiver<T>) -> impl Stream<Item = T> {
    stream::poll_fn(move |context| receiver.poll_recv(context))
}

impl Scan<'_> {
    pub(super) async fn read_root(
        self,
        root: &Root,
        findings: &mpsc::Sender<Finding>,
        walks_left: &AtomicU64,
    ) -> Result<()> {
        let (source, relative) = (root.source.id, root.relative.clone());
        let mut present =
            self.library.with_catalog(move |it| it.present_under(source, &relative)).await?;
        present.sort_unstable();
        let reading = &Reading {
            scan: self,
            root,
            drive: self.library.engine.drive_of(&root.path()),
            unseen: Mutex::new(present.into_iter().map(|location| (location, true)).collect()),
            unread: Mutex::default(),
        };

        // The stages are joined by channels, so that none holds a permit while it waits for another.
        let (batches, to_sift) = mpsc::channel(BATCHES_WAITING);
        let (changed, to_inspect) = mpsc::channel(1);
        let walk = async move {
            reading.walk(batches).await;
            if walks_left.fetch_sub(1, Relaxed) == 1 {
                self.progress.files.complete_discovery();
            }
            Ok(())
        };
        let sift = async move {
            let sift_one = |batch| reading.sift(batch, &changed);
            drain(to_sift).map(Ok).try_for_each_concurrent(BATCHES_AT_ONCE, sift_one).await
        };
        let inspect = async {
            let at_once = 2 * self.library.engine.settings.io_threads;
            drain(to_inspect)
                .for_each_concurrent(at_once, |file| reading.inspect(file, findings))
                .await;
            Ok(())
        };
        tokio::try_join!(walk, sift, inspect)?;
        reading.mark_missing().await
    }
}

impl Reading<'_> {
    async fn walk(&self, batches: mpsc::Sender<Batch>) {
        let mut top = Folder { relative: self.root.relative.clone(), real: self.root.path() };
        match self.root.kind {
            RootKind::Folder => {
                let unread = self.scan.walk(&self.drive, top, &batches).await;
                lock(&self.unread).extend(unread);
            }
            RootKind::File => {
                let names = top.real.file_name().unwrap_or_default().into();
                top.relative.pop();
                top.real.pop();
                self.scan.progress.files.add_found(1);
                let _ = batches.send(Batch { folder: Arc::new(top), names }).await;
            }
            RootKind::Gone => {}
        }
    }

    /// Passes on the files of a batch that the catalog does not have as they are.
    async fn sift(&self, batch: Batch, changed: &mpsc::Sender<Listed>) -> Result<()> {
        let (folder, count) = (batch.folder.clone(), batch.names.iter().count());
        let (files, failures) = match self.drive.run(move || list(&batch)).await {
            Ok(listing) => listing,
            Err(stalled) => {
                (Vec::new(), vec![(folder.relative.clone(), Error::from(stalled).at(&folder.real))])
            }
        };
        for (relative, error) in failures {
            lock(&self.unread).push(relative);
            self.scan.fail(error);
        }
        let source = self.root.source.id;
        let look_up = move |catalog: &Catalog| {
            let keys = files.iter().map(|file| (&*file.relative, &*file.real, file.stamp));
            Ok((catalog.known_files(source, READERS_VERSION, keys)?, files))
        };
        let (known, files) = self.scan.library.with_catalog(look_up).await?;
        let mut settled = count;
        for (known, file) in known.into_iter().zip(files) {
            if let KnownFile::Unchanged(location) | KnownFile::Changed(location) = known {
                self.see(location);
            }
            if let KnownFile::New | KnownFile::Changed(_) = known {
                settled -= 1;
                let _ = changed.send(Listed { is_known: known != KnownFile::New, ..file }).await;
            }
        }
        self.scan.progress.files.add_done(settled as u64);
        Ok(())
    }

    async fn inspect(&self, file: Listed, findings: &mpsc::Sender<Finding>) {
        let Inspection { fingerprint, metadata, error } =
            self.scan.library.engine.inspect(&self.drive, &file.real).await;
        let may_pass = error.as_ref().is_some_and(|error| error.kind() != ErrorKind::Damaged);
        // "Could not read" must not displace what is known of a file.
        if !(may_pass && file.is_known) {
            let finding = Finding {
                source: self.root.source.id,
                path: file.relative,
                stamp: file.stamp,
                reader: if may_pass { 0 } else { READERS_VERSION },
                fingerprint,
                metadata,
                error: error.as_ref().map(|error| error.reason().into()),
            };
            let _ = findings.send(finding).await;
        }
        match error {
            Some(error) if error.kind() == ErrorKind::Setup => self.scan.fail(error.at(&file.real)),
            Some(error) => self.scan.warn(error.at(&file.real)),
            None => {}
        }
        self.scan.progress.opened.fetch_add(1, Relaxed);
        self.scan.progress.files.add_done(1);
    }

    fn see(&self, location: LocationId) {
        let mut unseen = lock(&self.unseen);
        if let Ok(at) = unseen.binary_search_by_key(&location, |&(id, _)| id) {
            unseen[at].1 = false;
        }
    }

    /// Marks what was neither seen nor under something that could not be read.
    async fn mark_missing(&self) -> Result<()> {
        let (library, source) = (self.scan.library, self.root.source.id);
        let unread = std::mem::take(&mut *lock(&self.unread));
        let kept = move |catalog: &Catalog| {
            unread
                .iter()
                .map(|path| catalog.present_under(source, path))
                .collect::<Result<Vec<_>, _>>()
        };
        library
            .with_catalog(kept)
            .await?
            .into_iter()
            .flatten()
            .for_each(|location| self.see(location));
        let gone: Vec<_> = lock(&self.unseen).iter().filter(|it| it.1).map(|it| it.0).collect();
        if gone.is_empty() {
            return Ok(());
        }
        self.scan.progress.missing.fetch_add(gone.len() as u64, Relaxed);
        library.with_catalog(move |catalog| catalog.mark_missing(&gone)).await
    }
}

/// The regular files of a batch, and those that could not be asked about.
fn list(batch: &Batch) -> (Vec<Listed>, Vec<(PathBuf, Error)>) {
    let (mut files, mut failures) = (Vec::new(), Vec::new());
    for name in &batch.names {
        let (relative, real) = (batch.folder.relative.join(name), batch.folder.real.join(name));
        match fingerprint::stamp_of(&real) {
            Ok(stamp) => files.push(Listed { relative, real, stamp, is_known: false }),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::InvalidInput
                ) => {}
            Err(error) => failures.push((relative, Error::reading(error).at(&real))),
        }
    }
    (files, failures)
}
