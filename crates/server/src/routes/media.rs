//! Pictures and video, always by clip number and never by path.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use rushes_engine::{ClipId, FrameRequest, LocationId, StillFormat};
use serde::Deserialize;

use super::Shared;
use crate::App;
use crate::problem::{Problem, Result};

const MAX_WIDTH_PX: u32 = 8192;
const MAX_WANTED_THUMBNAILS: usize = 500;
/// Few, so that the work follows a scrolling screen closely.
const THUMBNAILS_AT_ONCE: usize = 4;
const READ_BYTES: u64 = 512 << 10;
/// An address holds this launch's token, so nothing cached outlasts the launch.
const CACHED: &str = "private, max-age=3600";

/// Which of a clip's locations is meant, and the look that its asker takes it to have.
#[derive(Deserialize)]
pub(super) struct CopyQuery {
    pub(super) copy: Option<LocationId>,
    look: Option<String>,
}

/// A picture that is kept under another look would show again when that look comes back.
fn caching(asked: Option<String>, has: Option<String>) -> &'static str {
    if asked.is_none() || asked == has { CACHED } else { "no-store" }
}

pub(super) async fn thumbnail(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(CopyQuery { copy, look }): Query<CopyQuery>,
) -> Result<Response> {
    let view = app.library.view(id, copy).await?;
    let caching = caching(look, Some(view.look()).filter(|_| !view.is_thumbnail_old()));
    let jpeg =
        view.thumbnail().await.ok_or_else(|| Problem::not_found("the clip has no thumbnail"))?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg"), (header::CACHE_CONTROL, caching)], jpeg)
        .into_response())
}

pub(super) async fn want_thumbnails(
    State(app): Shared,
    Json(ids): Json<Vec<ClipId>>,
) -> Result<StatusCode> {
    if ids.len() > MAX_WANTED_THUMBNAILS {
        return Err(Problem::bad_request(format!(
            "ask for at most {MAX_WANTED_THUMBNAILS} thumbnails"
        )));
    }
    app.wanted_thumbnails.send_replace(ids);
    Ok(StatusCode::NO_CONTENT)
}

/// Works through the latest list of wanted thumbnails, and drops it for a newer one.
pub(crate) async fn hurry_thumbnails(app: Arc<App>) {
    let mut wanted = app.wanted_thumbnails.subscribe();
    while wanted.changed().await.is_ok() {
        let ids = wanted.borrow_and_update().clone();
        for group in ids.chunks(THUMBNAILS_AT_ONCE) {
            if wanted.has_changed().unwrap_or(true)
                || app.library.hurry_thumbnails(group).await.is_err()
            {
                break;
            }
        }
    }
}

#[derive(Deserialize)]
pub(super) struct FrameQuery {
    #[serde(default)]
    index: u64,
    width: Option<u32>,
    #[serde(default)]
    format: Format,
    #[serde(default)]
    near: bool,
    copy: Option<LocationId>,
    look: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Jpeg,
    Png,
}

pub(super) async fn frame(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(which): Query<FrameQuery>,
) -> Result<Response> {
    if which.width.is_some_and(|width| !(1..=MAX_WIDTH_PX).contains(&width)) {
        return Err(Problem::bad_request(format!("width is from 1 to {MAX_WIDTH_PX}")));
    }
    let (format, media_type) = match which.format {
        Format::Jpeg => (StillFormat::Jpeg, "image/jpeg"),
        Format::Png => (StillFormat::Png, "image/png"),
    };
    let mut request = FrameRequest::new(which.index, format);
    (request.width, request.may_be_near) = (which.width, which.near);
    let view = app.library.view(id, which.copy).await?;
    let (picture, caching) = (view.frame(request).await?, caching(which.look, Some(view.look())));
    Ok(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, caching)], picture)
        .into_response())
}

pub(super) async fn preview(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(which): Query<FrameQuery>,
) -> Result<Response> {
    let preview = app.library.view(id, which.copy).await?.preview(which.index).await?;
    let headers = [(header::CONTENT_TYPE, preview.media_type)];
    let chunks =
        stream::unfold(preview, |mut preview| async { Some((preview.next().await?, preview)) });
    Ok((headers, Body::from_stream(chunks.take_until(app.stopping.clone().cancelled_owned())))
        .into_response())
}

pub(super) async fn original(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(CopyQuery { copy, .. }): Query<CopyQuery>,
    request: HeaderMap,
) -> Result<Response> {
    let original = Arc::new(app.library.view(id, copy).await?.original().await?);
    let (size_bytes, mut response) = (original.size_bytes, Response::builder());
    // A range that is not understood, or several, may be answered with the whole (RFC 9110, 14.2).
    let asked = request
        .get(header::RANGE)
        .and_then(|range| http_range_header::parse_range_header(range.to_str().ok()?).ok());
    let range = match asked.map(|asked| asked.validate(size_bytes)).as_ref().map(|it| it.as_deref())
    {
        Some(Ok([range])) if !range.is_empty() && *range.end() < size_bytes => {
            let content_range = format!("bytes {}-{}/{size_bytes}", range.start(), range.end());
            response = response
                .status(StatusCode::PARTIAL_CONTENT)
                .header(header::CONTENT_RANGE, content_range);
            *range.start()..range.end() + 1
        }
        Some(Err(_) | Ok([_])) => {
            let refusal = Problem(
                StatusCode::RANGE_NOT_SATISFIABLE,
                format!("the file has {size_bytes} bytes"),
            );
            return Ok(([(header::CONTENT_RANGE, format!("bytes */{size_bytes}"))], refusal)
                .into_response());
        }
        _ => 0..size_bytes,
    };
    let media_type = match &*original.container {
        "mov" => "video/mp4",
        "matroska" => "video/webm",
        _ => "application/octet-stream",
    };
    let end = range.end;
    let chunks = stream::iter(range.clone().step_by(READ_BYTES as usize)).then(move |offset| {
        let original = original.clone();
        async move { original.read(offset, (end - offset).min(READ_BYTES) as usize).await }
    });
    let response =
        response.header(header::CONTENT_TYPE, media_type).header(header::ACCEPT_RANGES, "bytes");
    response
        .header(header::CONTENT_LENGTH, end - range.start)
        .body(Body::from_stream(chunks))
        .map_err(Problem::bad_request)
}
