//! A scan as a job in the queue.
//!
//! Unlike other kinds it reads and writes the catalog as it runs, so that clips appear at once and
//! its memory does not grow with their number. It therefore never leaves this machine.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rushes_catalog::jobs::{BatchRequest, Ending, JobId, JobKind, Stage, Stop};
use rushes_runtime::{heartbeat, lock};
use rushes_worker::JobControl;
use serde::{Deserialize, Serialize};

use super::request::{ScanProgress, ScanRequest};
use crate::analysis::queue_automatic_analyses;
use crate::error::{Notice, Notify, Result};
use crate::jobs::{ActiveJob, JobHandler, options_of};
use crate::library::{FoundClip, Library};
use crate::proxies::queue_automatic_proxies;

const SCANS_AT_ONCE: usize = 4;
const MOST_MESSAGES: usize = 20;
/// How long watching leaves alone what a person has cancelled the scan of.
const CANCEL_RESPECTED_FOR: Duration = Duration::from_secs(600);

/// A scan's options, as libraries store them.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct ScanOptions {
    settle: Option<Duration>,
}

/// With `settle`, it is one that nobody asked for, and takes files that stay the same so long.
pub(crate) async fn queue_scan(
    library: &Library,
    paths: Vec<PathBuf>,
    settle: Option<Duration>,
) -> Result<JobId> {
    let options = serde_json::json!(ScanOptions { settle }).to_string();
    let mut request = BatchRequest::new(JobKind::Scan, options);
    request.inputs = paths;
    library.change_jobs(move |catalog| catalog.queue_job(&request, settle.is_none())).await
}

/// Whether it is a scan that watching started.
pub(crate) fn is_automatic(request: &BatchRequest) -> bool {
    request.kind == JobKind::Scan
        && options_of(request).is_ok_and(|it: ScanOptions| it.settle.is_some())
}

#[derive(Default)]
pub(crate) struct ScanHandler {
    last_cancelled: Mutex<Option<CancelledScan>>,
}

struct CancelledScan {
    paths: Vec<PathBuf>,
    at: Instant,
}

impl CancelledScan {
    fn forbids(&self, request: &ScanRequest) -> bool {
        let would_repeat = |path: &PathBuf| {
            self.paths.is_empty() || self.paths.iter().any(|it| it.starts_with(path))
        };
        request.settle.is_some()
            && self.at.elapsed() < CANCEL_RESPECTED_FOR
            && request.paths.iter().any(would_repeat)
    }
}

pub(crate) struct ScanOutput {
    /// Warnings are not kept, as a damaged file shows as such in the library.
    failures: Vec<String>,
    /// The folders of files that were still growing.
    unsettled: Vec<PathBuf>,
}

impl JobHandler for ScanHandler {
    const KIND: JobKind = JobKind::Scan;
    const OBEYS_PAUSE: bool = false;

    type Prepared = ScanRequest;
    type Output = ScanOutput;

    fn most_at_once(_: &Library) -> usize {
        SCANS_AT_ONCE
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, ScanRequest>> {
        let ScanOptions { settle } = options_of(&job.queued.request)?;
        let paths = job.queued.request.inputs.clone();
        let request = ScanRequest { paths, settle, is_unattended: true, ..ScanRequest::default() };
        Ok(match lock(&self.last_cancelled).as_ref().is_some_and(|it| it.forbids(&request)) {
            true => ControlFlow::Break(Ending::Forgotten),
            false => ControlFlow::Continue(request),
        })
    }

    async fn run(&self, job: &ActiveJob, request: &ScanRequest) -> Result<Option<ScanOutput>> {
        let (progress, failures) = (ScanProgress::default(), Mutex::new(Vec::new()));
        let notify = |notice| {
            if let (Notice::Failure(error), failures) = (notice, &mut *lock(&failures))
                && failures.len() < MOST_MESSAGES
            {
                failures.push(error.to_string());
            }
        };
        let scan = job.library.scan(request, &progress, &notify, &job.cancel);
        heartbeat(scan, || publish(&progress, &job.control)).await?;
        if job.stop.get() == Some(&Stop::Cancel) {
            let cancelled = CancelledScan { paths: request.paths.clone(), at: Instant::now() };
            *lock(&self.last_cancelled) = Some(cancelled);
        }
        let failures = std::mem::take(&mut *lock(&failures));
        let unsettled = Vec::from_iter(std::mem::take(&mut *lock(&progress.unsettled)));
        Ok((!job.cancel.is_cancelled()).then_some(ScanOutput { failures, unsettled }))
    }

    /// Comes back for files that were still growing, and queues the work that sources ask for.
    async fn commit(
        &self,
        job: &ActiveJob,
        request: &ScanRequest,
        output: ScanOutput,
    ) -> Result<Ending> {
        if !output.unsettled.is_empty() {
            queue_scan(&job.library, output.unsettled, request.settle).await?;
        }
        queue_automatic_proxies(&job.library, &request.paths).await?;
        queue_automatic_analyses(&job.library, &request.paths).await?;
        Ok(match output.failures.is_empty() {
            true if request.settle.is_some() => Ending::Forgotten,
            true => Ending::At(Stage::Done, Vec::new()),
            false => Ending::At(Stage::Failed, output.failures),
        })
    }
}

/// Scans as one step of another kind of job.
pub(crate) async fn scan_as_job(
    job: &ActiveJob,
    request: &ScanRequest,
    notify: Notify<'_>,
) -> Result<Vec<FoundClip>> {
    let (request, progress) =
        (ScanRequest { is_unattended: true, ..request.clone() }, ScanProgress::default());
    let scan = Box::pin(job.library.scan(&request, &progress, notify, &job.cancel));
    heartbeat(scan, || publish(&progress, &job.control)).await
}

fn publish(progress: &ScanProgress, control: &JobControl) {
    let (files, thumbnails) = (progress.files.snapshot(), progress.thumbnails.snapshot());
    let share = |done: u64, all: u64| Some(done as f64 / all.max(1) as f64);
    let comparisons = progress.comparisons.snapshot();
    if comparisons.done < comparisons.found {
        control.report("comparisons", comparisons.done, share(comparisons.done, comparisons.found));
    } else if thumbnails.found > 0 {
        control.report("thumbnails", thumbnails.done, share(thumbnails.done, thumbnails.found));
    } else if files.discovery_complete {
        control.report("files", files.done, share(files.done, files.found));
    } else {
        control.report("files", files.found, None);
    }
}
