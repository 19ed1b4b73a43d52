//! What offloads and verifications share: their reports, and keeping what they find.

mod checksum_kind;
mod outcome;
mod recording;
mod report_files;
mod reports;
mod takes;
mod words;

pub use self::checksum_kind::ChecksumKind;
pub use self::outcome::CheckOutcome;
pub(crate) use self::outcome::Listener;
pub(crate) use self::recording::{SourceMap, is_kept};
pub(crate) use self::report_files::{save_page, store_report};
pub use self::reports::{
    CopyReport, Finding, FindingKind, GoodCopy, OffloadReport, Report, ReportId, VerifyReport,
};
pub(crate) use self::takes::{CheckedTakes, carry_checks};
pub(crate) use self::words::{count, minute, size, text};
