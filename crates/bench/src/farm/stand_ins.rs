//! Workers that sleep in place of analysing, and find nothing.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use rushes_farm::{Abilities, Connection, DEFAULT_LEASE, Job, Machine, News, Progress};
use rushes_runtime::{CancellationToken, TaskSet};
use rushes_worker::jobs::analysis::{AnalysisOutput, Findings};
use rushes_worker::jobs::{model_abilities, share_ability, tool_abilities};
use rushes_worker::{Worker, WorkerConfig};
use serde_json::Value;

use super::{SIMULATED_JOB, SIMULATED_WORKERS};

#[derive(Clone)]
struct Sleeper {
    abilities: Abilities,
    done: Arc<AtomicU32>,
}

impl Machine for Sleeper {
    type Task = ();

    async fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }

    fn has_room(&self, tasks: &[&()]) -> bool {
        tasks.is_empty()
    }

    fn accept(&self, _job: &Job, _jobs_at_once: usize) {}

    async fn run(&self, job: &Job, (): &()) -> Result<Value, String> {
        tokio::time::sleep(SIMULATED_JOB).await;
        let nothing = AnalysisOutput {
            next: None,
            findings: Findings::Pictures(Vec::new()),
            warnings: Vec::new(),
        };
        let record = postcard::to_extend(&nothing, Vec::new()).map_err(|it| it.to_string())?;
        job.records().add(0, record).await.map_err(|it| it.to_string())?;
        self.done.fetch_add(1, Relaxed);
        Ok(Value::Null)
    }

    fn progress(&self, (): &()) -> Progress {
        Progress::default()
    }

    fn tell(&self, _news: News<'_, ()>) {}
}

/// Blocks until it is stopped, and gives the number of jobs that were done.
pub(super) fn work(address: &str, models: &Path, stop: &CancellationToken) -> Result<u32> {
    let address = address.parse().map_err(|cause| anyhow!("{cause}"))?;
    rushes_runtime::block_on(1, async {
        let mut config = WorkerConfig::default();
        config.models = Some(models.into());
        let worker = Worker::new(config);
        let mut abilities = &tool_abilities(&worker).await? | &model_abilities(&worker).await;
        abilities.insert(share_ability("nas"));
        let (sleeper, mut workers) =
            (Sleeper { abilities, done: Arc::default() }, TaskSet::default());
        for number in 0..SIMULATED_WORKERS {
            let (connection, name) =
                (Connection::open(&address, None).await?, format!("sleeper {number}"));
            workers.spawn(rushes_farm::work(
                connection,
                sleeper.clone(),
                name,
                DEFAULT_LEASE,
                stop.clone(),
            ));
        }
        while workers.join_next().await.is_some() {}
        Ok(sleeper.done.load(Relaxed))
    })?
}
