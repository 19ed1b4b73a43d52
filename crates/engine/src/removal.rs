//! Forgetting a source or missing clips. No file outside the library is touched.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use rushes_catalog::jobs::Stop;
use rushes_catalog::{Catalog, ClipId, Losses, Query, Sort, Status, StringOut, Unwanted};
use rushes_runtime::spawn_local_io;
use rushes_worker::jobs::proxy::proxy_at;
use serde::Serialize;
use tokio::time::{sleep, timeout};

use crate::error::{Error, Result};
use crate::ingest::{ScanProgress, ScanRequest};
use crate::library::{Library, PROXIES};
use crate::sources;

/// How long removal waits for jobs to stop. One that outlasts this removes its own output.
const STOP_PATIENCE: Duration = Duration::from_secs(3);
const STOP_CHECK: Duration = Duration::from_millis(20);
const CLIPS_AT_ONCE: usize = 1024;

/// What goes, or would.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Removal {
    /// The clips, with their thumbnails.
    pub clips: Vec<ClipId>,
    /// How many of them a person has logged.
    pub logged: usize,
    /// The string-outs that they are in, each with the number of `entries` that it loses.
    pub string_outs: Vec<StringOut>,
    /// How many proxies they have in the library. Those elsewhere stay.
    pub proxies: usize,
    /// The clips again, in order of path.
    pub named: Vec<RemovedClip>,
    /// How many more clips are missing, and stay because they were not announced.
    pub spared: usize,
}

/// A clip that goes, or would.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RemovedClip {
    /// Where it was.
    pub path: String,
    /// Whether a person has logged it.
    pub is_logged: bool,
}

impl Library {
    /// What [`forget`](Self::forget) would take. It takes no more than that in the next 12 hours.
    pub async fn preview_forgetting(&self, unwanted: Unwanted) -> Result<Removal> {
        self.preview_forgetting_in(unwanted, &Query::default()).await
    }

    /// The same, of only the missing clips that a query finds.
    pub async fn preview_forgetting_in(
        &self,
        unwanted: Unwanted,
        within: &Query,
    ) -> Result<Removal> {
        look_again(self, unwanted).await?;
        let found = matching(self, unwanted, within).await?;
        let losses =
            self.with_catalog(move |it| it.losses_among(unwanted, found.as_deref())).await?;
        let clips = losses.clips.clone();
        self.with_catalog(move |catalog| catalog.announce(unwanted, &clips)).await?;
        let named = names_of(self, &losses.clips, within).await?;
        Ok(removal_of(self, losses, named, 0))
    }

    /// Forgets a source or the missing clips, with their jobs, and says what went. After a
    /// [preview](Self::preview_forgetting), no clip goes that it did not name.
    pub async fn forget(&self, unwanted: Unwanted) -> Result<Removal> {
        self.forget_only(unwanted, &Query::default(), None).await
    }

    /// The same, of only the missing clips that a query finds. `announced` stands in for the last
    /// preview, which may have been somebody else's.
    pub async fn forget_only(
        &self,
        unwanted: Unwanted,
        within: &Query,
        announced: Option<Vec<ClipId>>,
    ) -> Result<Removal> {
        look_again(self, unwanted).await?;
        let what = match unwanted {
            Unwanted::Source(id) => sources::by_id(self, id).await?.root.display().to_string(),
            _ => "the missing clips".into(),
        };
        let found = matching(self, unwanted, within).await?;
        let read = move |it: &Catalog| {
            let announced = announced.map_or_else(|| it.announced(unwanted), |it| Ok(Some(it)))?;
            Ok((it.losses_among(unwanted, found.as_deref())?.clips, announced))
        };
        let (mut clips, announced) = self.with_catalog(read).await?;
        let (all, announced) = (clips.len(), announced.map(HashSet::<_>::from_iter));
        clips.retain(|clip| announced.as_ref().is_none_or(|it| it.contains(clip)));
        let (mut named, spared) = (names_of(self, &clips, within).await?, all - clips.len());

        let losses = self.change_jobs(move |it| it.forget_only(unwanted, Some(&clips))).await?;
        if unwanted != Unwanted::Missing && losses.spared > 0 {
            let cause =
                "more of its clips lie nowhere else than were named, so nothing was removed";
            return Err(Error::request(cause, "Look again at what would go").at(what.as_ref()));
        }
        self.log(|| tracing::info!("removed {what}: {} clips", losses.clips.len()));
        // Otherwise a proxy could appear after its path had been cleared.
        let _ = timeout(STOP_PATIENCE, discarded_jobs_have_stopped(self)).await;
        remove_files(self, &losses).await?;
        let gone = HashSet::<_>::from_iter(&losses.clips);
        named.retain(|(clip, _)| gone.contains(clip));
        Ok(removal_of(self, losses, named, spared))
    }
}

/// A clip may have come back, or have moved to where no scan has looked. So may its proxies.
async fn look_again(library: &Library, unwanted: Unwanted) -> Result<()> {
    let clips = library.with_catalog(move |it| it.losses(unwanted)).await?.clips;
    if let Unwanted::Source(id) = unwanted {
        sources::by_id(library, id).await?;
    } else if !clips.is_empty() {
        let request = ScanRequest { skip_thumbnails: true, ..ScanRequest::default() };
        library.scan(&request, &ScanProgress::default(), &drop, &Default::default()).await?;
    }
    library.check_proxies(Some(&clips)).await
}

/// `None` for a source, which goes whole.
async fn matching(
    library: &Library,
    unwanted: Unwanted,
    within: &Query,
) -> Result<Option<Vec<ClipId>>> {
    match unwanted {
        Unwanted::Missing => {
            Ok(Some(library.search(within.clone(), Sort::default(), 0, usize::MAX).await?.ids))
        }
        _ => Ok(None),
    }
}

async fn names_of(
    library: &Library,
    clips: &[ClipId],
    within: &Query,
) -> Result<Vec<(ClipId, RemovedClip)>> {
    let mut named = Vec::new();
    for some in clips.chunks(CLIPS_AT_ONCE) {
        named.extend(library.clips(some).await?.into_iter().map(|clip| {
            let (copy, is_logged) = (within.named_copy(&clip), clip.log != Default::default());
            (
                clip.id,
                RemovedClip {
                    path: clip.seen_as(&copy).location().path().to_string_lossy().into(),
                    is_logged,
                },
            )
        }));
    }
    named.sort_by(|a, b| a.1.path.cmp(&b.1.path));
    Ok(named)
}

fn removal_of(
    library: &Library,
    Losses { clips, logged, string_outs, proxies, .. }: Losses,
    named: Vec<(ClipId, RemovedClip)>,
    spared: usize,
) -> Removal {
    let folder = library.folder.join(PROXIES);
    let proxies = proxies.iter().filter(|it| it.starts_with(&folder)).count();
    let named = named.into_iter().map(|(_, clip)| clip).collect();
    Removal { clips, logged, string_outs, proxies, named, spared }
}

async fn discarded_jobs_have_stopped(library: &Library) -> Result<()> {
    let is_discarded = |&(_, stop): &(_, Stop)| stop == Stop::Discard;
    while library.with_catalog(Catalog::stop_requests).await?.iter().any(is_discarded) {
        sleep(STOP_CHECK).await;
    }
    Ok(())
}

/// Only the proxies that are in the library's own folder go, and no file that has taken one's place.
async fn remove_files(library: &Library, losses: &Losses) -> Result<()> {
    let (mut paths, folder) =
        ([&losses.proxies[..], &losses.unfinished_proxies].concat(), library.folder.join(PROXIES));
    paths.retain(|path| path.starts_with(&folder));
    let (others, paths) =
        library.with_catalog(move |it| Ok((it.proxies_at(&paths)?, paths))).await?;
    let (owned, clips) = (library.clone(), losses.clips.clone());
    let remove = move || {
        owned.remove_thumbnails(&clips);
        for (path, others) in paths.iter().zip(others) {
            let is_anothers =
                others.iter().any(|it| it.status == Status::Online && it.path == *path);
            if !is_anothers && proxy_at(path).is_some() {
                let _ = fs::remove_file(path);
            }
        }
    };
    spawn_local_io(remove).await;
    Ok(())
}
