//! Searching for what is said or seen.

use axum::Json;
use axum::extract::{Query, State};
use rushes_engine::{AnalysisKind, ClipId, FoundMoments, Sought};
use serde::Deserialize;

use super::Shared;
use super::clips::{DEFAULT_PAGE, MAX_PAGE, Search};
use crate::problem::{Problem, Result};

#[derive(Deserialize)]
pub(super) struct Subject {
    text: Option<String>,
    #[serde(rename = "in")]
    only: Option<AnalysisKind>,
    #[serde(default)]
    typing: bool,
    like: Option<ClipId>,
    frame: Option<u64>,
}

pub(super) async fn page(
    State(app): Shared,
    Query(search): Query<Search>,
    Query(Subject { text, only, typing, like, frame }): Query<Subject>,
) -> Result<Json<FoundMoments>> {
    let (query, (offset, limit)) = (search.query()?, search.window(DEFAULT_PAGE, MAX_PAGE)?);
    let sought = match (text, like, frame) {
        (None, None, None) => query.into_sought(typing),
        (Some(text), None, None) => Sought::text(&text, typing, query),
        (None, Some(clip), frame) => {
            let from = (clip, frame.unwrap_or(0));
            return Ok(Json(app.library.moments_like(from, query, offset, limit).await?));
        }
        _ => return Err(Problem::bad_request("give either text, or like and frame")),
    };
    Ok(Json(app.library.find_moments(sought, only, offset, limit).await?))
}
