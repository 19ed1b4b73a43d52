//! What is said in a clip.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use rushes_engine::{ClipId, Transcript, TranscriptFormat, WordCorrection};
use serde::Deserialize;

use super::Shared;
use super::clips::Search;
use crate::problem::Result;

#[derive(Deserialize)]
pub(super) struct Form {
    format: Option<TranscriptFormat>,
}

pub(super) async fn read(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(Form { format }): Query<Form>,
) -> Result<Response> {
    let transcript = app.library.transcript(id).await?;
    Ok(match format {
        Some(format) => ([(header::CONTENT_TYPE, format.media_type())], transcript.write(format))
            .into_response(),
        None => Json(transcript).into_response(),
    })
}

pub(super) async fn correct(
    State(app): Shared,
    Path(id): Path<ClipId>,
    Query(search): Query<Search>,
    Json(correction): Json<WordCorrection>,
) -> Result<Json<Transcript>> {
    search.hold_clips(&app, &[id]).await?;
    app.library.correct_word(id, correction).await?;
    Ok(Json(app.library.transcript(id).await?))
}
