//! This machine as one of a farm's workers. It opens no library.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rushes_farm::{Abilities, DEFAULT_LEASE, Job, Machine, News, Outcome, Progress};
use rushes_runtime::{CancellationToken, Demand, lock};
use rushes_worker::decode::IndexFile;
use rushes_worker::jobs::analysis::{AnalysisSpec, IdleModels};
use rushes_worker::jobs::{
    JobOutput, JobSpec, Work, model_abilities, output_share_ability, share_ability, tool_abilities,
    vendor_abilities,
};
use rushes_worker::storage::Shares;
use rushes_worker::{ErrorKind, JobControl, JobProgress, catch_panic, host_name};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::pieces;
use crate::error::{Error, Result};
use crate::files::Engine;
use crate::meter::Meter;

const NEWS_WAITING: usize = 256;

/// How to work for a farm. Its address and the shares are [settings](crate::Settings::farm).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorkerOptions {
    /// What the queue shows it as.
    pub name: String,
    /// How long it may be silent before its jobs go to others.
    pub lease: Duration,
}

impl Default for WorkerOptions {
    fn default() -> Self {
        Self { name: host_name(), lease: DEFAULT_LEASE }
    }
}

/// What has happened to a worker. A job is named by its kind and its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum WorkerNews {
    /// It has connected and has these things, or what it has has changed.
    Ready(Vec<String>),
    /// It has done a job.
    Done(String),
    /// It has left one to another machine, for this reason.
    Declined(String, String),
    /// It has dropped one that was cancelled, or that another has done.
    Dropped(String),
    /// It is stopping, and has put one back in its queue.
    HandedBack(String),
    /// It cannot use a share or its server for now.
    Trouble(Error),
    /// Its server is back.
    Restored,
}

struct ThisMachine {
    engine: Engine,
    /// What does not change while it runs.
    fixed_abilities: Abilities,
    /// The rest, as it last was.
    abilities: Mutex<Option<Abilities>>,
    shares: Mutex<Shares>,
    idle_models: IdleModels,
    /// The last that was used, by its digest.
    lut: Mutex<Option<(String, Arc<str>)>>,
    news: mpsc::Sender<WorkerNews>,
}

struct Task {
    spec: Result<JobSpec>,
    control: JobControl,
    meter: Mutex<Meter>,
}

impl Engine {
    /// Does the farm's jobs within this engine's budgets until it is cancelled, and then hands back
    /// those that it has. An error if it cannot start.
    pub async fn work_for_farm(
        &self,
        WorkerOptions { name, lease }: WorkerOptions,
        tell: &(dyn Fn(WorkerNews) + Sync),
        cancel: &CancellationToken,
    ) -> Result<()> {
        let (news, mut all_news) = mpsc::channel(NEWS_WAITING);
        let start = async {
            let (connection, worker) = (self.farm_connection().await?.clone(), &self.worker);
            // This also removes the partial files of a worker that was killed here.
            worker.storage().scratch().await?;
            let machine = ThisMachine {
                engine: self.clone(),
                fixed_abilities: &tool_abilities(worker).await? | &vendor_abilities(worker).await,
                abilities: Mutex::default(),
                shares: Shares::resolve(worker.storage(), &self.settings.shares).await.into(),
                idle_models: IdleModels::default(),
                lut: Mutex::default(),
                news,
            };
            Result::<_>::Ok((connection, machine))
        };
        let Some(started) = cancel.run_until_cancelled(Box::pin(start)).await else {
            return Ok(());
        };
        let (connection, machine) = started?;
        let tell_each = async {
            while let Some(news) = all_news.recv().await {
                tell(news);
            }
        };
        let work = rushes_farm::work(connection, machine, name, lease, cancel.clone());
        tokio::join!(Box::pin(work), tell_each);
        Ok(())
    }
}

impl Task {
    fn name(&self) -> String {
        let (kind, input) = match self.spec.as_ref().map(|it| &it.work) {
            Ok(Work::Proxy(spec)) => ("proxy", &spec.input),
            Ok(Work::Analysis(spec)) => (spec.kind.name(), &spec.input),
            _ => return "a job of an unknown kind".into(),
        };
        format!("{kind} of {}", input.path().display())
    }
}

impl ThisMachine {
    async fn do_job(&self, job: &Job, Task { spec, control, .. }: &Task) -> Result<Value> {
        let (worker, shares) = (&self.engine.worker, lock(&self.shares).clone());
        let mut spec = spec.clone()?.localised(worker, &shares, job.ticket().as_str()).await?;
        match &mut spec.work {
            Work::Analysis(spec) => {
                return self.analyse(job, spec, control).await.map(|()| Value::Null);
            }
            Work::Proxy(spec) => {
                if let Some((digest, cube)) = &mut spec.lut {
                    *cube = self.lut_table(job, digest).await?;
                }
            }
            _ => {}
        }
        Ok(json!(spec.run(worker, control).await?))
    }

    async fn lut_table(&self, job: &Job, digest: &str) -> Result<Arc<str>> {
        if let Some((_, cube)) = lock(&self.lut).as_ref().filter(|(known, _)| known == digest) {
            return Ok(cube.clone());
        }
        let gone =
            || Error::without_remedy(ErrorKind::Unavailable, "the farm's server lacks its LUT");
        let cube = Arc::<str>::from(String::from_utf8_lossy(
            &job.attachment(digest).await?.ok_or_else(gone)?,
        ));
        *lock(&self.lut) = Some((digest.into(), cube.clone()));
        Ok(cube)
    }

    /// Goes from the spec's start to its end, past any stretches that are stored already.
    async fn analyse(
        &self,
        job: &Job,
        spec: &mut AnalysisSpec,
        control: &JobControl,
    ) -> Result<()> {
        let (worker, records) = (&self.engine.worker, job.records());
        let folder = worker.storage().scratch().await?.folder().await?;
        spec.index_file = Some(IndexFile::new(folder.path().join("index"), spec.input.content()));
        spec.idle_models = self.idle_models.clone();
        loop {
            let number = pieces::number_of(spec.kind, spec.start);
            let output = match pieces::get(records, number).await? {
                Some(stored) => stored,
                None => match JobSpec::from(Work::Analysis(spec.clone().into()))
                    .run(worker, control)
                    .await?
                {
                    JobOutput::Analysis(output) => pieces::add(records, number, &output).await?,
                    _ => return Ok(()),
                },
            };
            match output.next.filter(|&next| pieces::number_of(spec.kind, next) > number) {
                Some(next) => spec.start = next,
                None => return Ok(()),
            }
        }
    }

    /// A console that has stopped reading must not stop the work.
    fn say(&self, news: WorkerNews) {
        let _ = self.news.try_send(news);
    }
}

impl Machine for ThisMachine {
    type Task = Task;

    async fn abilities(&self) -> Abilities {
        let Engine { worker, settings, .. } = &self.engine;
        let (mut all, mut faults) =
            (&self.fixed_abilities | &model_abilities(worker).await, Vec::new());
        let mut folders = Abilities::new();
        for share in &settings.shares {
            let checked = share.check(worker.storage()).await;
            folders.extend(checked.is_ok().then(|| output_share_ability(share.name())));
            match checked {
                Ok(None) => _ = all.insert(share_ability(share.name())),
                Ok(Some(error)) | Err(error) => faults.push(error),
            }
        }
        let shown = Vec::from_iter(all.iter().cloned());
        all.append(&mut folders);
        if lock(&self.abilities).replace(all.clone()).as_ref() != Some(&all) {
            let shares = Shares::resolve(worker.storage(), &settings.shares).await;
            *lock(&self.shares) = shares;
            faults.into_iter().for_each(|error| self.say(WorkerNews::Trouble(error.into())));
            self.say(WorkerNews::Ready(shown));
        }
        all
    }

    /// The next is taken to be like those that are running.
    fn has_room(&self, tasks: &[&Task]) -> bool {
        let demands: Option<Vec<Demand>> = tasks.iter().map(|it| it.control.demand()).collect();
        let Some(demands) = demands else { return false };
        let (cores, bytes) = (demands.iter().map(|it| it.cores), demands.iter().map(|it| it.bytes));
        let Some((next_cores, next_bytes)) = cores.clone().min().zip(bytes.clone().max()) else {
            return true;
        };
        cores.sum::<usize>() + next_cores <= self.engine.worker.threads()
            && bytes.sum::<u64>() + next_bytes <= self.engine.settings.memory_bytes
    }

    fn accept(&self, job: &Job, jobs_at_once: usize) -> Task {
        let unreadable = |error| {
            Error::without_remedy(ErrorKind::Request, format_args!("it is no job ({error})"))
        };
        Task {
            spec: serde_json::from_slice(job.payload()).map_err(unreadable),
            control: JobControl::queued(
                jobs_at_once.min(self.engine.worker.threads()),
                job.is_paused(),
            ),
            meter: Mutex::default(),
        }
    }

    async fn run(&self, job: &Job, task: &Task) -> Result<Value, String> {
        catch_panic(self.do_job(job, task)).await.map_err(|error| error.to_string())
    }

    fn progress(&self, task: &Task) -> Progress {
        let progress @ JobProgress { unit, count, share, .. } = task.control.progress();
        let [speed, seconds_left] = lock(&task.meter).pace(progress);
        Progress { unit: unit.into(), count, share, speed, seconds_left }
    }

    fn tell(&self, news: News<'_, Task>) {
        self.say(match news {
            News::Ended(task, Outcome::Done(_)) => WorkerNews::Done(task.name()),
            News::Ended(task, Outcome::Declined(reason)) => {
                WorkerNews::Declined(task.name(), reason.clone())
            }
            News::Ended(task, Outcome::Crashed) => {
                WorkerNews::Declined(task.name(), "every worker that took it has died".into())
            }
            News::Dropped(task) => WorkerNews::Dropped(task.name()),
            News::HandedBack(task) => WorkerNews::HandedBack(task.name()),
            News::Cut(error) => WorkerNews::Trouble(error.clone().into()),
            News::Restored => WorkerNews::Restored,
        });
    }
}
