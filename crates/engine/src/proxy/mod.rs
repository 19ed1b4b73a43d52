//! Edit proxies that relink.
//!
//! A library chooses the place and records the result. The job between needs no catalog.

mod burn_in;
mod card;
mod encode;
mod estimate;
mod hardware;
mod job;
mod place;
mod plan;
mod request;
mod verify;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use rushes_catalog::{Clip, Location, Status};
use tokio::sync::watch;

pub use self::estimate::{DiskEstimate, ProxyEstimate};
pub(crate) use self::hardware::Hardware;
pub(crate) use self::job::BURNT_IN;
use self::job::ProxyJob;
pub use self::plan::Preset;
pub use self::request::{Editor, ProxyRequest, ProxySize};
use crate::error::Result;
use crate::{Error, ErrorKind, FoundClip, Library, LutChoice, STEPS_PER_PROXY};

/// A verified proxy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MadeProxy {
    /// Its absolute path.
    pub path: PathBuf,
    /// Whether it was there already.
    pub existed: bool,
    /// The ways in which it differs from its source, such as a sound track left out.
    pub warnings: Vec<String>,
}

/// How one clip of a batch turned out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProxyOutcome {
    /// The clip's file.
    pub source: PathBuf,
    /// Its proxy, or why it has none.
    pub result: Result<MadeProxy>,
}

/// The two-way link between one running job and whoever watches it.
pub(crate) struct Monitor {
    pub(crate) frames: AtomicU64,
    /// Out of [`STEPS_PER_PROXY`].
    pub(crate) steps: AtomicU32,
    pub(crate) paused: watch::Receiver<bool>,
}

impl Monitor {
    pub(crate) fn new(paused: watch::Receiver<bool>) -> Self {
        Self { frames: AtomicU64::new(0), steps: AtomicU32::new(0), paused }
    }

    /// Short of the end, which only a verified proxy reaches.
    pub(crate) fn report(&self, frames: u64, share: f64) {
        self.frames.store(frames, Relaxed);
        self.steps.fetch_max((share.clamp(0.0, 0.999) * STEPS_PER_PROXY as f64) as u32, Relaxed);
    }
}

impl Library {
    /// `jobs_left` counts this one, and decides how many cores it takes.
    pub(crate) async fn make_proxy(
        &self,
        found: &FoundClip,
        request: &ProxyRequest,
        jobs_left: usize,
        monitor: &Monitor,
    ) -> ProxyOutcome {
        let clip = match self.clip(found.id).await {
            Ok(clip) => clip,
            Err(error) => return ProxyOutcome { source: PathBuf::new(), result: Err(error) },
        };
        let location = chosen_location(&clip, found);
        let result = self.proxy_of(&clip, location, request, jobs_left, monitor).await;
        let source = location.path();
        ProxyOutcome { result: result.map_err(|error| error.at(&source)), source }
    }

    async fn proxy_of(
        &self,
        clip: &Clip,
        location: &Location,
        request: &ProxyRequest,
        jobs_left: usize,
        monitor: &Monitor,
    ) -> Result<MadeProxy> {
        if let Some(reason) = &clip.error {
            return Err(Error::new(ErrorKind::Damaged, reason));
        }
        let lut = match request.lut {
            LutChoice::Own => clip.lut.clone(),
            LutChoice::None => None,
            LutChoice::This(id) => self.lut_label(Some(id)).await?,
        };
        let table = self.lut(lut.as_ref()).await?;
        let mut job = ProxyJob::new(clip, location, request);
        job.lut = lut.as_ref().zip(table).map(|(label, table)| (label.digest.clone(), table.cube));
        plan::Plan::new(&job)?;
        let existed = self.place_proxy(clip, location, request, &mut job).await?;
        let mut warnings = if existed {
            Vec::new()
        } else {
            reachable(location)?;
            self.engine.run_proxy_job(&job, jobs_left, monitor).await?
        };
        warnings.extend(clip.metadata.warnings.iter().cloned());
        let (id, kind, path) = (clip.id, job.kind(), job.output.clone());
        self.with_catalog(move |catalog| {
            catalog.finish_proxy(id, &kind, lut.map(|lut| lut.id), &path)
        })
        .await?;
        Ok(MadeProxy { path: job.output, existed, warnings })
    }
}

fn chosen_location<'a>(clip: &'a Clip, found: &FoundClip) -> &'a Location {
    let is_the_one_named = |location: &&Location| {
        location.status == clip.location().status
            && found.under.as_ref().is_some_and(|under| location.path().starts_with(under))
    };
    // The lowest path, so that every run chooses the same of several copies.
    let location = clip.locations.iter().filter(is_the_one_named).min_by_key(|it| it.path());
    location.unwrap_or(clip.location())
}

pub(crate) fn reachable(location: &Location) -> Result<()> {
    let reason = match location.status {
        Status::Online | Status::Unreadable => return Ok(()),
        Status::Offline => format!("it is offline. Connect {}", location.source.drive()),
        Status::Missing => "it is no longer there. Scan the folder that it was moved to".into(),
    };
    Err(Error::new(ErrorKind::Unavailable, reason))
}
