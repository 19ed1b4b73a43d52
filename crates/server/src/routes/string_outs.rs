//! String-outs.

use axum::Json;
use axum::extract::{Path, State};
use rushes_engine::{
    ClipId, Cut, EntryId, Mark, StringOut, StringOutChange, StringOutContents, StringOutEdit,
    StringOutId,
};
use serde::Deserialize;

use super::Shared;
use super::clips::found_by;
use super::cuts::CutChoice;
use crate::App;
use crate::problem::{Problem, Result};

/// What to add to a string-out.
#[derive(Deserialize, ts_rs::TS)]
#[serde(deny_unknown_fields)]
pub(crate) struct Addition {
    #[serde(flatten)]
    choice: CutChoice,
    /// Whether to take each clip whole, whatever selects it has.
    #[ts(optional)]
    whole: Option<bool>,
    /// The frames to take of the one clip. Without a last one, they run to its end.
    #[ts(optional)]
    select: Option<Mark>,
    /// Moments to take, in place of clips.
    #[ts(optional)]
    moments: Option<Vec<MomentChoice>>,
    /// The entry before which they go, if not at the end.
    #[ts(optional)]
    before: Option<EntryId>,
}

/// Some frames of a clip that a search has found.
#[derive(Deserialize, ts_rs::TS)]
#[serde(deny_unknown_fields)]
pub(crate) struct MomentChoice {
    clip: ClipId,
    frame: u64,
    last_frame: u64,
    #[ts(optional = nullable)]
    text: Option<String>,
}

async fn cuts_of_moments(app: &App, query: &str, moments: Vec<MomentChoice>) -> Result<Vec<Cut>> {
    let clips = found_by(app, query, &Vec::from_iter(moments.iter().map(|it| it.clip))).await?;
    Ok(Vec::from_iter(clips.into_iter().zip(moments).map(|(clip, moment)| {
        let mut cut = Cut::whole(clip);
        (cut.first_frame, cut.last_frame) = (moment.frame, Some(moment.last_frame));
        cut.text = moment.text.unwrap_or_default();
        cut
    })))
}

impl Addition {
    async fn cuts(self, app: &App) -> Result<Vec<Cut>> {
        let whole = self.whole == Some(true);
        if let Some(moments) = self.moments {
            if whole || self.select.is_some() || !self.choice.has_only_query() {
                return Err(Problem::bad_request("moments go with q and before, and nothing else"));
            }
            return cuts_of_moments(app, self.choice.query(), moments).await;
        }
        if !whole && self.select.is_none() {
            return self.choice.cuts(app).await;
        }
        if !self.choice.is_of_clips() || (whole && self.select.is_some()) {
            let reason = "give only one of whole, select, matching_marks and string_out";
            return Err(Problem::bad_request(reason));
        }
        let mut cuts = Vec::from_iter(self.choice.clips(app).await?.into_iter().map(Cut::whole));
        match (self.select, &mut cuts[..]) {
            (None, _) => {}
            (Some(Mark { frame, last_frame, text }), [cut]) => {
                (cut.first_frame, cut.last_frame, cut.text) = (frame, last_frame, text);
            }
            _ => return Err(Problem::bad_request("a select is of one clip. Give just that")),
        }
        Ok(cuts)
    }
}

pub(super) async fn list(State(app): Shared) -> Result<Json<Vec<StringOut>>> {
    Ok(Json(app.library.string_outs().await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Creation {
    name: String,
    add: Option<Addition>,
}

pub(super) async fn create(
    State(app): Shared,
    Json(Creation { name, add }): Json<Creation>,
) -> Result<Json<StringOutChange>> {
    let cuts = if let Some(addition) = add { addition.cuts(&app).await? } else { Vec::new() };
    Ok(Json(app.library.create_string_out(&name, &cuts).await?))
}

pub(super) async fn contents(
    State(app): Shared,
    Path(id): Path<StringOutId>,
) -> Result<Json<StringOutContents>> {
    Ok(Json(app.library.string_out_contents(id).await?))
}

pub(super) async fn add(
    State(app): Shared,
    Path(id): Path<StringOutId>,
    Json(addition): Json<Addition>,
) -> Result<Json<StringOutChange>> {
    let (before, cuts) = (addition.before, addition.cuts(&app).await?);
    Ok(Json(app.library.add_to_string_out(id, &cuts, before).await?))
}

pub(super) async fn edit(
    State(app): Shared,
    Path(id): Path<StringOutId>,
    Json(edit): Json<StringOutEdit>,
) -> Result<Json<StringOutChange>> {
    Ok(Json(app.library.edit_string_out(id, edit).await?))
}
