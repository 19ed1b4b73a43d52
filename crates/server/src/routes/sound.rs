//! Syncing pictures to sound, by a job or by hand.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use rushes_engine::{Change, ClipId, PairRequest, SyncBy, SyncRequest};
use serde::Deserialize;

use super::Shared;
use super::clips::{Search, found_by};
use crate::problem::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SyncOrder {
    clips: Vec<ClipId>,
    /// The search that found them, whose `in:` and `source:` say which copies are meant.
    #[serde(default)]
    q: String,
    by: Option<SyncBy>,
    #[serde(default)]
    force: bool,
}

pub(super) async fn sync(
    State(app): Shared,
    Query(search): Query<Search>,
    Json(order): Json<SyncOrder>,
) -> Result<StatusCode> {
    search.hold_clips(&app, &order.clips).await?;
    let mut request = SyncRequest::default();
    (request.by, request.force) = (order.by, order.force);
    app.queue.add_sync(&found_by(&app, &order.q, &order.clips).await?, request).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PairOrder {
    clips: Vec<ClipId>,
    pairing: PairRequest,
}

pub(super) async fn pair(
    State(app): Shared,
    Query(search): Query<Search>,
    Json(order): Json<PairOrder>,
) -> Result<Json<Change>> {
    search.hold_clips(&app, &order.clips).await?;
    Ok(Json(app.library.pair(&order.clips, order.pairing).await?))
}
