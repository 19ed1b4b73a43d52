//! After a scan: reading the subtitles that are new or have changed, and forgetting those that have gone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::{StreamExt, TryStreamExt, stream};
use rushes_catalog::{Catalog, Clip, ClipId, Location, NamedCopy, Status, Word};
use rushes_interchange::MAX_SUBTITLE_BYTES;
use rushes_worker::ErrorKind;
use rushes_worker::decode::subtitle_tracks;
use rushes_worker::storage::fingerprint::stamp_of;

use super::origins::{Files, files_beside, stamp_of_files, stamp_of_tracks, tracks_in, written_ns};
use super::reading::Reader;
use crate::error::{Error, Notice, Notify, Result};
use crate::library::{FoundClip, Library};

const CLIPS_AT_ONCE: usize = 256;

/// For the copies that a scan has found. With `rereads`, those that have not changed are read too.
///
/// An error is the library's. Subtitles that cannot be read are a notice.
pub(crate) async fn refresh_subtitles(
    library: &Library,
    found: &[FoundClip],
    rereads: bool,
    notify: Notify<'_>,
) -> Result<()> {
    let subtitled = library.with_catalog(Catalog::clips_with_subtitles).await?;
    let mut scanned = BTreeMap::<ClipId, Vec<&NamedCopy>>::new();
    for clip in found.iter().filter(|it| subtitled.binary_search(&it.id).is_ok()) {
        scanned.entry(clip.id).or_default().push(&clip.copy);
    }
    for ids in Vec::from_iter(scanned.keys().copied()).chunks(CLIPS_AT_ONCE) {
        let ids = ids.to_vec();
        let load = move |catalog: &Catalog| {
            let with_stored = |clip: Clip| Ok((catalog.subtitles_of(clip.id)?, clip));
            catalog.clips(&ids)?.into_iter().map(with_stored).collect::<Result<Vec<_>, _>>()
        };
        let refresh = async |(stored, clip): (Vec<_>, Clip)| {
            let stored = stored
                .into_iter()
                .map(|(origin, stamp): (_, Option<_>)| (origin, stamp.filter(|_| !rereads)));
            let refresh = Refresh { library, clip: &clip, stored: stored.collect(), notify };
            Box::pin(refresh.run(&scanned[&clip.id])).await
        };
        let clips = stream::iter(library.with_catalog(load).await?).map(Ok);
        clips.try_for_each_concurrent(library.settings().io_threads, refresh).await?;
    }
    Ok(())
}

struct Refresh<'a> {
    library: &'a Library,
    clip: &'a Clip,
    /// Each origin, with its stamp unless it is to be read again.
    stored: HashMap<String, Option<String>>,
    notify: Notify<'a>,
}

impl Refresh<'_> {
    async fn run(&self, scanned: &[&NamedCopy]) -> Result<()> {
        let Self { library, clip, .. } = *self;
        let was_scanned = |copy: &Location| {
            copy.status == Status::Online && scanned.iter().any(|named| named.includes(copy))
        };
        let Some(first) = clip.locations.iter().find(|it| was_scanned(it)) else { return Ok(()) };
        // Subtitles stay for as long as any copy has them, on a shelf too.
        let mut origins = BTreeMap::<String, Vec<(&Location, Files)>>::new();
        for copy in clip.locations.iter().filter(|it| it.status != Status::Missing) {
            for (origin, files) in files_beside(clip, copy) {
                origins.entry(origin).or_default().push((copy, files));
            }
        }
        let tracks = BTreeSet::from_iter(tracks_in(clip).map(|(origin, _)| origin));
        for gone in
            self.stored.keys().filter(|it| !origins.contains_key(*it) && !tracks.contains(*it))
        {
            let (id, gone) = (clip.id, gone.clone());
            library.with_catalog(move |catalog| catalog.forget_subtitles(id, &gone)).await?;
        }
        let reader = Reader::new(library, clip, first);
        for (origin, mut copies) in origins {
            let is_all = copies.iter().all(|(copy, _)| was_scanned(copy));
            copies.retain(|(copy, _)| was_scanned(copy));
            let Some((stamp, files)) = self.newest(copies).await else { continue };
            let is_due = match self.stamp_of(&origin) {
                // A copy elsewhere may have the later edit.
                Some(stored) if !is_all => written_ns(&stamp) > written_ns(stored),
                stored => stored != Some(&stamp),
            };
            if is_due {
                self.store(origin, stamp, reader.files(&files).await).await?;
            }
        }
        self.read_tracks(&reader, first).await
    }

    fn stamp_of(&self, origin: &str) -> Option<&String> {
        self.stored.get(origin)?.as_ref()
    }

    /// The files that were written last, with their stamp.
    async fn newest(&self, copies: Vec<(&Location, Files)>) -> Option<(String, Files)> {
        let mut stamped = Vec::new();
        for (copy, files) in copies {
            let (lead, paths) = (copy.path(), Vec::from_iter(files.values().cloned()));
            let look = move || {
                let stamp = |path: &std::path::PathBuf| {
                    stamp_of(path).map_err(|error| Error::reading(error).at(path))
                };
                paths.iter().map(stamp).collect::<Result<Vec<_>>>()
            };
            match async { self.library.storage().drive_of(&lead).run(look).await? }.await {
                Ok(stamps) => stamped.push((stamp_of_files(&stamps), files)),
                Err(error) => self.report(error.at(&lead)),
            }
        }
        stamped.into_iter().max_by_key(|(stamp, _)| written_ns(stamp))
    }

    async fn read_tracks(&self, reader: &Reader<'_>, copy: &Location) -> Result<()> {
        let (stamp, path) = (stamp_of_tracks(self.clip), copy.path());
        let due = tracks_in(self.clip).filter(|(origin, _)| self.stamp_of(origin) != Some(&stamp));
        let (origins, tracks): (Vec<_>, Vec<_>) = due.unzip();
        if tracks.is_empty() {
            return Ok(());
        }
        let (worker, container) = (self.library.worker(), &self.clip.metadata.container);
        let mut texts =
            subtitle_tracks(worker, &path, container, &tracks, MAX_SUBTITLE_BYTES).await;
        for (at, origin) in origins.into_iter().enumerate() {
            let words = match &mut texts {
                Ok(texts) => reader.track(std::mem::take(&mut texts[at])).await,
                Err(error) => Err(Error::from(error.clone()).at(&path)),
            };
            self.store(origin, stamp.clone(), words).await?;
        }
        Ok(())
    }

    /// Subtitles that are themselves at fault count as having no words, so that this is said once.
    /// After any other failure, what is stored stays, and the next scan tries again.
    async fn store(&self, origin: String, stamp: String, words: Result<Vec<Word>>) -> Result<()> {
        let words = words.or_else(|error| {
            let is_final = matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Unsupported);
            self.report(error);
            is_final.then(Vec::new).ok_or(())
        });
        let (Ok(words), id, content) = (words, self.clip.id, self.clip.content()) else {
            return Ok(());
        };
        let store = move |it: &Catalog| it.store_subtitles(id, content, &origin, &stamp, &words);
        self.library.with_catalog(store).await.map(drop)
    }

    fn report(&self, error: Error) {
        (self.notify)(match error.kind() {
            ErrorKind::Setup | ErrorKind::Internal => Notice::Failure(error),
            _ => Notice::Warning(error),
        });
    }
}
