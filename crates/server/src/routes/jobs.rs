//! Starting and steering scans, proxies, renders and trims.

use std::num::NonZero;
use std::path::PathBuf;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use rushes_engine::{
    ClipId, FoundClip, JobId, JobPage, JobState, MediaRequest, ProxyEstimate, ProxyRequest,
    QueueStatus,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use super::clips::found_by;
use super::cuts::CutChoice;
use crate::App;
use crate::problem::{Problem, Result};

const MAX_PATHS: usize = 1000;
const MAX_THREADS: usize = 1024;
const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;

/// The server's own working folder means nothing to whoever is asking.
pub(super) fn check_absolute<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    match paths.into_iter().find(|path| !path.is_absolute()) {
        Some(path) => {
            Err(Problem::bad_request(format!("{} is not an absolute path", path.display())))
        }
        None => Ok(()),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScanOrder {
    paths: Vec<PathBuf>,
}

pub(super) async fn scan(State(app): Shared, Json(order): Json<ScanOrder>) -> Result<Json<Value>> {
    check_absolute(&order.paths)?;
    if order.paths.len() > MAX_PATHS {
        return Err(Problem::bad_request(format!("give at most {MAX_PATHS} paths")));
    }
    Ok(Json(json!({ "job": app.queue.add_scan(order.paths).await? })))
}

/// A request for proxies, and the clips that it is for.
#[derive(Deserialize, ts_rs::TS)]
#[serde(try_from = "ProxyFields")]
pub(crate) struct ProxyOrder {
    clips: Vec<ClipId>,
    /// The search that found them, whose `in:` and `source:` say which copies are meant.
    q: String,
    #[ts(flatten)]
    request: ProxyRequest,
    force: bool,
    /// Whether to queue just the jobs that the estimate counts.
    as_estimated: bool,
}

/// Flattening the request itself would give errors that name no field.
#[derive(Deserialize)]
struct ProxyFields {
    clips: Vec<ClipId>,
    #[serde(default)]
    q: String,
    #[serde(default)]
    force: bool,
    #[serde(default)]
    as_estimated: bool,
    #[serde(flatten)]
    request: Value,
}

impl TryFrom<ProxyFields> for ProxyOrder {
    type Error = serde_path_to_error::Error<serde_json::Error>;

    fn try_from(fields: ProxyFields) -> Result<Self, Self::Error> {
        let ProxyFields { clips, q, force, as_estimated, request } = fields;
        Ok(Self {
            clips,
            q,
            request: serde_path_to_error::deserialize(request)?,
            force,
            as_estimated,
        })
    }
}

impl ProxyOrder {
    async fn found(&self, app: &App) -> Result<Vec<FoundClip>> {
        check_absolute(&self.request.out)?;
        found_by(app, &self.q, &self.clips).await
    }
}

pub(super) async fn estimate(
    State(app): Shared,
    Json(order): Json<ProxyOrder>,
) -> Result<Json<ProxyEstimate>> {
    Ok(Json(app.queue.plan_proxies(&order.found(&app).await?, &order.request).await?.estimate))
}

pub(super) async fn proxies(
    State(app): Shared,
    Json(order): Json<ProxyOrder>,
) -> Result<Json<Value>> {
    let clips = order.found(&app).await?;
    if order.as_estimated || !order.force {
        let plan = app.queue.plan_proxies(&clips, &order.request).await?;
        if !order.force {
            plan.estimate.check_room()?;
        }
        if order.as_estimated {
            return Ok(Json(json!({ "added": app.queue.add_planned(plan).await? })));
        }
    }
    Ok(Json(json!({ "added": app.queue.add_proxies_of(clips, order.request).await? })))
}

/// A render or a trim, and the cuts that it is of.
#[derive(Deserialize)]
pub(super) struct MediaOrder {
    #[serde(flatten)]
    choice: CutChoice,
    #[serde(flatten)]
    request: MediaRequest,
}

pub(super) async fn media(State(app): Shared, Json(order): Json<MediaOrder>) -> Result<StatusCode> {
    check_absolute([&order.request.output().to_owned()])?;
    app.queue.add_media(&order.choice.cuts(&app).await?, order.request).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn status(State(app): Shared) -> Result<Json<QueueStatus>> {
    Ok(Json(app.queue.status().await?))
}

#[derive(Deserialize)]
pub(super) struct Listing {
    state: Option<JobState>,
    offset: Option<usize>,
    limit: Option<usize>,
}

pub(super) async fn page(
    State(app): Shared,
    Query(listing): Query<Listing>,
) -> Result<Json<JobPage>> {
    let limit = listing.limit.unwrap_or(DEFAULT_PAGE);
    if limit > MAX_PAGE {
        let reason = format!("limit is at most {MAX_PAGE}. Use offset for the rest");
        return Err(Problem::bad_request(reason));
    }
    Ok(Json(app.queue.jobs(listing.state, listing.offset.unwrap_or(0), limit).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Adjustment {
    paused: Option<bool>,
    threads: Option<NonZero<usize>>,
}

pub(super) async fn adjust(
    State(app): Shared,
    Json(change): Json<Adjustment>,
) -> Result<StatusCode> {
    if change.threads.is_some_and(|threads| threads.get() > MAX_THREADS) {
        return Err(Problem::bad_request(format!("threads is at most {MAX_THREADS}")));
    }
    if let Some(paused) = change.paused {
        app.queue.store_pause(paused).await?;
    }
    change.threads.inspect(|&threads| app.queue.set_threads(threads));
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Cancel,
    Retry,
    Clear,
    Urgent,
}

#[derive(Deserialize)]
pub(super) struct Which {
    state: Option<JobState>,
}

pub(super) async fn act_on_all(
    State(app): Shared,
    Path(action): Path<Action>,
    Query(Which { state }): Query<Which>,
) -> Result<StatusCode> {
    match (action, state) {
        (Action::Cancel, None) => app.queue.cancel(None).await?,
        (Action::Retry, None | Some(JobState::Failed)) => app.queue.retry(None).await?,
        (Action::Retry, Some(JobState::Cancelled)) => app.queue.retry_cancelled().await?,
        (Action::Clear, None) => app.queue.clear_finished().await?,
        (Action::Urgent, _) => {
            return Err(Problem::bad_request("name a job of the batch that is urgent"));
        }
        _ => return Err(Problem::bad_request("only retry takes a state: failed or cancelled")),
    }
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn act_on_one(
    State(app): Shared,
    Path((id, action)): Path<(JobId, Action)>,
) -> Result<StatusCode> {
    match action {
        Action::Cancel => app.queue.cancel(Some(id)).await?,
        Action::Retry => app.queue.retry(Some(id)).await?,
        Action::Urgent => app.queue.make_urgent(id).await?,
        Action::Clear => return Err(Problem::bad_request("only the whole queue can be cleared")),
    }
    Ok(StatusCode::NO_CONTENT)
}
