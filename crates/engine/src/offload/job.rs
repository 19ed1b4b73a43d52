//! An offload's job.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Instant;

use futures_util::future::join_all;
use rushes_catalog::jobs::{Ending, JobKind, Stage};
use rushes_runtime::lock;
use rushes_worker::offload::{self, DestinationSpec, OffloadSpec, Offloaded};

use super::expected::expected_of;
use super::joining::{join_library, queue_further_work};
use super::journals::{journal_for, remove_journals};
use super::order::Order;
use super::page::page_of;
use super::separation::{Devices, Separation, devices_of};
use super::verdict::{is_verified, report_of};
use crate::checks::{CheckOutcome, Listener, OffloadReport, Report, save_page, store_report};
use crate::error::{Error, Notice, Result};
use crate::jobs::{ActiveJob, JobHandler, Verdict, failure};
use crate::library::{FoundClip, Library};

/// As many as a reader has slots.
const OFFLOADS_AT_ONCE: usize = 4;
const MOST_MESSAGES: usize = 10;

#[derive(Default)]
pub(crate) struct OffloadHandler(pub(crate) Listener);

pub(crate) struct PreparedOffload {
    order: Order,
    spec: OffloadSpec,
    /// The source's, as it may be pulled out as soon as it has been read.
    devices: Devices,
}

pub(crate) struct OffloadOutput {
    offloaded: Offloaded,
    report: OffloadReport,
    clips: Vec<FoundClip>,
}

/// Why the source, or any of the copies that are not yet whole, cannot be had.
async fn absences(
    library: &Library,
    order: &Order,
    is_whole: impl Fn(usize) -> bool,
) -> Vec<Error> {
    let due =
        Vec::from_iter(order.copies.iter().enumerate().filter(|it| !is_whole(it.0)).map(|it| it.1));
    let spots = due.first().map(|_| &order.source).into_iter().chain(due);
    join_all(spots.map(|it| it.absence(library))).await.into_iter().flatten().collect()
}

/// For each copy, whether an earlier try of the job has made it whole.
async fn verified_earlier(job: &ActiveJob) -> Result<Vec<bool>> {
    let batch = job.queued.batch;
    let row = job.library.with_catalog(move |catalog| catalog.batch_result(batch)).await?.report;
    Ok(match row.as_ref().and_then(Report::of_row) {
        Some(Report::Offload(report)) => report.copies.iter().map(|it| it.verified).collect(),
        _ => Vec::new(),
    })
}

impl OffloadHandler {
    async fn end_early(&self, errors: Vec<Error>, waits: bool) -> Ending {
        for error in &errors {
            self.0.tell(CheckOutcome::Notice(Notice::Failure(error.clone()))).await;
        }
        match (waits, &errors[..]) {
            (false, [error]) => failure(error, error.to_string()),
            _ => Ending::At(Stage::Held, errors.iter().map(ToString::to_string).collect()),
        }
    }
}

impl JobHandler for OffloadHandler {
    const KIND: JobKind = JobKind::Offload;
    const OBEYS_PAUSE: bool = true;

    type Prepared = PreparedOffload;
    type Output = OffloadOutput;

    fn most_at_once(_: &Library) -> usize {
        OFFLOADS_AT_ONCE
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, PreparedOffload>> {
        let (library, order) = (&job.library, Order::of_batch(&job.queued.request)?);
        if let Some(absence) = order.source.absence(library).await {
            return Ok(ControlFlow::Break(self.end_early(vec![absence], true).await));
        }
        let refusals = join_all(order.copies.iter().map(|it| it.absence(library))).await;
        // Any drive that comes wakes the job, which is not to give the same verdict each time.
        let done = verified_earlier(job).await?;
        let is_due = |at: usize| refusals[at].is_none() && done.get(at) != Some(&true);
        if refusals.iter().any(Option::is_some) && !(0..refusals.len()).any(is_due) {
            return Ok(ControlFlow::Break(
                self.end_early(refusals.into_iter().flatten().collect(), true).await,
            ));
        }
        remove_journals(library, Vec::new()).await;
        let source = order.source.folder.clone();
        let destinations = order.copies.iter().zip(refusals).map(|(it, refusal)| DestinationSpec {
            folder: it.folder.clone(),
            journal: journal_for(library, &source, &it.folder),
            refusal: refusal.map(|it| it.details),
        });
        let (destinations, devices) = (destinations.collect(), devices_of(library, &source).await);
        let (algorithm, rereads_source) =
            (order.request.checksum.algorithm(), order.request.reread_source);
        let expected = expected_of(library, &source).await?;
        let spec = OffloadSpec { source, destinations, algorithm, rereads_source, expected };
        Ok(ControlFlow::Continue(PreparedOffload { order, spec, devices }))
    }

    async fn run(
        &self,
        job: &ActiveJob,
        prepared: &PreparedOffload,
    ) -> Result<Option<OffloadOutput>> {
        let (library, PreparedOffload { order, spec, devices }, started) =
            (&job.library, prepared, Instant::now());
        let copy = Box::pin(offload::run(library.storage(), spec, &job.control));
        let Some(offloaded) = job.cancel.run_until_cancelled(copy).await.transpose()? else {
            return Ok(None);
        };
        let of_copies =
            join_all(order.copies.iter().map(|it| devices_of(library, &it.folder))).await;
        let verified =
            of_copies.iter().enumerate().filter(|(at, _)| is_verified(&offloaded.copies[*at]));
        let mut report = report_of(order, &offloaded, &Separation::of(devices, verified));
        report.seconds = started.elapsed().as_secs_f64();
        report.id = store_report(job, &self.0, Report::Offload(report.clone())).await?;

        // The copies are right whatever the scan makes of them, so it only warns.
        let warnings = Mutex::new(Vec::new());
        let notify = |notice| {
            if let (Notice::Failure(error), warnings) = (notice, &mut *lock(&warnings)) {
                warnings.extend((warnings.len() < MOST_MESSAGES).then_some(error));
            }
        };
        let clips = join_library(job, order, &offloaded, &notify).await?;
        for warning in warnings.into_inner().unwrap_or_default() {
            self.0.tell(CheckOutcome::Notice(Notice::Warning(warning))).await;
        }
        // If it is the process that is ending, the rest is done next time.
        let is_over = !job.cancel.is_cancelled() || job.stop.get().is_some();
        Ok(is_over.then_some(OffloadOutput { offloaded, report, clips }))
    }

    async fn commit(
        &self,
        job: &ActiveJob,
        prepared: &PreparedOffload,
        output: OffloadOutput,
    ) -> Result<Ending> {
        let (library, order, OffloadOutput { offloaded, report, clips }) =
            (&job.library, &prepared.order, output);
        save_page(
            library,
            &self.0,
            report.id,
            page_of(library, order, &offloaded, &report, &clips).await,
        )
        .await;
        drop(offloaded);
        if report.complete {
            remove_journals(
                library,
                prepared.spec.destinations.iter().map(|it| it.journal.clone()).collect(),
            )
            .await;
        }
        if report.problems.is_empty() && report.copies.iter().any(|it| it.verified) {
            queue_further_work(library, order, &clips).await?;
        }
        let waits = !absences(library, order, |at| report.copies[at].verified).await.is_empty();
        let has_too_few = order.request.drives.is_some() && !report.safe;
        let stage = match report.complete && !has_too_few {
            true => Stage::Done,
            false if waits => Stage::Held,
            false => Stage::Failed,
        };
        let problems =
            report.problems.iter().chain(report.copies.iter().flat_map(|it| &it.problems));
        Ok(Ending::At(
            stage,
            [&report.verdict].into_iter().chain(problems).take(MOST_MESSAGES).cloned().collect(),
        ))
    }

    async fn on_error(
        &self,
        job: &ActiveJob,
        prepared: Option<&PreparedOffload>,
        error: Error,
    ) -> Verdict {
        let absence = match prepared {
            Some(prepared) => prepared.order.source.absence(&job.library).await,
            None => None,
        };
        let waits = absence.is_some();
        Verdict::End(self.end_early(vec![absence.unwrap_or(error)], waits).await)
    }
}
