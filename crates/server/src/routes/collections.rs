//! Collections and saved searches.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use rushes_engine::{Collection, CollectionKind};
use serde::Deserialize;

use super::Shared;
use crate::problem::Result;

pub(super) async fn list(State(app): Shared) -> Result<Json<Vec<Collection>>> {
    Ok(Json(app.library.collections().await?))
}

#[derive(Deserialize)]
pub(super) struct Saving {
    name: String,
    #[serde(default)]
    q: String,
    replace: Option<bool>,
}

pub(super) async fn save_search(
    State(app): Shared,
    Query(Saving { name, q, replace }): Query<Saving>,
) -> Result<StatusCode> {
    match replace {
        Some(false) => app.library.add_search(&name, &q).await?,
        _ => app.library.save_search(&name, &q).await?,
    }
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub(super) struct Named {
    name: String,
    kind: Option<CollectionKind>,
}

pub(super) async fn delete(
    State(app): Shared,
    Query(Named { name, kind }): Query<Named>,
) -> Result<StatusCode> {
    app.library.delete_collection_of_kind(&name, kind).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub(super) struct NewName {
    to: String,
}

pub(super) async fn rename(
    State(app): Shared,
    Query(Named { name, kind }): Query<Named>,
    Query(NewName { to }): Query<NewName>,
) -> Result<Json<Collection>> {
    Ok(Json(app.library.rename_collection(&name, kind, &to).await?))
}
