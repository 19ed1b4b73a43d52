//! What a render is given, and what it gives.

use std::path::PathBuf;

use rushes_media::Rate;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::jobs::excerpts::Excerpts;

/// One movie.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RenderSpec {
    /// What it shows. There is at least one.
    pub excerpts: Excerpts,
    /// Its width and height, both even. Without them, it takes the shape that runs longest.
    pub size_px: Option<[u32; 2]>,
    /// Its rate. Without one, each frame lasts as long as it does in its clip.
    pub rate: Option<Rate>,
    /// Whether it has a track for each channel of its clips' sound, and not one in stereo.
    #[serde(default)]
    pub keeps_channels_apart: bool,
    /// Where it goes. It replaces only an earlier render.
    #[serde(with = "crate::serde_path")]
    pub output: PathBuf,
}

/// What is known of a movie that has been verified.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RenderOutput {
    /// How many it has.
    pub frames: u64,
    /// How long it lasts.
    pub duration_s: f64,
    /// What to know of it. Each names a clip.
    pub warnings: Vec<String>,
    /// For each excerpt that is not in it, why.
    pub left_out: Vec<Error>,
}
