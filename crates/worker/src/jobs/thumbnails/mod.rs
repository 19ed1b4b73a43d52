//! Thumbnails. Starting FFmpeg costs more than decoding one frame, so several clips share one.

mod keyframe;
mod run;
mod spec;
mod subject;
mod waveform;

pub(super) use self::run::run;
pub use self::spec::{ThumbnailOutput, ThumbnailSpec};
