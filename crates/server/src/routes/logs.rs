//! Logging clips, and exports.

use axum::Json;
use axum::extract::{Query, State};
use rushes_engine::{Change, ClipId, Cut, Direction, Edit, Editor, ExportFormat, ExportRequest};
use serde::{Deserialize, Serialize};

use super::Shared;
use super::clips::Search;
use super::cuts::CutChoice;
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
    search.hold_clips(&app, &order.clips).await?;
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
    #[serde(flatten)]
    choice: CutChoice,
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
    let mut request = ExportRequest::new(order.format, order.title);
    request.editor = order.editor;
    let (library, choice) = (&app.library, &order.choice);
    let (mut made, clips) = if choice.is_of_clips() {
        let clips = choice.clips(&app).await?;
        (library.export_clips(&request, &clips).await?, clips)
    } else {
        let cuts = choice.cuts(&app).await?;
        (library.export_cuts(&request, &cuts).await?, Cut::clips_of(&cuts))
    };
    let advice = library.correction_advice(&clips, Some(order.format)).await?;
    made.warnings.extend(advice.iter().map(ToString::to_string));
    let (extension, text) = (order.format.extension(), String::from_utf8_lossy(&made.bytes).into());
    Ok(Json(Export { extension, text, clips: made.clips, warnings: made.warnings }))
}
