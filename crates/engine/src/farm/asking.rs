//! Asking the farm for the pieces of one job.
//!
//! A job asks each time that it is claimed, for all that it still needs. The first time sends them,
//! and a later one finds their reports. So nothing is held while the farm works.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rushes_catalog::jobs::{FarmJob, JobId, QueuedJob};
use rushes_farm::{Abilities, MOST_ATTEMPTS, Outcome, Report, Route, Ticket};
use rushes_worker::ErrorKind;
use rushes_worker::jobs::{JobSpec, Work};

use super::session::Farm;
use crate::error::{Error, Result};
use crate::library::Library;

/// The sequence number of a piece that was recorded while the server was away. No message has it.
pub(super) const NEVER_SENT: u64 = 0;
const MOST_DECLINES: usize = 3;
const NOT_SEEN: &str = "the proxy that it made is not here. Unless another has taken its place, check \
                        that each share is the same folder on both machines";
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(250);

/// One piece of a job's work.
pub(crate) struct Errand {
    /// The same whenever the same piece is meant, and only then.
    pub(crate) purpose: String,
    /// The work as it would be done here, from each copy that can be read.
    pub(crate) specs: Vec<JobSpec>,
    /// The file that it writes, which is not there yet.
    pub(crate) output: Option<PathBuf>,
}

/// A piece that a worker has done.
pub(crate) struct Done {
    pub(super) ticket: Ticket,
    pub(crate) worker: String,
    pub(crate) output: serde_json::Value,
}

/// One claim's asking.
pub(crate) struct Round<'a> {
    farm: &'a Farm,
    job: &'a QueuedJob,
    /// What was sent earlier, and has not been asked for again.
    earlier: Vec<FarmJob>,
    /// Whether the farm has a piece in hand.
    pub(crate) is_awaited: bool,
    /// Whether a piece must be done here.
    pub(crate) has_local_work: bool,
}

pub(super) fn report_of(sent: &FarmJob) -> Option<Report> {
    serde_json::from_str(sent.report.as_ref()?).ok()
}

/// What the farm has done for a purpose of a job.
pub(crate) async fn done_by_farm(
    library: &Library,
    job: JobId,
    purpose: &str,
) -> Result<Option<Done>> {
    let all = library.with_catalog(move |catalog| catalog.farm_jobs_of(job)).await?;
    Ok(all.iter().find(|it| it.purpose == purpose).and_then(|sent| match report_of(sent)? {
        Report { ticket, worker, outcome: Outcome::Done(output), .. } => {
            Some(Done { ticket, worker: worker.name, output })
        }
        _ => None,
    }))
}

impl<'a> Round<'a> {
    pub(crate) async fn begin(farm: &'a Farm, job: &'a QueuedJob) -> Result<Self> {
        let (library, id) = (&farm.library, job.id);
        let earlier = library.with_catalog(move |catalog| catalog.farm_jobs_of(id)).await?;
        for sent in &earlier {
            if let (Some(output), Some(Outcome::Done(_))) =
                (&sent.output, report_of(sent).map(|it| it.outcome))
            {
                until_seen(library, output.clone()).await;
            }
        }
        Ok(Self { farm, job, earlier, is_awaited: false, has_local_work: false })
    }

    /// Has a piece done here, for a reason that is worth showing.
    pub(crate) fn keep_here(&mut self, what: &str) {
        self.has_local_work = true;
        self.farm.note(format!("this machine does the work {what}"));
    }

    /// Sends a piece, unless the farm has it in hand or has done it. An error if it has crashed them.
    pub(crate) async fn ask(&mut self, Errand { purpose, specs, output }: Errand) -> Result<()> {
        let at = self.earlier.iter().position(|it| it.purpose == purpose);
        let earlier = at.map(|at| self.earlier.swap_remove(at));
        let mut avoids = earlier.as_ref().map(|it| it.avoids.clone()).unwrap_or_default();
        if let Some(earlier) = earlier {
            let Some(Report { worker, outcome, .. }) = report_of(&earlier) else {
                self.is_awaited |= earlier.report.is_none();
                self.has_local_work |= earlier.report.is_some();
                return Ok(());
            };
            let reason = match outcome {
                Outcome::Crashed => return Err(crashed()),
                Outcome::Done(_) if output.is_none() => return Ok(()),
                Outcome::Done(_) => NOT_SEEN.into(),
                Outcome::Declined(reason) => reason,
            };
            self.farm.note(format!("{} left a job to another machine: {reason}", worker.name));
            avoids.insert(worker.id);
        }
        let Some((spec, needs)) = self.portable(specs).await else {
            self.keep_here(
                "whose footage or output is on no share, or has a name that is not Unicode",
            );
            return Ok(());
        };
        let route = Route { is_urgent: self.job.request.is_urgent, needs, avoids };
        // The fault may be the clip's, and this machine has the last word on that.
        if route.avoids.len() >= MOST_DECLINES
            || !(route.avoids.is_empty() || self.farm.has_worker_for(&route).await)
        {
            self.has_local_work = true;
            return Ok(());
        }
        let mut sent = FarmJob::default();
        (sent.purpose, sent.output, sent.avoids) = (purpose, output, route.avoids.clone());
        self.send(sent, &route, spec).await
    }

    /// Gives up on what was sent earlier and is no longer needed.
    pub(crate) async fn end(&mut self) -> Result<()> {
        match Vec::from_iter(self.earlier.drain(..).filter(|it| it.report.is_none())) {
            open if open.is_empty() => Ok(()),
            open => self.farm.library.with_catalog(move |it| it.give_up_farm_jobs(&open)).await,
        }
    }

    /// The first that has all its files on shares, and all that it needs.
    async fn portable(&self, specs: Vec<JobSpec>) -> Option<(JobSpec, Abilities)> {
        let (spec, mut needs) = specs.into_iter().find_map(|it| it.portable(&self.farm.shares))?;
        needs.extend(spec.needs());
        if let Some(software) = spec.vendor_wish()
            && self.farm.has_anywhere(software).await
        {
            needs.insert(software.into());
        }
        Some((spec, needs))
    }

    /// It is recorded first. If it then fails to arrive, it is found to be lost, and is sent again.
    async fn send(&mut self, mut sent: FarmJob, route: &Route, mut spec: JobSpec) -> Result<()> {
        let (farm, id) = (self.farm, self.job.id);
        let lut = match &mut spec.work {
            Work::Proxy(spec) => {
                spec.lut.as_mut().map(|(digest, cube)| (digest.clone(), std::mem::take(cube)))
            }
            _ => None,
        };
        let payload = serde_json::to_vec(&spec).map_err(rushes_worker::Error::internal)?;
        let sender = farm.sender().await;
        if sender.is_some_and(|it| payload.len() > it.connection().most_bytes()) {
            self.keep_here("that is too large for the farm's server to carry");
            return Ok(());
        }
        let (ticket, sender) = (Ticket::random(), sender.filter(|it| it.connection().is_up()));
        (sent.ticket, sent.sequence) = (ticket.to_string(), sender.is_none().then_some(NEVER_SENT));
        if let Some(output) = sent.output.clone() {
            let drive = farm.library.storage().drive_of(&output);
            let (shares, tag) = (farm.shares.clone(), sent.ticket.clone());
            drive.run(move || shares.make_folder_for(&output, &tag)).await??;
        }
        farm.library.with_catalog(move |catalog| catalog.add_farm_job(id, &sent)).await?;
        self.is_awaited = true;
        let Some(sender) = sender else { return Ok(()) };
        let send = async {
            if let Some((digest, cube)) = &lut {
                sender.attach(digest, cube.as_bytes()).await?;
            }
            sender.send(&ticket, route, payload).await
        };
        let sequence = Box::pin(send).await.map_err(|error| farm.note(error.to_string()));
        farm.is_refused.store(sequence.is_err(), Relaxed);
        let Ok(sequence) = sequence else { return Ok(()) };
        farm.library
            .with_catalog(move |it| it.place_farm_job(ticket.as_str(), None, sequence))
            .await
            .map(drop)
    }
}

fn crashed() -> Error {
    let cause =
        format!("{MOST_ATTEMPTS} workers have died while working on this, so it was set aside");
    Error::new(ErrorKind::Internal, cause, "Retry it, or ask for it again")
}

/// A network drive goes on saying for a while that a file is absent. Listing its folder cuts that short.
async fn until_seen(library: &Library, output: PathBuf) {
    let (drive, started) = (library.storage().drive_of(&output), Instant::now());
    let is_there = move || {
        output.exists()
            || (output
                .parent()
                .is_some_and(|it| it.read_dir().is_ok_and(|mut it| it.next().is_some()))
                && output.exists())
    };
    while drive.run(is_there.clone()).await == Ok(false)
        && started.elapsed() < library.settings().stall_timeout / 2
    {
        tokio::time::sleep(LOOK_AGAIN_AFTER).await;
    }
}
