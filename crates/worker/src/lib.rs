//! All of Rushes's work on files: drives, FFmpeg, inspection, decoding and jobs.
//!
//! **This crate is internal.** It may change in any release. Use `rushes-engine`, which re-exports
//! the items that last.
//!
//! Nothing here knows of a catalog, so a [`jobs::JobSpec`] can run on any machine that sees its
//! files. Dropping a future stops its work, kills its children and removes its partial files.

#![forbid(unsafe_code)]

mod blackmagic;
mod config;
mod control;
pub mod decode;
pub mod doctor;
mod error;
mod ffmpeg;
pub mod inspect;
pub mod jobs;
pub mod manifests;
pub mod models;
pub mod offload;
mod picture;
mod serde_path;
pub mod storage;
mod wording;
mod worker;

pub use config::{Backend, WorkerConfig, host_name};
pub use control::{DestinationProgress, JobControl, JobProgress};
pub use error::{Error, ErrorKind, FREE_SPACE, catch_panic};
pub use picture::{Lut, MAX_LUT_BYTES, MAX_STILL_SIDE_PX, StillFormat};
pub use wording::without_os_codes;
pub use worker::{Activity, Worker};
