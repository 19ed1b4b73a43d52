//! A clip's analysis as a job in the queue. It stores as it runs, so that one which is stopped, or
//! whose process is killed, goes on from its last stretch.

use std::ops::ControlFlow;
use std::path::PathBuf;

use rushes_catalog::jobs::{Ending, JobKind, Stage};
use rushes_catalog::{AnalysisKind, Catalog, Clip, Stretch};
use rushes_worker::ErrorKind;
use rushes_worker::jobs::analysis::IdleModels;
use tokio::sync::mpsc;

use super::request::AnalysisRequest;
use super::stretches::{Analysed, Pass};
use crate::error::{Error, Result};
use crate::farm::Round;
use crate::jobs::{ActiveJob, JobHandler, Verdict, ending_after_failure, options_of};
use crate::library::{Library, check_readable, first_reachable, sound_input};

/// How one clip of a batch turned out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnalysisOutcome {
    /// The clip's file.
    pub source: PathBuf,
    /// What was found, or why it is not all analysed.
    pub result: Result<Analysed>,
}

#[derive(Default)]
pub(crate) struct AnalysisHandler {
    /// Set if a command is waiting to print each result.
    outcomes: Option<mpsc::Sender<AnalysisOutcome>>,
    idle_models: IdleModels,
}

pub(crate) struct PreparedAnalysis {
    clip: Clip,
    /// Each kind that has anything left, with its model.
    due: Vec<(AnalysisKind, String, Vec<Stretch>)>,
    warning: Option<String>,
}

impl AnalysisHandler {
    pub(crate) fn reporting_to(outcomes: mpsc::Sender<AnalysisOutcome>) -> Self {
        Self { outcomes: Some(outcomes), ..Self::default() }
    }

    async fn report(&self, source: PathBuf, result: Result<Analysed>) {
        if let Some(outcomes) = &self.outcomes {
            let _ = outcomes.send(AnalysisOutcome { source, result }).await;
        }
    }
}

impl JobHandler for AnalysisHandler {
    const KIND: JobKind = JobKind::Analysis;
    const OBEYS_PAUSE: bool = true;
    const CAN_TRAVEL: bool = true;

    type Prepared = PreparedAnalysis;
    type Output = Analysed;

    fn most_at_once(library: &Library) -> usize {
        library.worker().threads()
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, PreparedAnalysis>> {
        let (library, clip, mut due) = (&job.library, job.clip().await?, Vec::new());
        check_readable(&clip)?;
        let request: AnalysisRequest = options_of(&job.queued.request)?;
        let absence = clip.sound.as_deref().and_then(|sound| sound_input(sound).err());
        for (kind, model) in request.models(library).await? {
            // No model has an empty id, so that has everything left to do.
            let (id, done_by) =
                (clip.id, if request.force { String::new() } else { model.clone() });
            // With its synced sound away, its own is worth hearing only once.
            let hears_own = kind == AnalysisKind::Speech && absence.is_some() && !request.force;
            let gaps = library
                .with_catalog(move |it: &Catalog| match hears_own {
                    true => it.never_analysed(id, kind),
                    false => it.unanalysed(id, kind, &done_by),
                })
                .await?;
            due.extend((!gaps.is_empty()).then_some((kind, model, gaps)));
        }
        let warning = (absence.filter(|_| request.only != Some(AnalysisKind::Pictures)))
            .map(|error| format!("its synced sound was not listened to: {error}"));
        Ok(ControlFlow::Continue(PreparedAnalysis { clip, due, warning }))
    }

    async fn ask_farm(
        &self,
        job: &ActiveJob,
        prepared: &PreparedAnalysis,
        round: &mut Round<'_>,
    ) -> Result<()> {
        let (PreparedAnalysis { clip, due, .. }, idle_models) = (prepared, &self.idle_models);
        for (kind, model, gaps) in due {
            for &gap in gaps {
                round.ask(Pass { job, clip, kind: *kind, model, idle_models }.errand(gap)?).await?;
            }
        }
        Ok(())
    }

    /// A clip whose sound cannot be decoded still has its pictures analysed, and the other way round.
    async fn run(&self, job: &ActiveJob, prepared: &PreparedAnalysis) -> Result<Option<Analysed>> {
        let (PreparedAnalysis { clip, due, warning }, idle_models) = (prepared, &self.idle_models);
        let (mut found, mut failure) = (Analysed::default(), None);
        found.warnings.extend(warning.clone());
        for (at, (kind, model, gaps)) in due.iter().enumerate() {
            let share = |passes: usize| passes as f64 / due.len() as f64;
            job.control.start_step(0, share(at)..share(at + 1));
            match (Pass { job, clip, kind: *kind, model, idle_models }).run(gaps, &mut found).await
            {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(error) if matches!(error.kind(), ErrorKind::Library | ErrorKind::Setup) => {
                    return Err(error);
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(Some(found)), Err)
    }

    async fn commit(
        &self,
        _job: &ActiveJob,
        PreparedAnalysis { clip, .. }: &PreparedAnalysis,
        found: Analysed,
    ) -> Result<Ending> {
        let warnings = found.warnings.clone();
        self.report(clip.location().path(), Ok(found)).await;
        Ok(Ending::At(Stage::Done, warnings))
    }

    async fn has_its_drives(&self, job: &ActiveJob) -> Result<bool> {
        Ok(first_reachable(&job.clip().await?).is_ok())
    }

    async fn on_error(
        &self,
        job: &ActiveJob,
        prepared: Option<&PreparedAnalysis>,
        error: Error,
    ) -> Verdict {
        let (library, clip) = (&job.library, job.clip().await.ok());
        let tried = prepared.map(|it| &it.clip).or(clip.as_ref());
        let source = tried.map(|it| it.location().path()).unwrap_or_default();
        let error = error.at(&source);
        library.log(|| tracing::error!("not analysed: {error}"));
        // All that it writes is in the library.
        if error.details.is_disk_full {
            return Verdict::Blocked { error, folder: library.folder.to_path_buf() };
        }
        let ending = ending_after_failure(library, tried.zip(clip.as_ref()), &error).await;
        if !matches!(ending, Ending::At(Stage::Waiting, _)) {
            self.report(source, Err(error)).await;
        }
        Verdict::End(ending)
    }
}
