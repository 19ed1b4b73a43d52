//! The API.

mod analyses;
mod checks;
mod clips;
mod collections;
mod corrections;
mod cuts;
mod facets;
mod imports;
mod jobs;
mod logs;
mod luts;
mod machine;
mod media;
mod models;
mod moments;
mod preferences;
mod sound;
mod sources;
mod string_outs;
mod transcripts;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post, put};
use axum::{Router, middleware};

pub(crate) use self::media::hurry_thumbnails;
pub(crate) use self::models::Installer;
#[cfg(test)]
pub(crate) use self::models::ModelStatus;
#[cfg(test)]
pub(crate) use self::{
    checks::VerifyOrder, cuts::CutChoice, string_outs::Addition, string_outs::MomentChoice,
};
#[cfg(test)]
pub(crate) use self::{clips::ClipPage, jobs::ProxyOrder, logs::Export, machine::About};
use crate::{App, assets, guard, pulse};

/// Room for the numbers of half a million clips.
const MAX_REQUEST_BYTES: usize = 4 << 20;

type Shared = axum::extract::State<Arc<App>>;

pub(crate) fn router(app: Arc<App>) -> Router {
    let sheet_limit = DefaultBodyLimit::max(rushes_engine::MAX_SHEET_BYTES);
    let api = Router::new()
        .route("/events", get(pulse::events))
        .route("/clips", get(clips::page))
        .route("/clip-ids", get(clips::ids))
        .route("/selection", post(clips::selection))
        .route("/facets", get(clips::facets))
        .route("/facets/click", get(facets::click))
        .route("/sources", get(clips::sources))
        .route("/sources/{id}/watching", put(sources::watch))
        .route("/sources/{id}/remove", post(sources::remove))
        .route("/purge", post(sources::purge))
        .route("/folders", get(clips::folders))
        .route("/clips/{id}", get(clips::one))
        .route("/clips/{id}/thumbnail", get(media::thumbnail))
        .route("/clips/{id}/frame", get(media::frame))
        .route("/clips/{id}/original", get(media::original))
        .route("/clips/{id}/preview", get(media::preview))
        .route("/clips/{id}/timeline", get(media::timeline))
        .route("/clips/{id}/filmstrip", get(media::filmstrip))
        .route("/clips/{id}/waveform", get(media::waveform))
        .route("/clips/{id}/moment", get(media::moment))
        .route("/clips/{id}/transcript", get(transcripts::read).patch(transcripts::correct))
        .route("/moments", get(moments::page))
        .route("/clips/{id}/reveal", post(machine::reveal))
        .route("/wanted-thumbnails", put(media::want_thumbnails))
        .route("/luts", post(luts::add).layer(DefaultBodyLimit::max(rushes_engine::MAX_LUT_BYTES)))
        .route("/lut", put(luts::set))
        .route("/edits", post(logs::edit))
        .route("/corrections", post(corrections::correct))
        .route("/undo", post(logs::undo))
        .route("/redo", post(logs::redo))
        .route(
            "/collections",
            get(collections::list)
                .put(collections::save_search)
                .patch(collections::rename)
                .delete(collections::delete),
        )
        .route("/string-outs", get(string_outs::list).post(string_outs::create))
        .route("/string-outs/{id}", get(string_outs::contents))
        .route("/string-outs/{id}/entries", post(string_outs::add))
        .route("/string-outs/{id}/edits", post(string_outs::edit))
        .route("/imports", post(imports::rows).layer(sheet_limit))
        .route("/imports/report", post(imports::report).layer(sheet_limit))
        .route("/media", post(jobs::media))
        .route("/exports", post(logs::export))
        .route("/scans", post(jobs::scan))
        .route("/proxies", post(jobs::proxies))
        .route("/proxies/estimate", post(jobs::estimate))
        .route("/analyses", post(analyses::add))
        .route("/syncs", post(sound::sync))
        .route("/pairs", post(sound::pair))
        .route("/offloads", post(checks::offload))
        .route("/offloads/preview", post(checks::preview))
        .route("/verifications", post(checks::verify))
        .route("/sources/{id}/verifying", put(checks::schedule))
        .route("/reports", get(checks::reports))
        .route("/reports/{id}/page", get(checks::page))
        .route("/drives", get(checks::drives))
        .route("/lost-copies/dismiss", post(checks::dismiss))
        .route("/queue", get(jobs::status).patch(jobs::adjust))
        .route("/queue/{action}", post(jobs::act_on_all))
        .route("/jobs", get(jobs::page))
        .route("/jobs/{id}/{action}", post(jobs::act_on_one))
        .route("/models", get(models::status))
        .route("/models/install", post(models::install).delete(models::stop))
        .route("/preferences", get(preferences::all).patch(preferences::change))
        .route("/about", get(machine::about))
        .route("/browse", get(machine::browse))
        .route("/new-folder", post(machine::new_folder))
        .route("/pick-folder", post(machine::pick_folder));
    Router::new()
        .nest("/api", api)
        .fallback(get(assets::serve))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(app.clone(), guard::protect))
        .with_state(app)
}
