//! Starting analyses.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use rushes_engine::{AddedAnalyses, AnalysisKind, AnalysisRequest, ClipId};
use serde::Deserialize;

use super::Shared;
use super::clips::found_by;
use crate::problem::{Problem, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AnalysisOrder {
    clips: Vec<ClipId>,
    /// The search that found them, whose `in:` and `source:` say which copies are meant.
    #[serde(default)]
    q: String,
    only: Option<AnalysisKind>,
    #[serde(default)]
    force: bool,
}

pub(super) async fn add(
    State(app): Shared,
    Json(order): Json<AnalysisOrder>,
) -> Result<Json<AddedAnalyses>> {
    let mut request = AnalysisRequest::default();
    (request.only, request.force) = (order.only, order.force);
    let lacking = |error: rushes_engine::Error| Problem(StatusCode::CONFLICT, error.to_string());
    app.library.check_models_for(request).await.map_err(lacking)?;
    let clips = found_by(&app, &order.q, &order.clips).await?;
    Ok(Json(app.queue.add_analyses(&clips, request).await?))
}
