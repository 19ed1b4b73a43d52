//! Going through what is left of a clip a stretch at a time, and storing each as it is done.

use rushes_catalog::jobs::{JobKind, Stage};
use rushes_catalog::{
    AnalysisKind, Catalog, Clip, Location, SeenMoment, SoundPair, Stretch, TakeTime, Word,
};
use rushes_worker::jobs::analysis::{
    AnalysisOutput, AnalysisSpec, Findings, IdleModels, Moment, Place, SpokenWord,
};
use rushes_worker::jobs::{JobOutput, JobSpec, SoundInput, Work};
use serde_json::json;

use crate::error::Result;
use crate::farm::{Done, Errand, stored_stretch};
use crate::jobs::{ActiveJob, wrong_output};
use crate::library::{first_reachable, is_fault_of_copy, job_input, sound_input};
use crate::models::model_for;

const MOST_WARNINGS: usize = 8;

/// One model's way through one clip.
pub(super) struct Pass<'a> {
    pub(super) job: &'a ActiveJob,
    pub(super) clip: &'a Clip,
    pub(super) kind: AnalysisKind,
    pub(super) model: &'a str,
    pub(super) idle_models: &'a IdleModels,
}

/// What one run of a job has found in a clip.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Analysed {
    /// The words that were heard.
    pub words: usize,
    /// The moments that were seen.
    pub moments: usize,
    /// What to know of it, such as speech in a language that the model lacks.
    pub warnings: Vec<String>,
    /// The farm's machine that analysed it, or the first of them.
    pub worker: Option<String>,
}

impl Analysed {
    fn count(&mut self, AnalysisOutput { findings, warnings, .. }: &AnalysisOutput) {
        let mut warnings = warnings.clone();
        match findings {
            Findings::Pictures(moments) => self.moments += moments.len(),
            Findings::Speech { words, foreign } => {
                self.words += words.len();
                warnings.extend(foreign.iter().map(|language| {
                    format!(
                        "it has speech in {language}, which the model lacks, so that is not \
                         transcribed. Put subtitles beside it to search them"
                    )
                }));
            }
        }
        warnings.retain(|warning| !self.warnings.contains(warning));
        self.warnings
            .extend(warnings.into_iter().take(MOST_WARNINGS.saturating_sub(self.warnings.len())));
    }
}

impl Pass<'_> {
    /// Returns false if the job was stopped, or if its clip has changed meanwhile.
    pub(super) async fn run(&self, gaps: &[Stretch], found: &mut Analysed) -> Result<bool> {
        for &Stretch { mut start, end } in gaps {
            let done = self.job.done_by_farm(&self.purpose(end)).await?;
            loop {
                let output = match self.found_by_farm(done.as_ref(), start).await {
                    Some((output, worker)) => {
                        found.worker.get_or_insert_with(|| worker.into());
                        Some(output)
                    }
                    None => self.analyse(Stretch { start, end }).await?,
                };
                let Some(output) = output else { return Ok(false) };
                found.count(&output);
                let next = output.next.map(|Place { frame, time_us }| TakeTime { frame, time_us });
                if !self.store(Stretch { start, end: next.or(end) }, output.findings).await? {
                    return Ok(false);
                }
                let Some(next) = next else { break };
                start = next;
            }
        }
        Ok(true)
    }

    /// All of a gap, as a farm is asked for it.
    pub(super) fn errand(&self, gap: Stretch) -> Result<Errand> {
        first_reachable(self.clip)?;
        let specs = self.specs_by_copy(gap).map(|(_, spec)| spec).collect();
        Ok(Errand { purpose: self.purpose(gap.end), specs, output: None })
    }

    /// A gap is known by its end, as its start moves on with each stretch that is stored.
    fn purpose(&self, end: Option<TakeTime>) -> String {
        json!([self.kind, self.stored_model(), self.clip.content(), end.map(place)]).to_string()
    }

    /// The stretch from `start` on, and who analysed it.
    async fn found_by_farm<'a>(
        &self,
        done: Option<&'a Done>,
        start: TakeTime,
    ) -> Option<(AnalysisOutput, &'a str)> {
        let (farm, done) = self.job.farm.as_ref().zip(done)?;
        let stored = Box::pin(stored_stretch(farm, done, model_for(self.kind), place(start)));
        Some((self.job.cancel.run_until_cancelled(stored).await??, &done.worker))
    }

    /// What its results record as their maker.
    fn stored_model(&self) -> String {
        self.synced_sound().map_or_else(|| self.model.into(), |(pair, _)| pair.heard_by(self.model))
    }

    /// What speech is heard in, if that is at hand.
    fn synced_sound(&self) -> Option<(SoundPair, SoundInput)> {
        let sound = self.clip.sound.as_deref().filter(|_| self.kind == AnalysisKind::Speech)?;
        Some((sound.pair, sound_input(sound).ok()?))
    }

    /// A long clip that outlasts the others takes over their cores.
    async fn share_cores(&self) -> Result<()> {
        let summary = self.job.library.with_catalog(|catalog| catalog.queue_summary(0)).await?;
        let count = |stage| {
            summary.count(JobKind::Analysis, stage)
                - summary.count_on_farm(JobKind::Analysis, stage)
        };
        self.job.control.note_jobs_left(count(Stage::Running) + count(Stage::Waiting));
        Ok(())
    }

    /// The work on the start of a gap from each copy that can be read, the best first.
    fn specs_by_copy(&self, gap: Stretch) -> impl Iterator<Item = (&Location, JobSpec)> {
        let (clip, copies) = (self.clip, self.clip.reachable_copies().count());
        clip.reachable_copies().enumerate().map(move |(at, copy)| {
            let spec = AnalysisSpec {
                input: job_input(clip, copy),
                sound: self.synced_sound().map(|(_, input)| input),
                kind: model_for(self.kind),
                model: self.model.into(),
                start: place(gap.start),
                end: gap.end.map(place),
                has_other_copy: at + 1 < copies,
                index_file: Some(self.job.library.index_file(clip)),
                idle_models: self.idle_models.clone(),
            };
            (copy, Work::Analysis(Box::new(spec)).into())
        })
    }

    /// Tries each copy in turn. If all fail, the error is the first's.
    async fn analyse(&self, gap: Stretch) -> Result<Option<AnalysisOutput>> {
        let (Self { job, clip, .. }, mut failure) = (self, None);
        self.share_cores().await?;
        for (copy, spec) in self.specs_by_copy(gap) {
            match job.run_spec(&spec).await {
                Ok(Some(JobOutput::Analysis(output))) => return Ok(Some(output)),
                Ok(Some(_)) => return Err(wrong_output()),
                Ok(None) => return Ok(None),
                Err(error) if is_fault_of_copy(&error) => {
                    _ = failure.get_or_insert(error.at(&copy.path()))
                }
                Err(error) => return Err(error),
            }
        }
        failure.map_or_else(|| first_reachable(clip).map(|_| None), Err)
    }

    async fn store(&self, covered: Stretch, findings: Findings) -> Result<bool> {
        let (id, content, model) = (self.clip.id, self.clip.content(), self.stored_model());
        let store = move |catalog: &Catalog| match findings {
            Findings::Speech { words, foreign } => {
                let words = Vec::from_iter(words.into_iter().map(stored_word));
                catalog.store_speech(id, content, &model, covered, &words, foreign.as_deref())
            }
            Findings::Pictures(moments) => {
                let moments = Vec::from_iter(moments.into_iter().map(stored_moment));
                catalog.store_pictures(id, content, &model, covered, &moments)
            }
        };
        self.job.library.with_catalog(store).await
    }
}

fn place(TakeTime { frame, time_us }: TakeTime) -> Place {
    Place { frame, time_us }
}

fn stored_word(SpokenWord { text, start, end }: SpokenWord) -> Word {
    Word {
        text,
        start_us: start.time_us,
        end_us: end.time_us,
        frame: start.frame,
        last_frame: end.frame,
    }
}

fn stored_moment(Moment { first_frame, sample, last_frame, vector, jpeg }: Moment) -> SeenMoment {
    let (frame, time_s) = (sample.frame, sample.time_us as f64 / 1e6);
    SeenMoment { first_frame, frame, last_frame, time_s, vector, jpeg }
}
