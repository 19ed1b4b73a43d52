//! Released items that others have superseded. Each is a thin wrapper, and nothing here uses them.

#![allow(deprecated)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::clips::Thumbnail;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LutId, SourceId};
use crate::named_copy::NamedCopy;
use crate::paths;
use crate::queue::{
    Added, BatchId, BatchRequest, Claimant, JobId, JobKind, OutputFolder, QueuedJob, Stage,
};
use crate::scans::Finding;
use crate::search::{FolderCount, Index, Sort};
use crate::sources::Source;
use crate::states::{MISSING, PRESENT};

/// What a job does.
#[deprecated = "use `JobKind`"]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Kind {
    Scan,
    Proxy,
}

/// What all the jobs of a batch are to do.
#[deprecated = "use `BatchRequest`"]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Order {
    /// JSON, which means nothing to the catalog.
    pub request: String,
    /// What a scan covers, or the mount point and the folder where proxies go.
    pub paths: Vec<PathBuf>,
}

/// One job.
#[deprecated = "use `QueuedJob`"]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// Its number.
    pub id: JobId,
    /// What it does.
    pub kind: Kind,
    /// How far it has got.
    pub stage: Stage,
    /// Its batch's order.
    pub order: Order,
    /// A proxy's clip.
    pub clip: Option<ClipId>,
    /// The path under which that was named.
    pub under: Option<PathBuf>,
    /// How often a process has died while running it.
    pub crashes: u32,
    /// Why it failed or waits, or what to know of its result.
    pub messages: Vec<String>,
}

/// The queue at one moment.
#[deprecated = "use `QueueSummary`"]
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Overview {
    /// How many proxy jobs are at each stage.
    pub proxies: BTreeMap<Stage, usize>,
    /// The next to run and the last to end.
    pub jobs: Vec<Job>,
}

/// Who takes jobs, and which.
#[deprecated = "use `Claimant`"]
#[derive(Clone, Debug)]
pub struct Taker {
    /// The process.
    pub owner: String,
    /// The kind of job.
    pub kind: Kind,
    /// A batch that is kept for it. Without one, it takes jobs that are kept for nobody.
    pub batch: Option<BatchId>,
}

impl Order {
    fn request(&self, kind: JobKind) -> BatchRequest {
        let mut request = BatchRequest::new(kind, self.request.clone());
        match (kind, &self.paths[..]) {
            (JobKind::Proxy, [mount_point, folder]) => {
                request.output = Some(OutputFolder::new(folder.clone(), mount_point.clone()));
            }
            (_, paths) => request.inputs = paths.into(),
        }
        request
    }
}

impl Job {
    fn of(job: QueuedJob) -> Option<Self> {
        let QueuedJob { id, stage, request, clip, copy, crashes, messages, .. } = job;
        let under = copy.under.as_deref().map(Into::into);
        let kinds = [(JobKind::Scan, Kind::Scan), (JobKind::Proxy, Kind::Proxy)];
        let (_, kind) = kinds.into_iter().find(|(new, _)| *new == request.kind)?;
        let paths = request.output.map_or(request.inputs, |it| vec![it.mount_point, it.path]);
        let order = Order { request: request.options, paths };
        Some(Self { id, kind, stage, order, clip, under, crashes, messages })
    }
}

impl Taker {
    fn claimant(&self) -> Claimant {
        let kind = if self.kind == Kind::Scan { JobKind::Scan } else { JobKind::Proxy };
        Claimant { batch: self.batch, ..Claimant::new(self.owner.clone(), kind) }
    }
}

#[allow(missing_docs)]
impl Catalog {
    #[deprecated = "use `queued_job`"]
    pub fn job(&self, id: JobId) -> Result<Option<Job>> {
        Ok(self.queued_job(id)?.and_then(Job::of))
    }

    #[deprecated = "use `queue_summary`"]
    pub fn queue_overview(&self, most: u32) -> Result<Overview> {
        let summary = self.queue_summary(most)?;
        let proxies = summary.counts.into_iter().filter(|((kind, _), _)| *kind == JobKind::Proxy);
        Ok(Overview {
            proxies: proxies.map(|((_, stage), count)| (stage, count)).collect(),
            jobs: summary.jobs.into_iter().filter_map(Job::of).collect(),
        })
    }

    #[deprecated = "use `claim_next_job`"]
    pub fn claim_job(&self, taker: &Taker) -> Result<Option<Job>> {
        Ok(self.claim_next_job(&taker.claimant())?.and_then(Job::of))
    }

    #[deprecated = "use `count_claimable_jobs`"]
    pub fn jobs_waiting(&self, taker: &Taker, most: u32) -> Result<usize> {
        self.count_claimable_jobs(&taker.claimant(), most)
    }

    #[deprecated = "use `stop_requests`"]
    pub fn jobs_to_stop(&self) -> Result<Vec<JobId>> {
        Ok(self.stop_requests()?.into_iter().map(|(id, _)| id).collect())
    }

    #[deprecated = "use `release_claimed_jobs`"]
    pub fn release_jobs(&self, taker: &Taker) -> Result<()> {
        self.release_claimed_jobs(&taker.claimant())
    }

    #[deprecated = "use `queue_clip_jobs`"]
    pub fn add_proxy_jobs<'a>(
        &self,
        order: &Order,
        webhook: Option<&str>,
        owner: Option<&str>,
        clips: impl IntoIterator<Item = (ClipId, Option<&'a Path>)>,
    ) -> Result<Added> {
        let named =
            |(clip, under): (_, Option<&Path>)| (clip, NamedCopy::new(None, under.map(Into::into)));
        let clips = clips.into_iter().map(named);
        self.queue_clip_jobs(&order.request(JobKind::Proxy), webhook, owner, clips)
    }

    #[deprecated = "use `queue_due_proxies`"]
    pub fn add_due_proxy_jobs(
        &self,
        source: &Source,
        order: &Order,
        webhook: Option<&str>,
    ) -> Result<Added> {
        self.queue_due_proxies(source, &order.request(JobKind::Proxy), webhook)
    }

    #[deprecated = "use `queue_job`"]
    pub fn add_scan_job(&self, order: &Order, is_asked_for: bool) -> Result<JobId> {
        self.queue_job(&order.request(JobKind::Scan), is_asked_for)
    }

    #[deprecated = "use `record_thumbnails`"]
    pub fn set_thumbnails(&self, outcomes: &[(ClipId, Thumbnail, Option<String>)]) -> Result<()> {
        for (clip, thumbnail, reason) in outcomes {
            for clip in self.clips(&[*clip])? {
                self.record_thumbnails(&[(&clip, *thumbnail, reason.clone())], |_| Ok(()))?;
            }
        }
        Ok(())
    }

    #[deprecated = "use `record_readings`"]
    pub fn record(&self, findings: &[Finding]) -> Result<()> {
        self.record_readings(&Vec::from_iter(findings.iter().cloned().map(Into::into)))
    }

    #[deprecated = "use `reserve_output`"]
    pub fn reserve_proxy(&self, clip: ClipId, preset: &str, path: &Path) -> Result<bool> {
        let insert = format!(
            "INSERT INTO proxies (path_key, path, clip_id, preset, state) SELECT ?1, ?2, ?3, ?4, {MISSING}
             WHERE NOT EXISTS (SELECT 1 FROM proxies WHERE path_key = ?1 AND clip_id != ?3)
             ON CONFLICT DO UPDATE SET path = ?2"
        );
        let values = (&paths::key_of(path), &paths::to_bytes(path), clip, preset);
        self.write(|write| Ok(write.sql.execute(&insert, values)? == 1))
    }

    #[deprecated = "use `proxies_at`"]
    pub fn has_reserved(&self, clip: ClipId, path: &Path) -> Result<bool> {
        Ok(self.proxies_at(&[path.into()])?.concat().iter().any(|proxy| proxy.clip == clip))
    }

    #[deprecated = "use `record_proxy`"]
    pub fn finish_proxy(
        &self,
        clip: ClipId,
        preset: &str,
        lut: Option<LutId>,
        path: &Path,
    ) -> Result<()> {
        let without_text = preset.strip_suffix(" burnt-in");
        let rest = without_text.unwrap_or(preset);
        let sized = rest.split_once(" 1/").and_then(|(name, by)| Some((name, by.parse().ok()?)));
        let (name, divisor) = sized.map_or((rest, None), |(name, by)| (name, Some::<u32>(by)));
        let replace = format!(
            "REPLACE INTO proxies (path_key, path, clip_id, preset, divisor, has_burn_in, lut_id, shows, state)
             SELECT path_key, path, clip_id, ?, ?, ?, ?, fingerprint, {PRESENT}
             FROM proxies JOIN clips ON clips.id = clip_id WHERE path_key = ? AND clip_id = ?"
        );
        let values = (name, divisor, without_text.is_some(), lut, &paths::key_of(path), clip);
        self.write(|write| {
            write.sql.execute(&replace, values).map_err(Into::into).and(write.touch(clip))
        })
    }
}

#[allow(missing_docs)]
impl Index {
    #[deprecated = "use `clips_by_source`"]
    pub fn files_in(&self, source: SourceId) -> (usize, bool) {
        self.clips_by_source().remove(&source).unwrap_or_default()
    }

    #[deprecated = "use `subfolders`"]
    pub fn folders_in(&self, path: &str) -> (usize, Vec<FolderCount>) {
        let query = format!("in:\"{}\"", path.replace('"', "\"\"")).parse().unwrap_or_default();
        (self.search(&query, Sort::default(), 0, 0).total, self.subfolders(path, None))
    }
}
