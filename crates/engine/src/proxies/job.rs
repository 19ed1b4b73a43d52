//! A proxy's job: choosing its place, and recording it.

use std::ops::ControlFlow;
use std::path::PathBuf;

use rushes_catalog::jobs::{Ending, JobKind, Stage};
use rushes_catalog::{Clip, LutId};
use rushes_runtime::spawn_local_io;
use rushes_worker::ErrorKind;
use rushes_worker::jobs::proxy::{ProxyOutput, ProxySpec, estimated_bytes};
use rushes_worker::jobs::{JobOutput, Work};
use tokio::sync::mpsc;

use super::failure::{drive_is_away, verdict_for};
use super::place;
use super::request::{LutChoice, ProxyRequest};
use crate::error::{Error, Result};
use crate::jobs::{ActiveJob, JobHandler, Verdict, absent_drive, wrong_output};
use crate::library::{Library, PROXIES, chosen_location, luts, reachable};

/// A verified proxy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MadeProxy {
    /// Its absolute path.
    pub path: PathBuf,
    /// Whether it was there already.
    pub existed: bool,
    /// The ways in which it differs from its source, such as a sound track left out.
    pub warnings: Vec<String>,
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
    spec: ProxySpec,
    clip: Clip,
    lut: Option<LutId>,
    exists: bool,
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

    type Prepared = PreparedProxy;
    type Output = ProxyOutput;

    fn most_at_once(library: &Library) -> usize {
        library.worker().threads()
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, PreparedProxy>> {
        let (library, request) = (&job.library, ProxyRequest::of_batch(&job.queued.request)?);
        if let Some(drive) = absent_drive(&job.queued.request) {
            return Err(drive_is_away(drive));
        }
        let clip = library.clip(job.clip_id()).await?;
        if let Some(reason) = &clip.error {
            return Err(Error::without_remedy(ErrorKind::Damaged, reason));
        }
        let lut = match request.lut {
            LutChoice::Own => clip.lut.clone(),
            LutChoice::None => None,
            LutChoice::This(id) => luts::label(library, Some(id)).await?,
        };
        let table = luts::table(library, lut.as_ref()).await?;
        let location = chosen_location(&clip, job.queued.under.as_deref());
        let mut spec = place::spec_for(&clip, location, &request);
        spec.lut = lut.as_ref().zip(table).map(|(label, table)| (label.digest.clone(), table.cube));
        // A clip that can have no such proxy must not reserve a path.
        estimated_bytes(&spec)?;
        let exists = place::place_proxy(library, &clip, location, &request, &mut spec).await?;
        if !exists {
            reachable(location)?;
        }
        Ok(ControlFlow::Continue(PreparedProxy { spec, clip, lut: lut.map(|it| it.id), exists }))
    }

    async fn run(&self, job: &ActiveJob, prepared: &PreparedProxy) -> Result<Option<ProxyOutput>> {
        if prepared.exists {
            return Ok(Some(ProxyOutput::default()));
        }
        match job.run_spec(&Work::Proxy(Box::new(prepared.spec.clone())).into()).await? {
            Some(JobOutput::Proxy(output)) => Ok(Some(output)),
            Some(_) => Err(wrong_output()),
            None => Ok(None),
        }
    }

    async fn commit(
        &self,
        job: &ActiveJob,
        prepared: &PreparedProxy,
        output: ProxyOutput,
    ) -> Result<Ending> {
        let (library, &PreparedProxy { ref spec, ref clip, lut, exists }) =
            (&job.library, prepared);
        let (id, variant, path) = (clip.id, spec.variant(), spec.output.clone());
        let is_wanted =
            library.with_catalog(move |it| it.record_proxy(id, &variant, lut, &path)).await?;
        let path = spec.output.clone();
        if !is_wanted {
            if path.starts_with(library.folder.join(PROXIES)) {
                let _ = spawn_local_io(move || std::fs::remove_file(path)).await;
            }
            return Ok(Ending::Forgotten);
        }
        if !exists {
            library.log(|| tracing::info!("made {}", path.display()));
        }
        let warnings = [&output.warnings[..], &clip.metadata.warnings].concat();
        let made = MadeProxy { path, existed: exists, warnings: warnings.clone() };
        self.report(spec.input.path(), Ok(made)).await;
        Ok(Ending::At(Stage::Done, warnings))
    }

    async fn on_error(
        &self,
        job: &ActiveJob,
        prepared: Option<&PreparedProxy>,
        error: Error,
    ) -> Verdict {
        let source = match (prepared, job.library.clip(job.clip_id()).await) {
            (Some(prepared), _) => prepared.spec.input.path(),
            (None, Ok(clip)) => chosen_location(&clip, job.queued.under.as_deref()).path(),
            (None, Err(_)) => PathBuf::new(),
        };
        let error = error.at(&source);
        job.library.log(|| tracing::error!("no proxy: {error}"));
        let verdict = verdict_for(job, &source, &error).await;
        if !matches!(verdict, Verdict::Blocked { .. } | Verdict::End(Ending::At(Stage::Waiting, _)))
        {
            self.report(source, Err(error)).await;
        }
        verdict
    }
}
