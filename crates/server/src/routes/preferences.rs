//! What the interface remembers. A browser's own storage goes by port, which changes at each launch.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Map, Value};

use super::Shared;
use crate::problem::Result;

pub(super) async fn all(State(app): Shared) -> Json<Map<String, Value>> {
    Json(app.library.preferences().await)
}

pub(super) async fn change(
    State(app): Shared,
    Json(changes): Json<Map<String, Value>>,
) -> Result<StatusCode> {
    app.library.change_preferences(changes).await?;
    Ok(StatusCode::NO_CONTENT)
}
