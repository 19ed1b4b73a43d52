//! Importing sheets.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use rushes_engine::{ImportReport, ImportRequest, ImportedRow, MAX_SHEET_BYTES};
use serde::Deserialize;

use super::Shared;
use crate::problem::{Problem, Result};

#[derive(Deserialize)]
pub(super) struct ImportQuery {
    name: String,
    #[serde(default)]
    q: String,
    encoding: Option<String>,
    #[serde(default)]
    no_selects: bool,
    #[serde(default)]
    dry_run: bool,
}

pub(super) async fn report(
    State(app): Shared,
    Query(query): Query<ImportQuery>,
    sheet: Result<Bytes, BytesRejection>,
) -> Result<Json<ImportReport>> {
    let sheet = sheet.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            Problem(status, format!("the sheet is over {} MiB. Split it", MAX_SHEET_BYTES >> 20))
        }
        status => Problem(status, rejection.body_text()),
    })?;
    let mut request = ImportRequest::default();
    request.name = query.name.into();
    request.within = query.q.parse().map_err(Problem::bad_request)?;
    if let Some(label) = query.encoding {
        request.encoding = label.parse().map_err(Problem::bad_request)?;
    }
    (request.no_selects, request.is_dry_run) = (query.no_selects, query.dry_run);
    Ok(Json(app.library.import(&request, sheet.into()).await?))
}

pub(super) async fn rows(
    app: Shared,
    query: Query<ImportQuery>,
    sheet: Result<Bytes, BytesRejection>,
) -> Result<Json<Vec<ImportedRow>>> {
    Ok(Json(report(app, query, sheet).await?.0.rows))
}
