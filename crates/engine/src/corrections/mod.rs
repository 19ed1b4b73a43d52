//! Correcting the reel, timecode and date of clips, in the library alone.

mod advice;
mod fields;
mod reels;
mod request;

use std::collections::{HashMap, HashSet};

use rushes_catalog::{Catalog, Change, Clip, ClipId, ClipLabels, Correction, Edit};
use serde::Serialize;

pub(crate) use self::fields::FieldCorrections;
pub use self::reels::ReelSource;
pub use self::request::CorrectionRequest;
use crate::error::{Error, Result};
use crate::library::{FoundClip, Library};

/// They are all in memory, as they make one change.
const MOST_CLIPS: usize = 100_000;

/// What a correction did, or would do.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CorrectionReport {
    /// Each clip, in the order given.
    pub clips: Vec<CorrectedClip>,
    /// What was stored. `None` after a dry run.
    pub change: Option<Change>,
}

/// One clip's part in a correction.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CorrectedClip {
    /// Its number.
    pub id: ClipId,
    /// The path of the copy that was named.
    pub path: String,
    /// What it said, with any earlier corrections.
    pub before: ClipLabels,
    /// What it says then.
    pub after: ClipLabels,
    /// Why it is left as it was, with the remedy.
    pub error: Option<String>,
}

impl Library {
    /// Corrects clips as one change that can be undone. A clip that cannot take all of the request
    /// is left as it was, and the rest are corrected. Sound files are corrected only if no picture is among them.
    pub async fn correct(
        &self,
        found: &[FoundClip],
        request: &CorrectionRequest,
    ) -> Result<CorrectionReport> {
        let description = request.checked()?;
        let (mut subjects, mut names) = (Vec::new(), HashMap::new());
        let mut clips = self.found_clips(&distinct(found)?).await?;
        // A shift of a day's folder is meant for its cameras, and would be none if the recorder moved too.
        if !clips.iter().all(Clip::is_sound_file) {
            clips.retain(|clip| !clip.is_sound_file());
        }
        for clip in clips {
            let (path, correction) = (clip.location().path(), request.for_clip(&clip));
            let fault = correction.as_ref().err().cloned();
            names.insert(clip.id, (path.to_string_lossy().into_owned(), fault));
            subjects.push((clip.id, clip.header().clone(), correction.unwrap_or_default()));
        }
        let is_dry_run = request.dry_run;
        let correct = move |catalog: &Catalog| match is_dry_run {
            true => Ok((None, catalog.preview_corrections(&subjects)?)),
            false => (catalog.correct(&description, &subjects, &Edit::default()))
                .map(|(change, outcomes)| (Some(change), outcomes)),
        };
        let (change, outcomes) = self.with_catalog(correct).await?;
        let clips = outcomes.into_iter().map(|(id, before, after)| {
            let (path, fault) = names.remove(&id).unwrap_or_default();
            let error = fault.or(after.as_ref().err().cloned());
            CorrectedClip {
                id,
                path,
                after: after.unwrap_or_else(|_| before.clone()),
                before,
                error,
            }
        });
        Ok(CorrectionReport { clips: clips.collect(), change })
    }

    /// Makes an edit together with the corrections that its fields asked for. Like any edit, it is
    /// made to every clip or to none.
    pub(crate) async fn edit_and_correct(
        &self,
        clips: &[ClipId],
        description: String,
        edit: Edit,
        fields: &FieldCorrections,
    ) -> Result<Change> {
        let found = Vec::from_iter(clips.iter().copied().map(FoundClip::from));
        let mut subjects: Vec<(_, _, Correction)> = Vec::new();
        for clip in self.found_clips(&distinct(&found)?).await? {
            subjects.push((clip.id, clip.header().clone(), fields.for_clip(&clip)?));
        }
        let correct = move |catalog: &Catalog| {
            let mut outcomes = catalog.preview_corrections(&subjects)?.into_iter();
            match outcomes.find_map(|(clip, _, after)| Some((clip, after.err()?))) {
                Some(refusal) => Ok(Err(refusal)),
                None => Ok(Ok(catalog.correct(&description, &subjects, &edit)?.0)),
            }
        };
        match self.with_catalog(correct).await? {
            Ok(change) => Ok(change),
            Err((clip, fault)) => {
                Err(request::refusal(fault).at(&self.clip(clip).await?.location().path()))
            }
        }
    }
}

/// A clip that is named twice must not be shifted twice.
fn distinct(found: &[FoundClip]) -> Result<Vec<FoundClip>> {
    let mut seen = HashSet::new();
    let distinct = Vec::from_iter(found.iter().filter(|clip| seen.insert(clip.id)).cloned());
    if distinct.len() > MOST_CLIPS {
        let cause =
            format!("that is {} clips, and one correction holds {MOST_CLIPS}", distinct.len());
        return Err(Error::request(cause, "Narrow the search"));
    }
    Ok(distinct)
}
