//! Watching sources, and forgetting them or the clips that are missing.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use rushes_engine::{ProxyRequest, Removal, SourceId, Unwanted};
use serde::Deserialize;

use super::Shared;
use super::jobs::check_absolute;
use crate::App;
use crate::problem::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Watching {
    watched: bool,
    proxies: Option<ProxyRequest>,
}

pub(super) async fn watch(
    State(app): Shared,
    Path(id): Path<SourceId>,
    Json(Watching { watched, proxies }): Json<Watching>,
) -> Result<StatusCode> {
    check_absolute(proxies.iter().flat_map(|request| &request.out))?;
    app.library.set_watching(id, watched, proxies).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub(super) struct Confirmation {
    #[serde(default)]
    yes: bool,
}

async fn forget(
    app: &App,
    unwanted: Unwanted,
    confirmation: Confirmation,
) -> Result<Json<Removal>> {
    Ok(Json(match confirmation.yes {
        true => app.library.forget(unwanted).await?,
        false => app.library.preview_forgetting(unwanted).await?,
    }))
}

pub(super) async fn remove(
    State(app): Shared,
    Path(id): Path<SourceId>,
    Query(confirmation): Query<Confirmation>,
) -> Result<Json<Removal>> {
    forget(&app, Unwanted::Source(id), confirmation).await
}

pub(super) async fn purge(
    State(app): Shared,
    Query(confirmation): Query<Confirmation>,
) -> Result<Json<Removal>> {
    forget(&app, Unwanted::Missing, confirmation).await
}
