//! What the queue asks of each kind of job.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use rushes_catalog::jobs::{BatchRequest, Ending, JobKind, QueuedJob, Stage, Stop};
use rushes_catalog::{Clip, ClipId};
use rushes_runtime::CancellationToken;
use rushes_worker::jobs::{JobOutput, JobSpec};
use rushes_worker::storage::fingerprint;
use rushes_worker::{ErrorKind, JobControl};
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::farm::{Done, Farm, Round, done_by_farm};
use crate::library::Library;

/// The job starts again: at once, or if it was stopped, from the queue. If a person did that, the
/// catalog knows.
pub(crate) const START_AGAIN: Ending = Ending::At(Stage::Waiting, Vec::new());

/// Tells this build from others. Builds between releases share a version, so its file counts too.
pub(crate) static BUILD: LazyLock<String> = LazyLock::new(|| {
    let file = std::env::current_exe().and_then(|it| fingerprint::stamp_of(&it));
    let (size_bytes, modified_ns) = file.map_or((0, 0), |it| (it.size_bytes, it.modified_ns));
    format!("{} {size_bytes} {modified_ns}", env!("CARGO_PKG_VERSION"))
});

/// One kind of job, in three steps. The queue runs each job as a task of its own.
pub(crate) trait JobHandler: Send + Sync + 'static {
    const KIND: JobKind;
    /// Whether it waits while the queue is paused.
    const OBEYS_PAUSE: bool;
    /// Whether a farm can [do it](Self::ask_farm).
    const CAN_TRAVEL: bool = false;

    type Prepared: Send + Sync;
    type Output: Send;

    /// How many one process takes at a time. The budget decides when each starts.
    fn most_at_once(library: &Library) -> usize;

    /// Reads from the catalog all that the job needs, or ends it. It may be dropped.
    fn prepare(
        &self,
        job: &ActiveJob,
    ) -> impl Future<Output = Result<ControlFlow<Ending, Self::Prepared>>> + Send;

    /// Asks a farm for each piece of the work that is still to be done. It may be dropped.
    fn ask_farm(
        &self,
        _job: &ActiveJob,
        _prepared: &Self::Prepared,
        _round: &mut Round<'_>,
    ) -> impl Future<Output = Result<()>> + Send {
        std::future::ready(Ok(()))
    }

    /// Does the work that no farm has done, or gives `None` soon after the job is stopped.
    fn run(
        &self,
        job: &ActiveJob,
        prepared: &Self::Prepared,
    ) -> impl Future<Output = Result<Option<Self::Output>>> + Send;

    /// Records the output. It is safe to repeat, and stopping the job does not interrupt it.
    fn commit(
        &self,
        job: &ActiveJob,
        prepared: &Self::Prepared,
        output: Self::Output,
    ) -> impl Future<Output = Result<Ending>> + Send;

    /// Whether a job that has begun to wait for a drive could run after all.
    fn has_its_drives(&self, _job: &ActiveJob) -> impl Future<Output = Result<bool>> + Send {
        std::future::ready(Ok(false))
    }

    /// Decides what becomes of a job after an error in any step.
    fn on_error(
        &self,
        _job: &ActiveJob,
        _prepared: Option<&Self::Prepared>,
        error: Error,
    ) -> impl Future<Output = Verdict> + Send {
        std::future::ready(Verdict::End(failure(&error, error.to_string())))
    }
}

/// What an error means for the queue.
pub(crate) enum Verdict {
    End(Ending),
    /// Every job that writes in this folder would fail too, so the job waits and the queue pauses.
    Blocked {
        error: Error,
        folder: PathBuf,
    },
}

/// A job that this process is running.
pub(crate) struct ActiveJob {
    pub(crate) library: Library,
    pub(crate) queued: QueuedJob,
    pub(crate) control: JobControl,
    pub(crate) cancel: CancellationToken,
    /// Why it was cancelled, unless that is because the process is ending.
    pub(crate) stop: OnceLock<Stop>,
    /// Set if there is one, and the job is of a kind that it can do.
    pub(crate) farm: Option<Arc<Farm>>,
}

impl ActiveJob {
    /// For a kind that has a job for each clip.
    pub(crate) fn clip_id(&self) -> ClipId {
        self.queued.clip.unwrap_or_default()
    }

    /// That clip, with the copy that the job is about first.
    pub(crate) async fn clip(&self) -> Result<Clip> {
        Ok(self.library.clip(self.clip_id()).await?.seen_as(&self.queued.copy))
    }

    /// What a farm has done for one of its [purposes](crate::farm::Errand::purpose).
    pub(crate) async fn done_by_farm(&self, purpose: &str) -> Result<Option<Done>> {
        match self.farm {
            Some(_) => done_by_farm(&self.library, self.queued.id, purpose).await,
            None => Ok(None),
        }
    }

    /// Has the worker do a job, or gives `None` once this one is stopped.
    pub(crate) async fn run_spec(&self, spec: &JobSpec) -> Result<Option<JobOutput>> {
        let run = spec.run(self.library.worker(), &self.control);
        Ok(self.cancel.run_until_cancelled(run).await.transpose()?)
    }
}

/// A job fails for good, unless the fault was ours and another build may not have it.
pub(crate) fn failure(error: &Error, message: String) -> Ending {
    match error.kind() {
        ErrorKind::Internal => Ending::Fault { build: BUILD.clone(), messages: vec![message] },
        _ => Ending::At(Stage::Failed, vec![message]),
    }
}

/// For an output that is not of its spec's kind.
pub(crate) fn wrong_output() -> Error {
    rushes_worker::Error::internal("a job gave another kind's output").into()
}

pub(crate) fn options_of<T: DeserializeOwned>(request: &BatchRequest) -> Result<T> {
    let options = serde_json::from_str(&request.options);
    options.map_err(|_| Error::request("a newer Rushes queued it", "Use that one"))
}
