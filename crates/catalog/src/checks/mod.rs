//! The checksums of files, the verdicts on copies that follow from them, and reports.
//!
//! Each try of an offload or a verification is a [`Round`]. A file that a round should have met and
//! has not is missing, and one that an interrupted round has read need not be read again.

mod copies;
mod files;
mod losses;
mod recording;
mod reports;
mod weighing;

pub use self::copies::Disagreement;
pub use self::files::{CheckedFile, GoodCopy, Round};
pub use self::recording::FileCheck;
pub use self::reports::ReportId;
