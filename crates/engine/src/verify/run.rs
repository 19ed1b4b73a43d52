//! One try at a verification, from start to end.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rushes_catalog::{Catalog, Verdict};
use rushes_worker::ErrorKind;
use rushes_worker::manifests::{HistoryOptions, Met, Tour, Tree};
use rushes_worker::storage::drives;
use rushes_worker::storage::listing::Kind;

use super::good_copies::{copy_at, good_copy_of};
use super::missing::Unfound;
use super::pass::Pass;
use super::reading::File;
use super::request::VerifyOptions;
use super::tally::{Fault, Tally};
use super::targets::{TargetKind, find_targets};
use crate::checks::{ChecksumKind, Finding, FindingKind, Listener, text};
use crate::error::{Error, Result};
use crate::jobs::ActiveJob;

/// Read without a break, whichever folders they are in.
const FILES_AT_ONCE: usize = 4096;

pub(super) async fn verify(
    job: &ActiveJob,
    listener: &Listener,
    options: &VerifyOptions,
) -> Result<Tally> {
    let (library, mut tally) = (&job.library, Tally::default());
    let (targets, sources) = &find_targets(job, &mut tally).await?;
    let round = library.with_catalog(Catalog::new_round).await?;
    let (known_targets, total_bytes, done_bytes, unsaved, digests, takes) = Default::default();
    let mut pass = Pass {
        job,
        library,
        listener,
        options,
        targets,
        sources,
        round,
        known_targets,
        total_bytes,
        done_bytes,
        unsaved,
        digests,
        takes,
        tally,
    };
    let mut volumes = BTreeMap::<PathBuf, BTreeSet<PathBuf>>::new();
    for path in targets.keys() {
        let top = drives::mount_point(path);
        volumes.entry(top.clone()).or_default().extend(path.strip_prefix(top).map(Into::into));
    }
    pass.find_known_targets().await?;
    for (top, wanted) in &volumes {
        pass.measure(pass.tour(top, wanted)).await;
    }
    for (top, wanted) in &volumes {
        pass.verify_volume(top, pass.tour(top, wanted)).await?;
    }
    pass.settle_disagreements().await?;
    if !pass.tally.faults.is_empty() {
        // A good copy's drive may have left since it was last looked at.
        library.check_sources_promptly().await?;
    }
    for (path, Fault { kind, reason, xxh64 }) in std::mem::take(&mut pass.tally.faults) {
        let good_copy = good_copy_of(library, &path, sources.key(&path), xxh64).await?;
        pass.announce(Finding { state: kind, path: text(&path), reason, good_copy }).await;
    }
    Ok(pass.tally)
}

impl Pass<'_> {
    fn tour(&self, top: &Path, wanted: &BTreeSet<PathBuf>) -> Tour {
        let own = self.library.folder.strip_prefix(top).ok().filter(|it| !wanted.contains(*it));
        Tour::of_some(
            self.library.storage(),
            top,
            wanted.clone(),
            own.map(Into::into).into_iter().collect(),
        )
    }

    async fn find_known_targets(&mut self) -> Result<()> {
        for (path, _) in self.targets.iter().filter(|it| *it.1 == TargetKind::Folder) {
            let (Some((source, under)), round) = (self.sources.key(path), self.round) else {
                continue;
            };
            let first = self
                .library
                .with_catalog(move |it| it.unmet_files((source, &under), round, None, 1))
                .await?;
            self.known_targets.extend(
                first
                    .iter()
                    .filter(|it| it.1.first_round < self.options.first_round)
                    .map(|_| &**path),
            );
        }
        Ok(())
    }

    async fn measure(&mut self, tour: Tour) {
        let (mut tour, mut files) = (tour.without_manifests(), 0);
        while let Some(met) = tour.next().await {
            let Met::Entries(entries) = met else { continue };
            for entry in entries.iter().filter(|it| it.kind == Kind::File) {
                self.total_bytes = self.total_bytes.saturating_add(entry.stamp.size_bytes);
                files += 1;
            }
            self.job.control.report("files", files, None);
        }
    }

    async fn verify_volume(&mut self, top: &Path, mut tour: Tour) -> Result<()> {
        let (mut files, mut unfound, mut is_over) = (Vec::new(), Unfound::new(), false);
        while !is_over {
            match tour.next().await {
                Some(Met::Entries(entries)) => {
                    let wanted = entries.into_iter().filter(|it| it.kind == Kind::File);
                    files.extend(wanted.map(|entry| File { path: top.join(&entry.path), entry }));
                }
                Some(Met::Missing { files, .. }) => {
                    unfound.extend(files.into_iter().map(|(path, it)| (top.join(path), it)))
                }
                Some(Met::Fault(_, _, error)) => self.tally.fail(&error.into()),
                Some(Met::History(..)) => {}
                None => is_over = true,
            }
            if is_over || files.len() >= FILES_AT_ONCE {
                for some in std::mem::take(&mut files).chunks(FILES_AT_ONCE) {
                    if !self.read(some).await? {
                        return Ok(());
                    }
                }
            }
        }
        let mut parts = Vec::new();
        let was_seen = |path: &Path| path.strip_prefix(top).is_ok_and(|it| tour.covers(it));
        for (path, &kind) in self.targets.iter().filter(|it| drives::mount_point(it.0) == top) {
            let faults = self.tally.faults.len() + self.tally.counts.values().sum::<usize>();
            for (source, under) in self.sources.parts_of(path, kind != TargetKind::File) {
                self.find_missing((source, under), &mut unfound, &was_seen).await?;
                parts.push((source, under));
                if let (id, true) =
                    (source.id, under.as_os_str().is_empty() && !self.has_left(source).await?)
                {
                    self.library.with_catalog(move |catalog| catalog.note_verified(id)).await?;
                }
            }
            if kind == TargetKind::Gone
                && faults == self.tally.faults.len() + self.tally.counts.values().sum::<usize>()
            {
                self.tally.fail(
                    &Error::new(
                        ErrorKind::Unavailable,
                        "there is no such file or folder",
                        "Check the name",
                    )
                    .at(path),
                );
            } else if let Some(checksum) =
                self.options.manifest.filter(|_| !self.tally.awaits_drive)
            {
                match self.write_manifest(path, kind, checksum).await {
                    Ok(manifest) => self.tally.report.manifests.push(text(&manifest)),
                    Err(error) => self.tally.fail(&error.at(path)),
                }
            }
        }
        // Only now, as a take's other files may be targets of their own.
        for (source, under) in parts {
            let found = self.takes.check(self.library, source, under).await?;
            self.tally.disagreements.extend(found.into_iter().map(|it| (it.source, it.path)));
        }
        self.digests = HashMap::new();
        Ok(())
    }

    /// A file that the library knows to have changed is left out, or its damage would be certified.
    async fn write_manifest(
        &self,
        folder: &Path,
        kind: TargetKind,
        checksum: ChecksumKind,
    ) -> Result<PathBuf> {
        if kind != TargetKind::Folder {
            return Err(Error::request(
                "a manifest is of a whole folder",
                "Name the folder that it is in",
            ));
        }
        let tree = Tree::read(self.library.storage(), folder).await?;
        let digests = Vec::from_iter(tree.entries.iter().map(|entry| {
            let path = folder.join(&entry.path);
            let (stamp, digests) = self.digests.get(&path)?;
            let is_failed_there =
                entry.recorded.as_ref().is_some_and(|it| !it.matches(stamp.size_bytes, digests));
            (*stamp == entry.stamp && (is_failed_there || !self.tally.faults.contains_key(&path)))
                .then_some(digests)
        }));
        let options =
            HistoryOptions { algorithm: checksum.algorithm(), digests: &digests, source: None };
        Ok(tree.write_histories(self.library.storage(), folder, &options).await?)
    }

    /// Names the copies that still differ from others of their clips, or accepts those that were asked about.
    async fn settle_disagreements(&mut self) -> Result<()> {
        let mut copies = Vec::from_iter(std::mem::take(&mut self.tally.disagreements));
        for accepts in [true, false].into_iter().filter(|&it| self.options.accept || !it) {
            for key in std::mem::take(&mut copies) {
                let Some(copy) = copy_at(self.library, key.clone()).await? else { continue };
                let (path, verdict) = (copy.path(), copy.check.map(|it| it.verdict));
                let (kind, reason) = match verdict {
                    Some(Verdict::Differs) => {
                        (FindingKind::Changed, "it is not as the other copies of its clip are")
                    }
                    Some(Verdict::Disputed) => (
                        FindingKind::Disputed,
                        "it differs from another copy of its clip, and nothing says which is right",
                    ),
                    _ => continue,
                };
                if !accepts {
                    self.tally.faults.entry(path).or_insert(Fault {
                        kind,
                        reason: reason.into(),
                        xxh64: None,
                    });
                } else if path.ancestors().any(|it| self.targets.contains_key(it))
                    && let Some(mut known) = self.known([&*path].into_iter()).await?.pop().flatten()
                {
                    known.verdict = Verdict::Accepted;
                    self.keep(&path, Some(known));
                    self.save().await?;
                    self.takes.check(self.library, &copy.source, &copy.relative_path).await?;
                    self.mention(FindingKind::Accepted, &path, reason).await;
                } else {
                    copies.push(key);
                }
            }
        }
        Ok(())
    }
}
