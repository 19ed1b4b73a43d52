//! What a thumbnail job is given, and what it gives.

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::jobs::input::Input;
use crate::picture::Lut;

/// One clip's thumbnail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ThumbnailSpec {
    pub(super) input: Input,
    pub(super) lut: Option<Lut>,
    pub(super) is_damaged: bool,
}

impl ThumbnailSpec {
    /// A clip that `is_damaged` shares no FFmpeg with others.
    pub fn new(input: Input, lut: Option<Lut>, is_damaged: bool) -> Self {
        Self { input, lut, is_damaged }
    }
}

/// A JPEG, or `None` for a movie that has no picture.
pub type ThumbnailOutput = Result<Option<Vec<u8>>, Error>;
