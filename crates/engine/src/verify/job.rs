//! A verification's job. Like a scan, it reads and writes the catalog as it runs.

use std::ops::ControlFlow;
use std::time::Instant;

use rushes_catalog::jobs::{Ending, JobKind, Stage};
use rushes_worker::ErrorKind;

use super::request::VerifyOptions;
use super::run::verify;
use super::summary::page_of;
use super::tally::Tally;
use crate::checks::{CheckOutcome, Listener, Report, save_page, store_report};
use crate::error::{Error, Notice, Result};
use crate::jobs::{ActiveJob, JobHandler, Verdict, failure, options_of};
use crate::library::Library;

const MOST_MESSAGES: usize = 10;

#[derive(Default)]
pub(crate) struct VerifyHandler(pub(crate) Listener);

pub(crate) struct PreparedVerify(VerifyOptions);

pub(crate) struct VerifyOutput(Tally);

impl JobHandler for VerifyHandler {
    const KIND: JobKind = JobKind::Verify;
    const OBEYS_PAUSE: bool = true;

    type Prepared = PreparedVerify;
    type Output = VerifyOutput;

    /// Two could be on one spinning disk.
    fn most_at_once(_: &Library) -> usize {
        1
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, PreparedVerify>> {
        Ok(ControlFlow::Continue(PreparedVerify(options_of(&job.queued.request)?)))
    }

    async fn run(
        &self,
        job: &ActiveJob,
        PreparedVerify(options): &PreparedVerify,
    ) -> Result<Option<VerifyOutput>> {
        let started = Instant::now();
        let tally = job
            .cancel
            .run_until_cancelled(Box::pin(verify(job, &self.0, options)))
            .await
            .transpose()?;
        Ok(tally.filter(|_| !job.cancel.is_cancelled()).map(|mut tally| {
            tally.report.seconds = started.elapsed().as_secs_f64();
            VerifyOutput(tally)
        }))
    }

    async fn commit(
        &self,
        job: &ActiveJob,
        _: &PreparedVerify,
        VerifyOutput(tally): VerifyOutput,
    ) -> Result<Ending> {
        let (waits, report) = (tally.awaits_drive, tally.into_report(&job.queued.request.inputs));
        if waits && report.files == 0 && report.findings.is_empty() {
            // Any drive that comes wakes the job, which is not to leave a report each time.
            for problem in &report.problems {
                let error = Error::without_remedy(ErrorKind::Unavailable, problem);
                self.0.tell(CheckOutcome::Notice(Notice::Failure(error))).await;
            }
            return Ok(Ending::At(Stage::Held, report.problems));
        }
        let id = store_report(job, &self.0, Report::Verify(report.clone())).await?;
        save_page(&job.library, &self.0, id, page_of(&report)).await;
        let stage = match report.whole {
            true => Stage::Done,
            false if waits => Stage::Held,
            false => Stage::Failed,
        };
        let faults =
            report.findings.iter().filter(|it| it.state.is_fault()).map(ToString::to_string);
        let messages =
            [report.verdict.clone()].into_iter().chain(report.problems.clone()).chain(faults);
        Ok(Ending::At(stage, messages.take(MOST_MESSAGES).collect()))
    }

    async fn on_error(&self, _: &ActiveJob, _: Option<&PreparedVerify>, error: Error) -> Verdict {
        self.0.tell(CheckOutcome::Notice(Notice::Failure(error.clone()))).await;
        Verdict::End(failure(&error, error.to_string()))
    }
}
