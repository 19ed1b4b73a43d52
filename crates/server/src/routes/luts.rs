//! Keeping LUTs, and setting them for clips and sources.

use std::path::PathBuf;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use rushes_engine::{ClipId, Lut, LutId, SourceId};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use crate::problem::{Problem, Result};

#[derive(Deserialize)]
pub(super) struct NameQuery {
    name: String,
}

pub(super) async fn add(
    State(app): Shared,
    Query(NameQuery { name }): Query<NameQuery>,
    cube: Bytes,
) -> Result<Json<Value>> {
    Ok(Json(json!({ "lut": app.library.add_lut(Lut::parse(name, cube.into()).await?).await? })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Setting {
    lut: Option<LutId>,
    #[serde(default)]
    clips: Vec<ClipId>,
    source: Option<PathBuf>,
    source_id: Option<SourceId>,
    #[serde(default)]
    exempt: bool,
}

pub(super) async fn set(
    State(app): Shared,
    Json(Setting { lut, clips, source, source_id, exempt }): Json<Setting>,
) -> Result<StatusCode> {
    if exempt && lut.is_some() {
        return Err(Problem::bad_request(
            "clips that are exempt have no LUT. Give one or the other",
        ));
    } else if let Some(source) = source_id {
        app.library.set_lut_of_source(source, lut).await?;
    }
    if let Some(source) = source
        && !app.library.set_source_lut(&source, lut).await?
    {
        return Err(Problem::not_found("there is no source at that path"));
    }
    match exempt {
        true => app.library.exempt_from_luts(clips).await?,
        false => app.library.set_clip_lut(clips, lut).await?,
    }
    Ok(StatusCode::NO_CONTENT)
}
