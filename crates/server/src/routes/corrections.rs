//! Correcting the reel, timecode and date of clips.

use axum::Json;
use axum::extract::{Query, State};
use rushes_engine::{ClipId, CorrectionReport, CorrectionRequest};
use serde::Deserialize;

use super::Shared;
use super::clips::Search;
use crate::problem::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CorrectionOrder {
    clips: Vec<ClipId>,
    correction: CorrectionRequest,
}

pub(super) async fn correct(
    State(app): Shared,
    Query(search): Query<Search>,
    Json(order): Json<CorrectionOrder>,
) -> Result<Json<CorrectionReport>> {
    if !order.correction.dry_run {
        search.hold_clips(&app, &order.clips).await?;
    }
    let clips = app.library.found_by(&search.query()?, &order.clips).await?;
    Ok(Json(app.library.correct(&clips, &order.correction).await?))
}
