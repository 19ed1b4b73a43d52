//! One root's files: which have changed, what those are, and which have gone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rushes_catalog::{Catalog, Finding, KnownFile, LocationId, Reading, Sighting};
use rushes_runtime::{Drive, lock};
use rushes_worker::ErrorKind;
use rushes_worker::inspect::{
    Inspection, READERS_VERSION, count_frames, needs_counting, read_headers,
};
use rushes_worker::storage::walk::{Batch, Listed, ListedTake, Observer, walk};
use rushes_worker::storage::{Take, beside};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::context::Scan;
use super::links::Links;
use super::look;
use super::roots::{Root, RootKind};
use super::write::Found;
use crate::error::{Error, Result};

/// Lets the walk run about two million files ahead, at some 30 bytes each.
const BATCHES_WAITING: usize = 16_384;
const BATCHES_AT_ONCE: usize = 4;
/// How many files wait together to see whether they are still growing.
const FILES_SETTLING: usize = 4096;

/// A take that the catalog does not have as it is.
struct Changed {
    listed: ListedTake,
    known: Option<LocationId>,
    listed_at: Instant,
}

struct RootScan<'a> {
    scan: Scan<'a>,
    root: &'a Root,
    drive: Drive,
    /// Locations that were present and have not been seen yet, sorted, each with whether it is so.
    unseen: Mutex<Vec<(LocationId, bool)>>,
    unread: Mutex<Vec<PathBuf>>,
    /// The links that have been followed: each one's path in the source, and where it leads.
    links: Mutex<Vec<(PathBuf, PathBuf)>>,
    /// The first files of the OP-Atom and WAV recordings that have been met, each by way of any of its files.
    recordings: Mutex<HashSet<PathBuf>>,
    /// Takes whose length costs a seek a frame, and so waits until every header is in.
    uncounted: Mutex<Vec<(Take, Reading)>>,
}

fn drain<T>(mut receiver: mpsc::Receiver<T>) -> impl Stream<Item = T> {
    stream::poll_fn(move |context| receiver.poll_recv(context))
}

impl Scan<'_> {
    pub(super) async fn read_root(self, root: &Root, findings: &mpsc::Sender<Found>) -> Result<()> {
        let (source, relative) = (root.source.id, root.relative.clone());
        // A scan of every source has done this for them all.
        let rereads = self.request.reread && !self.request.paths.is_empty();
        let prepare = move |catalog: &Catalog| {
            if rereads {
                catalog.forget_failures_under(source, &relative)?;
            }
            catalog.present_under(source, &relative)
        };
        let mut present = self.library.with_catalog(prepare).await?;
        present.sort_unstable();
        let pass = &RootScan {
            scan: self,
            root,
            drive: self.library.storage().drive_of(&root.path()),
            unseen: Mutex::new(present.into_iter().map(|location| (location, true)).collect()),
            unread: Mutex::default(),
            links: Mutex::default(),
            recordings: Mutex::default(),
            uncounted: Mutex::default(),
        };

        // The stages are joined by channels, so that none holds a permit while it waits for another.
        let (batches, to_sift) = mpsc::channel(BATCHES_WAITING);
        let (changed, to_inspect) =
            mpsc::channel(self.request.settle.map_or(1, |_| FILES_SETTLING));
        let walk = async move {
            pass.walk(batches).await;
            self.end_walk();
            Ok(())
        };
        let send_changed = async move {
            let sift_one = |batch| pass.send_changed(batch, &changed);
            drain(to_sift).map(Ok).try_for_each_concurrent(BATCHES_AT_ONCE, sift_one).await
        };
        let inspect = async {
            let at_once = 2 * self.library.settings().io_threads;
            let inspect_one = |file| pass.inspect_with_atoms(file, findings);
            drain(to_inspect).map(Ok).try_for_each_concurrent(at_once, inspect_one).await
        };
        tokio::try_join!(walk, send_changed, inspect)?;
        let (followed, is_all) =
            (std::mem::take(&mut *lock(&pass.links)), lock(&pass.unread).is_empty());
        let _ = findings
            .send(Found::Links(Links::of(self.library, root, followed, is_all).await.into()))
            .await;
        pass.send_missing(findings).await?;
        pass.count_frames(findings).await;
        Ok(())
    }
}

impl Observer for RootScan<'_> {
    fn skips(&self, folder: &Path) -> bool {
        self.scan.is_in_library(folder)
            || self.root.inner_sources.iter().any(|it| it.root == folder)
    }

    fn found(&self, takes: usize) {
        self.scan.progress.files.add_found(takes as u64);
    }

    fn passed_over(&self, files: usize) {
        self.scan.progress.passed_over.fetch_add(files as u64, Relaxed);
    }

    fn linked(&self, relative: PathBuf, real: PathBuf) {
        lock(&self.links).push((relative, real));
    }

    fn warn(&self, error: rushes_worker::Error) {
        self.scan.warn(error.into());
    }

    fn fail(&self, error: rushes_worker::Error) {
        self.scan.fail(error.into());
    }
}

impl RootScan<'_> {
    async fn walk(&self, batches: mpsc::Sender<Batch>) {
        let (relative, real) = (self.root.relative.clone(), self.root.path());
        match self.root.kind {
            RootKind::Folder => {
                // Only a person can mean a folder of proxies for its own sake.
                let is_named =
                    self.scan.request.settle.is_none() || relative.as_os_str().is_empty();
                let unread = walk(self, &self.drive, (relative, real), is_named, &batches).await;
                lock(&self.unread).extend(unread);
            }
            RootKind::File => {
                let batch = Batch::of_file(self.scan.library.storage(), &relative, &real).await;
                self.scan.progress.files.add_found(1);
                let _ = batches.send(batch).await;
            }
            RootKind::Gone => {}
        }
    }

    /// Passes on the files of a batch that the catalog does not have as they are.
    async fn send_changed(&self, batch: Batch, changed: &mpsc::Sender<Changed>) -> Result<()> {
        let count = batch.count();
        let Listed { takes: files, failures, .. } = batch.list(&self.drive).await;
        let listed_at = Instant::now();
        for (relative, error) in failures {
            lock(&self.unread).push(relative);
            self.scan.fail(error.into());
        }
        let files = self.keep_changed(files, listed_at).await?;
        self.scan.progress.files.add_done((count - files.len()) as u64);
        for file in files {
            let _ = changed.send(file).await;
        }
        Ok(())
    }

    async fn keep_changed(
        &self,
        files: Vec<ListedTake>,
        listed_at: Instant,
    ) -> Result<Vec<Changed>> {
        let source = self.root.source.id;
        let look_up = move |catalog: &Catalog| {
            let keys = files.iter().map(|file| Sighting {
                path: &file.relative,
                real_path: &file.real,
                stamp: file.stamp,
                companions: file.take.as_ref().map_or(&[], |take| &take.files.companions),
            });
            Ok((catalog.known_files(source, READERS_VERSION, keys)?, files))
        };
        let (known, files) = self.scan.library.with_catalog(look_up).await?;
        let mut changed = Vec::new();
        for (known, file) in known.into_iter().zip(files) {
            let location = match known {
                KnownFile::Unchanged(location) | KnownFile::Changed(location) => Some(location),
                KnownFile::New | KnownFile::OwnProxy => None,
            };
            location.into_iter().for_each(|location| self.see(location));
            if let KnownFile::New | KnownFile::Changed(_) = known {
                changed.push(Changed { listed: file, known: location, listed_at });
            }
        }
        Ok(changed)
    }

    /// A file with one track stands for its whole recording, which may prove not to have changed.
    async fn inspect_with_atoms(
        &self,
        file: Changed,
        findings: &mpsc::Sender<Found>,
    ) -> Result<()> {
        let files = &self.scan.progress.files;
        let mut takes = match file.listed.recordings(self.scan.library.storage(), &self.drive).await
        {
            Ok(takes) if takes.is_empty() => {
                self.inspect(file, findings).await;
                return Ok(());
            }
            Ok(takes) => takes,
            Err(error) => {
                self.scan.warn(error.at(&file.listed.real).into());
                Vec::new()
            }
        };
        takes.retain(|take| lock(&self.recordings).insert(take.relative.clone()));
        for take in self.keep_changed(takes, file.listed_at).await? {
            files.add_found(1);
            self.inspect(take, findings).await;
        }
        files.add_done(1);
        Ok(())
    }

    /// Whether a take has stopped growing. Its time cannot tell: a copy may keep the original's.
    async fn has_settled(&self, file: &ListedTake, listed_at: Instant) -> bool {
        let Some(settle) = self.scan.request.settle else { return true };
        sleep_until(listed_at + settle).await;
        let Ok(take) = self.scan.library.storage().take_at(&file.real).await else {
            return false;
        };
        self.scan.library.storage().has_stamp(&take, file.stamp).await
    }

    async fn inspect(&self, changed: Changed, findings: &mpsc::Sender<Found>) {
        let Changed { listed: file, known, listed_at } = changed;
        if !self.has_settled(&file, listed_at).await {
            // Its folder by the way that leads through the source, which a link's real path does not.
            let folder =
                self.root.source.root.iter().chain(file.relative.parent().into_iter().flatten());
            lock(&self.scan.progress.unsettled).insert(folder.collect());
            return self.scan.progress.files.add_done(1);
        }
        let ListedTake { relative, real, take, stamp, .. } = file;
        let take = take.unwrap_or_else(|| Take::alone(&real));
        let Inspection { fingerprint, lead, written_ns, filled_bytes, metadata, error, .. } =
            read_headers(self.scan.library.worker(), &self.drive, &take).await;
        self.scan.progress.files.add_done(1);
        let is_stills =
            take.is_sequence() && metadata.video.as_ref().is_some_and(|video| video.rate.is_none());
        if is_stills {
            return;
        }
        self.scan.progress.opened.fetch_add(1, Relaxed);
        let folder = relative.parent().unwrap_or(&relative);
        let later_parts = take.files.parts[1..].iter().map(|(_, name)| folder.join(name));
        let members =
            later_parts.chain(take.files.companions.iter().map(|it| beside(folder, it))).collect();
        let (source, companions) = (self.root.source.id, take.files.companions.clone());
        let finding = Finding {
            source,
            path: relative,
            stamp,
            reader: 0,
            fingerprint,
            lead,
            companions,
            members,
            metadata,
            error: None,
        };
        let mut reading = Reading::from(finding);
        (reading.written_ns, reading.filled_bytes) = (written_ns, filled_bytes);
        look::complete(self.scan.library, &self.drive, &mut reading, &real, known).await;
        if error.is_none() && needs_counting(&reading.finding.metadata) {
            lock(&self.uncounted).push((take, reading.clone()));
            let _ = findings.send(Found::File(reading.into())).await;
        } else {
            self.conclude(reading, error.map(Error::from), known.is_some(), &real, findings).await;
        }
    }

    async fn count_frames(&self, findings: &mpsc::Sender<Found>) {
        let uncounted = std::mem::take(&mut *lock(&self.uncounted));
        self.scan.progress.files.add_found(uncounted.len() as u64);
        for (take, mut reading) in uncounted {
            let error = count_frames(&self.drive, &take, &mut reading.finding.metadata).await.err();
            self.conclude(reading, error.map(Error::from), true, &take.lead(), findings).await;
            self.scan.progress.files.add_done(1);
        }
    }

    async fn conclude(
        &self,
        mut reading: Reading,
        error: Option<Error>,
        is_known: bool,
        path: &Path,
        findings: &mpsc::Sender<Found>,
    ) {
        reading.finding.metadata.warnings.iter().for_each(|warning| {
            self.scan.warn(Error::without_remedy(ErrorKind::Damaged, warning).at(path))
        });
        let may_pass = error.as_ref().is_some_and(|error| error.kind() != ErrorKind::Damaged);
        // "Could not read" must not displace what is known of a file.
        if !(may_pass && is_known) {
            (reading.finding.reader, reading.finding.error) = (
                if may_pass { 0 } else { READERS_VERSION },
                error.as_ref().map(|it| it.reason().into()),
            );
            let _ = findings.send(Found::File(reading.into())).await;
        }
        match error {
            Some(error) if matches!(error.kind(), ErrorKind::Setup | ErrorKind::Internal) => {
                self.scan.fail(error.at(path))
            }
            Some(error) => self.scan.warn(error.at(path)),
            None => {}
        }
    }

    fn see(&self, location: LocationId) {
        let mut unseen = lock(&self.unseen);
        if let Ok(at) = unseen.binary_search_by_key(&location, |&(id, _)| id) {
            unseen[at].1 = false;
        }
    }

    /// Passes on what was neither seen nor under something that could not be read.
    async fn send_missing(&self, findings: &mpsc::Sender<Found>) -> Result<()> {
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
        // To a scan, a drive that is pulled out looks like files being deleted.
        if gone.is_empty() || self.scan.has_left(&self.root.source).await? {
            return Ok(());
        }
        self.scan.progress.missing.fetch_add(gone.len() as u64, Relaxed);
        let _ = findings.send(Found::Gone(gone)).await;
        Ok(())
    }
}
