//! What proxies, renders and trims share: converting a picture, drawing on it, its sound, running
//! FFmpeg, and reading back.

mod burn_in;
mod carried_sound;
mod conversion;
mod read_back;
mod running;
mod sound;

pub use self::burn_in::BurnInText;
pub(super) use self::burn_in::Canvas;
pub use self::carried_sound::CarriedSound;
pub(super) use self::carried_sound::OpenSound;
pub(super) use self::conversion::Conversion;
pub(super) use self::read_back::read_header;
pub(super) use self::running::{Finished, run_ffmpeg};
pub(super) use self::sound::{
    LIMITER, MONO_MASK, STEREO_MASK, channels_apart, describe_sound, pcm_format,
};
