//! The files that manifests, earlier checks or scans know of, and that are not there.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rushes_catalog::checks::CheckedFile;
use rushes_catalog::{FileStamp, Source, Verdict};
use rushes_mhl::Record;

use super::pass::Pass;
use super::tally::Fault;
use crate::checks::FindingKind;
use crate::error::{Error, Result};

const FILES_AT_ONCE: u32 = 1024;

/// What manifests name and is not there, by whole paths.
pub(super) type Unfound = BTreeMap<PathBuf, Record>;

/// A manifest goes on naming a file whose loss has been accepted.
fn is_accepted_as_gone(file: &CheckedFile) -> bool {
    file.verdict == Verdict::Accepted && file.xxh64.is_none()
}

impl Pass<'_> {
    /// For the part of a source at or under a path. `was_seen` is whether the listing got so far.
    pub(super) async fn find_missing(
        &mut self,
        (source, under): (&Source, &Path),
        unfound: &mut Unfound,
        was_seen: &(impl Fn(&Path) -> bool + Sync),
    ) -> Result<()> {
        let (id, round, top) = (source.id, self.round, under.to_owned());
        let vanished = self.library.with_catalog(move |it| it.vanished_under(id, &top)).await?;
        let vanished = BTreeSet::from_iter(vanished.iter().map(|it| source.root.join(it)));
        let (mut gone, mut after) = (vanished.clone(), None::<PathBuf>);
        loop {
            let (top, from) = (under.to_owned(), after.take());
            let unmet = self
                .library
                .with_catalog(move |it| {
                    it.unmet_files((id, &top), round, from.as_deref(), FILES_AT_ONCE)
                })
                .await?;
            let Some((last, _)) = unmet.last() else { break };
            after = Some(last.clone());
            gone.extend(unmet.iter().map(|(path, _)| source.root.join(path)));
        }
        let top = source.root.join(under);
        let listed =
            unfound.range(top.clone()..).map(|it| it.0).take_while(|it| it.starts_with(&top));
        gone.extend(
            listed.filter(|it| self.sources.locate(it).is_some_and(|it| it.0.id == id)).cloned(),
        );
        gone.retain(|it| was_seen(it));

        let (mut gone, mut claimed) = (Vec::from_iter(gone).into_iter(), HashSet::new());
        while gone.len() > 0 {
            let some = Vec::from_iter(gone.by_ref().take(FILES_AT_ONCE as usize));
            let look = move || {
                Vec::from_iter(
                    some.into_iter().map(|it| (it.metadata().ok().map(|it| it.is_dir()), it)),
                )
            };
            let some = self.library.storage().drive_of(&top).run(look).await;
            let Ok(some) = some.map_err(|it| self.tally.fail(&Error::from(it).at(&top))) else {
                return Ok(());
            };
            if self.has_left(source).await? {
                return Ok(());
            }
            let known = self.known(some.iter().map(|it| &*it.1)).await?;
            for ((is_folder, path), known) in some.into_iter().zip(known) {
                match (unfound.remove(&path), is_folder) {
                    // It is another file now, or is passed over, or was a folder all along.
                    (None, Some(false)) => {}
                    (None, Some(true)) if known.is_some_and(|it| it.xxh64.is_none()) => {
                        self.keep(&path, None)
                    }
                    (None, _)
                        if !vanished.contains(&path)
                            && self.note_move(&path, known, &mut claimed).await? => {}
                    (record, _) => self.note_missing(path, known, record).await,
                }
            }
            self.save().await?;
        }
        if self.options.accept {
            let under = under.to_owned();
            self.library
                .with_catalog(move |catalog| catalog.dismiss_lost_copies(id, &under))
                .await?;
        }
        Ok(())
    }

    /// Whether this job has found its bytes under a new name in its source. Each such file accounts for one.
    async fn note_move(
        &mut self,
        path: &Path,
        known: Option<CheckedFile>,
        claimed: &mut HashSet<PathBuf>,
    ) -> Result<bool> {
        let (Some(xxh64), Some((source, _))) =
            (known.and_then(|it| it.xxh64), self.sources.locate(path))
        else {
            return Ok(false);
        };
        let mut twins =
            self.library.with_catalog(move |catalog| catalog.good_copies(xxh64)).await?;
        twins.retain(|it| {
            it.source == source.id
                && it.file.first_round >= self.options.first_round
                && !claimed.contains(&it.path)
        });
        let Some(twin) = twins.into_iter().max_by_key(|it| it.path.file_name() == path.file_name())
        else {
            return Ok(false);
        };
        self.keep(path, None);
        self.mention(
            FindingKind::Moved,
            path,
            format!("it is at {} now", source.root.join(&twin.path).display()),
        )
        .await;
        Ok(claimed.insert(twin.path))
    }

    async fn note_missing(
        &mut self,
        path: PathBuf,
        known: Option<CheckedFile>,
        record: Option<Record>,
    ) {
        if known.as_ref().is_some_and(is_accepted_as_gone) {
            return;
        }
        let reason = match (&record, known) {
            (Some(_), _) => "a manifest names it, and it is not there",
            (None, Some(_)) => "it was verified, and is no longer there",
            (None, None) => "it was scanned, and is no longer there",
        };
        let listed = record.as_ref().and_then(|it| it.digest.as_ref()?.as_xxh64());
        let size_bytes = record.as_ref().and_then(|it| it.size_bytes).unwrap_or_default();
        let stamp = known.map_or(FileStamp { size_bytes, modified_ns: 0 }, |it| it.stamp);
        if self.options.accept {
            self.keep(&path, Some(CheckedFile::new(Verdict::Accepted, stamp, 0, None, self.round)));
            return self.mention(FindingKind::Accepted, &path, reason).await;
        }
        let xxh64 = known.and_then(|it| it.xxh64).or(listed);
        // What only a manifest names is forgotten with that manifest.
        if let Some(mut known) = known {
            // Should it have only moved, it is still damaged.
            known.verdict =
                if known.verdict == Verdict::Changed { known.verdict } else { Verdict::Missing };
            self.keep(&path, Some(known));
        }
        self.tally
            .faults
            .insert(path, Fault { kind: FindingKind::Missing, reason: reason.into(), xxh64 });
    }
}
