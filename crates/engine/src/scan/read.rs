//! One root's files: which have changed, what those are, and which have gone.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rushes_catalog::{Catalog, FileStamp, Finding, KnownFile, LocationId, Sighting};
use rushes_runtime::{Drive, lock};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::Scan;
use super::roots::{Root, RootKind};
use super::walk::{Batch, Folder};
use crate::error::Result;
use crate::fingerprint::stamp_of;
use crate::inspect::{Inspection, READERS_VERSION, count_frames, needs_counting};
use crate::take::{Take, beside};
use crate::{Error, ErrorKind};

/// Lets the walk run about two million files ahead, at some 30 bytes each.
const BATCHES_WAITING: usize = 16_384;
const BATCHES_AT_ONCE: usize = 4;
/// How many files wait together to see whether they are still growing.
const FILES_SETTLING: usize = 4096;

/// A take as the drive lists it.
struct Listed {
    relative: PathBuf,
    real: PathBuf,
    /// `None` for a file that stands alone, as most do, which a rescan then need not build.
    take: Option<Take>,
    stamp: FileStamp,
    is_known: bool,
    at: Instant,
}

struct Reading<'a> {
    scan: Scan<'a>,
    root: &'a Root,
    drive: Drive,
    /// Locations that were present and have not been seen yet, sorted, each with whether it is so.
    unseen: Mutex<Vec<(LocationId, bool)>>,
    unread: Mutex<Vec<PathBuf>>,
    /// Takes whose length costs a seek a frame, and so waits until every header is in.
    uncounted: Mutex<Vec<(Take, Finding)>>,
}

fn drain<T>(mut receiver: mpsc::Receiver<T>) -> impl Stream<Item = T> {
    stream::poll_fn(move |context| receiver.poll_recv(context))
}

impl Scan<'_> {
    pub(super) async fn read_root(
        self,
        root: &Root,
        findings: &mpsc::Sender<Finding>,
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
            uncounted: Mutex::default(),
        };

        // The stages are joined by channels, so that none holds a permit while it waits for another.
        let (batches, to_sift) = mpsc::channel(BATCHES_WAITING);
        let (changed, to_inspect) =
            mpsc::channel(self.request.settle.map_or(1, |_| FILES_SETTLING));
        let walk = async move {
            reading.walk(batches).await;
            self.end_walk();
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
        reading.mark_missing().await?;
        reading.count_frames(findings).await;
        Ok(())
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
                let survey = self
                    .scan
                    .library
                    .engine
                    .survey(&self.drive, &top.real)
                    .await
                    .unwrap_or_default();
                self.scan.progress.files.add_found(1);
                let _ = batches.send(Batch { folder: Arc::new(top), survey, names }).await;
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
            let keys = files.iter().map(|file| Sighting {
                path: &file.relative,
                real_path: &file.real,
                stamp: file.stamp,
                companions: file.take.as_ref().map_or(&[], |take| &take.files.companions),
            });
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

    /// Whether a take has stopped growing. Its time cannot tell: a copy may keep the original's.
    async fn has_settled(&self, file: &Listed) -> bool {
        let Some(settle) = self.scan.request.settle else { return true };
        sleep_until(file.at + settle).await;
        let Ok(take) = self.scan.library.engine.take_at(&self.drive, &file.real).await else {
            return false;
        };
        matches!(self.drive.run(move || take.stamp()).await, Ok(Ok(stamp)) if stamp == file.stamp)
    }

    async fn inspect(&self, file: Listed, findings: &mpsc::Sender<Finding>) {
        if !self.has_settled(&file).await {
            // Its folder by the way that leads through the source, which a link's real path does not.
            let folder =
                self.root.source.root.iter().chain(file.relative.parent().into_iter().flatten());
            lock(&self.scan.progress.unsettled).insert(folder.collect());
            return self.scan.progress.files.add_done(1);
        }
        let Listed { relative, real, take, stamp, is_known, .. } = file;
        let take = take.unwrap_or_else(|| Take::alone(&real));
        let Inspection { fingerprint, lead, metadata, error } =
            self.scan.library.engine.inspect(&self.drive, &take).await;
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
        if error.is_none() && needs_counting(&finding.metadata) {
            lock(&self.uncounted).push((take, finding.clone()));
            let _ = findings.send(finding).await;
        } else {
            self.conclude(finding, error, is_known, &real, findings).await;
        }
    }

    async fn count_frames(&self, findings: &mpsc::Sender<Finding>) {
        let uncounted = std::mem::take(&mut *lock(&self.uncounted));
        self.scan.progress.files.add_found(uncounted.len() as u64);
        for (take, mut finding) in uncounted {
            let error = count_frames(&self.drive, &take, &mut finding.metadata).await.err();
            self.conclude(finding, error, true, &take.lead(), findings).await;
            self.scan.progress.files.add_done(1);
        }
    }

    async fn conclude(
        &self,
        finding: Finding,
        error: Option<Error>,
        is_known: bool,
        path: &Path,
        findings: &mpsc::Sender<Finding>,
    ) {
        finding
            .metadata
            .warnings
            .iter()
            .for_each(|warning| self.scan.warn(Error::new(ErrorKind::Damaged, warning).at(path)));
        let may_pass = error.as_ref().is_some_and(|error| error.kind() != ErrorKind::Damaged);
        // "Could not read" must not displace what is known of a file.
        if !(may_pass && is_known) {
            let (reader, error) = (
                if may_pass { 0 } else { READERS_VERSION },
                error.as_ref().map(|it| it.reason().into()),
            );
            let _ = findings.send(Finding { reader, error, ..finding }).await;
        }
        match error {
            Some(error) if error.kind() == ErrorKind::Setup => self.scan.fail(error.at(path)),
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
        // To a scan, a drive that is pulled out looks like files being deleted.
        if gone.is_empty() || self.scan.has_left(self.root).await? {
            return Ok(());
        }
        self.scan.progress.missing.fetch_add(gone.len() as u64, Relaxed);
        library.with_catalog(move |catalog| catalog.mark_missing(&gone)).await
    }
}

/// The regular files of a batch, and those that could not be asked about.
fn list(batch: &Batch) -> (Vec<Listed>, Vec<(PathBuf, Error)>) {
    let (mut files, mut failures, at) = (Vec::new(), Vec::new(), Instant::now());
    for name in &batch.names {
        let (relative, real) = (batch.folder.relative.join(name), batch.folder.real.join(name));
        let take = batch.survey.take_of(name.as_ref()).map(|_| Take::led_by(&real, &batch.survey));
        match take.as_ref().map_or_else(|| stamp_of(&real), Take::stamp) {
            Ok(stamp) => files.push(Listed { relative, real, take, stamp, is_known: false, at }),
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
