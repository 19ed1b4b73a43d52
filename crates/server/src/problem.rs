//! Failures as `{"error": "..."}`, with a status that says whose they are.

use axum::Json;
use axum::body::to_bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use rushes_engine::{Error, ErrorKind};

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

pub(crate) struct Problem(pub(crate) StatusCode, pub(crate) String);

impl Problem {
    pub(crate) fn bad_request(reason: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, reason.to_string())
    }

    pub(crate) fn not_found(reason: &str) -> Self {
        Self(StatusCode::NOT_FOUND, reason.into())
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Request => StatusCode::BAD_REQUEST,
            ErrorKind::Unknown => StatusCode::NOT_FOUND,
            ErrorKind::Unavailable | ErrorKind::Taken => StatusCode::CONFLICT,
            ErrorKind::Damaged | ErrorKind::Unsupported => StatusCode::UNPROCESSABLE_ENTITY,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.to_string())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, Json(serde_json::json!({ "error": self.1 }))).into_response()
    }
}

/// Gives axum's own refusals, which are plain text or empty, the same form as ours.
pub(crate) async fn as_json(response: Response) -> Response {
    let status = response.status();
    let is_json =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == "application/json");
    if is_json || !status.is_client_error() {
        return response;
    }
    let reason = match to_bytes(response.into_body(), 4096).await {
        Ok(text) if !text.is_empty() => String::from_utf8_lossy(&text).into(),
        _ => status.to_string(),
    };
    Problem(status, reason).into_response()
}
