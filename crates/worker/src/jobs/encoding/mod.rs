//! What proxies, renders and trims share: converting a picture, drawing on it, and running FFmpeg.

mod burn_in;
mod conversion;
mod running;
mod sound;

pub use self::burn_in::BurnInText;
pub(super) use self::burn_in::Canvas;
pub(super) use self::conversion::Conversion;
pub(super) use self::running::{Finished, run_ffmpeg};
pub(super) use self::sound::{describe_sound, pcm_format};
