//! `queue`, and what every batch does at its end.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use rushes_engine::{JobInfo, JobKind, JobState, Library, Queue, QueueStatus};
use serde_json::json;

use super::checks::{Show, Tell};
use super::farm::workers_in_words;
use super::proxy::Report;
use super::{Context, analyse, media, sound};
use crate::arguments::{QueueAction, QueueCommand};
use crate::console::{count, printable};

/// A webhook that is down holds up the end of a command no longer than this, and one request.
const WEBHOOK_PATIENCE: Duration = Duration::from_secs(4);

fn row(job: &JobInfo) -> String {
    let (state, kind) = (json!(job.state), json!(job.kind));
    printable(format_args!(
        "{:>6}  {:10} {:8} {}{}{}",
        job.id,
        state.as_str().unwrap_or_default(),
        job.preset.map_or(kind.as_str().unwrap_or_default(), |preset| preset.name()),
        job.name,
        whereabouts(job),
        String::from_iter(job.messages.iter().map(|message| format!(": {message}"))),
    ))
}

/// Such as ` (urgent, on edit-2, 40%, 96 fps)`.
fn whereabouts(job: &JobInfo) -> String {
    let is_unfinished = matches!(job.state, JobState::Running | JobState::Waiting);
    let mut words = Vec::from_iter((job.urgent && is_unfinished).then(|| "urgent".to_owned()));
    if job.on_farm {
        words.push(format!("on {}", job.worker.as_deref().unwrap_or("the farm")));
        words.extend(job.share.map(|share| format!("{}%", (share * 100.0).floor())));
        let unit = if job.unit == "frames" { " fps" } else { "x speed" };
        words.extend(job.speed.map(|speed| format!("{speed:.1}{unit}")));
    }
    if words.is_empty() { String::new() } else { format!(" ({})", words.join(", ")) }
}

fn has_only_proxies(status: &QueueStatus) -> bool {
    status.jobs.iter().all(|job| matches!(job.kind, JobKind::Scan | JobKind::Proxy))
}

/// What its counts are of.
fn kinds_in(status: &QueueStatus) -> &'static str {
    if status
        .jobs
        .iter()
        .any(|job| matches!(job.kind, JobKind::Offload | JobKind::Verify | JobKind::Sync))
    {
        "Jobs other than scans"
    } else if status.jobs.iter().any(|job| job.kind == JobKind::Analysis) {
        "Proxies, renders, trims and analyses"
    } else if has_only_proxies(status) {
        "Proxies"
    } else {
        "Proxies, renders and trims"
    }
}

impl Context<'_> {
    pub(super) async fn queue(
        &self,
        QueueCommand { action, all, format, .. }: QueueCommand,
    ) -> Result<()> {
        let library = match action {
            Some(_) => self.open_library().await?,
            None => self.open_library_for_reading().await?,
        };
        let queue = Queue::new(library.clone());
        match action {
            Some(QueueAction::Run) => return self.run_queue(&library, &queue, format.json).await,
            Some(QueueAction::Cancel { job }) => queue.cancel(job).await?,
            Some(QueueAction::Retry { cancelled: true, .. }) => queue.retry_cancelled().await?,
            Some(QueueAction::Retry { job, .. }) => queue.retry(job).await?,
            Some(QueueAction::Urgent { job }) => queue.make_urgent(job).await?,
            Some(QueueAction::Clear) => queue.clear_finished().await?,
            Some(QueueAction::Pause) => queue.store_pause(true).await?,
            Some(QueueAction::Resume) => queue.store_pause(false).await?,
            None => {}
        }
        self.visit_farm(&library).await;
        let status = queue.status().await?;
        if all || action.is_none() {
            let page = queue.jobs(None, 0, if all { usize::MAX } else { 0 }).await?;
            let shown = if all { &page.jobs } else { &status.jobs };
            for job in shown {
                self.console.print(&if format.json {
                    serde_json::to_string(job)?
                } else {
                    row(job)
                });
            }
            if let hidden @ 1.. = page.total.saturating_sub(shown.len()) {
                self.console.say(format_args!(
                    "{} not shown. `rushes queue --all` lists every one.",
                    count(hidden as u64, "more job is", "more jobs are"),
                ));
            }
        }
        self.console.say(format_args!(
            "{}: {} running, {} waiting ({} for a drive), {} failed, {} cancelled, {} done.",
            kinds_in(&status),
            status.running,
            status.waiting,
            status.held,
            status.failed,
            status.cancelled,
            status.done
        ));
        if let Some(farm) = &status.farm {
            farm.connected.then(|| self.console.say(workers_in_words(farm)));
            farm.notices.iter().for_each(|it| self.console.say(format_args!("farm: {it}.")));
        }
        self.warn_of_unreached_farm(&library).await?;
        if status.paused {
            self.console.say("The app's work is paused, until `rushes queue resume`.");
        }
        Ok(())
    }

    /// Each kind that had any work sums itself up. If none had, the proxies do.
    async fn run_queue(&self, library: &Library, queue: &Queue, as_json: bool) -> Result<()> {
        library.check_sources().await?;
        let had_offloads = self.drain_checks(queue, JobKind::Offload, as_json).await?;
        // Dailies and renders carry the sound that these pair.
        let drain =
            async |show: Show<'_>, report: sound::Report<'_>| queue.drain_syncs(show, report).await;
        let had_syncs = self.run_syncs(as_json, drain).await;
        let drain = async |progress: &_, report: Report<'_>| {
            self.with_farm_notices(library, Box::pin(queue.drain(progress, report))).await
        };
        let proxies = self.run_proxies(as_json, drain).await;
        if proxies.clips > 0 {
            self.console.say(&proxies.line);
        }
        let had_media = AtomicBool::new(false);
        let drain = async |progress: &_, report: media::Report<'_>| {
            let note_and_report = |outcome| {
                had_media.store(true, Relaxed);
                report(outcome);
            };
            queue.drain_media(progress, &note_and_report).await
        };
        self.run_media(as_json, drain).await?;
        let drain = async |progress: &_, report: analyse::Report<'_>| {
            self.with_farm_notices(library, Box::pin(queue.drain_analyses(progress, report)))
                .await
                .map(|()| 0)
        };
        let analyses = self.run_analyses(as_json, drain).await;
        if analyses.clips > 0 {
            self.console.say(analyses.line);
        }
        // Last, as one may take days.
        let had_checks = self.drain_checks(queue, JobKind::Verify, as_json).await? || had_offloads;
        let had_any =
            proxies.clips + analyses.clips > 0 || had_media.into_inner() || had_checks || had_syncs;
        if !had_any && !self.tasks.token().is_cancelled() {
            self.console.say(proxies.line);
        }
        self.end_batch(library).await
    }

    /// Returns whether any came to a report.
    async fn drain_checks(&self, queue: &Queue, kind: JobKind, as_json: bool) -> Result<bool> {
        let drain =
            async |show: Show<'_>, tell: Tell<'_>| queue.drain_checks(kind, show, tell).await;
        Ok(self.run_checks(as_json, drain).await?.is_some())
    }

    /// Says what is left in the queue, if anything is, and tells the webhook.
    pub(super) async fn end_batch(&self, library: &Library) -> Result<()> {
        let status = Queue::new(library.clone()).status().await?;
        if let on_farm @ 1.. = (status.running_on_farm + status.waiting_on_farm) as u64 {
            self.console.say(format_args!(
                "{} on the farm. With the same farm and shares, the app or `rushes queue run` collects \
                 the results, and `rushes queue cancel` stops the work.",
                count(on_farm, "job is", "jobs are"),
            ));
        } else {
            self.warn_of_unreached_farm(library).await?;
        }
        if let waiting @ 1.. = (status.waiting - status.waiting_on_farm) as u64 {
            let waiting = match has_only_proxies(&status) {
                true => count(waiting, "proxy waits", "proxies wait"),
                false => count(waiting, "job waits", "jobs wait"),
            };
            self.console.say(format_args!(
                "{waiting} in the queue, for the app or `rushes queue run`. `rushes queue cancel` drops them.",
            ));
        }
        self.deliver_messages(library).await
    }

    pub(super) async fn deliver_messages(&self, library: &Library) -> Result<()> {
        let notify = |notice| self.console.notify(notice);
        self.until_cancelled(async {
            if library.deliver_messages(WEBHOOK_PATIENCE, &notify).await? {
                self.console.say(
                    "A message for the webhook waits in the library, and a later run will send it.",
                );
            }
            Ok(())
        })
        .await
    }
}
