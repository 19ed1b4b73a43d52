//! Which sound goes with the picture in proxies, renders and trims.

use std::str::FromStr;

use rushes_catalog::{Clip, SyncedSound};
use rushes_worker::jobs::{CarriedSound, SoundInput};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::library::{awaits_drive, first_reachable, job_input, sound_input};

/// Which sound an output has. A clip with no synced sound keeps its own, whatever is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SoundChoice {
    /// What was recorded with the picture.
    #[default]
    Camera,
    /// The synced sound in stereo: the recordist's mix, or else all the microphones.
    Mix,
    /// Each channel of the synced sound, as a track of its own.
    Tracks,
}

impl FromStr for SoundChoice {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(name.trim().to_ascii_lowercase().into())
            .map_err(|_| "give camera, mix or tracks")
    }
}

impl SoundChoice {
    /// The synced sound that it takes with a clip, if any.
    pub(crate) fn synced(self, clip: &Clip) -> Option<&SyncedSound> {
        clip.sound.as_deref().filter(|_| self != Self::Camera)
    }

    /// The same as a job names it. It can be read only if it passes its [check](Self::check).
    pub(crate) fn carried(self, clip: &Clip) -> Option<CarriedSound> {
        let SyncedSound { pair, clip, .. } = self.synced(clip)?;
        let input = job_input(clip, first_reachable(clip).unwrap_or(clip.location()));
        let sound = SoundInput { input, offset_us: pair.offset_us() };
        Some(CarriedSound { sound, is_mixed: self == Self::Mix })
    }

    /// Fails, naming the sound's file, if it takes a sound that cannot be read now.
    pub(crate) fn check(self, clip: &Clip) -> Result<()> {
        let Some(sound) = self.synced(clip) else { return Ok(()) };
        let naming_it = |error: Error| error.details.in_synced_sound(&sound.clip.location().path());
        Ok(sound_input(sound).map(drop).map_err(naming_it)?)
    }

    /// Whether it takes a sound that could be read if its drive were here.
    pub(crate) fn awaits_drive(self, clip: &Clip) -> bool {
        self.synced(clip).is_some_and(|it| it.clip.error.is_none() && awaits_drive(&it.clip))
    }
}
