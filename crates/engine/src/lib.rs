//! Rushes without a face: scanning, thumbnails, frames, previews and proxies.
//!
//! An [`Engine`] holds the budgets and works on files. A [`Library`] adds a catalog. Nothing here
//! prints: progress is counters that the caller reads, and warnings go to a callback.
//!
//! ```no_run
//! use rushes_engine::{Engine, Library, ScanProgress, ScanRequest, Settings};
//!
//! # async fn example() -> Result<(), rushes_engine::Error> {
//! let library = Library::open("library".as_ref(), Engine::new(Settings::default())).await?;
//! let mut request = ScanRequest::default();
//! request.paths.push("/Volumes/A001".into());
//! let (progress, cancel) = (ScanProgress::default(), Default::default());
//! let clips = library.scan(&request, &progress, &|notice| eprintln!("{notice:?}"), &cancel).await?;
//! println!("{} clips", clips.len());
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

mod activity;
mod backup;
mod browse;
mod doctor;
mod drives;
mod engine;
mod error;
mod ffmpeg;
mod fingerprint;
mod folders;
mod footage;
mod handover;
mod info;
mod inspect;
mod journal;
mod library;
mod logging;
mod lut;
mod mosaic;
mod output;
mod overview;
mod picture;
mod preview;
mod proxy;
mod queue;
mod raw;
mod scan;
mod scratch;
mod settings;
mod sources;
mod take;
mod thumbnails;
mod viewing;
mod watch;
mod webhook;

pub use activity::Activity;
pub use browse::{Listing, Place};
pub use doctor::Check;
pub use engine::{Engine, SHUTDOWN_DEADLINE};
pub use error::{Error, ErrorKind, Notice, Notify};
pub use footage::FrameRequest;
pub use handover::ImportedRow;
pub use info::{AudioInfo, ClipInfo, LocationInfo};
pub use library::Library;
pub use logging::Collection;
pub use lut::{Lut, LutChoice, MAX_LUT_BYTES};
pub use mosaic::MosaicSink;
pub use overview::{Facet, FacetChoice, FolderInfo};
pub use picture::{MAX_STILL_SIDE_PX, StillFormat};
pub use preview::Preview;
pub use proxy::{
    DiskEstimate, Editor, MadeProxy, Preset, ProxyEstimate, ProxyOutcome, ProxyRequest, ProxySize,
};
pub use queue::{JobId, JobInfo, JobKind, JobState, Queue, QueueStatus, STEPS_PER_PROXY};
pub use raw::Backend;
pub use rushes_catalog::{
    Change, ClipId, Direction, Edit, LutId, Mark, Page, Query, QueryError, Sort, SourceId, Unwanted,
};
pub use rushes_interchange::{Exported, Format as ExportFormat, MAX_SHEET_BYTES};
pub use rushes_vendor::helper::run_if_asked as run_helper_if_asked;
pub use scan::{FoundClip, ScanProgress, ScanRequest};
pub use settings::Settings;
pub use sources::{Removal, SourceInfo};
pub use viewing::Original;
pub use webhook::Webhook;
