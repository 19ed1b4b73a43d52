//! Sheets in, and edits and reports out.

mod export;
mod handover;
mod import;

pub use self::export::ExportRequest;
pub use self::import::{ImportReport, ImportRequest, ImportedRow};
