//! Forgetting a source or missing clips. No file outside the library is touched.

use rushes_catalog::{ClipId, Losses, Unwanted};
use rushes_runtime::spawn_local_io;
use serde::Serialize;

use crate::error::Result;
use crate::library::PROXIES;
use crate::{Library, ScanProgress, ScanRequest};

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
        let losses = self.check_unwanted(unwanted).await?;
        Ok(self.removal_of(losses).0)
    }

    /// Forgets a source or the missing clips, and says what went.
    pub async fn forget(&self, unwanted: Unwanted) -> Result<Removal> {
        self.check_unwanted(unwanted).await?;
        let losses = self.with_catalog(move |catalog| catalog.forget(unwanted)).await?;
        let (removal, mut files) = self.removal_of(losses);
        self.journal(format_args!("removed {} clips: {unwanted:?}", removal.clips.len()));
        files.extend(removal.clips.iter().map(|&clip| self.thumbnail_path(clip)));
        spawn_local_io(|| files.into_iter().for_each(|file| drop(std::fs::remove_file(file))))
            .await;
        Ok(removal)
    }

    async fn check_unwanted(&self, unwanted: Unwanted) -> Result<Losses> {
        if let Unwanted::Source(id) = unwanted {
            self.source(id).await?;
        }
        let losses = async || self.with_catalog(move |catalog| catalog.losses(unwanted)).await;
        // A clip may have come back, or have moved to where no scan has looked.
        if unwanted == Unwanted::Missing && !losses().await?.clips.is_empty() {
            let request = ScanRequest { skip_thumbnails: true, ..ScanRequest::default() };
            self.scan(&request, &ScanProgress::default(), &drop, &Default::default()).await?;
        }
        losses().await
    }

    fn removal_of(&self, losses: Losses) -> (Removal, Vec<std::path::PathBuf>) {
        let Losses { clips, logged, mut proxies, .. } = losses;
        proxies.retain(|path| path.starts_with(self.folder.join(PROXIES)));
        (Removal { clips, logged, proxies: proxies.len() }, proxies)
    }
}
