//! What the stages of one try at a verification share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rushes_catalog::checks::{CheckedFile, FileCheck, Round};
use rushes_catalog::{Source, SourceId};
use rushes_mhl::Digests;
use rushes_worker::ErrorKind;
use rushes_worker::storage::listing::Stamp;

use super::request::VerifyOptions;
use super::tally::Tally;
use super::targets::Targets;
use crate::checks::{
    CheckOutcome, CheckedTakes, Finding, FindingKind, Listener, SourceMap, is_kept, text,
};
use crate::error::Result;
use crate::jobs::ActiveJob;
use crate::library::Library;
use crate::sources::recheck_source;

pub(super) struct Pass<'a> {
    pub(super) job: &'a ActiveJob,
    pub(super) library: &'a Library,
    pub(super) listener: &'a Listener,
    pub(super) options: &'a VerifyOptions,
    pub(super) targets: &'a Targets,
    pub(super) sources: &'a SourceMap,
    pub(super) round: Round,
    /// The targets that an earlier verification or an offload has recorded files of.
    pub(super) known_targets: Vec<&'a Path>,
    pub(super) total_bytes: u64,
    pub(super) done_bytes: u64,
    /// What is yet to be written to the catalog.
    pub(super) unsaved: Vec<FileCheck>,
    /// Of every file, if a manifest is to be written.
    pub(super) digests: HashMap<PathBuf, (Stamp, Digests)>,
    pub(super) takes: CheckedTakes,
    pub(super) tally: Tally,
}

impl Pass<'_> {
    pub(super) fn advance(&mut self, bytes: u64) {
        self.done_bytes += bytes;
        let share = self.done_bytes as f64 / self.total_bytes.max(1) as f64;
        self.job.control.report("bytes", self.done_bytes, Some(share.min(0.999)));
    }

    /// How the catalog names a file, if it is one that the library keeps.
    pub(super) fn key(&self, path: &Path) -> Option<(SourceId, PathBuf)> {
        self.sources.key(path).filter(|(_, inside)| is_kept(inside))
    }

    /// What the library has of each.
    pub(super) async fn known(
        &self,
        paths: impl Iterator<Item = &Path>,
    ) -> Result<Vec<Option<CheckedFile>>> {
        let keys = Vec::from_iter(paths.map(|path| self.key(path).unwrap_or_default()));
        self.library
            .with_catalog(move |it| {
                it.checked_files(keys.iter().map(|(source, path)| (*source, &**path)))
            })
            .await
    }

    pub(super) fn keep(&mut self, path: &Path, file: Option<CheckedFile>) {
        self.unsaved.extend(self.key(path).map(|(source, inside)| (source, inside, file)));
    }

    pub(super) async fn save(&mut self) -> Result<()> {
        let (round, checks) = (self.round, std::mem::take(&mut self.unsaved));
        if !checks.is_empty() {
            let found =
                self.library.with_catalog(move |it| it.record_checks(round, &checks)).await?;
            self.tally.disagreements.extend(found.into_iter().map(|it| (it.source, it.path)));
        }
        Ok(())
    }

    pub(super) async fn announce(&mut self, finding: Finding) {
        self.tally.add(&finding);
        if finding.state.is_fault() {
            self.library.log(|| tracing::error!("{}: {finding}", finding.state.name()));
        }
        self.listener.tell(CheckOutcome::Finding(finding)).await;
    }

    /// For what is no fault.
    pub(super) async fn mention(
        &mut self,
        state: FindingKind,
        path: &Path,
        reason: impl Into<String>,
    ) {
        self.announce(Finding { state, path: text(path), reason: reason.into(), good_copy: None })
            .await;
    }

    /// A drive that is pulled out looks like damage, and like files being deleted.
    pub(super) async fn has_left(&mut self, source: &Source) -> Result<bool> {
        if !source.online {
            // It is a folder that has gone from a drive that is here.
            return Ok(false);
        }
        let Some(absence) = recheck_source(self.library, source.id).await? else {
            return Ok(false);
        };
        let mut error = absence.into_error().details;
        (error.kind, error.cause) =
            (ErrorKind::Unavailable, format!("the verification is incomplete: {}", error.cause));
        self.tally.fail(&error.into());
        self.tally.awaits_drive = true;
        Ok(true)
    }
}
