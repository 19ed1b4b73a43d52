//! FFmpeg and ffprobe, as child processes: a crash in a codec costs one clip.

mod call;
mod codecs;
mod diagnosis;
mod hardware;
mod layouts;
mod plain_sound;
mod probe;
mod process;
mod still;
mod trials;

pub(crate) use call::{Call, Tool, matrix_of, specifier};
pub(crate) use hardware::Hardware;
pub(crate) use plain_sound::{DROP_REPEATED_SOUND, has_fixed_format, plain_sound};
pub(crate) use process::{FFMPEG_BASE_BYTES, Ffmpeg};
pub(crate) use still::{Seek, StillRequest};
pub(crate) use trials::DRAWTEXT;
