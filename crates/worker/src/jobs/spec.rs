//! A job of any kind, and running it.

use serde::{Deserialize, Serialize};

use super::analysis::{self, AnalysisOutput, AnalysisSpec};
use super::proxy::{self, ProxyOutput, ProxySpec};
use super::render::{self, RenderOutput, RenderSpec};
use super::sync::{self, SyncOutput, SyncSpec};
use super::thumbnails::{self, ThumbnailOutput, ThumbnailSpec};
use super::trim::{self, TrimSpec, Trimmed};
use crate::control::JobControl;
use crate::error::{Error, Result, catch_panic};
use crate::worker::Worker;

/// Rises when a spec gains something that an older worker must not ignore.
pub(super) const SPEC_VERSION: u32 = 4;

/// All that is needed to do one job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobSpec {
    version: u32,
    /// What to do.
    pub work: Work,
}

/// The kinds of job.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Work {
    /// One proxy.
    Proxy(Box<ProxySpec>),
    /// The thumbnails of a few clips.
    Thumbnails(Vec<ThumbnailSpec>),
    /// One movie of some excerpts.
    Render(Box<RenderSpec>),
    /// A file for each of some excerpts.
    Trim(Box<TrimSpec>),
    /// What is said or seen in a stretch of one clip.
    Analysis(Box<AnalysisSpec>),
    /// Where some pictures lie in some sounds.
    Sync(Box<SyncSpec>),
}

/// What a job gave, by its kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JobOutput {
    /// The proxy is in place.
    Proxy(ProxyOutput),
    /// One for each clip, in the order asked.
    Thumbnails(Vec<ThumbnailOutput>),
    /// The movie is in place.
    Render(RenderOutput),
    /// One for each excerpt, in the order asked.
    Trim(Vec<Result<Trimmed>>),
    /// What is in the stretch, and where it ends.
    Analysis(AnalysisOutput),
    /// What each picture's own sound matches.
    Sync(SyncOutput),
}

impl From<Work> for JobSpec {
    fn from(work: Work) -> Self {
        Self { version: SPEC_VERSION, work }
    }
}

impl JobSpec {
    /// Does the job, within the worker's budgets. Doing it twice does no harm.
    pub async fn run(&self, worker: &Worker, control: &JobControl) -> Result<JobOutput> {
        if self.version > SPEC_VERSION {
            return Err(Error::request("a newer Rushes queued it", "Use that one"));
        }
        let run = async {
            Ok(match &self.work {
                Work::Proxy(spec) => JobOutput::Proxy(proxy::run(worker, spec, control).await?),
                Work::Render(spec) => JobOutput::Render(render::run(worker, spec, control).await?),
                Work::Trim(spec) => JobOutput::Trim(trim::run(worker, spec, control).await?),
                Work::Analysis(spec) => {
                    JobOutput::Analysis(analysis::run(worker, spec, control).await?)
                }
                Work::Sync(spec) => JobOutput::Sync(sync::run(worker, spec, control).await?),
                Work::Thumbnails(specs) => {
                    JobOutput::Thumbnails(thumbnails::run(worker, specs, control.priority).await)
                }
            })
        };
        catch_panic(run).await
    }
}
