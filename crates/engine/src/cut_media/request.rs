//! What can be asked of a render or a trim.

use std::path::{Path, PathBuf};

use rushes_catalog::jobs::JobKind;
use rushes_interchange::Format;
use rushes_media::cards::has_extension;
use rushes_media::{Rate, Ratio};
use serde::{Deserialize, Serialize};

use crate::burn_in::BurnIn;
use crate::error::{Error, Result};
use crate::proxies::{Editor, LutChoice};
use crate::sound_choice::SoundChoice;

const SIDES_PX: std::ops::RangeInclusive<u32> = 16..=8192;
const RATES_FPS: std::ops::RangeInclusive<f64> = 1.0..=240.0;

/// What to make of some cuts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MediaRequest {
    /// One MP4 of them all, for review.
    Render(RenderRequest),
    /// A file for each.
    Trim(TrimRequest),
}

/// Which movie to render.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RenderRequest {
    /// The `.mp4` file to write. It replaces only an earlier render.
    pub output: PathBuf,
    /// The LUT to bake in.
    pub lut: LutChoice,
    /// What to draw on the picture.
    pub burn_in: Option<BurnIn>,
    /// Its width and height. Without them, it takes the shape that runs longest, up to HD.
    pub size_px: Option<[u32; 2]>,
    /// One rate for all of it, as in `25` or `23.976`. Without one, each frame is shown once.
    pub fps: Option<String>,
    /// Which sound it has. By default that is the mix.
    pub sound: SoundChoice,
}

impl Default for RenderRequest {
    fn default() -> Self {
        let (output, lut, burn_in, size_px, fps) = Default::default();
        Self { output, lut, burn_in, size_px, fps, sound: SoundChoice::Mix }
    }
}

/// Which files to trim.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrimRequest {
    /// The folder to write them in.
    pub out: PathBuf,
    /// How many frames to add at each end, as far as a clip has them.
    pub handles: u32,
    /// The format of a timeline to go with them.
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub timeline: Option<Format>,
    /// That timeline's name.
    pub title: String,
    /// The editor that will read it.
    pub editor: Option<Editor>,
    /// Which sound they have. By default that is the camera's.
    pub sound: SoundChoice,
}

impl MediaRequest {
    pub(crate) fn kind(&self) -> JobKind {
        match self {
            Self::Render(_) => JobKind::Render,
            Self::Trim(_) => JobKind::Trim,
        }
    }

    /// The movie, or the folder.
    pub fn output(&self) -> &Path {
        let (Self::Render(RenderRequest { output, .. })
        | Self::Trim(TrimRequest { out: output, .. })) = self;
        output
    }

    pub(super) fn output_mut(&mut self) -> &mut PathBuf {
        let (Self::Render(RenderRequest { output, .. })
        | Self::Trim(TrimRequest { out: output, .. })) = self;
        output
    }

    pub(super) fn sound(&self) -> SoundChoice {
        let (Self::Render(RenderRequest { sound, .. }) | Self::Trim(TrimRequest { sound, .. })) =
            self;
        *sound
    }

    /// Where it writes.
    pub(super) fn folder(&self) -> &Path {
        match self {
            Self::Render(request) => request.output.parent().unwrap_or(&request.output),
            Self::Trim(request) => &request.out,
        }
    }

    /// Why it could not be done with any cuts.
    pub(super) fn check(&self) -> Result<()> {
        let Self::Render(request) = self else { return Ok(()) };
        if !has_extension(&request.output, &["mp4"]) {
            let error = Error::request("a render is an MP4", "End its name with .mp4");
            return Err(error.at(&request.output));
        }
        let is_usable = |side: &u32| SIDES_PX.contains(side) && side.is_multiple_of(2);
        if let Some([width, height]) = request.size_px.filter(|it| !it.iter().all(is_usable)) {
            let (least, most) = SIDES_PX.into_inner();
            return Err(Error::request(
                format!("a render cannot be {width}x{height}"),
                format!("Give even numbers from {least} to {most}"),
            ));
        }
        request.burn_in.iter().try_for_each(BurnIn::check)?;
        request.rate().map(drop)
    }
}

impl RenderRequest {
    pub(super) fn rate(&self) -> Result<Option<Rate>> {
        let Some(text) = &self.fps else { return Ok(None) };
        let decimal = || Rate::new((text.trim().parse::<f64>().ok()? * 1e3).round() as u64, 1000);
        let rate = Ratio::parse(text.trim()).map(Rate).or_else(decimal).map(Rate::tidied);
        let rate = rate.filter(|it| RATES_FPS.contains(&it.fps()));
        let refusal = || {
            let (least, most) = RATES_FPS.into_inner();
            let remedy = format!("Give one from {least} to {most}, such as 25 or 23.976");
            Error::request(format!("{text} is not a frame rate"), remedy)
        };
        rate.ok_or_else(refusal).map(Some)
    }
}
