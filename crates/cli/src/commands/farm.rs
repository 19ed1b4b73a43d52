//! `worker` and `farm`, and what the commands that send jobs say of the farm.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rushes_engine::{
    FarmAddress, FarmStatus, Library, Queue, ServerFolder, WorkerNews, WorkerOptions,
};
use rushes_runtime::HEARTBEAT;

use super::Context;
use crate::arguments::{FarmAction, Worker};
use crate::console::{WrongUsage, count, printable};

/// It is on no search path but root's.
const DEBIANS_SERVER: &str = "/usr/sbin/nats-server";
/// More than this many notices are not told apart.
const MOST_NOTICES: usize = 1000;

/// One line on its workers.
pub(super) fn workers_in_words(FarmStatus { address, workers, .. }: &FarmStatus) -> String {
    let each = workers.iter().map(|it| match it.jobs {
        0 => format!("{} (idle)", it.name),
        jobs => format!("{} ({})", it.name, count(jobs as u64, "job", "jobs")),
    });
    match Vec::from_iter(each).join(", ") {
        none if none.is_empty() => format!("The farm at {address} has no workers."),
        all => format!("The farm at {address} has {all}."),
    }
}

/// As a shell takes it, for a path with nothing odder than spaces.
fn quoted(path: &Path) -> String {
    match path.display().to_string() {
        plain if plain.chars().all(|it| it.is_alphanumeric() || r"/\:._-".contains(it)) => plain,
        other => format!("\"{other}\""),
    }
}

impl Context<'_> {
    pub(super) async fn work(&self, Worker { lease, name, .. }: Worker) -> Result<()> {
        let Some(address) =
            self.settings.farm.as_ref().filter(|_| !self.settings.shares.is_empty())
        else {
            let usage =
                "a worker needs --farm URL and --share NAME=PATH, or those in the settings file";
            return Err(WrongUsage(usage.into()).into());
        };
        let mut options = WorkerOptions::default();
        options.name = name.unwrap_or(options.name);
        options.lease = lease.map_or(options.lease, |it| Duration::from_secs(it.into()));
        let (console, name) = (self.console, options.name.clone());
        let tell = |news| match news {
            WorkerNews::Ready(abilities) => console.say(format_args!(
                "{name} is working for the farm at {address}, until Ctrl-C. It has {}.",
                abilities.join(", ")
            )),
            WorkerNews::Done(job) => _ = console.print(&printable(job)),
            WorkerNews::Declined(job, reason) => {
                console.say(format_args!("warning: left the {job}: {reason}"))
            }
            WorkerNews::Dropped(job) => {
                console.say(format_args!("Dropped the {job}, which is no longer wanted."))
            }
            WorkerNews::HandedBack(job) => console.say(format_args!("Handed back the {job}.")),
            WorkerNews::Trouble(error) => console.say(format_args!("warning: {error}")),
            WorkerNews::Restored => console.say("The farm's server is back."),
            _ => {}
        };
        Ok(self.engine.work_for_farm(options, &tell, &self.tasks.token()).await?)
    }

    pub(super) async fn farm(
        &self,
        FarmAction::Init { folder, host, port }: FarmAction,
    ) -> Result<()> {
        let address_of = |host: &str| {
            let host = if host.parse::<std::net::Ipv6Addr>().is_ok() {
                &format!("[{host}]")
            } else {
                host
            };
            let wrong = || WrongUsage("--host takes a name or an IP address, with no port".into());
            format!("tls://{host}:{port}").parse::<FarmAddress>().map_err(|_| wrong())
        };
        let named = host.as_deref().map(address_of).transpose()?;
        let ServerFolder { configuration, key, host, .. } =
            self.engine.set_up_farm(&folder, port).await?;
        let address = named.map_or_else(|| address_of(&host), Ok)?;
        self.console.print(&format!(
            "1. On this machine, start the server and leave it running:

    {server} -c {configuration}

2. Copy {key} to each machine. It holds the password, so keep it off the NAS.

3. On each machine that is to work, with the path that the NAS has there:

    rushes worker --farm {address} --farm-key farm.key --share nas=/path/to/nas

4. On the machine with the library, add this to the settings file, whose path `rushes doctor`
   shows. The app, `proxy` and `analyse` then use the farm.

    farm = '{address}'
    farm-key = {key_setting}
    shares.nas = '/path/to/nas'",
            key_setting = serde_json::json!(key),
            server =
                if Path::new(DEBIANS_SERVER).exists() { DEBIANS_SERVER } else { "nats-server" },
            configuration = quoted(&configuration),
            key = key.display(),
        ));
        Ok(())
    }

    /// Before any scan, so that a wrong password is known at once.
    pub(super) async fn check_farm_for_batch(&self) -> Result<()> {
        if self.settings.farm.is_some() && self.settings.shares.is_empty() {
            let usage = "a farm needs --share NAME=PATH, for each folder that its workers see too";
            return Err(WrongUsage(usage.into()).into());
        }
        let hint = |error| anyhow::anyhow!("{error}. With --no-farm, this machine does the work");
        self.until_cancelled(async { self.engine.connect_to_farm().await.map_err(hint) }).await
    }

    /// For a command that has changed jobs and runs none. A process that follows the farm would tell it.
    pub(super) async fn visit_farm(&self, library: &Library) {
        let queue = Queue::new(library.clone());
        if library.farm_status().await.is_none()
            && let Some(Err(error)) =
                self.tasks.token().run_until_cancelled(queue.visit_farm()).await
        {
            self.console.say(format_args!("warning: {error}"));
        }
    }

    /// Says so if a farm that nobody can tell may be at work for the library.
    pub(super) async fn warn_of_unreached_farm(&self, library: &Library) -> Result<()> {
        if library.farm_status().await.is_none() && library.has_work_on_farm().await? {
            self.console.say("The farm is not connected, and goes on as it was last told. `rushes queue --farm URL` reaches it.");
        }
        Ok(())
    }

    /// For the line that sums up a batch.
    pub(super) fn share_of_farm(&self, clips: u64) -> String {
        self.settings.farm.as_ref().map(|_| format!(", {clips} by the farm,")).unwrap_or_default()
    }

    /// Runs a batch, and says each of the farm's notices once.
    pub(super) async fn with_farm_notices<T>(
        &self,
        library: &Library,
        batch: impl Future<Output = T> + Unpin,
    ) -> T {
        if self.settings.farm.is_none() {
            return batch.await;
        }
        let mut said = HashSet::new();
        let mut say_new = async || {
            for notice in library.farm_status().await.into_iter().flat_map(|it| it.notices) {
                if said.len() < MOST_NOTICES && said.insert(notice.clone()) {
                    self.console.say(format_args!("farm: {notice}."));
                }
            }
        };
        let keep_saying = async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                say_new().await;
            }
        };
        let output = tokio::select! {
            output = batch => output,
            never = keep_saying => never,
        };
        say_new().await;
        output
    }
}
