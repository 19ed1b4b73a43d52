//! A proxy's job: choosing its place, reading a good copy, and recording it.

use std::ops::ControlFlow;
use std::path::PathBuf;

use rushes_catalog::jobs::{Ending, JobKind, Stage};
use rushes_catalog::{Clip, Location};
use rushes_media::ProxyFile;
use rushes_runtime::spawn_local_io;
use rushes_worker::ErrorKind;
use rushes_worker::jobs::proxy::{ProxyOutput, ProxySpec, estimated_bytes, proxy_at};
use rushes_worker::jobs::{JobOutput, JobSpec, Work};
use rushes_worker::storage::drives;
use tokio::sync::mpsc;

use super::failure::{awaited_drive, verdict_for};
use super::layout::{self, Layout};
use super::place::{self, Placement, Spot};
use super::request::{LutChoice, ProxyRequest};
use crate::copies::split_differing;
use crate::error::{Error, Result};
use crate::farm::{Errand, Round};
use crate::jobs::{ActiveJob, JobHandler, START_AGAIN, Verdict, wrong_output};
use crate::library::{
    Library, MediaFile, PROXIES, check_readable, first_reachable, is_fault_of_copy, luts,
};

/// A verified proxy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MadeProxy {
    /// Its absolute path or, if each chapter of a take has one, the first's.
    pub path: PathBuf,
    /// Those of the chapters after the first, in order.
    pub later_chapters: Vec<PathBuf>,
    /// Whether it was there already, as all of those were.
    pub existed: bool,
    /// What to know of it, such as a sound track left out.
    pub warnings: Vec<String>,
    /// The farm's machine that made it, or the first of them.
    pub worker: Option<String>,
}

impl MadeProxy {
    fn followed_by(mut self, mut chapter: Self) -> Self {
        chapter.warnings.retain(|warning| !self.warnings.contains(warning));
        self.warnings.extend(chapter.warnings);
        self.later_chapters.push(chapter.path);
        Self {
            existed: self.existed && chapter.existed,
            worker: self.worker.or(chapter.worker),
            ..self
        }
    }
}

/// How one clip of a batch turned out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProxyOutcome {
    /// The clip's file.
    pub source: PathBuf,
    /// Its proxy, or why it has none.
    pub result: Result<MadeProxy>,
}

#[derive(Default)]
pub(crate) struct ProxyHandler {
    /// Set if a command is waiting to print each result.
    pub(crate) outcomes: Option<mpsc::Sender<ProxyOutcome>>,
}

pub(crate) struct PreparedProxy {
    clip: Clip,
    request: ProxyRequest,
    /// The clip, or each of its chapters. They have no outputs yet.
    files: Vec<(MediaFile, ProxySpec)>,
}

/// One proxy, with a path that no other job will take.
struct Placed {
    spec: ProxySpec,
    /// Set if it is there already.
    existing: Option<ProxyFile>,
    /// Whether it replaces the remains of one, which only this library can tell from another file.
    is_repair: bool,
}

impl Placed {
    /// What the farm's work on it is known by.
    fn purpose(&self) -> String {
        let name = format!("{:?} {}", self.spec.output, self.spec.mark());
        blake3::hash(name.as_bytes()).to_hex().to_string()
    }
}

impl ProxyHandler {
    async fn report(&self, source: PathBuf, result: Result<MadeProxy>) {
        if let Some(outcomes) = &self.outcomes {
            let _ = outcomes.send(ProxyOutcome { source, result }).await;
        }
    }
}

impl JobHandler for ProxyHandler {
    const KIND: JobKind = JobKind::Proxy;
    const OBEYS_PAUSE: bool = true;
    const CAN_TRAVEL: bool = true;

    type Prepared = PreparedProxy;
    type Output = ControlFlow<Ending, Vec<MadeProxy>>;

    fn most_at_once(library: &Library) -> usize {
        library.worker().threads()
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, PreparedProxy>> {
        let (library, request) = (&job.library, ProxyRequest::of_batch(&job.queued.request)?);
        let mut clip = job.clip().await?;
        check_readable(&clip)?;
        if request.beside && job.queued.copy.rules_out(clip.location()) {
            let cause = "the copy that its proxy was to go beside is no longer in the library";
            return Err(Error::request(cause, "If this copy will do, ask for its proxy"));
        }
        awaited_drive(job, &clip).await?.map_or(Ok(()), Err)?;
        let lut = match request.lut {
            LutChoice::Own => clip.lut.clone(),
            LutChoice::None => None,
            LutChoice::This(id) => luts::label(library, Some(id)).await?,
        };
        let table = luts::table(library, lut.as_ref()).await?;
        let lut = lut.zip(table).map(|(label, table)| (label.digest, table.cube));
        let mut files = Vec::new();
        for file in layout::files_for(library, &mut clip, &request).await? {
            let mut spec = layout::spec_for(&clip, &file, &request);
            spec.lut.clone_from(&lut);
            estimated_bytes(&spec)?;
            files.push((file, spec));
        }
        Ok(ControlFlow::Continue(PreparedProxy { clip, request, files }))
    }

    async fn ask_farm(
        &self,
        job: &ActiveJob,
        prepared: &PreparedProxy,
        round: &mut Round<'_>,
    ) -> Result<()> {
        for (file, spec) in &prepared.files {
            match reserve_place(job, prepared, file, spec).await? {
                Placed { existing: Some(_), .. } => {}
                Placed { is_repair: true, .. } => round.keep_here("that replaces a damaged proxy"),
                placed => {
                    let specs =
                        specs_by_copy(&prepared.clip, file, &placed).map(|it| it.1).collect();
                    round
                        .ask(Errand {
                            purpose: placed.purpose(),
                            specs,
                            output: Some(placed.spec.output),
                        })
                        .await?;
                }
            }
        }
        Ok(())
    }

    /// Each proxy is recorded as it is made, so that a take that stops short keeps those that it has.
    async fn run(&self, job: &ActiveJob, prepared: &PreparedProxy) -> Result<Option<Self::Output>> {
        let frames_of = |it: &MediaFile| it.metadata.video.as_ref()?.frames;
        let lengths =
            Vec::from_iter(prepared.files.iter().map(|it| frames_of(&it.0).unwrap_or(0).max(1)));
        let (total, mut before, mut made) = (lengths.iter().sum::<u64>() as f64, 0, Vec::new());
        for ((file, spec), frames) in prepared.files.iter().zip(lengths) {
            job.control.start_step(before, before as f64 / total..(before + frames) as f64 / total);
            before += frames;
            let reserve = job.cancel.run_until_cancelled(reserve_place(job, prepared, file, spec));
            let Some(placed) = reserve.await.transpose()? else { return Ok(None) };
            let (output, worker) = match made_by_farm(job, &placed).await? {
                Some((output, worker)) => (Some(output), Some(worker)),
                None => (encode(job, prepared, file, &placed).await?, None),
            };
            let Some(output) = output else { return Ok(None) };
            match record(&job.library, &prepared.clip, placed, output, worker).await? {
                ControlFlow::Continue(proxy) => made.push(proxy),
                ControlFlow::Break(ending) => return Ok(Some(ControlFlow::Break(ending))),
            }
        }
        Ok(Some(ControlFlow::Continue(made)))
    }

    async fn commit(
        &self,
        _job: &ActiveJob,
        PreparedProxy { clip, .. }: &PreparedProxy,
        output: Self::Output,
    ) -> Result<Ending> {
        let all = match output {
            ControlFlow::Continue(all) => all,
            ControlFlow::Break(ending) => return Ok(ending),
        };
        let mut made = all.into_iter().reduce(MadeProxy::followed_by).ok_or_else(wrong_output)?;
        made.warnings.extend_from_slice(&clip.metadata.warnings);
        let warnings = made.warnings.clone();
        self.report(clip.location().path(), Ok(made)).await;
        Ok(Ending::At(Stage::Done, warnings))
    }

    async fn has_its_drives(&self, job: &ActiveJob) -> Result<bool> {
        let (clip, request) = (job.clip().await?, ProxyRequest::of_batch(&job.queued.request)?);
        Ok(first_reachable(&clip).is_ok()
            && !request.sound.awaits_drive(&clip)
            && awaited_drive(job, &clip).await?.is_none())
    }

    async fn on_error(
        &self,
        job: &ActiveJob,
        prepared: Option<&PreparedProxy>,
        error: Error,
    ) -> Verdict {
        let clip = job.clip().await.ok();
        let tried = prepared.map(|it| &it.clip);
        let source = tried.or(clip.as_ref()).map(|it| it.location().path()).unwrap_or_default();
        let error = error.at(&source);
        job.library.log(|| tracing::error!("no proxy: {error}"));
        let verdict = verdict_for(job, tried, clip.as_ref(), &error).await;
        if !matches!(verdict, Verdict::Blocked { .. } | Verdict::End(Ending::At(Stage::Waiting, _)))
        {
            self.report(source, Err(error)).await;
        }
        verdict
    }
}

/// Sets the spec's output to the best path that is not taken, and keeps other jobs off that.
async fn reserve_place(
    job: &ActiveJob,
    PreparedProxy { clip, request, .. }: &PreparedProxy,
    file: &MediaFile,
    spec: &ProxySpec,
) -> Result<Placed> {
    let (library, id, mut spec) = (&job.library, job.queued.id, spec.clone());
    let base = layout::proxy_base(library, request, &clip.location().source.root);
    let drive = library.storage().drive_of(&base);
    let base = drive.run(move || drives::future_path(&base)).await?;
    let layout = Layout { request, base: &base, clip, file };
    let card = place::forbidden_card(library, &layout).await?;
    for candidate in layout.candidates()? {
        let first_look = Spot::at(library, &drive, candidate).await?;
        let path = first_look.path.clone();
        if first_look.placement(clip, &spec.mark()).is_none()
            || !library.with_catalog(move |catalog| catalog.reserve_output(id, &path)).await?
        {
            continue;
        }
        // Another job may have finished there before the reservation.
        let spot = Spot::at(library, &drive, first_look.path).await?;
        let Some(placement) = spot.placement(clip, &spec.mark()) else { continue };
        let notes = placement.warnings(&layout, &spot.path);
        // The estimate may not have known.
        spec.notes = notes.map(|note| format!("{note}: {}", spot.path.display())).collect();
        let is_repair = matches!(placement, Placement::Repairs(_));
        let (existing, replaces) = match placement {
            Placement::Exists(file) => (Some(*file), None),
            Placement::Free => (None, None),
            Placement::Replaces(stamp) | Placement::Repairs(stamp) => (None, Some(stamp)),
        };
        // A proxy that was once allowed in a card needs no writing.
        if existing.is_none() {
            card.as_deref().map_or(Ok(()), |card| Err(place::would_be_in_card(card)))?;
            first_reachable(clip)?;
            request.sound.check(clip)?;
        }
        (spec.output, spec.replaces) = (spot.path, replaces);
        return Ok(Placed { spec, existing, is_repair });
    }
    Err(place::every_name_is_taken())
}

/// The work on a proxy from each copy that can be read, the best first.
fn specs_by_copy<'a>(
    clip: &'a Clip,
    file: &'a MediaFile,
    placed: &'a Placed,
) -> impl Iterator<Item = (&'a Location, JobSpec)> {
    let copies = clip.reachable_copies().count();
    clip.reachable_copies().enumerate().map(move |(at, copy)| {
        let mut spec = placed.spec.clone();
        (spec.input, spec.has_other_copy) = (file.input(clip, copy), at + 1 < copies);
        (copy, Work::Proxy(Box::new(spec)).into())
    })
}

/// What a worker said of a proxy that it has made for this job, and its name.
async fn made_by_farm(job: &ActiveJob, placed: &Placed) -> Result<Option<(ProxyOutput, String)>> {
    let done = job.done_by_farm(&placed.purpose()).await?.filter(|_| placed.existing.is_some());
    Ok(done.and_then(|done| match serde_json::from_value(done.output) {
        Ok(JobOutput::Proxy(output)) if !output.was_name_taken => Some((output, done.worker)),
        _ => None,
    }))
}

/// Tries each copy in turn. If all fail, the error is the first's. `None` if the job is stopped.
async fn encode(
    job: &ActiveJob,
    prepared: &PreparedProxy,
    file: &MediaFile,
    placed: &Placed,
) -> Result<Option<ProxyOutput>> {
    let (clip, mut failures) = (&prepared.clip, Vec::new());
    for (copy, spec) in specs_by_copy(clip, file, placed).take_while(|_| placed.existing.is_none())
    {
        match job.run_spec(&spec).await {
            Ok(Some(JobOutput::Proxy(mut output))) => {
                let explain = explain_failures(&job.library, clip, copy, failures);
                let warnings = job.cancel.run_until_cancelled(explain).await.transpose()?;
                output.warnings.extend(warnings.into_iter().flatten());
                return Ok(Some(output));
            }
            Ok(Some(_)) => return Err(wrong_output()),
            Ok(None) => return Ok(None),
            Err(error) if is_fault_of_copy(&error) && may_stand_in(job, prepared, copy).await => {
                failures.push((copy, error.at(&copy.path())))
            }
            Err(error) => return Err(error),
        }
    }
    failures.into_iter().next().map_or(Ok(Some(ProxyOutput::default())), |(_, error)| Err(error))
}

/// It is safe to repeat. If the proxy is of no use after all, it says how the job ends.
async fn record(
    library: &Library,
    clip: &Clip,
    Placed { spec: ProxySpec { output: path, .. }, existing, .. }: Placed,
    ProxyOutput { warnings, was_name_taken, .. }: ProxyOutput,
    worker: Option<String>,
) -> Result<ControlFlow<Ending, MadeProxy>> {
    if was_name_taken {
        library.log(|| {
            tracing::warn!("{} was saved while its proxy was made, and is kept", path.display())
        });
        return Ok(ControlFlow::Break(START_AGAIN));
    }
    let existed = existing.is_some() && worker.is_none();
    let file = match existing {
        Some(file) => file,
        None => read_back(library, path.clone()).await?,
    };
    let (shown, owned) = ((clip.id, clip.content()), path.clone());
    let record = move |it: &rushes_catalog::Catalog| {
        it.record_proxy(shown, &owned, &file, &drives::mount_point(&owned))
    };
    match library.with_catalog(record).await? {
        Some(true) => {}
        // Its clip has changed meanwhile.
        Some(false) => return Ok(ControlFlow::Break(START_AGAIN)),
        None => {
            if path.starts_with(library.folder.join(PROXIES)) {
                let _ = spawn_local_io(move || std::fs::remove_file(path)).await;
            }
            return Ok(ControlFlow::Break(Ending::Forgotten));
        }
    }
    if !existed {
        library.log(|| tracing::info!("made {}", path.display()));
    }
    Ok(ControlFlow::Continue(MadeProxy {
        path,
        later_chapters: Vec::new(),
        existed,
        warnings,
        worker,
    }))
}

/// Whether another copy may be read for one that has failed. The proxy is named after the first, so
/// it must not show what that used to be, or make its folder again on the disk beneath its drive.
async fn may_stand_in(job: &ActiveJob, prepared: &PreparedProxy, failed: &Location) -> bool {
    if failed.id != prepared.clip.location().id {
        return true;
    }
    let (storage, path) = (job.library.storage(), failed.path());
    let stamp = async {
        let take = storage.take_at(&path).await.ok()?;
        storage.drive_of(&path).run(move || take.stamp()).await.ok()?.ok()
    };
    stamp.await.map_or(!prepared.request.beside, |stamp| stamp == failed.stamp)
}

async fn read_back(library: &Library, path: PathBuf) -> Result<ProxyFile> {
    let (drive, owned) = (library.storage().drive_of(&path), path.clone());
    let file = drive.run(move || proxy_at(&owned)).await?;
    file.ok_or_else(|| Error::writing(&path, "it was gone as soon as it had been made"))
}

/// Says which copies failed where a `good` one served. One that is damaged stops counting as a copy.
async fn explain_failures(
    library: &Library,
    clip: &Clip,
    good: &Location,
    failures: Vec<(&Location, Error)>,
) -> Result<Vec<String>> {
    let damaged = failures.iter().filter(|(_, error)| error.kind() == ErrorKind::Damaged);
    let copies = Vec::from_iter([good].into_iter().chain(damaged.map(|&(copy, _)| copy)));
    let good = good.path();
    let reason = format!(
        "it cannot be decoded, and differs from {}. Copy it again from there",
        good.display()
    );
    split_differing(library, clip, &copies, Some(reason)).await?;
    let explain = |(_, error): &(_, Error)| {
        format!("it was made from {}, as another copy failed: {error}", good.display())
    };
    Ok(failures.iter().map(explain).collect())
}
