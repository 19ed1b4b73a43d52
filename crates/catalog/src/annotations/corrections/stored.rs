//! A clip's corrections as its log keeps them, and the one place where they are applied.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use rushes_media::{Created, Metadata, TakePart, Timecode};
use serde::{Deserialize, Serialize};

use super::labels::ClipLabels;
use crate::annotations::pinned::Pinned;

/// Each is a value and not a difference, so it holds if the header is later read in another way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Corrections {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reel: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) timecode: Option<Pinned<Timecode>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) created: Option<Pinned<Created>>,
}

impl Corrections {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What a header says once it is corrected. `None` if that is what it says already.
    pub(crate) fn applied_to(&self, header: &Metadata) -> Option<Metadata> {
        let corrected = (!self.is_empty()).then(|| self.over(header))?;
        (ClipLabels::from(&corrected) != header.into()).then_some(corrected)
    }

    /// The same, whether or not they make a difference.
    pub(crate) fn over(&self, header: &Metadata) -> Metadata {
        let mut corrected = header.clone();
        if let Some(reel) = &self.reel {
            corrected.reel = Some(reel.clone());
        }
        if let Some(timecode) = &self.timecode {
            let start = timecode.at_start_of(header);
            corrected.timecode = Some(start);
            // Chapters move with their take, as the same shift in an editor moves them.
            let counts_alike = |it: &Timecode| {
                (it.rate(), it.is_drop_frame()) == (start.rate(), start.is_drop_frame())
            };
            if let Some(own) = header.timecode.filter(counts_alike) {
                let shift = i64::from(start.frame()) - i64::from(own.frame());
                corrected.part_timecodes.iter_mut().flatten().for_each(|it| *it = it.plus(shift));
            }
        }
        if let Some(created) = &self.created {
            corrected.created = Some(created.at_start_of(header));
        }
        corrected
    }

    pub(crate) fn follow_parts(&mut self, before: &[TakePart], after: &[TakePart]) {
        self.timecode = self.timecode.take().and_then(|it| it.follow_parts(before, after));
        self.created = self.created.take().and_then(|it| it.follow_parts(before, after));
    }

    /// These, and those of another log where these say nothing.
    pub(crate) fn or(&self, other: &Self) -> Self {
        Self {
            reel: self.reel.as_ref().or(other.reel.as_ref()).cloned(),
            timecode: self.timecode.as_ref().or(other.timecode.as_ref()).cloned(),
            created: self.created.as_ref().or(other.created.as_ref()).cloned(),
        }
    }
}

fn picture_fps(header: &Metadata) -> Option<f64> {
    Some(header.video.as_ref()?.rate?.fps())
}

impl Pinned<Timecode> {
    pub(super) fn at_start_of(&self, header: &Metadata) -> Timecode {
        // 50p may have a timecode that counts 25, and 29.97p one that says 30.
        let step = picture_fps(header).map_or(1.0, |fps| self.value.rate().fps() / fps);
        let step = if (step - 1.0).abs() < 0.01 { 1.0 } else { step };
        self.value.plus((self.start_frame as f64 * step + 1e-6).floor() as i64)
    }
}

impl Pinned<Created> {
    pub(super) fn at_start_of(&self, header: &Metadata) -> Created {
        let clock = || {
            let elapsed_s = (self.start_frame as f64 / picture_fps(header)?).round() as i64;
            let given: DateTime = self.value.clock.parse().ok()?;
            Some(given.checked_add(SignedDuration::from_secs(elapsed_s)).ok()?.to_string())
        };
        Created { clock: clock().unwrap_or_else(|| self.value.clock.clone()), ..self.value.clone() }
    }
}
