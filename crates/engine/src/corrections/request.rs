//! What can be asked of a correction.

use rushes_catalog::{Clip, Correction};
use rushes_worker::ErrorKind;
use serde::Deserialize;

use super::reels::ReelSource;
use crate::error::{Error, Result};

/// What to correct, as a person types it. Empty text goes back to the header's value.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CorrectionRequest {
    /// The reel of them all.
    pub reel: Option<String>,
    /// Where to take each one's reel from, in place of that.
    pub reel_from: Option<ReelSource>,
    /// That of the first frame, or a shift such as `+12` or `-1h`.
    pub timecode: Option<String>,
    /// A day, a time, a zone or several of those, or a shift such as `-2d`.
    pub date: Option<String>,
    /// Whether only to say what would change.
    pub dry_run: bool,
}

/// For a fault that has its remedy in it.
pub(super) fn refusal(fault: String) -> Error {
    Error::without_remedy(ErrorKind::Request, fault)
}

impl CorrectionRequest {
    /// Says what it does, as in `reel A001, timecode +1h`, unless no clip could take it.
    pub fn checked(&self) -> Result<String> {
        let typed = self.with_reel(self.reel.as_deref()).map_err(refusal)?.to_string();
        match (self.reel_from, typed.is_empty()) {
            (Some(_), _) if self.reel.is_some() => Err(Error::request(
                "a reel cannot be both given and taken from a name",
                "Choose one",
            )),
            (Some(source), true) => Ok(format!("reel from the {source}")),
            (Some(source), false) => Ok(format!("reel from the {source}, {typed}")),
            (None, _) => Ok(typed),
        }
    }

    pub(super) fn for_clip(&self, clip: &Clip) -> Result<Correction, String> {
        let taken = self.reel_from.map(|it| it.reel_of(&clip.location().path())).transpose()?;
        self.with_reel(taken.as_deref().or(self.reel.as_deref()))
    }

    fn with_reel(&self, reel: Option<&str>) -> Result<Correction, String> {
        Correction::parse(reel, self.timecode.as_deref(), self.date.as_deref())
    }
}
