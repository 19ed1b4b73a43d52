//! Sheets in, and edits and reports out.

mod export;
mod handover;
mod import;
mod outgoing;
mod sound_files;
mod sound_tally;

pub use self::export::ExportRequest;
pub use self::import::{ImportReport, ImportRequest, ImportedRow};
