//! What offloads and verifications come to. Libraries keep these, so a new field needs a default.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::checksum_kind::ChecksumKind;

/// A report's number. Later ones have higher numbers.
pub type ReportId = rushes_catalog::checks::ReportId;

/// Either kind of report.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Report {
    Offload(OffloadReport),
    Verify(VerifyReport),
}

/// What an offload came to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct OffloadReport {
    /// Its number.
    pub id: ReportId,
    /// When it ended, as RFC 3339.
    pub at: String,
    /// The name of the copies' folders.
    pub name: String,
    /// What was copied.
    pub source: String,
    /// Whether the source may be erased.
    pub safe: bool,
    /// That in a sentence, with what is lacking.
    pub verdict: String,
    /// Whether nothing failed, at the source or at any destination.
    pub complete: bool,
    /// On how many separate drives, other than the source's, every file is verified.
    pub drives: usize,
    /// How many that takes.
    pub required_drives: usize,
    /// How many the source has.
    pub files: usize,
    /// Their sizes, added up.
    pub size_bytes: u64,
    /// How long this try took.
    pub seconds: f64,
    /// That of the manifests.
    pub checksum: ChecksumKind,
    /// Whether the source was read twice.
    pub reread_source: bool,
    /// The first of what is wrong with the source.
    pub problems: Vec<String>,
    /// The first of what is worth knowing, and cost nothing.
    pub warnings: Vec<String>,
    /// One for each destination.
    pub copies: Vec<CopyReport>,
}

/// What became of one of an offload's destinations.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct CopyReport {
    /// The copy.
    pub folder: String,
    /// Whether it has every file of the source, verified, and a manifest.
    pub verified: bool,
    /// How many files are verified there.
    pub verified_files: usize,
    /// How many of those this try wrote. The others were there.
    pub written_files: usize,
    /// The newest generation of its history.
    pub manifest: Option<String>,
    /// The first of what went wrong there.
    pub problems: Vec<String>,
}

/// What a verification came to. Its counts are of files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct VerifyReport {
    /// Its number.
    pub id: ReportId,
    /// When it ended, as RFC 3339.
    pub at: String,
    /// What was verified, in a few words.
    pub name: String,
    /// Whether nothing is damaged, missing or unread.
    pub whole: bool,
    /// That in a sentence.
    pub verdict: String,
    /// Those that are there.
    pub files: usize,
    /// Their sizes, added up.
    pub size_bytes: u64,
    /// How long this try took.
    pub seconds: f64,
    /// Those that are as a manifest or the library has them.
    pub matched: usize,
    /// Those that had no checksum until now.
    pub recorded: usize,
    /// Those that an earlier, interrupted try has read.
    pub resumed: usize,
    /// How many findings of each kind there were, if any.
    pub counts: Vec<(FindingKind, usize)>,
    /// The first of them, faults before the rest.
    pub findings: Vec<Finding>,
    /// The first of the folders, drives and manifests that could not be read or written.
    pub problems: Vec<String>,
    /// The first of what is worth knowing.
    pub warnings: Vec<String>,
    /// The generations that were written.
    pub manifests: Vec<String>,
}

/// What a verification has to say of a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Finding {
    /// What was found.
    pub state: FindingKind,
    /// The file.
    pub path: String,
    /// Why, as a clause.
    pub reason: String,
    /// Where it could be restored from.
    pub good_copy: Option<GoodCopy>,
}

/// Faults sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FindingKind {
    /// It is not as it was recorded, or not as its other copies are.
    Changed,
    /// It was recorded, and is not there.
    Missing,
    /// It cannot be read.
    Unreadable,
    /// It differs from another copy, and nothing says which is right.
    Disputed,
    /// It was changed, missing or disputed, and has been taken as it is.
    Accepted,
    /// It lies elsewhere in its source now.
    Moved,
    /// Its folder's manifest or last verification did not have it.
    New,
}

impl FindingKind {
    /// Whether the verification fails by it.
    pub fn is_fault(self) -> bool {
        self <= Self::Disputed
    }

    /// As in JSON.
    pub fn name(self) -> &'static str {
        ["changed", "missing", "unreadable", "disputed", "accepted", "moved", "new"][self as usize]
    }
}

/// Another copy of a file, that nothing speaks against.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoodCopy {
    /// Where it is.
    pub path: String,
    /// Its drive.
    pub volume: String,
    /// Whether that is here.
    pub online: bool,
    /// Whether all of it has been read. If not, it is only known to be the same clip.
    pub verified: bool,
}

/// The path, the reason and the good copy, with no full stop.
impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.path, self.reason)?;
        match &self.good_copy {
            Some(GoodCopy { path, volume, online, verified }) => {
                let lead =
                    if *verified { "A good copy" } else { "Another copy, not yet verified," };
                let away = if *online {
                    String::new()
                } else {
                    format!(", on {volume}, which is offline")
                };
                write!(out, ". {lead} is at {path}{away}")
            }
            None if matches!(self.state, FindingKind::Changed | FindingKind::Missing) => {
                write!(out, ". The library knows of no good copy")
            }
            None => Ok(()),
        }
    }
}
