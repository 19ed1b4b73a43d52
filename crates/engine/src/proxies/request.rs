//! What can be asked of a batch of proxies.

use std::path::PathBuf;

use rushes_catalog::LutId;
use rushes_catalog::jobs::{BatchRequest, JobKind, OutputFolder};
pub use rushes_media::Editor;
use rushes_worker::jobs::proxy::{LEAST_LONGEST_PX, Preset, ProxySize};
use serde::{Deserialize, Serialize};

use super::drive::mount_point_for;
use crate::burn_in::BurnIn;
use crate::error::{Error, Result};
use crate::jobs::options_of;
use crate::library::Library;
use crate::sound_choice::SoundChoice;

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
    /// What to draw in place of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional = nullable))]
    pub burn_in_template: Option<BurnIn>,
    /// The picture's size.
    pub size: ProxySize,
    /// Whether to use a hardware H.264 encoder, if one works.
    pub hardware: bool,
    /// Any but the camera's makes them dailies, which are for watching and not for relinking.
    pub sound: SoundChoice,
    /// Whether they go before those that are not.
    #[serde(skip)]
    pub urgent: bool,
}

impl ProxyRequest {
    /// Checked, and with an absolute folder so that it means the same to every process.
    pub(crate) fn checked(self) -> Result<Self> {
        if self.beside && self.out.is_some() {
            let cause = "proxies cannot go both beside their originals and in a folder";
            return Err(Error::request(cause, "Choose one"));
        }
        if self.makes_dailies() && (self.beside || self.editor.is_some()) {
            return Err(Error::request(
                "proxies with synced sound are dailies, which an editor cannot relink to their originals",
                "Choose the camera's sound, or put them in a folder or the library and name no editor",
            ));
        }
        if let ProxySize::LongestPx(px @ ..LEAST_LONGEST_PX) = self.size {
            return Err(Error::request(
                format!("a longest side of {px} pixels is too small"),
                format!("Give at least {LEAST_LONGEST_PX}"),
            ));
        }
        self.burn_in_template.iter().try_for_each(BurnIn::check)?;
        let absolute =
            |out: PathBuf| std::path::absolute(&out).map_err(|error| Error::writing(&out, error));
        Ok(Self { out: self.out.map(absolute).transpose()?, ..self })
    }

    pub(super) fn makes_dailies(&self) -> bool {
        self.sound != SoundChoice::Camera
    }

    /// What it draws, if anything.
    pub(super) fn template(&self) -> Option<BurnIn> {
        self.burn_in_template.clone().or_else(|| self.burn_in.then(BurnIn::default))
    }

    /// What to know of every proxy that it makes.
    pub(super) fn warning(&self) -> Option<&'static str> {
        let is_h264_for_resolve =
            (self.editor, self.preset) == (Some(Editor::Resolve), Preset::H264);
        (is_h264_for_resolve && cfg!(target_os = "linux")).then_some(
            "the free DaVinci Resolve on Linux cannot decode H.264. For that, choose the dnxhr preset",
        )
    }

    /// As the queue keeps it.
    pub(crate) async fn into_batch(self, library: &Library) -> Result<BatchRequest> {
        let request = self.checked()?;
        let mount_point = request.mount_point(library).await?;
        Ok(request.into_batch_on(mount_point))
    }

    pub(super) async fn mount_point(&self, library: &Library) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.out else { return Ok(None) };
        mount_point_for(library, folder).await.map(Some)
    }

    /// The same, given where its folder's drive was mounted when it was asked for.
    pub(super) fn into_batch_on(mut self, mount_point: Option<PathBuf>) -> BatchRequest {
        let output = self.out.take().zip(mount_point);
        let mut options = serde_json::json!(self);
        // The queue knows a request by its text, and earlier releases wrote none for the sound.
        if let Some(fields) = options.as_object_mut().filter(|_| !self.makes_dailies()) {
            fields.remove("sound");
        }
        let mut batch = BatchRequest::new(JobKind::Proxy, options.to_string());
        batch.is_urgent = self.urgent;
        batch.output = output.map(|(folder, mount_point)| OutputFolder::new(folder, mount_point));
        batch
    }

    pub(crate) fn of_batch(batch: &BatchRequest) -> Result<Self> {
        Ok(Self { out: batch.output.as_ref().map(|it| it.path.clone()), ..options_of(batch)? })
    }
}

/// Which LUT a run of proxies takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LutChoice {
    /// Each clip's own, or its source's.
    #[default]
    Own,
    /// None.
    None,
    /// One that has been [added](crate::Library::add_lut).
    This(LutId),
}
