//! The choice of cuts, for every route that takes some.

use rushes_engine::{ClipId, Cut, FoundClip};
use serde::Deserialize;

use super::clips::found_by;
use crate::App;
use crate::problem::{Problem, Result};

/// Some clips or a string-out. Of each clip it takes the selects, or the whole if it has none.
#[derive(Deserialize, ts_rs::TS)]
pub(crate) struct CutChoice {
    /// In order.
    #[ts(optional)]
    clips: Option<Vec<ClipId>>,
    /// The search that found them, whose `in:` and `source:` say which copies are meant.
    #[ts(optional)]
    q: Option<String>,
    /// By name, in place of clips.
    #[ts(optional)]
    string_out: Option<String>,
    /// Whether to take only the marks that `q` matches.
    #[ts(optional)]
    matching_marks: Option<bool>,
}

impl CutChoice {
    /// Whether it chooses clips, and leaves the cuts to their logs.
    pub(super) fn is_of_clips(&self) -> bool {
        self.string_out.is_none() && self.matching_marks != Some(true)
    }

    /// In order, for a choice that names no string-out.
    pub(super) async fn clips(&self, app: &App) -> Result<Vec<FoundClip>> {
        match (&self.clips, &self.string_out) {
            (Some(clips), None) => found_by(app, self.query(), clips).await,
            _ => Err(Problem::bad_request("give either clips or string_out")),
        }
    }

    /// In order.
    pub(super) async fn cuts(&self, app: &App) -> Result<Vec<Cut>> {
        let library = &app.library;
        Ok(match (&self.string_out, &self.clips, self.matching_marks == Some(true)) {
            (Some(name), None, false) => library.string_out_cuts(name).await?,
            (.., false) => library.selects_of(&self.clips(app).await?).await?,
            (.., true) => {
                let query = self.query().parse().map_err(Problem::bad_request)?;
                library.matching_marks_of(&self.clips(app).await?, &query).await?
            }
        })
    }

    pub(super) fn has_only_query(&self) -> bool {
        self.is_of_clips() && self.clips.is_none()
    }

    pub(super) fn query(&self) -> &str {
        self.q.as_deref().unwrap_or_default()
    }
}
