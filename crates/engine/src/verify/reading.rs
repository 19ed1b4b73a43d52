//! Reading files, and recording the verdict on each.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rushes_catalog::Verdict;
use rushes_catalog::checks::CheckedFile;
use rushes_mhl::{Algorithm, Digests};
use rushes_worker::ErrorKind;
use rushes_worker::manifests::{Entry, is_legacy_manifest};
use rushes_worker::storage::listing::Stamp;
use rushes_worker::storage::whole_files::{Wanted, WholeFiles};

use super::good_copies::copy_at;
use super::judge::{Judgement, Testimony, judge};
use super::pass::Pass;
use super::tally::Fault;
use crate::checks::FindingKind;
use crate::error::{Error, Result};

/// A kill costs at most this much reading, and one file.
const SAVE_EVERY: Duration = Duration::from_millis(500);
/// A job that has stood still for longer starts again.
const RESUMED_WITHIN_S: i64 = 30 * 86_400;

/// A file as it was listed, with its whole path.
pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) entry: Entry,
}

impl Pass<'_> {
    fn algorithms_for(&self, entry: &Entry) -> Vec<Algorithm> {
        entry
            .algorithm()
            .into_iter()
            .chain(self.options.manifest.map(|it| it.algorithm()))
            .collect()
    }

    /// Whether an earlier try of this job has found it sound, and nothing has touched it since.
    fn was_read(&self, entry: &Entry, known: &CheckedFile) -> bool {
        known.read_round >= self.options.first_round
            && known.verdict.is_good()
            && (known.stamp, known.changed_ns) == (entry.stamp.brief(), entry.stamp.changed_ns)
            && jiff::Timestamp::now().as_second() - known.checked_at_s < RESUMED_WITHIN_S
            && (self.options.manifest.is_none()
                || self.algorithms_for(entry).iter().all(|&it| it == Algorithm::Xxh64))
    }

    /// Returns false if their drive has gone.
    pub(super) async fn read(&mut self, files: &[File]) -> Result<bool> {
        let Some(first) = files.first() else { return Ok(true) };
        let (known, mut wanted) = (self.known(files.iter().map(|it| &*it.path)).await?, Vec::new());
        for (number, (file, known)) in files.iter().zip(&known).enumerate() {
            match known.filter(|it| self.was_read(&file.entry, it)) {
                // What a manifest ignores may be meant to change, unless the library had it before that.
                _ if file.entry.is_exempt && known.is_none() => {
                    self.total_bytes = self.total_bytes.saturating_sub(file.entry.stamp.size_bytes);
                }
                Some(known) => self.take_as_read(file, known).await,
                None => wanted.push(Wanted {
                    number,
                    path: file.path.clone(),
                    algorithms: self.algorithms_for(&file.entry),
                }),
            }
        }
        let (mut reader, mut saved) = (
            WholeFiles::new(self.library.storage().drive_of(&first.path), wanted.into_iter()),
            Instant::now(),
        );
        loop {
            let block = match reader.next().await {
                Ok(Some(block)) => block,
                Ok(None) => return self.save().await.map(|()| true),
                Err(error) => {
                    self.tally.fail(&Error::from(error).at(&first.path));
                    return self.save().await.map(|()| false);
                }
            };
            self.advance(block.read_bytes);
            for (number, end) in
                block.pieces.into_iter().filter_map(|it| Some((it.number, it.end?)))
            {
                let (file, known) = (&files[number], known[number]);
                match end {
                    Ok(whole) => self.conclude(file, known, whole.stamp, whole.digests).await?,
                    Err(error)
                        if self.note_unreadable(file, known, error.clone().into()).await? => {}
                    Err(_) => return self.save().await.map(|()| false),
                }
            }
            if saved.elapsed() > SAVE_EVERY {
                self.save().await?;
                saved = Instant::now();
            }
            self.job.control.until_resumed().await;
        }
    }

    fn count(&mut self, file: &File, stamp: Stamp, digests: Digests) {
        self.tally.report.files += 1;
        self.tally.report.size_bytes += stamp.size_bytes;
        if self.options.manifest.is_some() {
            self.digests.insert(file.path.clone(), (stamp, digests));
        }
    }

    async fn count_as_sound(&mut self, file: &File, kept: CheckedFile) {
        let report = &mut self.tally.report;
        *(if kept.verdict == Verdict::Recorded {
            &mut report.recorded
        } else {
            &mut report.matched
        }) += 1;
        self.keep(&file.path, Some(kept));
        let is_first = kept.first_round >= self.options.first_round;
        if file.entry.recorded.is_some()
            || file.entry.is_exempt
            || file.path.file_name().is_some_and(is_legacy_manifest)
        {
            return;
        }
        if file.entry.is_covered {
            self.mention(FindingKind::New, &file.path, "no manifest has it").await;
        } else if is_first && self.known_targets.iter().any(|it| file.path.starts_with(it)) {
            self.mention(FindingKind::New, &file.path, "it had not been verified before").await;
        }
    }

    async fn take_as_read(&mut self, file: &File, known: CheckedFile) {
        self.tally.report.resumed += 1;
        self.total_bytes = self.total_bytes.saturating_sub(known.stamp.size_bytes);
        self.count(file, file.entry.stamp, Digests::of_xxh64(known.xxh64.unwrap_or_default()));
        self.count_as_sound(file, known).await;
    }

    async fn conclude(
        &mut self,
        file: &File,
        known: Option<CheckedFile>,
        stamp: Stamp,
        digests: Digests,
    ) -> Result<()> {
        let manifest = match &file.entry.recorded {
            Some(recorded) if !recorded.matches(stamp.size_bytes, &digests) => Testimony::Disagrees,
            Some(recorded) if recorded.digest().is_some() => Testimony::Agrees,
            _ => Testimony::Silent,
        };
        let (xxh64, round) = (digests.xxh64, self.round);
        self.count(file, stamp, digests);
        let mut judgement = judge(manifest, known.as_ref(), xxh64);
        if judgement == Judgement::NotAsLibrary && self.is_restored(&file.path, xxh64).await? {
            judgement = Judgement::Sound(Verdict::Verified, manifest == Testimony::Agrees);
        }
        let as_it_is = |verdict, is_proven| {
            let mut kept =
                CheckedFile::new(verdict, stamp.brief(), stamp.changed_ns, Some(xxh64), round);
            (kept.is_proven, kept.first_round) =
                (is_proven, known.map_or(round, |it| it.first_round));
            kept
        };
        let reason = match judgement {
            Judgement::Sound(verdict, is_proven) => {
                self.count_as_sound(file, as_it_is(verdict, is_proven)).await;
                return Ok(());
            }
            Judgement::NotAsManifest => "it is not as its manifest says",
            Judgement::NotAsLibrary => "it is not as it was when it was last verified",
        };
        if self.options.accept {
            self.keep(&file.path, Some(as_it_is(Verdict::Accepted, false)));
            self.mention(FindingKind::Accepted, &file.path, reason).await;
        } else {
            // What the library has recorded may be the damaged file itself.
            let known =
                known.filter(|it| judgement == Judgement::NotAsLibrary || it.xxh64 != Some(xxh64));
            self.condemn(file, known, FindingKind::Changed, reason.into());
        }
        Ok(())
    }

    /// Whether a copy that others had outweighed is now as one of those is.
    async fn is_restored(&self, path: &Path, xxh64: u64) -> Result<bool> {
        let Some(key) = self.key(path) else { return Ok(false) };
        let was_outweighed = copy_at(self.library, key)
            .await?
            .and_then(|it| it.check)
            .is_some_and(|it| it.verdict == Verdict::Differs);
        Ok(was_outweighed
            && !self.library.with_catalog(move |it| it.good_copies(xxh64)).await?.is_empty())
    }

    /// Keeps what it should be, so that it is known again when it has been restored.
    fn condemn(
        &mut self,
        File { path, entry }: &File,
        known: Option<CheckedFile>,
        kind: FindingKind,
        reason: String,
    ) {
        let listed = entry.recorded.as_ref().and_then(|it| it.digest()?.as_xxh64());
        let xxh64 = known.and_then(|it| it.xxh64).or(listed);
        let stamp = known.map_or(entry.stamp.brief(), |it| it.stamp);
        let mut kept =
            CheckedFile::new(Verdict::Changed, stamp, entry.stamp.changed_ns, xxh64, self.round);
        kept.is_proven = known.map_or(listed.is_some(), |it| it.is_proven);
        kept.first_round = known.map_or(self.round, |it| it.first_round);
        self.keep(path, Some(kept));
        self.tally.faults.insert(path.clone(), Fault { kind, reason, xxh64 });
    }

    /// Returns false if it is its drive that has gone.
    async fn note_unreadable(
        &mut self,
        file: &File,
        known: Option<CheckedFile>,
        error: Error,
    ) -> Result<bool> {
        if let Some((source, _)) = self.sources.locate(&file.path)
            && self.has_left(source).await?
        {
            return Ok(false);
        }
        self.tally.report.files += 1;
        let (kind, reason) = (FindingKind::Unreadable, error.reason().into());
        if error.kind() == ErrorKind::Damaged {
            self.condemn(file, known, kind, reason);
        } else {
            // That says nothing of its bytes.
            self.tally.faults.insert(
                file.path.clone(),
                Fault { kind, reason, xxh64: known.and_then(|it| it.xxh64) },
            );
        }
        Ok(true)
    }
}
