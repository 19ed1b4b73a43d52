//! Searching and describing the library.

use axum::Json;
use axum::extract::{Path, Query, State};
use rushes_engine::{ClipId, ClipInfo, Facet, FolderInfo, FoundClip, Page, Sort, SourceId};
use serde::{Deserialize, Serialize};

use super::Shared;
use crate::App;
use crate::problem::{Problem, Result};

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;
const MAX_IDS: usize = 500_000;

#[derive(Deserialize)]
pub(super) struct Search {
    #[serde(default)]
    q: String,
    sort: Option<String>,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Serialize, ts_rs::TS)]
pub(crate) struct ClipPage {
    total: usize,
    clips: Vec<ClipInfo>,
}

impl Search {
    fn query(&self) -> Result<rushes_engine::Query> {
        self.q.parse().map_err(Problem::bad_request)
    }

    async fn run(&self, app: &App, default_limit: usize, max_limit: usize) -> Result<Page> {
        let sort = self
            .sort
            .as_deref()
            .map_or(Ok(Sort::default()), str::parse)
            .map_err(Problem::bad_request)?;
        let limit = self.limit.unwrap_or(default_limit);
        if limit > max_limit {
            return Err(Problem::bad_request(format!(
                "limit is at most {max_limit}. Use offset for the rest"
            )));
        }
        Ok(app.library.search(self.query()?, sort, self.offset.unwrap_or(0), limit).await?)
    }
}

/// Clips, each by the copy that a query names.
pub(super) async fn found_by(app: &App, query: &str, clips: &[ClipId]) -> Result<Vec<FoundClip>> {
    Ok(app.library.found_by(&query.parse().map_err(Problem::bad_request)?, clips).await?)
}

pub(super) async fn page(
    State(app): Shared,
    Query(search): Query<Search>,
) -> Result<Json<ClipPage>> {
    let page = search.run(&app, DEFAULT_PAGE, MAX_PAGE).await?;
    Ok(Json(ClipPage {
        total: page.total,
        clips: app.library.describe_found(&page.ids, &search.query()?).await?,
    }))
}

pub(super) async fn ids(
    State(app): Shared,
    Query(search): Query<Search>,
) -> Result<Json<Vec<ClipId>>> {
    Ok(Json(search.run(&app, MAX_IDS, MAX_IDS).await?.ids))
}

pub(super) async fn one(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(search): Query<Search>,
) -> Result<Json<ClipInfo>> {
    let clip = app.library.describe_found(&[id], &search.query()?).await?.pop();
    clip.map(Json).ok_or_else(|| Problem::not_found("there is no such clip"))
}

pub(super) async fn facets(
    State(app): Shared,
    Query(search): Query<Search>,
) -> Result<Json<Vec<Facet>>> {
    Ok(Json(app.library.facets(search.query()?).await?))
}

pub(super) async fn sources(State(app): Shared) -> Result<Json<Vec<FolderInfo>>> {
    Ok(Json(app.library.sources().await?))
}

#[derive(Deserialize)]
pub(super) struct FolderQuery {
    path: String,
    source: Option<SourceId>,
}

pub(super) async fn folders(
    State(app): Shared,
    Query(within): Query<FolderQuery>,
) -> Result<Json<Vec<FolderInfo>>> {
    Ok(Json(app.library.subfolders(within.path, within.source).await?))
}
