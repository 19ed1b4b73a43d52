//! Logging clips, collections, and exports.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use rushes_engine::{Change, ClipId, Collection, Direction, Edit, ExportFormat};
use serde::{Deserialize, Serialize};

use super::Shared;
use super::clips::{Search, found_by};
use crate::problem::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EditOrder {
    clips: Vec<ClipId>,
    edit: Edit,
}

pub(super) async fn edit(
    State(app): Shared,
    Query(search): Query<Search>,
    Json(order): Json<EditOrder>,
) -> Result<Json<Change>> {
    if let Some(name) = &search.hold {
        app.holds.start(name);
        app.library.hold(search.list(&app)?, order.clips.clone()).await?;
    }
    Ok(Json(app.library.edit(order.clips, order.edit).await?))
}

pub(super) async fn undo(State(app): Shared) -> Result<Json<Option<Change>>> {
    Ok(Json(app.library.step(Direction::Undo).await?))
}

pub(super) async fn redo(State(app): Shared) -> Result<Json<Option<Change>>> {
    Ok(Json(app.library.step(Direction::Redo).await?))
}

pub(super) async fn collections(State(app): Shared) -> Result<Json<Vec<Collection>>> {
    Ok(Json(app.library.collections().await?))
}

#[derive(Deserialize)]
pub(super) struct NameQuery {
    name: String,
    #[serde(default)]
    q: String,
}

pub(super) async fn save_search(
    State(app): Shared,
    Query(search): Query<NameQuery>,
) -> Result<StatusCode> {
    app.library.save_search(&search.name, &search.q).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn delete_collection(
    State(app): Shared,
    Query(NameQuery { name, .. }): Query<NameQuery>,
) -> Result<StatusCode> {
    app.library.delete_collection(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExportOrder {
    format: ExportFormat,
    title: String,
    clips: Vec<ClipId>,
    #[serde(default)]
    q: String,
}

#[derive(Serialize, ts_rs::TS)]
pub(crate) struct Export {
    extension: &'static str,
    text: String,
    clips: usize,
    warnings: Vec<String>,
}

pub(super) async fn export(
    State(app): Shared,
    Json(order): Json<ExportOrder>,
) -> Result<Json<Export>> {
    let clips = found_by(&app, &order.q, &order.clips).await?;
    let made = app.library.export_found(order.format, &order.title, &clips).await?;
    let (extension, text) = (order.format.extension(), String::from_utf8_lossy(&made.bytes).into());
    Ok(Json(Export { extension, text, clips: made.clips, warnings: made.warnings }))
}
