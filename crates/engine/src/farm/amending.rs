//! Bringing the farm's server into line with the catalog: jobs that are unwanted, urgent, lost or stray.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rushes_catalog::Catalog;
use rushes_catalog::jobs::FarmJob;
use rushes_farm::{Sender, Ticket};
use rushes_runtime::lock;
use rushes_worker::storage::remove_tagged_parts;
use tokio::time::sleep;

use super::asking::{NEVER_SENT, report_of};
use super::roster::Roster;
use super::session::Farm;
use crate::error::Result;

const AMEND_EVERY: Duration = Duration::from_millis(250);
const AMENDED_AT_ONCE: u32 = 500;
/// Tidying lists folders on the NAS, so jobs that have ended are left to gather for this long.
const TIDY_EVERY: Duration = Duration::from_secs(5);
/// So many awaited jobs are looked for on the server each time, in turn.
const AUDITED_AT_ONCE: u32 = 50;
const AUDIT_EVERY: Duration = Duration::from_secs(1);

/// Its ticket and its sequence number, if it is known to have reached the server.
fn place_of(sent: &FarmJob) -> Option<(Ticket, u64)> {
    sent.ticket.parse().ok().zip(sent.sequence.filter(|&it| it != NEVER_SENT))
}

/// Whether the server may have it at a number that the catalog lacks, as it is being sent or moved.
fn is_in_transit(sent: &FarmJob) -> bool {
    sent.sequence.is_none() || sent.is_to_hurry
}

impl Farm {
    pub(super) async fn keep_amending(&self, sender: &Sender) -> Result<Infallible> {
        let mut last_tidied = Instant::now();
        loop {
            let (has_more, unwanted) = (self.hurry_some(sender).await?, self.unwanted().await?);
            let is_due = |it: &FarmJob| it.report.is_none() || last_tidied.elapsed() > TIDY_EVERY;
            if unwanted.len() == AMENDED_AT_ONCE as usize || unwanted.iter().any(is_due) {
                self.withdraw(sender, unwanted).await?;
                last_tidied = Instant::now();
            } else if !has_more {
                sleep(AMEND_EVERY).await;
            }
        }
    }

    pub(super) async fn amend_all(&self, sender: &Sender) -> Result<()> {
        while let unwanted = self.unwanted().await?
            && !unwanted.is_empty()
        {
            self.withdraw(sender, unwanted).await?;
        }
        while self.hurry_some(sender).await? {}
        Ok(())
    }

    /// Those that are running are left, as they would start over. They are moved if they come back.
    async fn late(&self) -> Result<Vec<FarmJob>> {
        let running = lock(&self.roster).tickets();
        self.library.with_catalog(move |it| it.farm_jobs_to_hurry(&running, AMENDED_AT_ONCE)).await
    }

    /// Moves some to urgent queues. Returns whether there are more.
    async fn hurry_some(&self, sender: &Sender) -> Result<bool> {
        if self.late().await?.is_empty() {
            return Ok(false);
        }
        Roster::settle(&self.roster).await;
        let (late, queues) = (self.late().await?, sender.queues().await?);
        for (ticket, sequence) in late.iter().filter_map(place_of) {
            if lock(&self.roster).tickets().contains(&ticket.to_string()) {
                continue;
            }
            let copy = sender.hurry(&ticket, sequence, &queues).await;
            let Ok(copy) = copy.map_err(|error| self.note(error.to_string())) else {
                return Ok(false);
            };
            let (to, owned) = (copy.unwrap_or(sequence), ticket.clone());
            let place = move |it: &Catalog| it.place_farm_job(owned.as_str(), Some(sequence), to);
            // Another process may have made a copy too, and only one is kept.
            let is_moved = self.library.with_catalog(place).await?;
            if copy.is_some() {
                sender.remove(&ticket, if is_moved { sequence } else { to }).await?;
            }
        }
        let has_more = !self.late().await?.is_empty();
        if !late.is_empty() && !has_more {
            self.remove_strays(sender).await?;
        }
        Ok(has_more)
    }

    /// Removes the jobs that no row leads to. A process that is stopped while one is in transit leaves them.
    async fn remove_strays(&self, sender: &Sender) -> Result<()> {
        let known = self.library.with_catalog(Catalog::wanted_farm_sequences).await?;
        let unknown_after = |sequence: u64| (sequence + 1..).find(|it| !known.contains(it));
        for queue in sender.queues().await?.iter().filter(|it| it.has_jobs()) {
            let mut after = 0;
            while let Some(from) = unknown_after(after)
                && let Some((sequence, ticket)) = sender.connection().next_job(queue, from).await?
            {
                after = sequence;
                let Some(ticket) = ticket else { continue };
                let owned = ticket.to_string();
                let sent = self.library.with_catalog(move |it| it.wanted_farm_job(&owned)).await?;
                if !sent.is_some_and(|it| it.sequence == Some(sequence) || is_in_transit(&it)) {
                    sender.remove(&ticket, sequence).await?;
                }
            }
        }
        Ok(())
    }

    async fn unwanted(&self) -> Result<Vec<FarmJob>> {
        self.library.with_catalog(|catalog| catalog.unwanted_farm_jobs(AMENDED_AT_ONCE)).await
    }

    /// Removes all trace of them: from the server, and what any worker that died left on a share.
    async fn withdraw(&self, sender: &Sender, unwanted: Vec<FarmJob>) -> Result<()> {
        if unwanted.iter().any(is_in_transit) {
            self.remove_strays(sender).await?;
        }
        let mut folders = HashMap::<&Path, HashSet<String>>::new();
        for sent in &unwanted {
            if let Some((ticket, sequence)) = place_of(sent) {
                sender.remove(&ticket, sequence).await?;
            }
            if let Ok(ticket) = sent.ticket.parse() {
                sender.clear(&ticket, report_of(sent).as_ref()).await?;
            }
            if let Some(folder) = sent.output.as_deref().and_then(Path::parent) {
                folders.entry(folder).or_default().insert(sent.ticket.clone());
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
    pub(super) async fn find_lost(&self, sender: &Sender) -> Result<Infallible> {
        let mut after = String::new();
        loop {
            let next = move |it: &Catalog| it.awaited_farm_jobs(&after, AUDITED_AT_ONCE);
            let (awaited, mut gone) = (self.library.with_catalog(next).await?, Vec::new());
            let last = awaited.get(AUDITED_AT_ONCE as usize - 1);
            after = last.map(|it| it.ticket.clone()).unwrap_or_default();
            let queues = if awaited.is_empty() { Vec::new() } else { sender.queues().await? };
            for sent in awaited {
                match place_of(&sent) {
                    Some((ticket, sequence))
                        if sender.is_queued(&ticket, sequence, &queues).await? => {}
                    _ => gone.push(sent),
                }
            }
            // A server that refuses jobs is not offered them as fast as it can do so.
            if gone.is_empty() || self.is_refused.load(Relaxed) {
                sleep(AUDIT_EVERY).await;
            }
            if !gone.is_empty() {
                sender.until_reports_are_settled().await?;
                sender.start_afresh().await?;
                self.library.change_jobs(move |catalog| catalog.give_up_farm_jobs(&gone)).await?;
            }
        }
    }
}
