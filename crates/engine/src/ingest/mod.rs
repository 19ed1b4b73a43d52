//! Scanning: bringing the catalog up to date with what is on the drives.
//!
//! ```text
//! walk -> stat and compare with the catalog -> inspect -> channel(256) -> one writer
//! ```
//!
//! Each source goes through by itself, and its thumbnails follow when all its headers are in. Last,
//! files that may be copies of each other are compared in full.

mod arrivals;
mod context;
mod job;
mod leftovers;
mod links;
mod look;
mod read;
mod request;
mod roots;
mod scan;
mod write;

pub(crate) use self::job::{ScanHandler, is_automatic, queue_scan, scan_as_job};
pub use self::request::{ScanProgress, ScanRequest};
pub(crate) use self::roots::is_footage;
