//! Camera RAW bitstreams to pixels.
//!
//! Every codec stands behind [`Frame`]. This crate owns no threads: it cuts each stage into short,
//! independent units, which the caller runs wherever it likes.
//!
//! ```text
//! parse -> Decoder::decode_units -> Sensor -> Decoder::develop_units -> Picture
//! ```
//!
//! [`Decoder::render`] runs the same units on the calling thread.

mod bits;
pub mod braw;
mod buffer;
mod colour;
mod decoder;
mod develop;
mod dng;
mod frame;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod prores;
mod redcode;
mod reduce;
mod sensor;
mod simd;

use std::sync::Arc;

pub use buffer::{Buffer, Recycler};
pub use colour::Colour;
pub use decoder::Decoder;
pub use develop::{Lut, LutError, Picture, PixelFormat, Strip};
pub use frame::{Detail, Frame, Geometry, MAX_FRAME_BYTES, MAX_PIXELS, Pattern};
pub use sensor::{Band, Sensor};
pub use simd::Kernel;

/// Why a frame could not be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The frame breaks its format's rules.
    #[error("the RAW frame is damaged: {0}")]
    Malformed(&'static str),
    /// The frame may be valid, but we cannot decode it.
    #[error("Rushes cannot decode {0}")]
    Unsupported(String),
    /// The frame claims more than [`MAX_PIXELS`].
    #[error("the RAW frame claims more than {MAX_PIXELS} pixels")]
    OverLimit,
    /// The GPU is at fault, and not the frame.
    #[error("the GPU cannot be used: {0}")]
    Gpu(String),
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// Reads the header and layout of one compressed frame.
pub type Parser = fn(Buffer<u8>) -> Result<Arc<dyn Frame>>;

/// The parser for a codec, by the name that a catalog gives it; `None` if it is not one of ours.
pub fn parser_for(codec: &str) -> Option<Parser> {
    match codec {
        "prores_raw" => Some(prores::parse),
        "braw" => Some(braw::parse),
        "redcode" => Some(redcode::parse),
        "cinemadng" => Some(dng::parse),
        _ => None,
    }
}
