//! FFmpeg and ffprobe, as child processes: a crash in a codec costs one clip.

mod blame;
mod call;
mod probe;
mod process;
mod still;

pub(crate) use call::{Call, Tool, matrix_of, specifier};
pub(crate) use process::Exit;
pub(crate) use still::{Seek, StillRequest};
