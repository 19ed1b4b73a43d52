//! What can be asked of a batch of proxies.

use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Preset;
use crate::error::Result;
use crate::{Error, LutChoice};

const DEFAULT_LONGEST_PX: u32 = 2048;
const LEAST_LONGEST_PX: u32 = 64;

/// Which proxies to make.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ProxyRequest {
    /// The codec.
    pub preset: Preset,
    /// The folder in which to mirror the sources. Without one, proxies go in the library.
    pub out: Option<PathBuf>,
    /// The LUT to bake in.
    pub lut: LutChoice,
    /// The editor whose naming and place to use.
    pub editor: Option<Editor>,
    /// Whether to write in a folder by each original, and not in a mirror.
    pub beside: bool,
    /// Whether proxies may be written in the camera card that holds their originals.
    pub into_cards: bool,
    /// Whether to draw the clip's name and timecode on the picture.
    pub burn_in: bool,
    /// The picture's size.
    pub size: ProxySize,
    /// Whether to use a hardware H.264 encoder, if one works.
    pub hardware: bool,
}

impl ProxyRequest {
    /// Checked, and with an absolute folder so that it means the same to every process.
    pub(crate) fn anchored(self) -> Result<Self> {
        if self.beside && self.out.is_some() {
            let reason =
                "proxies cannot go both beside their originals and in a folder. Choose one";
            return Err(Error::request(reason));
        }
        if let ProxySize::LongestPx(px @ ..LEAST_LONGEST_PX) = self.size {
            return Err(Error::request(format!(
                "a longest side of {px} pixels is too small. Give at least {LEAST_LONGEST_PX}"
            )));
        }
        let absolute =
            |out: PathBuf| std::path::absolute(&out).map_err(|error| Error::writing(&out, error));
        Ok(Self { out: self.out.map(absolute).transpose()?, ..self })
    }
}

/// An editing program, which looks for proxies in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Editor {
    /// DaVinci Resolve: `Proxy/NAME.mov`.
    Resolve,
    /// Premiere Pro: `Proxies/NAME_Proxy.mov`.
    Premiere,
    /// Final Cut Pro: `NAME.mov`.
    Fcp,
}

impl FromStr for Editor {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.to_ascii_lowercase() {
            "resolve" => Ok(Self::Resolve),
            "premiere" => Ok(Self::Premiere),
            "fcp" => Ok(Self::Fcp),
            _ => Err("the editors are resolve, premiere and fcp"),
        }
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
