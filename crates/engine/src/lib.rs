//! Rushes without a face: scanning, thumbnails, frames and proxies.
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

mod doctor;
mod engine;
mod error;
mod feed;
mod ffmpeg;
mod fingerprint;
mod footage;
mod info;
mod inspect;
mod library;
mod mosaic;
mod mounts;
mod output;
mod picture;
mod proxy;
mod raw;
mod scan;
mod scratch;
mod thumbnails;

pub use doctor::Check;
pub use engine::{Engine, Settings};
pub use error::{Error, ErrorKind, Notice, Notify};
pub use info::{AudioInfo, ClipInfo, LocationInfo};
pub use library::Library;
pub use mosaic::MosaicSink;
pub use picture::{MAX_STILL_SIDE_PX, StillFormat};
pub use proxy::{MadeProxy, Preset, ProxyOutcome, ProxyRequest, STEPS_PER_PROXY};
pub use rushes_catalog::{ClipId, Page, Query, QueryError, Sort};
pub use scan::{FoundClip, ScanProgress, ScanRequest};
