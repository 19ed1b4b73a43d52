//! Forgetting a source or missing clips. No file outside the library is touched.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rushes_catalog::jobs::Stop;
use rushes_catalog::{Catalog, ClipId, Losses, Unwanted};
use rushes_runtime::spawn_local_io;
use serde::Serialize;
use tokio::time::{sleep, timeout};

use crate::error::Result;
use crate::ingest::{ScanProgress, ScanRequest};
use crate::library::{Library, PROXIES};
use crate::sources;

/// How long removal waits for jobs to stop. One that outlasts this removes its own output.
const STOP_PATIENCE: Duration = Duration::from_secs(3);
const STOP_CHECK: Duration = Duration::from_millis(20);

/// What goes, or would.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Removal {
    /// The clips, with their thumbnails.
    pub clips: Vec<ClipId>,
    /// How many of them a person has logged.
    pub logged: usize,
    /// How many proxies they have in the library. Those elsewhere stay.
    pub proxies: usize,
}

impl Library {
    /// What [`forget`](Self::forget) would take.
    pub async fn preview_forgetting(&self, unwanted: Unwanted) -> Result<Removal> {
        Ok(removal_of(self, losses(self, unwanted).await?))
    }

    /// Forgets a source or the missing clips, with their jobs, and says what went.
    pub async fn forget(&self, unwanted: Unwanted) -> Result<Removal> {
        losses(self, unwanted).await?;
        let what = match unwanted {
            Unwanted::Source(id) => sources::by_id(self, id).await?.root.display().to_string(),
            _ => "the missing clips".into(),
        };
        let losses = self.change_jobs(move |catalog| catalog.forget(unwanted)).await?;
        self.log(|| tracing::info!("removed {what}: {} clips", losses.clips.len()));
        // Otherwise a proxy could appear after its path had been cleared.
        let _ = timeout(STOP_PATIENCE, discarded_jobs_have_stopped(self)).await;

        let thumbnails = Vec::from_iter(losses.clips.iter().map(|&clip| self.thumbnail_path(clip)));
        let proxies = [&losses.proxies[..], &losses.unfinished_proxies].concat();
        let folder = self.folder.join(PROXIES);
        spawn_local_io(move || remove_files(&thumbnails, &proxies, &folder)).await;
        Ok(removal_of(self, losses))
    }
}

async fn losses(library: &Library, unwanted: Unwanted) -> Result<Losses> {
    if let Unwanted::Source(id) = unwanted {
        sources::by_id(library, id).await?;
    }
    let losses = async || library.with_catalog(move |catalog| catalog.losses(unwanted)).await;
    // A clip may have come back, or have moved to where no scan has looked.
    if unwanted == Unwanted::Missing && !losses().await?.clips.is_empty() {
        let request = ScanRequest { skip_thumbnails: true, ..ScanRequest::default() };
        library.scan(&request, &ScanProgress::default(), &drop, &Default::default()).await?;
    }
    losses().await
}

fn removal_of(library: &Library, Losses { clips, logged, proxies, .. }: Losses) -> Removal {
    let folder = library.folder.join(PROXIES);
    Removal { clips, logged, proxies: proxies.iter().filter(|it| it.starts_with(&folder)).count() }
}

async fn discarded_jobs_have_stopped(library: &Library) -> Result<()> {
    let is_discarded = |&(_, stop): &(_, Stop)| stop == Stop::Discard;
    while library.with_catalog(Catalog::stop_requests).await?.iter().any(is_discarded) {
        sleep(STOP_CHECK).await;
    }
    Ok(())
}

/// Blocks. Only the proxies that are in the library's own folder go.
fn remove_files(thumbnails: &[PathBuf], proxies: &[PathBuf], proxy_folder: &Path) {
    let own = proxies.iter().filter(|path| path.starts_with(proxy_folder));
    for file in thumbnails.iter().chain(own) {
        let _ = fs::remove_file(file);
    }
}
