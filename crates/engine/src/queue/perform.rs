//! Performing one job, and deciding what becomes of it.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rushes_catalog::jobs::{Ending, Job, Stage};
use rushes_catalog::{Catalog, ClipId, Status};
use rushes_runtime::lock;

use super::worker::{Run, Shift};
use super::{Queue, order};
use crate::error::{FREE_SPACE, Result};
use crate::sources::ProxySetting;
use crate::{Error, ErrorKind, FoundClip, Notice, ProxyOutcome, ScanRequest, drives};

const MOST_MESSAGES: usize = 20;

/// A job that is stopped goes back in the queue. If a person stopped it, the catalog knows.
const STOPPED: Ending = Ending::At(Stage::Waiting, Vec::new());

/// The last scan that was stopped. Watching must not start it again under the person's hands.
pub(super) struct StoppedScan {
    paths: Vec<PathBuf>,
    at: Instant,
}

impl StoppedScan {
    fn forbids(&self, request: &ScanRequest) -> bool {
        const RESPECTED_FOR: Duration = Duration::from_secs(600);
        let would_repeat = |path: &PathBuf| {
            self.paths.is_empty() || self.paths.iter().any(|it| it.starts_with(path))
        };
        request.settle.is_some()
            && self.at.elapsed() < RESPECTED_FOR
            && request.paths.iter().any(would_repeat)
    }
}

impl Queue {
    /// Only failures are kept, as a damaged file shows as such in the library.
    pub(super) async fn scan(&self, job: &Job, run: &Run) -> Ending {
        let (request, failures) = (order::scan_request(&job.order), Mutex::new(Vec::new()));
        if lock(&self.stopped_scan).as_ref().is_some_and(|it| it.forbids(&request)) {
            return Ending::Forgotten;
        }
        let notify = |notice| {
            if let (Notice::Failure(error), failures) = (notice, &mut *lock(&failures))
                && failures.len() < MOST_MESSAGES
            {
                failures.push(error.to_string());
            }
        };
        let scan = async {
            self.library.scan(&request, &run.scan, &notify, &run.cancel).await?;
            self.follow_up(&request, run).await
        };
        let outcome = scan.await;
        let mut failures = std::mem::take(&mut *lock(&failures));
        failures.splice(..0, outcome.err().map(|error| error.to_string()));
        match (run.cancel.is_cancelled(), failures.is_empty()) {
            (true, _) => {
                *lock(&self.stopped_scan) =
                    Some(StoppedScan { paths: request.paths, at: Instant::now() });
                STOPPED
            }
            (_, true) if request.settle.is_some() => Ending::Forgotten,
            (_, true) => Ending::At(Stage::Done, failures),
            (_, false) => Ending::At(Stage::Failed, failures),
        }
    }

    /// Comes back for files that were still growing, and queues the proxies that sources ask for.
    async fn follow_up(&self, request: &ScanRequest, run: &Run) -> Result<()> {
        if run.cancel.is_cancelled() {
            return Ok(());
        }
        let unsettled = std::mem::take(&mut *lock(&run.scan.unsettled));
        if !unsettled.is_empty() {
            self.add_scan_after(unsettled.into_iter().collect(), request.settle).await?;
        }
        let all = self.library.with_catalog(Catalog::sources).await?;
        for source in all.iter().filter(|source| source.online) {
            let is_near =
                |path: &PathBuf| path.starts_with(&source.root) || source.root.starts_with(path);
            // A card that is mounted inside a source is a source too, and takes after that one.
            let mut outward =
                all.iter().rev().filter(|it| it.online && it.covers(&source.root, true));
            if let Some(setting) = outward.find_map(ProxySetting::of)
                && (request.paths.is_empty() || request.paths.iter().any(is_near))
            {
                let (source, order, webhook) =
                    (source.clone(), order::for_setting(setting), self.webhook());
                self.steer(move |it| it.add_due_proxy_jobs(&source, &order, webhook.as_deref()))
                    .await?;
            }
        }
        Ok(())
    }

    pub(super) async fn proxy(
        &self,
        job: &Job,
        run: &Run,
        jobs_left: usize,
        shift: &Shift<'_>,
    ) -> Ending {
        let attempt = async {
            let (outcome, stage) = self.try_proxy(job, run, jobs_left).await;
            match &outcome.result {
                Ok(made) if made.existed => {}
                Ok(made) => self.library.journal(format_args!("made {}", made.path.display())),
                Err(error) => self.library.journal(format_args!("no proxy: {error}")),
            }
            let messages = match &outcome.result {
                Ok(made) => made.warnings.clone(),
                Err(_) if stage == Stage::Waiting => return STOPPED,
                Err(error) => vec![error.reason().into()],
            };
            (shift.report)(outcome);
            Ending::At(stage, messages)
        };
        run.cancel.run_until_cancelled(attempt).await.unwrap_or(STOPPED)
    }

    async fn try_proxy(&self, job: &Job, run: &Run, jobs_left: usize) -> (ProxyOutcome, Stage) {
        let (library, id) = (&self.library, job.clip.unwrap_or_default());
        let found = FoundClip { under: job.under.as_deref().map(Into::into), ..id.into() };
        let refuse = async |error| {
            let source =
                library.clip(id).await.map(|clip| clip.location().path()).unwrap_or_default();
            ProxyOutcome { result: Err(Error::at(error, &source)), source }
        };
        let request = match (order::proxy_request(&job.order), order::absent_drive(&job.order)) {
            (Ok(request), None) => request,
            (Err(error), _) => return (refuse(error).await, Stage::Failed),
            (_, Some(drive)) => {
                let reason = format!("its proxy's drive is away. Connect {}", drive.display());
                return (refuse(Error::new(ErrorKind::Unavailable, reason)).await, Stage::Held);
            }
        };
        let outcome = library.make_proxy(&found, &request, jobs_left, &run.proxy).await;
        let Err(error) = &outcome.result else { return (outcome, Stage::Done) };
        let elsewhere =
            if request.beside { outcome.source.parent() } else { request.out.as_deref() };
        let folder = elsewhere.unwrap_or(&library.folder);
        let stage = match error.kind() {
            ErrorKind::Request | ErrorKind::Setup => Stage::Failed,
            _ if order::absent_drive(&job.order).is_some() => Stage::Waiting,
            _ => match self.obstacle_at(folder, error, request.beside).await {
                Some(obstacle) => {
                    self.stop_for_room(obstacle, folder.into()).await;
                    Stage::Waiting
                }
                None => {
                    self.stage_after_failure(id, &outcome.source).await.unwrap_or(Stage::Failed)
                }
            },
        };
        (outcome, stage)
    }

    /// What would fail every job that writes in a folder. A source's own drive is checked as such.
    async fn obstacle_at(&self, folder: &Path, failure: &Error, is_source: bool) -> Option<Error> {
        let (drive, path, name) =
            (self.library.engine.drive_of(folder), folder.to_owned(), folder.display());
        let reason = match failure.kind() {
            ErrorKind::Library => return failure.is_disk_full().then(|| failure.clone()),
            _ if failure.is_disk_full() => {
                format!("the disk that holds {name} is full. {FREE_SPACE}")
            }
            _ if is_source || drive.run(move || drives::is_answering(&path)).await == Ok(true) => {
                return None;
            }
            _ => format!(
                "the drive that holds {name} has stopped answering. Check it, or its network"
            ),
        };
        Some(Error::new(ErrorKind::Output, reason))
    }

    /// FFmpeg says much the same of a drive that is pulled out as of a damaged file.
    async fn stage_after_failure(&self, id: ClipId, tried: &Path) -> Result<Stage> {
        let clip = self.library.clip(id).await?;
        if clip.error.is_some() {
            return Ok(Stage::Failed);
        }
        if clip.location().status == Status::Offline {
            return Ok(Stage::Held);
        }
        let copy = clip.locations.iter().find(|it| it.path() == tried).unwrap_or(clip.location());
        // Another copy may serve. If none does, the next try holds the job.
        let has_left = self.library.recheck_source(copy.source.id).await?.is_some();
        Ok(if has_left && copy.status != Status::Missing { Stage::Waiting } else { Stage::Failed })
    }
}
