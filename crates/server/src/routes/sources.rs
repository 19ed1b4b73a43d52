//! Watching sources, and forgetting them or the clips that are missing.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use rushes_engine::{ClipId, ProxyRequest, Removal, SourceId, Unwanted};
use serde::Deserialize;

use super::Shared;
use super::jobs::check_absolute;
use crate::App;
use crate::problem::{Problem, Result};

const MOST_NAMED: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Watching {
    watched: bool,
    proxies: Option<ProxyRequest>,
    /// Left out, it stays as it is.
    analyses: Option<bool>,
}

pub(super) async fn watch(
    State(app): Shared,
    Path(id): Path<SourceId>,
    Json(Watching { watched, proxies, analyses }): Json<Watching>,
) -> Result<StatusCode> {
    check_absolute(proxies.iter().flat_map(|request| &request.out))?;
    app.library.set_watching(id, watched, proxies).await?;
    if let Some(analyses) = analyses {
        app.library.set_analysing(id, analyses).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub(super) struct Confirmation {
    #[serde(default)]
    yes: bool,
    #[serde(default)]
    q: String,
}

/// What the one who confirms was told would go.
#[derive(Deserialize)]
struct Announced {
    clips: Option<Vec<ClipId>>,
}

async fn forget(
    app: &App,
    unwanted: Unwanted,
    confirmation: Confirmation,
    body: &[u8],
) -> Result<Json<Removal>> {
    let within = confirmation.q.parse().map_err(Problem::bad_request)?;
    let body: Option<Announced> = match body {
        [] => None,
        json => serde_json::from_slice(json).map_err(Problem::bad_request)?,
    };
    let mut removal = match confirmation.yes {
        true => app.library.forget_only(unwanted, &within, body.and_then(|it| it.clips)).await?,
        false => app.library.preview_forgetting_in(unwanted, &within).await?,
    };
    removal.named.truncate(MOST_NAMED);
    Ok(Json(removal))
}

pub(super) async fn remove(
    State(app): Shared,
    Path(id): Path<SourceId>,
    Query(confirmation): Query<Confirmation>,
    body: Bytes,
) -> Result<Json<Removal>> {
    forget(&app, Unwanted::Source(id), confirmation, &body).await
}

pub(super) async fn purge(
    State(app): Shared,
    Query(confirmation): Query<Confirmation>,
    body: Bytes,
) -> Result<Json<Removal>> {
    forget(&app, Unwanted::Missing, confirmation, &body).await
}
