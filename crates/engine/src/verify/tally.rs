//! What a verification has found so far.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rushes_catalog::SourceId;

use crate::checks::{Finding, FindingKind, VerifyReport};
use crate::error::Error;

/// Of problems, of warnings, and of each kind of finding.
const MOST_KEPT: usize = 500;

/// A file that is not as it should be.
pub(super) struct Fault {
    pub(super) kind: FindingKind,
    pub(super) reason: String,
    /// The checksum that it should have.
    pub(super) xxh64: Option<u64>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) report: VerifyReport,
    /// They are named at the end, when it is known which other copies are good.
    pub(super) faults: BTreeMap<PathBuf, Fault>,
    /// Copies that have differed from others. A later one may have settled that.
    pub(super) disagreements: BTreeSet<(SourceId, PathBuf)>,
    pub(super) counts: BTreeMap<FindingKind, usize>,
    /// Whether a drive is away, so that the job is to go on when that is back.
    pub(super) awaits_drive: bool,
}

fn keep(lines: &mut Vec<String>, error: &Error) {
    let line = error.to_string();
    if lines.len() < MOST_KEPT && !lines.contains(&line) {
        lines.push(line);
    }
}

impl Tally {
    pub(super) fn fail(&mut self, error: &Error) {
        keep(&mut self.report.problems, error);
    }

    pub(super) fn warn(&mut self, error: &Error) {
        keep(&mut self.report.warnings, error);
    }

    pub(super) fn add(&mut self, finding: &Finding) {
        let count = self.counts.entry(finding.state).or_default();
        *count += 1;
        self.report.findings.extend((*count <= MOST_KEPT).then(|| finding.clone()));
    }
}
