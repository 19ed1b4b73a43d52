//! A proxy's codec and size.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ffmpeg::{Ffmpeg, Tool};

const DEFAULT_LONGEST_PX: u32 = 2048;
/// The smallest longest side that can be asked for.
pub const LEAST_LONGEST_PX: u32 = 64;

/// A proxy codec. All go in MOV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// Small, with a keyframe every 12 frames and no B-frames so that it scrubs.
    #[default]
    H264,
    /// ProRes 422 Proxy.
    Prores,
    /// DNxHR LB, or HQX for HDR.
    Dnxhr,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 3] = [Self::H264, Self::Prores, Self::Dnxhr];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["h264", "prores", "dnxhr"][self as usize]
    }

    /// Those whose encoders an FFmpeg has.
    pub(crate) async fn encodable(ffmpeg: &Ffmpeg) -> Vec<Self> {
        let encoders = ffmpeg.ask(Tool::Ffmpeg, "-encoders").await.unwrap_or_default();
        Self::ALL
            .into_iter()
            .filter(|it| encoders.contains(&format!(" {} ", it.encoder())))
            .collect()
    }

    pub(crate) fn encoder(self) -> &'static str {
        ["libx264", "prores", "dnxhd"][self as usize]
    }
}

impl FromStr for Preset {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let preset = Self::ALL.into_iter().find(|preset| preset.name().eq_ignore_ascii_case(name));
        preset.ok_or("the presets are h264, prores and dnxhr")
    }
}

/// A proxy's size, which is always its source's divided by a whole number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProxySize {
    /// At most 2048 pixels on the longest side.
    #[default]
    Auto,
    /// The source's.
    Full,
    /// Half of each side.
    Half,
    /// A quarter of each side.
    Quarter,
    /// At most this many pixels on the longest side.
    LongestPx(u32),
}

impl ProxySize {
    pub(super) fn divisor(self, width: u32, height: u32) -> u32 {
        match self {
            Self::Auto => width.max(height).div_ceil(DEFAULT_LONGEST_PX),
            Self::Full => 1,
            Self::Half => 2,
            Self::Quarter => 4,
            Self::LongestPx(px) => {
                // Premiere wants sides that divide the original's, so one that leaves nothing to
                // round is worth a somewhat smaller picture.
                let least = width.max(height).div_ceil(px.max(LEAST_LONGEST_PX));
                let is_exact =
                    |by: &u32| [width, height].iter().all(|it| it.is_multiple_of(2 * by));
                (least..=least + least / 2).find(is_exact).unwrap_or(least)
            }
        }
    }
}

impl FromStr for ProxySize {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match (&*name.to_ascii_lowercase(), name.parse()) {
            ("auto", _) => Ok(Self::Auto),
            ("full", _) => Ok(Self::Full),
            ("half", _) => Ok(Self::Half),
            ("quarter", _) => Ok(Self::Quarter),
            (_, Ok(px @ LEAST_LONGEST_PX..)) => Ok(Self::LongestPx(px)),
            _ => Err("give auto, full, half, quarter, or a longest side of at least 64 pixels"),
        }
    }
}
