//! The models, and their installation, which goes on whatever becomes of the page that began it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use rushes_engine::{AnalysisKind, InstallProgress, InstallRequest, Installing, Models};
use rushes_runtime::{CancellationToken, lock};
use serde::{Deserialize, Serialize};

use super::Shared;
use crate::problem::{Problem, Result};

/// The last installation that was begun here.
#[derive(Default)]
pub(crate) struct Installer(Mutex<Option<Arc<Installation>>>);

struct Installation {
    progress: InstallProgress,
    /// Cancelled to stop it, and when it ends.
    over: CancellationToken,
    error: Mutex<Option<String>>,
}

#[derive(Serialize, ts_rs::TS)]
pub(crate) struct ModelStatus {
    #[serde(flatten)]
    models: Models,
    installing: Option<Installing>,
    /// Why the last installation failed.
    error: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Order {
    from: Option<PathBuf>,
    only: Option<AnalysisKind>,
}

#[derive(Deserialize)]
pub(super) struct Wanted {
    only: Option<AnalysisKind>,
}

pub(super) async fn status(
    State(app): Shared,
    Query(Wanted { only }): Query<Wanted>,
) -> Result<Json<ModelStatus>> {
    // Before the folder is read, so that one which has just ended is not taken for one that was stopped.
    let last = lock(&app.installer.0).clone();
    let installing =
        last.as_ref().filter(|it| !it.over.is_cancelled()).map(|it| it.progress.snapshot());
    let error = last.and_then(|it| lock(&it.error).clone());
    Ok(Json(ModelStatus { models: app.library.engine().models(only).await?, installing, error }))
}

pub(super) async fn install(State(app): Shared, Json(order): Json<Order>) -> Result<StatusCode> {
    if order.from.as_ref().is_some_and(|folder| folder.is_relative()) {
        return Err(Problem::bad_request("give the folder's whole path"));
    }
    let mut last = lock(&app.installer.0);
    if last.as_ref().is_none_or(|it| it.over.is_cancelled()) {
        let (progress, over, error) =
            (InstallProgress::default(), app.stopping.child_token(), Mutex::default());
        let installation = last.insert(Arc::new(Installation { progress, over, error })).clone();
        let (engine, mut request) = (app.library.engine().clone(), InstallRequest::default());
        request.from = order.from;
        request.skip_speech = order.only == Some(AnalysisKind::Pictures);
        request.skip_pictures = order.only == Some(AnalysisKind::Speech);
        tokio::spawn(async move {
            let Installation { progress, over, error } = &*installation;
            if let Some(Err(failure)) =
                over.run_until_cancelled(engine.install_models(request, progress)).await
            {
                *lock(error) = Some(failure.to_string());
            }
            over.cancel();
        });
    }
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn stop(State(app): Shared) -> StatusCode {
    lock(&app.installer.0).take().inspect(|installation| installation.over.cancel());
    StatusCode::NO_CONTENT
}
