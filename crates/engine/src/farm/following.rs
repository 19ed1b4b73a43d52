//! Keeping the library and its farm in step: reports, pauses, and what the workers are doing.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use rushes_catalog::Catalog;
use rushes_farm::{Outcome, Queue, Report, Sender, Steering};
use rushes_runtime::lock;
use rushes_worker::ErrorKind;
use tokio::time::sleep;

use super::roster::Roster;
use super::session::Farm;
use super::status::{FarmStatus, FarmWorker, Snapshot, TakenJob};
use crate::error::Result;

const TICK: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// A longer gap between ticks means that this process was not listening.
const LONGEST_TICK: Duration = Duration::from_secs(2);
const STEER_AGAIN_AFTER: Duration = Duration::from_secs(60);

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

    /// For a command that runs no jobs: tells the farm how they have been steered, and hears its workers.
    pub(crate) async fn visit(&self) -> Result<()> {
        let sender = self.connect().await?;
        Roster::listen_during(&self.roster, sender.connection(), self.amend_all(sender)).await?;
        let steering = self.steering().await?;
        let refusal = sender.steer(steering).await.err();
        let mut notices = self.reasons_to_wait(steering, &sender.queues().await?);
        notices.extend(refusal.map(|it| it.to_string()));
        if sender.has_reports().await? && self.library.has_work_on_farm().await? {
            notices.push(
                "some jobs are done, and wait for the app or `rushes queue run` to collect them"
                    .into(),
            );
        }
        self.show(true, notices).await
    }

    /// For a command whose jobs have ended. What cannot be withdrawn now is left for the next.
    pub(crate) async fn leave(&self) -> Result<()> {
        let is_tidy = match self.sender().await {
            Some(sender) => self.amend_all(sender).await.is_ok(),
            None => false,
        };
        self.show(is_tidy, Vec::new()).await
    }

    async fn follow_while_up(&self) -> Result<Infallible> {
        let sender = self.connect().await?;
        sender.start_afresh().await?;
        tokio::select! {
            biased;
            failed = Roster::listen(&self.roster, sender.connection()) => failed,
            failed = self.collect_reports(sender) => failed,
            failed = self.steer_and_show(sender) => failed,
            failed = self.keep_amending(sender) => failed,
            failed = self.find_lost(sender) => failed,
        }
    }

    async fn collect_reports(&self, sender: &Sender) -> Result<Infallible> {
        let mut reports = sender.reports().await?;
        loop {
            let delivery = reports.next().await?;
            self.store(&delivery.report).await?;
            delivery.settle().await?;
        }
    }

    async fn store(&self, report: &Report) -> Result<()> {
        let (ticket, report) = (report.ticket.to_string(), serde_json::json!(report).to_string());
        self.library.change_jobs(move |catalog| catalog.report_farm_job(&ticket, &report)).await
    }

    async fn steering(&self) -> Result<Steering> {
        let is_paused = self.library.with_catalog(Catalog::is_queue_paused).await?;
        Ok(Steering { is_paused, workers: lock(&self.roster).present().count() })
    }

    async fn steer_and_show(&self, sender: &Sender) -> Result<Infallible> {
        let (mut told, mut last_tick) = (None::<(Steering, Instant)>, Instant::now());
        loop {
            let (steering, mut refusal) = (self.steering().await?, None);
            if told.is_none_or(|(it, when)| it != steering || when.elapsed() > STEER_AGAIN_AFTER) {
                // A full server refuses this, and collecting and cancelling must go on, to make room.
                refusal = sender.steer(steering).await.err();
                told = refusal.is_none().then(|| (steering, Instant::now()));
            }
            let queues = sender.queues().await?;
            if std::mem::replace(&mut last_tick, Instant::now()).elapsed() > LONGEST_TICK {
                *lock(&self.roster) = Roster::default();
            }
            let crashed = lock(&self.roster).remove_dead();
            for (ticket, worker) in crashed {
                self.store(&Report {
                    ticket,
                    worker,
                    outcome: Outcome::Crashed,
                    records: Vec::new(),
                })
                .await?;
            }
            let mut notices = self.reasons_to_wait(steering, &queues);
            notices.extend(refusal.map(|it| it.to_string()));
            self.show(true, notices).await?;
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
            let others = roster.present().filter(|it| !route.avoids.contains(&it.worker.id));
            let lacks =
                others.map(|it| Vec::from_iter(route.needs.difference(&it.abilities).cloned()));
            Some(match lacks.min_by_key(Vec::len) {
                Some(lacks) => format!("jobs wait for a worker that has {}", lacks.join(" and ")),
                None => "jobs wait for a worker. Start `rushes worker` on another machine".into(),
            })
        };
        queues.iter().filter(|it| it.has_jobs()).filter_map(reason).collect()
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
        let notices = notices.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
        let address = self.library.settings().farm.as_ref().map(ToString::to_string);
        let status =
            FarmStatus { address: address.unwrap_or_default(), connected, workers, notices };
        Snapshot { status, jobs: taken.collect() }.write(&self.library).await;
        Ok(())
    }
}
