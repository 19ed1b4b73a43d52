//! Searching and describing the library.

use axum::Json;
use axum::extract::{Path, Query, State};
use rushes_engine::{
    ClipId, ClipInfo, ClipList, Facet, FolderInfo, FoundClip, Page, Selection, SourceId, Totals,
};
use serde::{Deserialize, Serialize};

use super::Shared;
use crate::App;
use crate::problem::{Problem, Result};

pub(super) const DEFAULT_PAGE: usize = 100;
pub(super) const MAX_PAGE: usize = 1000;
const MAX_IDS: usize = 500_000;

#[derive(Deserialize)]
pub(super) struct Search {
    #[serde(default)]
    q: String,
    sort: Option<String>,
    /// Names the clips that stay in the list because they were logged in it.
    hold: Option<String>,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Serialize, ts_rs::TS)]
pub(crate) struct ClipPage {
    total: usize,
    clips: Vec<ClipInfo>,
    /// Of the whole list.
    totals: Totals,
    /// How many in the whole list no longer match, and are there because they are held.
    total_lapsed: usize,
    /// Those of this page.
    lapsed: Vec<ClipId>,
}

impl Search {
    pub(super) fn query(&self) -> Result<rushes_engine::Query> {
        self.q.parse().map_err(Problem::bad_request)
    }

    /// If it names a hold, keeps these in its list through a change that is about to be made.
    pub(super) async fn hold_clips(&self, app: &App, clips: &[ClipId]) -> Result<()> {
        if let Some(name) = &self.hold {
            app.holds.start(name);
            app.library.hold(self.list(app)?, clips.to_vec()).await?;
        }
        Ok(())
    }

    fn list(&self, app: &App) -> Result<ClipList> {
        let mut list = ClipList::default();
        let sort = self.sort.as_deref().map(str::parse).transpose();
        list.sort = sort.map_err(Problem::bad_request)?.unwrap_or_default();
        list.query = self.query()?;
        list.hold = self.hold.as_deref().and_then(|name| app.holds.get(name)).unwrap_or_default();
        Ok(list)
    }

    async fn run(&self, app: &App, default_limit: usize, max_limit: usize) -> Result<Page> {
        let (list, (offset, limit)) = (self.list(app)?, self.window(default_limit, max_limit)?);
        Ok(app.library.page(list, offset, limit).await?)
    }

    /// Its offset and its limit.
    pub(super) fn window(&self, default_limit: usize, max_limit: usize) -> Result<(usize, usize)> {
        let limit = self.limit.unwrap_or(default_limit);
        if limit > max_limit {
            return Err(Problem::bad_request(format!(
                "limit is at most {max_limit}. Use offset for the rest"
            )));
        }
        Ok((self.offset.unwrap_or(0), limit))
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
    let Page { total, ids, totals, lapsed, .. } = search.run(&app, DEFAULT_PAGE, MAX_PAGE).await?;
    Ok(Json(ClipPage {
        total,
        clips: app.library.describe_found(&ids, &search.query()?).await?,
        totals,
        total_lapsed: lapsed.len(),
        lapsed: ids.into_iter().filter(|id| lapsed.binary_search(id).is_ok()).collect(),
    }))
}

#[derive(Deserialize)]
pub(super) struct Ends {
    from: Option<ClipId>,
    to: Option<ClipId>,
}

pub(super) async fn ids(
    State(app): Shared,
    Query(search): Query<Search>,
    Query(ends): Query<Ends>,
) -> Result<Json<Vec<ClipId>>> {
    let ids = match (ends.from, ends.to) {
        (None, None) => search.run(&app, MAX_IDS, MAX_IDS).await?.ids,
        (Some(from), Some(to)) => app.library.range(search.list(&app)?, [from, to]).await?,
        _ => return Err(Problem::bad_request("a range has two ends. Give both from and to")),
    };
    if ids.len() > MAX_IDS {
        return Err(Problem::bad_request(format!("a range has at most {MAX_IDS} clips")));
    }
    Ok(Json(ids))
}

pub(super) async fn selection(
    State(app): Shared,
    Query(search): Query<Search>,
    Json(clips): Json<Vec<ClipId>>,
) -> Result<Json<Selection>> {
    Ok(Json(app.library.selection(search.list(&app)?, clips).await?))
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
