//! The order of the work, within one claim on the budget.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, TryStreamExt, stream};
use rushes_analysis::sync::{Hearing, Index, IndexBuilder, Search};
use rushes_runtime::{Demand, lock, spawn_decode_at};

use super::heard::{Heard, PRIORITY};
use super::spec::{Guess, SyncOutput, SyncSpec};
use super::{guess, listen};
use crate::control::{JobControl, Suspension};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::ffmpeg::FFMPEG_BASE_BYTES;
use crate::jobs::input::Input;
use crate::worker::Worker;

/// For each file that is worked on at once: an FFmpeg, and chunks of 32 channels.
const LANE_BYTES: u64 = FFMPEG_BASE_BYTES + (32 << 20);
const SOUND_BYTES_AN_HOUR: f64 = 3e6;
const PICTURE_BYTES_AN_HOUR: f64 = 1e6;
/// For each hour of sounds, in each search.
const VOTE_BYTES_AN_HOUR: f64 = 0.5e6;

pub(crate) async fn run(
    worker: &Worker,
    spec: &SyncSpec,
    control: &JobControl,
) -> Result<SyncOutput> {
    let mut guesses = spec.pictures.iter().flat_map(|it| &it.guesses);
    if guesses.any(|it| it.sound >= spec.sounds.len() || !it.offset_s.is_finite()) {
        return Err(Error::internal("a guess is about no place in any sound"));
    }
    let demand = demand(worker, spec, control);
    let (suspension, lanes, (sound_errors, files, steps)) =
        (control.suspension(), demand.cores, Default::default());
    let job = Job { worker, spec, control, suspension, lanes, sound_errors, files, steps };
    control.report("files", 0, Some(0.0));
    let pictures = control.run_long(&worker.budget, demand, Box::pin(job.hear_all())).await?;
    let sound_errors = std::mem::take(&mut *lock(&job.sound_errors)).into_iter().collect();
    Ok(SyncOutput { pictures, sound_errors })
}

fn demand(worker: &Worker, spec: &SyncSpec, control: &JobControl) -> Demand {
    let hours =
        |it: &Input| it.metadata.duration_s.map_or(0.0, |it| (it / 3600.0).clamp(0.0, 24.0));
    let sound_hours: f64 = spec.sounds.iter().map(hours).sum();
    let picture_hours: f64 = spec.pictures.iter().map(|it| hours(&it.input)).sum();
    let shared_bytes =
        (sound_hours * SOUND_BYTES_AN_HOUR + picture_hours * PICTURE_BYTES_AN_HOUR) as u64;
    let lane_bytes = LANE_BYTES + (sound_hours * VOTE_BYTES_AN_HOUR) as u64;
    let fit_in_memory = worker.budget.usage().limit.bytes.saturating_sub(shared_bytes) / lane_bytes;
    let cores = worker.budget.fair_cores(control.jobs_at_once(), lane_bytes);
    let cores =
        cores.min(spec.pictures.len().max(spec.sounds.len())).min(fit_in_memory as usize).max(1);
    Demand { cores, bytes: shared_bytes + cores as u64 * lane_bytes }
}

/// A file's error is its own, unless every other file would fail in the same way.
fn contained<T>(result: Result<T>, input: &Input) -> Result<Result<T>> {
    match result {
        Err(error) if matches!(error.kind, ErrorKind::Setup | ErrorKind::Output) => Err(error),
        result => Ok(result.map_err(|error| error.at(&input.path()))),
    }
}

/// What is known of a picture once its guesses have been checked.
enum Checked {
    Settled(Hearing),
    ToBeSought(Heard, Hearing),
}

struct Job<'a> {
    worker: &'a Worker,
    spec: &'a SyncSpec,
    control: &'a JobControl,
    suspension: Suspension,
    lanes: usize,
    sound_errors: Mutex<BTreeMap<usize, Error>>,
    /// How many have been heard whole.
    files: AtomicUsize,
    /// A sound is one, and a picture two: being heard, and being settled.
    steps: AtomicUsize,
}

impl Job<'_> {
    async fn hear_all(&self) -> Result<Vec<Result<Hearing>>> {
        let SyncSpec { pictures, sounds } = self.spec;
        let checked = self.each(pictures.len(), |at| self.check(at)).await?;
        let is_any_sought = checked.iter().any(|it| matches!(it, Ok(Checked::ToBeSought(..))));
        let takes = self
            .each(if is_any_sought { sounds.len() } else { 0 }, |at| self.hear_take(at))
            .await?;
        let index = self.index(&takes).await?;
        self.each(pictures.len(), |at| self.settle(at, &checked[at], &takes, &index)).await
    }

    /// Does some work for each of so many places, in all the lanes, and gives the results in order.
    async fn each<T, F: Future<Output = Result<T>>>(
        &self,
        count: usize,
        work: impl Fn(usize) -> F,
    ) -> Result<Vec<T>> {
        let numbered = |at| {
            let work = work(at);
            async move { work.await.map(|it| (at, it)) }
        };
        let results = stream::iter(0..count).map(numbered).buffer_unordered(self.lanes);
        Ok(results.try_collect::<BTreeMap<_, _>>().await?.into_values().collect())
    }

    fn report(&self, files: usize) {
        let (files, steps) =
            (self.files.fetch_add(files, Relaxed) + files, self.steps.fetch_add(1, Relaxed) + 1);
        let all_steps = 2 * self.spec.pictures.len() + self.spec.sounds.len();
        self.control.report(
            "files",
            files as u64,
            Some((steps as f64 / all_steps as f64).min(0.999)),
        );
    }

    async fn check(&self, at: usize) -> Result<Result<Checked>> {
        let picture = &self.spec.pictures[at];
        let check = async {
            self.suspension.until_lifted().await;
            let clip = listen::picture(self.worker, picture, &self.suspension).await?;
            let Some(clip) = clip.filter(|it| it.recording.is_lively()) else {
                return Ok(Checked::Settled(Hearing::default()));
            };
            let mut hearing = Hearing { is_lively: true, ..Hearing::default() };
            for &guess in &picture.guesses {
                hearing.merge(self.check_guess(&clip, guess).await?);
            }
            Ok(if hearing.matches.is_empty() {
                Checked::ToBeSought(clip, hearing)
            } else {
                Checked::Settled(hearing)
            })
        };
        let checked = catch_panic(Box::pin(check)).await;
        self.report(1);
        contained(checked, &picture.input)
    }

    async fn check_guess(&self, clip: &Heard, Guess { sound, offset_s }: Guess) -> Result<Hearing> {
        let spans =
            guess::spans(&clip.recording, offset_s, self.spec.sounds[sound].metadata.duration_s);
        if spans.is_empty() {
            return Ok(Hearing::default());
        }
        let excerpts = Vec::from_iter(spans.iter().map(|span| guess::excerpt(span, offset_s)));
        let Some(take) = self.hear_sound(sound, Some(&excerpts)).await? else {
            return Ok(Hearing::default());
        };
        let search =
            Search::near(clip.recording.clone(), (sound, take.recording.clone()), offset_s, &spans);
        clip.follow(search, |_| Some(&take), &self.suspension).await
    }

    /// `None`, with its error noted, if it cannot be read.
    async fn hear_sound(
        &self,
        at: usize,
        excerpts: Option<&[Range<usize>]>,
    ) -> Result<Option<Heard>> {
        let input = &self.spec.sounds[at];
        let heard =
            catch_panic(Box::pin(listen::sound(self.worker, input, excerpts, &self.suspension)))
                .await;
        Ok(contained(heard, input)?
            .map_err(|error| lock(&self.sound_errors).insert(at, error))
            .ok())
    }

    async fn hear_take(&self, at: usize) -> Result<Option<Heard>> {
        self.suspension.until_lifted().await;
        self.hear_sound(at, None).await.inspect(|_| self.report(1))
    }

    async fn index(&self, takes: &[Option<Heard>]) -> Result<Arc<Index>> {
        let recording =
            |take: &Option<Heard>| take.as_ref().map(|it| it.recording.clone()).unwrap_or_default();
        let (mut builder, mut has_more) =
            (IndexBuilder::new(takes.iter().map(recording).collect()), true);
        while has_more {
            self.suspension.until_lifted().await;
            (has_more, builder) =
                spawn_decode_at(PRIORITY, move || (builder.step(), builder)).await?;
        }
        Ok(builder.finish().into())
    }

    async fn settle(
        &self,
        at: usize,
        checked: &Result<Checked>,
        takes: &[Option<Heard>],
        index: &Arc<Index>,
    ) -> Result<Result<Hearing>> {
        let hearing = match checked {
            Err(error) => Err(error.clone()),
            Ok(Checked::Settled(hearing)) => Ok(hearing.clone()),
            Ok(Checked::ToBeSought(clip, of_guesses)) => {
                let search = Search::among(clip.recording.clone(), index.clone());
                clip.follow(search, |take| takes.get(take)?.as_ref(), &self.suspension).await.map(
                    |mut it| {
                        it.merge(of_guesses.clone());
                        it
                    },
                )
            }
        };
        self.report(0);
        contained(hearing, &self.spec.pictures[at].input)
    }
}
