//! A render's or a trim's job: gathering its clips, and saying what became of them.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;
use std::path::PathBuf;

use rushes_catalog::jobs::{Ending, JobKind, Stage};
use rushes_worker::ErrorKind;
use rushes_worker::jobs::render::{RenderOutput, RenderSpec};
use rushes_worker::jobs::trim::{TrimSpec, Trimmed};
use rushes_worker::jobs::{JobOutput, JobSpec, Work};
use tokio::sync::mpsc;

use super::gather::{Gathered, gather};
use super::order::Order;
use super::request::MediaRequest;
use super::timeline::write_timeline;
use crate::error::{Error, Notice, Result};
use crate::jobs::{ActiveJob, JobHandler, Verdict, failure, wrong_output};
use crate::library::Library;
use crate::proxies::{absence_of, obstacle_at};
use crate::sound_choice::SoundChoice;
use crate::sources::recheck_source;

/// A job keeps so many, and says how many more there were.
const MOST_MESSAGES: usize = 20;

/// One result of a render or a trim.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MediaOutcome {
    /// The movie is in place.
    #[non_exhaustive]
    Rendered {
        /// Where it is.
        path: PathBuf,
        /// How many it has.
        frames: u64,
        /// How long it lasts.
        duration_s: f64,
    },
    /// One trimmed file is in place.
    #[non_exhaustive]
    Trimmed {
        /// Its clip's file.
        source: PathBuf,
        /// Where it is.
        path: PathBuf,
        /// The frames of its clip that it holds.
        frames: std::ops::RangeInclusive<u64>,
        /// Whether its pictures were copied, and not encoded.
        is_copy: bool,
        /// Whether it was there already.
        existed: bool,
    },
    /// The timeline of the trimmed files is in place.
    Timeline(PathBuf),
    /// Something to know, or something that was not done.
    Notice(Notice),
}

/// For renders, or else for trims.
#[derive(Default)]
pub(crate) struct MediaHandler<const RENDERS: bool> {
    /// Set if a command is waiting to print each result.
    pub(crate) outcomes: Option<mpsc::Sender<MediaOutcome>>,
}

pub(crate) struct PreparedMedia {
    order: Order,
    gathered: Gathered,
    spec: JobSpec,
}

fn warning(text: String) -> MediaOutcome {
    MediaOutcome::Notice(Notice::Warning(Error::without_remedy(ErrorKind::Request, text)))
}

fn failed(error: Error) -> MediaOutcome {
    MediaOutcome::Notice(Notice::Failure(error))
}

impl<const RENDERS: bool> MediaHandler<RENDERS> {
    /// Reports the outcomes. The job keeps their notices, the failures first.
    async fn end(&self, library: &Library, outcomes: Vec<MediaOutcome>, waits: bool) -> Ending {
        let (mut failures, mut warnings) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            let notice = match &outcome {
                MediaOutcome::Notice(Notice::Failure(error)) => Some((&mut failures, error)),
                MediaOutcome::Notice(Notice::Warning(error)) => Some((&mut warnings, error)),
                _ => None,
            };
            if let Some((list, error)) = notice {
                let text = error.to_string();
                // Each select of a clip may have the same to say.
                if list.contains(&text) {
                    continue;
                }
                library.log(|| tracing::warn!("{text}"));
                list.push(text);
            }
            if let Some(sender) = &self.outcomes {
                let _ = sender.send(outcome).await;
            }
        }
        let stage = match (waits, failures.is_empty()) {
            (true, _) => Stage::Held,
            (_, true) => Stage::Done,
            _ => Stage::Failed,
        };
        let mut messages = [failures, warnings].concat();
        if let more @ 1.. = messages.len().saturating_sub(MOST_MESSAGES) {
            messages.truncate(MOST_MESSAGES);
            messages.push(format!("{more} more are in the library's log"));
        }
        Ending::At(stage, messages)
    }
}

impl<const RENDERS: bool> JobHandler for MediaHandler<RENDERS> {
    const KIND: JobKind = if RENDERS { JobKind::Render } else { JobKind::Trim };
    const OBEYS_PAUSE: bool = true;

    type Prepared = PreparedMedia;
    type Output = JobOutput;

    /// One job works on as many cuts at once as there are cores.
    fn most_at_once(_: &Library) -> usize {
        1
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, PreparedMedia>> {
        let (library, order) = (&job.library, Order::of_batch(&job.queued.request)?);
        let mut gathered = gather(library, &order).await?;
        let away = absence_of(library, job.queued.request.output.as_ref(), "output").await?;
        // A trim makes what it can meanwhile.
        let must_wait = away.is_some() || (RENDERS && !gathered.absences.is_empty());
        if must_wait || gathered.excerpts.list.is_empty() {
            gathered.absences.extend(away);
            let waits = !gathered.absences.is_empty();
            let reasons = gathered.absences.into_iter().chain(gathered.failures);
            return Ok(ControlFlow::Break(
                self.end(library, reasons.map(failed).collect(), waits).await,
            ));
        }
        let (excerpts, output) = (gathered.excerpts.clone(), order.request.output().to_owned());
        let work = match &order.request {
            MediaRequest::Render(request) => {
                let mut copies = gathered.clips.iter().flat_map(|clip| &clip.locations);
                if copies.any(|copy| copy.path() == output) {
                    let error = Error::request(
                        "it is among the clips to be rendered",
                        "Choose another name",
                    );
                    return Err(error.at(&output));
                }
                let (size_px, rate) = (request.size_px, request.rate()?);
                let keeps_channels_apart = request.sound == SoundChoice::Tracks;
                let spec = RenderSpec { excerpts, size_px, rate, keeps_channels_apart, output };
                Work::Render(Box::new(spec))
            }
            MediaRequest::Trim(_) => Work::Trim(Box::new(TrimSpec { excerpts, folder: output })),
        };
        Ok(ControlFlow::Continue(PreparedMedia { order, gathered, spec: work.into() }))
    }

    async fn run(&self, job: &ActiveJob, prepared: &PreparedMedia) -> Result<Option<JobOutput>> {
        job.run_spec(&prepared.spec).await
    }

    async fn commit(
        &self,
        job: &ActiveJob,
        prepared: &PreparedMedia,
        output: JobOutput,
    ) -> Result<Ending> {
        let (library, PreparedMedia { order, gathered, .. }) = (&job.library, prepared);
        let left_out = gathered.absences.iter().chain(&gathered.failures);
        let (mut outcomes, mut waits) = (Vec::from_iter(left_out.cloned().map(failed)), false);
        match (output, &order.request) {
            (JobOutput::Render(made), MediaRequest::Render(request)) => {
                let RenderOutput { frames, duration_s, warnings, left_out, .. } = made;
                let lacks_some = !(left_out.is_empty() && outcomes.is_empty());
                outcomes.extend(left_out.into_iter().map(|error| failed(error.into())));
                outcomes
                    .extend(lacks_some.then(|| warning("the movie was made without them".into())));
                outcomes.extend(warnings.into_iter().map(warning));
                outcomes.push(MediaOutcome::Rendered {
                    path: request.output.clone(),
                    frames,
                    duration_s,
                });
            }
            (JobOutput::Trim(made), MediaRequest::Trim(request)) => {
                waits = !gathered.absences.is_empty()
                    || (made.iter().any(Result::is_err)
                        && has_lost_a_drive(library, prepared).await?);
                // Handles can make one file of several selects.
                let mut files = HashSet::new();
                let is_new = |(_, made): &(_, &Result<Trimmed, _>)| {
                    made.as_ref().map_or(true, |it| files.insert(it.path.clone()))
                };
                for (excerpt, made) in gathered.excerpts.list.iter().zip(&made).filter(is_new) {
                    let source = gathered.clips[excerpt.source].location().path();
                    outcomes.extend(outcomes_of(source, made.clone().map_err(Into::into)));
                }
                if !waits && made.iter().any(Result::is_ok) {
                    match write_timeline(library, request, order, gathered, &made).await {
                        Ok(None) => {}
                        Ok(Some((path, warnings))) => {
                            outcomes.extend(warnings.into_iter().map(warning));
                            outcomes.push(MediaOutcome::Timeline(path));
                        }
                        Err(error) => outcomes.push(failed(error)),
                    }
                }
            }
            _ => return Err(wrong_output()),
        }
        Ok(self.end(library, outcomes, waits).await)
    }

    async fn has_its_drives(&self, job: &ActiveJob) -> Result<bool> {
        let (library, batch) = (&job.library, &job.queued.request);
        Ok(gather(library, &Order::of_batch(batch)?).await?.absences.is_empty()
            && absence_of(library, batch.output.as_ref(), "output").await?.is_none())
    }

    async fn on_error(
        &self,
        job: &ActiveJob,
        prepared: Option<&PreparedMedia>,
        error: Error,
    ) -> Verdict {
        let (library, output) = (&job.library, job.queued.request.output.as_ref());
        let may_pass = matches!(error.kind(), ErrorKind::Output | ErrorKind::Unavailable);
        let mut waits = false;
        if let Some(prepared) = prepared.filter(|_| may_pass) {
            waits = absence_of(library, output, "output").await.is_ok_and(|it| it.is_some())
                || has_lost_a_drive(library, prepared).await.unwrap_or(false);
            let folder = prepared.order.request.folder();
            if !waits && let Some(error) = obstacle_at(library, folder, &error, false).await {
                return Verdict::Blocked { error, folder: folder.into() };
            }
        }
        let ending = self.end(library, vec![failed(error.clone())], waits).await;
        Verdict::End(if waits { ending } else { failure(&error, error.to_string()) })
    }
}

fn outcomes_of(source: PathBuf, made: Result<Trimmed>) -> Vec<MediaOutcome> {
    let Trimmed { path, first_frame, last_frame, is_copy, existed, warnings, .. } = match made {
        Ok(trimmed) => trimmed,
        Err(error) => return vec![failed(error)],
    };
    let name = |text| warning(format!("{}: {text}", source.display()));
    let mut outcomes = Vec::from_iter(warnings.into_iter().map(name));
    let frames = first_frame..=last_frame;
    outcomes.push(MediaOutcome::Trimmed { source, path, frames, is_copy, existed });
    outcomes
}

/// Whether a clip or a sound that was here when the job began is now on a drive that is away.
async fn has_lost_a_drive(library: &Library, prepared: &PreparedMedia) -> Result<bool> {
    let (clips, sound) = (&prepared.gathered.clips, prepared.order.request.sound());
    let sounds = clips.iter().filter_map(|clip| Some(&sound.synced(clip)?.clip));
    let copies = clips.iter().chain(sounds).flat_map(|clip| clip.reachable_copies());
    for source in BTreeSet::from_iter(copies.map(|copy| copy.source.id)) {
        recheck_source(library, source).await?;
    }
    Ok(!gather(library, &prepared.order).await?.absences.is_empty())
}
