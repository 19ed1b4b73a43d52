//! Logging clips, and exports.

use axum::Json;
use axum::extract::{Query, State};
use rushes_engine::{Change, ClipId, Direction, Edit, Editor, ExportFormat, ExportRequest};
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExportOrder {
    format: ExportFormat,
    title: String,
    editor: Option<Editor>,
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
    let mut request = ExportRequest::new(order.format, order.title);
    request.editor = order.editor;
    let mut made = app.library.export_clips(&request, &clips).await?;
    let advice = app.library.correction_advice(&clips, Some(order.format)).await?;
    made.warnings.extend(advice.iter().map(ToString::to_string));
    let (extension, text) = (order.format.extension(), String::from_utf8_lossy(&made.bytes).into());
    Ok(Json(Export { extension, text, clips: made.clips, warnings: made.warnings }))
}
