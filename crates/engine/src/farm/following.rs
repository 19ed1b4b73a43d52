//! Keeping the library and its farm in step: reports, pauses, cancelled jobs and lost ones.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::path::Path;
use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use rushes_catalog::Catalog;
use rushes_catalog::jobs::FarmJob;
use rushes_farm::{Outcome, Queue, Report, Sender, Steering, Ticket};
use rushes_runtime::lock;
use rushes_worker::ErrorKind;
use rushes_worker::storage::remove_tagged_parts;
use tokio::time::{sleep, timeout};

use super::roster::{Roster, SETTLES_AFTER};
use super::session::Farm;
use super::status::{FarmStatus, FarmWorker, Snapshot, TakenJob};
use crate::error::{Error, Result};

const TICK: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// A longer gap between ticks means that this process was not listening.
const LONGEST_TICK: Duration = Duration::from_secs(2);
const STEER_AGAIN_AFTER: Duration = Duration::from_secs(60);
/// So many awaited jobs are looked for on the server each second, in turn.
const AUDITED_AT_ONCE: u32 = 50;
const WITHDRAWN_AT_ONCE: u32 = 500;
/// Tidying lists folders on the NAS, so jobs that have ended are left to gather for this long.
const TIDY_EVERY: Duration = Duration::from_secs(5);

impl Farm {
    /// Runs until the library fails. A server that is away is waited for.
    pub(crate) async fn follow(&self) -> Result<Infallible> {
        let mut last_fault = None;
        loop {
            let Err(error) = Box::pin(self.follow_while_up()).await;
            if error.kind() == ErrorKind::Library {
                return Err(error);
            }
            let fault = error.to_string();
            if last_fault.replace(fault.clone()).as_ref() != Some(&fault) {
                self.library.log(|| tracing::warn!("{fault}"));
            }
            *lock(&self.roster) = Roster::default();
            self.show(false, vec![fault]).await?;
            sleep(RETRY_AFTER).await;
        }
    }

    /// For a command that runs no jobs: tells the farm of pauses and cancels, and hears its workers.
    pub(crate) async fn visit(&self) -> Result<()> {
        let sender = self.connect().await?;
        if let Ok(Err(error)) = timeout(SETTLES_AFTER, self.hear_workers(sender)).await {
            return Err(error);
        }
        let steering = self.steering().await?;
        sender.steer(steering).await?;
        self.withdraw_all(sender).await?;
        self.show(true, self.reasons_to_wait(steering, &sender.queues().await?)).await
    }

    /// For a command whose jobs have ended. What cannot be withdrawn now is left for the next.
    pub(crate) async fn leave(&self) -> Result<()> {
        let is_tidy = match self.sender().await {
            Ok(sender) => self.withdraw_all(sender).await.is_ok(),
            Err(_) => false,
        };
        self.show(is_tidy, Vec::new()).await
    }

    async fn follow_while_up(&self) -> Result<Infallible> {
        let sender = self.connect().await?;
        sender.connection().make_streams().await?;
        tokio::select! {
            failed = self.hear_workers(sender) => failed,
            failed = self.collect_reports(sender) => failed,
            failed = self.steer_and_show(sender) => failed,
            failed = self.keep_withdrawing(sender) => failed,
            failed = self.find_lost(sender) => failed,
        }
    }

    async fn hear_workers(&self, sender: &Sender) -> Result<Infallible> {
        let mut states = pin!(sender.workers().await?);
        *lock(&self.roster) = Roster::default();
        while let Some(state) = states.next().await {
            lock(&self.roster).hear(state);
        }
        Err(Error::without_remedy(ErrorKind::Unavailable, "the farm's server has closed the line"))
    }

    async fn collect_reports(&self, sender: &Sender) -> Result<Infallible> {
        let reports = sender.reports().await?;
        loop {
            if let Some(delivery) = reports.next().await? {
                self.store(&delivery.ticket, &delivery.report).await?;
                delivery.settle().await?;
            }
        }
    }

    async fn store(&self, ticket: &Ticket, report: &Report) -> Result<()> {
        let (ticket, report) = (ticket.to_string(), serde_json::json!(report).to_string());
        self.library.change_jobs(move |catalog| catalog.report_farm_job(&ticket, &report)).await
    }

    async fn steering(&self) -> Result<Steering> {
        let is_paused = self.library.with_catalog(Catalog::is_queue_paused).await?;
        Ok(Steering { is_paused, workers: lock(&self.roster).present().count() })
    }

    async fn steer_and_show(&self, sender: &Sender) -> Result<Infallible> {
        let (mut told, mut last_tick) = (None::<(Steering, Instant)>, Instant::now());
        loop {
            let steering = self.steering().await?;
            if told.is_none_or(|(it, when)| it != steering || when.elapsed() > STEER_AGAIN_AFTER) {
                sender.steer(steering).await?;
                told = Some((steering, Instant::now()));
            }
            let queues = sender.queues().await?;
            if std::mem::replace(&mut last_tick, Instant::now()).elapsed() > LONGEST_TICK {
                *lock(&self.roster) = Roster::default();
            }
            let crashed = lock(&self.roster).remove_dead();
            for (ticket, worker) in crashed {
                self.store(&ticket, &Report { worker, outcome: Outcome::Crashed }).await?;
            }
            self.show(true, self.reasons_to_wait(steering, &queues)).await?;
            sleep(TICK).await;
        }
    }

    fn reasons_to_wait(&self, steering: Steering, queues: &[Queue]) -> Vec<String> {
        let roster = lock(&self.roster);
        let reason = |Queue { route, .. }: &Queue| {
            if steering.is_paused {
                return Some("the farm's jobs wait, as the queue is paused".into());
            } else if roster.has_worker_for(route) || !roster.until_settled().is_zero() {
                return None;
            }
            let others = roster.present().filter(|it| route.avoids.as_ref() != Some(&it.worker.id));
            let lacks =
                others.map(|it| Vec::from_iter(route.needs.difference(&it.abilities).cloned()));
            Some(match lacks.min_by_key(Vec::len) {
                Some(lacks) => format!("jobs wait for a worker that has {}", lacks.join(" and ")),
                None => "jobs wait for a worker. Start `rushes worker` on another machine".into(),
            })
        };
        let mut reasons =
            Vec::from_iter(queues.iter().filter(|it| it.has_jobs()).filter_map(reason));
        reasons.sort();
        reasons.dedup();
        reasons
    }

    /// Records which jobs the workers have, and what a person should see.
    async fn show(&self, connected: bool, mut notices: Vec<String>) -> Result<()> {
        let (mut workers, mut held) = (Vec::new(), Vec::new());
        for state in lock(&self.roster).present() {
            workers.push(FarmWorker { name: state.worker.name.clone(), jobs: state.jobs.len() });
            held.extend(state.jobs.iter().map(|job| (state.worker.name.clone(), job.clone())));
        }
        let tickets = Vec::from_iter(held.iter().map(|(_, job)| job.ticket.to_string()));
        let ids = self.library.with_catalog(move |it| it.note_taken_farm_jobs(&tickets)).await?;
        let taken = ids.into_iter().zip(held).filter_map(|(id, (worker, job))| {
            Some(TakenJob { id: id?, worker, progress: job.progress })
        });
        workers.sort();
        notices.extend(self.notes());
        let address = self.library.settings().farm.as_ref().map(ToString::to_string);
        let status =
            FarmStatus { address: address.unwrap_or_default(), connected, workers, notices };
        Snapshot { status, jobs: taken.collect() }.write(&self.library).await;
        Ok(())
    }

    async fn unwanted(&self) -> Result<Vec<FarmJob>> {
        self.library.with_catalog(|catalog| catalog.unwanted_farm_jobs(WITHDRAWN_AT_ONCE)).await
    }

    async fn keep_withdrawing(&self, sender: &Sender) -> Result<Infallible> {
        let mut last_tidied = Instant::now();
        loop {
            let unwanted = self.unwanted().await?;
            let is_due = unwanted.len() == WITHDRAWN_AT_ONCE as usize
                || unwanted
                    .iter()
                    .any(|it| it.report.is_none() || last_tidied.elapsed() > TIDY_EVERY);
            if is_due {
                self.withdraw(sender, unwanted).await?;
                last_tidied = Instant::now();
            } else {
                sleep(TICK).await;
            }
        }
    }

    async fn withdraw_all(&self, sender: &Sender) -> Result<()> {
        loop {
            match self.unwanted().await? {
                unwanted if unwanted.is_empty() => return Ok(()),
                unwanted => self.withdraw(sender, unwanted).await?,
            }
        }
    }

    /// Removes all trace of them: from the server, and what any worker that died left on a share.
    async fn withdraw(&self, sender: &Sender, unwanted: Vec<FarmJob>) -> Result<()> {
        let mut folders = HashMap::<&Path, HashSet<String>>::new();
        for FarmJob { ticket, output, .. } in &unwanted {
            let Ok(ticket) = ticket.parse() else { continue };
            sender.withdraw(&ticket).await?;
            match output.as_deref().and_then(Path::parent) {
                Some(folder) => {
                    _ = folders.entry(folder).or_default().insert(ticket.number().into())
                }
                None => sender.records(&ticket).clear().await?,
            }
        }
        for (folder, tags) in folders {
            let (drive, folder) = (self.library.storage().drive_of(folder), folder.to_owned());
            let _ = drive.run(move || remove_tagged_parts(&folder, &tags)).await;
        }
        let tickets = Vec::from_iter(unwanted.into_iter().map(|it| it.ticket));
        self.library.with_catalog(move |catalog| catalog.forget_farm_jobs(&tickets)).await
    }

    /// A job may never have reached the server, or the server may have lost its store.
    async fn find_lost(&self, sender: &Sender) -> Result<Infallible> {
        let mut after = String::new();
        loop {
            let next = move |it: &Catalog| it.awaited_farm_jobs(&after, AUDITED_AT_ONCE);
            let (awaited, mut lost) = (self.library.with_catalog(next).await?, Vec::new());
            let last = awaited.get(AUDITED_AT_ONCE as usize - 1);
            after = last.map(|it| it.ticket.clone()).unwrap_or_default();
            let queues = if awaited.is_empty() { Vec::new() } else { sender.queues().await? };
            for FarmJob { ticket, .. } in awaited {
                match ticket.parse() {
                    Ok(known) if !sender.has_lost(&known, &queues).await? => {}
                    _ => lost.push(ticket),
                }
            }
            match lost.is_empty() {
                true => sleep(RETRY_AFTER).await,
                false => self.library.change_jobs(move |it| it.give_up_farm_jobs(&lost)).await?,
            }
        }
    }
}
