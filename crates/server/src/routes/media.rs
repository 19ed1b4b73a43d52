//! Pictures and video, always by clip number and never by path.

use std::io;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rushes_engine::{
    ClipId, ClipView, Error, FilmstripTile, FrameRequest, LocationId, MomentPicture,
    PreviewRequest, Still, StillFormat, TimelineInfo,
};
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
    /// The frame with which a preview ends.
    last: Option<u64>,
    width: Option<u32>,
    #[serde(default)]
    format: Format,
    #[serde(default)]
    near: bool,
    lut: Option<bool>,
    /// Channels from 0, with commas between.
    #[serde(default)]
    solo: String,
    #[serde(default)]
    camera_sound: bool,
    copy: Option<LocationId>,
    look: Option<String>,
}

impl FrameQuery {
    fn width(&self) -> Result<Option<u32>> {
        if self.width.is_some_and(|width| !(1..=MAX_WIDTH_PX).contains(&width)) {
            return Err(Problem::bad_request(format!("width is from 1 to {MAX_WIDTH_PX}")));
        }
        Ok(self.width)
    }

    fn shown(&self, view: ClipView) -> ClipView {
        if self.lut == Some(false) { view.without_lut() } else { view }
    }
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
    let (format, media_type) = match which.format {
        Format::Jpeg => (StillFormat::Jpeg, "image/jpeg"),
        Format::Png => (StillFormat::Png, "image/png"),
    };
    let mut request = FrameRequest::new(which.index, format);
    (request.width, request.may_be_near) = (which.width()?, which.near);
    let view = app.library.view(id, which.copy).await?;
    let caching = caching(which.look.clone(), Some(view.look()));
    Ok(still_response(which.shown(view).still(request).await?, media_type, caching))
}

/// The picture of a moment that a search has found.
pub(super) async fn moment(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(which): Query<FrameQuery>,
) -> Result<Response> {
    let (width, view) = (which.width()?, app.library.view(id, which.copy).await?);
    let look = view.look();
    Ok(match which.shown(view).moment_picture(which.index, width).await? {
        MomentPicture::Decoded(still) => {
            still_response(still, "image/jpeg", caching(which.look, Some(look)))
        }
        MomentPicture::Stored(still) => still_response(still, "image/jpeg", "no-store"),
    })
}

fn still_response(still: Still, media_type: &'static str, caching: &'static str) -> Response {
    let facts = [
        Some(("rushes-frame", still.frame.to_string())),
        still.time_s.map(|time_s| ("rushes-time", time_s.to_string())),
        still.is_from_proxy.then(|| ("rushes-source", "proxy".into())),
    ];
    let headers = [(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, caching)];
    (headers, AppendHeaders(facts.into_iter().flatten()), still.bytes).into_response()
}

pub(super) async fn preview(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(which): Query<FrameQuery>,
) -> Result<Response> {
    let solo = which.solo.split(',').filter(|it| !it.is_empty()).map(|it| it.trim().parse());
    let solo = solo.collect::<Result<_, _>>();
    let mut request = PreviewRequest::default();
    if which.last.is_some_and(|last| last < which.index) {
        return Err(Problem::bad_request("last is before index. Swap them"));
    }
    (request.first_frame, request.last_frame) = (which.index, which.last);
    request.camera_sound = which.camera_sound;
    request.solo =
        solo.map_err(|_| Problem::bad_request("solo is channels from 0, such as 2,3"))?;
    let preview = which.shown(app.library.view(id, which.copy).await?).play(request).await?;
    let headers = [(header::CONTENT_TYPE, preview.media_type)];
    let stop = preview.stops_before.map(|frame| ("rushes-stops-before", frame.to_string()));
    let chunks = stream::unfold(preview, |mut it| async { Some((it.next().await?, it)) });
    Ok((headers, AppendHeaders(stop), until_shutdown(&app, chunks)).into_response())
}

pub(super) async fn waveform(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(CopyQuery { copy, .. }): Query<CopyQuery>,
) -> Result<Response> {
    let waveform = app.library.view(id, copy).await?.waveform().await?;
    let channels = [("rushes-channels", waveform.channels.to_string())];
    let chunks = stream::unfold(waveform, |mut it| async { Some((it.next().await?, it)) });
    let headers = [(header::CONTENT_TYPE, "application/octet-stream")];
    Ok((headers, channels, until_shutdown(&app, chunks)).into_response())
}

/// An error breaks the connection, so that the reader cannot take what it has for the whole.
fn until_shutdown(
    app: &App,
    chunks: impl Stream<Item = Result<Vec<u8>, Error>> + Send + 'static,
) -> Body {
    let stopping = app.stopping.clone();
    let chunks = chunks.map_err(io::Error::other).take_until(stopping.clone().cancelled_owned());
    let last =
        async move { stopping.is_cancelled().then(|| Err(io::ErrorKind::Interrupted.into())) };
    Body::from_stream(chunks.chain(stream::once(last).filter_map(std::future::ready)))
}

pub(super) async fn timeline(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(which): Query<FrameQuery>,
) -> Result<Json<Option<TimelineInfo>>> {
    Ok(Json(app.library.view(id, which.copy).await?.timeline(which.index).await?))
}

pub(super) async fn filmstrip(
    State(app): Shared,
    Path(id): Path<ClipId>,
) -> Result<Json<Option<Vec<FilmstripTile>>>> {
    Ok(Json(app.library.filmstrip(id).await?))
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
