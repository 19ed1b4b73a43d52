//! What a proxy job is given, and what it gives.

use std::path::PathBuf;
use std::sync::Arc;

use rushes_media::{FileStamp, ProxyMark, ProxyVariant};
use serde::{Deserialize, Serialize};

use super::options::{Preset, ProxySize};
use crate::jobs::encoding::{BurnInText, CarriedSound};
use crate::jobs::input::Input;

/// One proxy, from a named input to a named output.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProxySpec {
    /// The clip.
    pub input: Input,
    /// The codec.
    pub preset: Preset,
    /// The picture's size.
    pub size: ProxySize,
    /// What to draw on the picture.
    pub burn_in: Option<BurnInText>,
    /// Whether to use a hardware encoder, if one works.
    pub hardware: bool,
    /// The digest of the LUT to bake in, and its table as a `.cube` file.
    pub lut: Option<(String, Arc<str>)>,
    /// Where it goes.
    #[serde(with = "crate::serde_path")]
    pub output: PathBuf,
    /// The stamp of the file there that it may replace. It replaces no other.
    pub replaces: Option<FileStamp>,
    /// Whether there is another copy to try, so that a stream which lacks frames is a failure.
    #[serde(default)]
    pub has_other_copy: bool,
    /// What it says that its clip's header does not, such as `timecode 01:00:00:00`. A proxy that
    /// says something else is made again.
    #[serde(default)]
    pub labels: Vec<String>,
    /// The number of the one chapter to show. The input's metadata is then that chapter's.
    #[serde(default)]
    pub chapter: Option<u64>,
    /// Whether it is for watching, and not for relinking, even if it has its source's sound.
    #[serde(default)]
    pub is_daily: bool,
    /// The sound that takes the place of its source's. Only a daily has one, and it shows all of its clip.
    #[serde(default)]
    pub sound: Option<CarriedSound>,
    /// What to say of its place once it is made.
    #[serde(default)]
    pub notes: Vec<String>,
    /// What its partial file is known by to other machines.
    #[serde(skip)]
    pub(crate) part_tag: Option<String>,
}

/// What is known of a proxy that has been verified.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProxyOutput {
    /// The ways in which it differs from its source, such as a sound track left out.
    pub warnings: Vec<String>,
    /// Whether it was dropped, as another file took its name while it was being made.
    pub was_name_taken: bool,
}

impl ProxySpec {
    /// It has the default size, and no output yet.
    pub fn new(input: Input, preset: Preset) -> Self {
        let (size, burn_in, hardware, lut, output, replaces) = Default::default();
        Self {
            input,
            preset,
            size,
            burn_in,
            hardware,
            lut,
            output,
            replaces,
            has_other_copy: false,
            labels: Vec::new(),
            chapter: None,
            is_daily: false,
            sound: None,
            notes: Vec::new(),
            part_tag: None,
        }
    }

    /// How it differs from its clip's other proxies, apart from its LUT.
    pub fn variant(&self) -> ProxyVariant {
        let video = self.input.metadata.video.as_ref();
        let divisor = |size: ProxySize| video.map(|it| size.divisor(it.width, it.height));
        let own = divisor(self.size).filter(|&own| Some(own) != divisor(ProxySize::Auto));
        ProxyVariant::new(self.preset.name(), own, self.burn_in.is_some())
    }

    /// What the proxy will be known by.
    pub fn mark(&self) -> ProxyMark {
        let lut = self.lut.as_ref().map(|(digest, _)| digest.clone());
        let mut mark = ProxyMark::new(self.variant(), self.input.content, lut);
        (mark.sound_atoms, mark.chapter) = (self.input.metadata.sound_atoms, self.chapter);
        let digest = |text: String| blake3::hash(text.as_bytes()).to_hex()[..16].into();
        mark.labels = (!self.labels.is_empty()).then(|| digest(self.labels.join("\n")));
        mark.drawn = self.burn_in.as_ref().and_then(BurnInText::summary).map(digest);
        let synced = self.sound.as_ref().map(|it| digest(it.summary()));
        mark.daily = synced.or_else(|| self.is_daily.then(|| "camera".into()));
        mark
    }
}
