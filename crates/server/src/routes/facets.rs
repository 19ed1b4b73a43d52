//! Clicks on facets. Only the parser can tell which of a query's terms one replaces.

use axum::Json;
use axum::extract::Query;
use serde::Deserialize;

use crate::problem::{Problem, Result};

#[derive(Deserialize)]
pub(super) struct Click {
    #[serde(default)]
    q: String,
    choice: String,
    #[serde(default)]
    add: bool,
}

pub(super) async fn click(Query(Click { q, choice, add }): Query<Click>) -> Result<Json<String>> {
    rushes_engine::Query::after_click(&q, &choice, add).map(Json).map_err(Problem::bad_request)
}
