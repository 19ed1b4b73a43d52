//! The machine that the server is on: its folders, and its desktop if there is a window.

use std::path::PathBuf;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use rushes_engine::{ClipId, Listing, Place, without_os_codes};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Shared;
use super::media::CopyQuery;
use crate::problem::{Problem, Result};
use crate::{App, Desktop};

#[derive(Serialize, ts_rs::TS)]
pub(crate) struct About {
    version: &'static str,
    /// Whether the system's folder picker and file manager can be used.
    desktop: bool,
    places: Vec<Place>,
}

pub(super) async fn about(State(app): Shared) -> Result<Json<About>> {
    let places = app.library.engine().places().await?;
    Ok(Json(About { version: env!("CARGO_PKG_VERSION"), desktop: app.desktop.is_some(), places }))
}

#[derive(Deserialize)]
pub(super) struct Folder {
    path: PathBuf,
}

pub(super) async fn browse(
    State(app): Shared,
    Query(folder): Query<Folder>,
) -> Result<Json<Listing>> {
    Ok(Json(app.library.engine().browse(&folder.path).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewFolder {
    parent: PathBuf,
    name: String,
}

pub(super) async fn new_folder(
    State(app): Shared,
    Json(NewFolder { parent, name }): Json<NewFolder>,
) -> Result<Json<Value>> {
    Ok(Json(json!({ "path": app.library.engine().make_folder(&parent, &name).await? })))
}

fn desktop_of(app: &App) -> Result<&dyn Desktop> {
    app.desktop
        .as_deref()
        .ok_or_else(|| Problem::bad_request("only the desktop window can do that"))
}

pub(super) async fn pick_folder(State(app): Shared) -> Result<Json<Option<String>>> {
    let picked =
        desktop_of(&app)?.pick_folder().await.map(|path| path.into_os_string().into_string());
    let not_text =
        |_| Problem::bad_request("the folder's name is not valid text. Choose the folder above it");
    Ok(Json(picked.transpose().map_err(not_text)?))
}

pub(super) async fn reveal(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(CopyQuery { copy, .. }): Query<CopyQuery>,
) -> Result<StatusCode> {
    let (desktop, path) = (desktop_of(&app)?, app.library.view(id, copy).await?.path()?);
    desktop.reveal(&path).await.map_err(|cause| {
        let (path, cause) = (path.display(), without_os_codes(cause));
        let reason = format!("{path}: no file manager could show it: {cause}. Copy the path");
        Problem(StatusCode::CONFLICT, reason)
    })?;
    Ok(StatusCode::NO_CONTENT)
}
