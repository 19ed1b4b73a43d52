//! A picture's synced sound as scripts and the interface see it.

use rushes_catalog::{Certainty, ClipId, SyncMethod, SyncedSound};
use serde::Serialize;

/// The sound that a picture is synced to. `docs/sound.md` describes each field.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct SoundInfo {
    pub id: ClipId,
    pub path: String,
    pub status: &'static str,
    pub offset_s: f64,
    pub by: SyncMethod,
    pub certainty: Certainty,
    pub strength: Option<f64>,
    pub drift_ppm: Option<i32>,
    pub timecode_error_s: Option<f64>,
    pub duration_s: Option<f64>,
    pub channels: u32,
    pub track_names: Vec<String>,
    pub roll: Option<String>,
}

impl From<&SyncedSound> for SoundInfo {
    fn from(SyncedSound { pair, clip, .. }: &SyncedSound) -> Self {
        let seconds = |nanoseconds: i64| nanoseconds as f64 / 1e9;
        Self {
            id: clip.id,
            path: clip.location().path().to_string_lossy().into(),
            status: clip.location().status.name(),
            offset_s: seconds(pair.offset_ns),
            by: pair.by,
            certainty: pair.certainty,
            strength: pair.strength_tenths.map(|tenths| f64::from(tenths) / 10.0),
            drift_ppm: pair.drift_ppm,
            timecode_error_s: pair.timecode_error_ns.map(seconds),
            duration_s: clip.metadata.duration_s,
            channels: clip.metadata.audio_channels(),
            track_names: clip.metadata.track_names().into(),
            roll: clip.metadata.reel.clone(),
        }
    }
}
