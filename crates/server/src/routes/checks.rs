//! Offloads, verifications, their reports, and what each drive holds.

use std::num::NonZero;
use std::path::PathBuf;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use rushes_engine::{
    ChecksumKind, ClipId, DriveInfo, OffloadPreview, OffloadRequest, Report, ReportId, SourceId,
    VerifyRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use super::clips::found_by;
use super::jobs::check_absolute;
use crate::problem::{Problem, Result};

const DEFAULT_REPORTS: u32 = 20;
const MOST_REPORTS: u32 = 100;

fn checked(request: OffloadRequest) -> Result<OffloadRequest> {
    let proxies = request.proxies.iter().flat_map(|it| &it.out);
    check_absolute([&request.source].into_iter().chain(&request.destinations).chain(proxies))?;
    Ok(request)
}

pub(super) async fn offload(
    State(app): Shared,
    Json(request): Json<OffloadRequest>,
) -> Result<StatusCode> {
    app.queue.add_offload(checked(request)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn preview(
    State(app): Shared,
    Json(request): Json<OffloadRequest>,
) -> Result<Json<OffloadPreview>> {
    Ok(Json(app.library.preview_offload(checked(request)?).await?))
}

/// What to verify: paths, or else clips, or with neither, every source that is there.
#[derive(Default, Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct VerifyOrder {
    paths: Vec<PathBuf>,
    clips: Option<Vec<ClipId>>,
    /// The search that found them, whose `in:` and `source:` say which copies are meant.
    q: String,
    manifest: Option<ChecksumKind>,
    accept: bool,
}

pub(super) async fn verify(
    State(app): Shared,
    Json(order): Json<VerifyOrder>,
) -> Result<StatusCode> {
    check_absolute(&order.paths)?;
    let mut request = VerifyRequest::default();
    if let Some(clips) = &order.clips {
        if !order.paths.is_empty() {
            return Err(Problem::bad_request("give paths or clips, and not both"));
        }
        request.clips = Some(found_by(&app, &order.q, clips).await?);
    }
    (request.paths, request.manifest, request.accept) = (order.paths, order.manifest, order.accept);
    app.queue.add_verify(request).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Verifying {
    every_months: Option<NonZero<u16>>,
}

pub(super) async fn schedule(
    State(app): Shared,
    Path(id): Path<SourceId>,
    Json(setting): Json<Verifying>,
) -> Result<StatusCode> {
    app.library.set_verifying(id, setting.every_months).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub(super) struct Listing {
    from: Option<ReportId>,
    limit: Option<u32>,
}

pub(super) async fn reports(
    State(app): Shared,
    Query(listing): Query<Listing>,
) -> Result<Json<Vec<Report>>> {
    let limit = listing.limit.unwrap_or(DEFAULT_REPORTS);
    if limit > MOST_REPORTS {
        return Err(Problem::bad_request(format!(
            "limit is at most {MOST_REPORTS}. Use from for the rest"
        )));
    }
    Ok(Json(app.library.reports(listing.from, limit).await?))
}

/// It is for saving, as its own policy and the app's would both hold in a tab.
pub(super) async fn page(
    State(app): Shared,
    Path(id): Path<ReportId>,
) -> Result<impl IntoResponse> {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"report-{id}.html\"")),
    ];
    Ok((headers, app.library.report_page(id).await?))
}

pub(super) async fn drives(State(app): Shared) -> Result<Json<Vec<DriveInfo>>> {
    Ok(Json(app.library.drives().await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Dismissal {
    path: PathBuf,
}

pub(super) async fn dismiss(
    State(app): Shared,
    Json(Dismissal { path }): Json<Dismissal>,
) -> Result<Json<Value>> {
    check_absolute([&path])?;
    Ok(Json(json!({ "dismissed": app.library.dismiss_lost_copies(&path).await? })))
}
