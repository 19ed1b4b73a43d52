//! FFmpeg and ffprobe, as child processes: a crash in a codec costs one clip.

mod call;
mod codecs;
mod diagnosis;
mod framing;
mod hardware;
mod layouts;
mod listing;
mod plain_sound;
mod probe;
mod process;
mod seek;
mod still;
mod trials;

pub(crate) use call::{Call, Tool, can_be_joined, matrix_of, readable_part, specifier};
pub(crate) use framing::{Shape, cleaning_filters, fit};
pub(crate) use hardware::Hardware;
pub(crate) use listing::{Entry, Listed};
pub(crate) use plain_sound::{
    DROP_REPEATED_SOUND, has_fixed_format, pcm_without_repeats, plain_sound, start_of_plain_sound,
};
pub(crate) use process::{Exit, FFMPEG_BASE_BYTES, Ffmpeg};
pub(crate) use seek::{First, STAMP_ROUNDING_US, Seek, seconds};
pub(crate) use still::{Pictures, StillRequest};
pub(crate) use trials::DRAWTEXT;
