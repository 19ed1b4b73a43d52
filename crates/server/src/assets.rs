//! The interface's files, which are part of the binary.

use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};

use crate::problem::{Problem, Result};

#[derive(rust_embed::Embed)]
#[folder = "$OUT_DIR/ui"]
struct Interface;

pub(crate) async fn serve(uri: Uri) -> Result<Response> {
    // Every name under `assets` carries a hash of its content.
    let (name, caching) = match uri.path() {
        "/" => ("index.html", "no-store"),
        path => (path.trim_start_matches('/'), "max-age=31536000, immutable"),
    };
    let file = Interface::get(name).ok_or_else(|| Problem::not_found("there is no such route"))?;
    let headers =
        [(header::CONTENT_TYPE, file.metadata.mimetype()), (header::CACHE_CONTROL, caching)];
    Ok((headers, file.data.clone()).into_response())
}
