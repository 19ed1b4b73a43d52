//! What can be asked of a batch of analyses, and which clips need one.

use rushes_catalog::jobs::{Added, BatchRequest, JobKind};
use rushes_catalog::{AnalysisKind, Catalog};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::library::{FoundClip, Library};
use crate::models::model_for;

const CLIPS_AT_ONCE: usize = 1024;

/// What to analyse clips for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AnalysisRequest {
    /// Without one, both.
    pub only: Option<AnalysisKind>,
    /// Goes through what has been analysed too. The old results stay until the new replace them.
    pub force: bool,
    /// Whether they go before those that are not.
    #[serde(skip)]
    pub urgent: bool,
}

/// What became of a request for analyses.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AddedAnalyses {
    /// The jobs that were added, one for each clip.
    pub jobs: usize,
    /// The other clips: they have been analysed, or are in the queue already.
    pub existing: usize,
}

/// The id of the installed model for each kind that is wanted.
pub(super) type Models = Vec<(AnalysisKind, String)>;

impl AnalysisRequest {
    /// As the queue keeps it.
    pub(super) fn into_batch(self) -> BatchRequest {
        let mut batch = BatchRequest::new(JobKind::Analysis, serde_json::json!(self).to_string());
        batch.is_urgent = self.urgent;
        batch
    }

    /// An error if one is lacking.
    pub(super) async fn models(self, library: &Library) -> Result<Models> {
        let mut models = Models::new();
        for kind in [AnalysisKind::Speech, AnalysisKind::Pictures] {
            if self.only.is_none_or(|only| only == kind) {
                models.push((kind, library.worker().models().id(model_for(kind)).await?));
            }
        }
        Ok(models)
    }
}

impl Library {
    /// An error, with its remedy, unless the models that a request needs are installed.
    pub async fn check_models_for(&self, request: AnalysisRequest) -> Result<()> {
        request.models(self).await.map(drop)
    }
}

/// Adds a job for each clip that has something left to analyse, and for each that is unreadable, so
/// that this is reported. With an owner, they are kept for that process.
pub(crate) async fn queue_analyses(
    library: &Library,
    clips: &[FoundClip],
    request: AnalysisRequest,
    owner: Option<String>,
) -> Result<(Added, AddedAnalyses)> {
    let (models, webhook) = (request.models(library).await?, library.settings().webhook_url());
    let (mut due, mut known) = (Vec::new(), 0);
    for some in clips.chunks(CLIPS_AT_ONCE) {
        let (some, models) = (some.to_vec(), models.clone());
        let look = move |catalog: &Catalog| {
            let clips = catalog.clips(&Vec::from_iter(some.iter().map(|it| it.id)))?;
            let (mut some, mut due) = (some.into_iter(), Vec::new());
            for clip in &clips {
                let found = some.find(|it| it.id == clip.id);
                let has_nothing =
                    clip.is_sound_file() && request.only == Some(AnalysisKind::Pictures);
                if (request.force || clip.error.is_some()) && !has_nothing
                    || catalog.is_analysis_due(clip.id, &models)?
                {
                    due.extend(found.map(|it| (it.id, it.copy)));
                }
            }
            Ok((due, clips.len()))
        };
        let (mut more, count) = library.with_catalog(look).await?;
        due.append(&mut more);
        known += count;
    }
    let add = move |catalog: &Catalog| {
        catalog.queue_clip_jobs(&request.into_batch(), webhook.as_deref(), owner.as_deref(), due)
    };
    let added = library.change_jobs(add).await?;
    Ok((added, AddedAnalyses { jobs: added.jobs, existing: known - added.jobs }))
}
