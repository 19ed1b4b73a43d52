//! `offload`, `verify` and `reports`.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, bail};
use bytesize::ByteSize;
use indicatif::HumanDuration;
use rushes_engine::{
    AnalysisRequest, CheckOutcome, DestinationInfo, Error, JobInfo, JobKind, Library,
    OffloadReport, OffloadRequest, Report, ReportId, VerifyReport, VerifyRequest,
};
use rushes_runtime::{Progress, lock};
use serde_json::json;

use super::Context;
use super::sources::source_named;
use crate::arguments::{Offload, Reports, Verify};
use crate::console::{count, printable};

pub(super) type Show<'a> = &'a (dyn Fn(JobInfo) + Sync);
pub(super) type Tell<'a> = &'a (dyn Fn(CheckOutcome) + Sync);

const STEPS: f64 = 1000.0;
const REPORTS_AT_ONCE: u32 = 100;

fn pace(speed: Option<f64>) -> String {
    speed.map(|it| format!("{}/s", ByteSize(it as u64).display().si())).unwrap_or_default()
}

fn destination_line(it: &DestinationInfo) -> String {
    let percent = |bytes: u64| 100 * u128::from(bytes) / u128::from(it.total_bytes.max(1));
    let left = it.seconds_left.and_then(|it| Duration::try_from_secs_f64(it).ok());
    let left = left.map(|left| format!(", {}, {:#} left", pace(it.speed), HumanDuration(left)));
    let going = || {
        format!(
            "{}% written, {}% verified{}",
            percent(it.copied_bytes),
            percent(it.checked_bytes),
            left.unwrap_or_default()
        )
    };
    printable(format_args!("  {}: {}", it.folder, it.failure.clone().unwrap_or_else(going)))
}

/// For a path that need not exist yet.
fn lies_in(path: &Path, folder: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_default();
    let real = path.ancestors().find_map(|it| it.canonicalize().ok());
    real.zip(folder.canonicalize().ok()).is_some_and(|(path, folder)| path.starts_with(folder))
}

fn id_of(report: &Report) -> Option<(ReportId, &str)> {
    match report {
        Report::Offload(it) => Some((it.id, &it.at)),
        Report::Verify(it) => Some((it.id, &it.at)),
        _ => None,
    }
}

impl Context<'_> {
    pub(super) async fn offload(&self, arguments: Offload) -> Result<()> {
        if let Some(report) = arguments.report.as_ref().filter(|it| lies_in(it, &arguments.source))
        {
            bail!(
                "{}: that would write on the source. Save the report elsewhere",
                report.display()
            );
        }
        let (library, mut request, as_json) =
            (self.open_library().await?, OffloadRequest::default(), arguments.format.json);
        (request.source, request.destinations, request.name) =
            (arguments.source, arguments.destinations, arguments.name);
        (request.drives, request.checksum) = (arguments.drives, arguments.checksum);
        (request.reread_source, request.skip_thumbnails) =
            (arguments.reread_source, arguments.no_thumbnails);
        if arguments.analyse {
            library.check_models_for(AnalysisRequest::default()).await?;
        }
        let offload =
            async |show: Show<'_>, tell: Tell<'_>| library.offload(request, show, tell).await;
        if let Some(Report::Offload(report)) = self.run_checks(as_json, offload).await? {
            if arguments.drives.is_some() && !report.safe {
                self.console.count_failure();
            }
            self.save_report(&library, report.id, arguments.report.as_deref()).await;
            let first = report.copies.iter().find(|it| it.verified && report.problems.is_empty());
            if let Some(first) = first.filter(|_| arguments.proxies.is_some() || arguments.analyse)
            {
                let clips =
                    self.choose_clips(&library, vec![first.folder.clone().into()], None).await?;
                if let Some(request) =
                    arguments.proxies.map(|preset| arguments.options.request(preset))
                {
                    let make = async |progress: &_, report: super::proxy::Report<'_>| {
                        library.make_proxies(&clips, &request, progress, report).await
                    };
                    self.console.say(self.run_proxies(as_json, make).await.line);
                }
                if arguments.analyse {
                    let analyse = async |progress: &_, report: super::analyse::Report<'_>| {
                        library.analyse(&clips, AnalysisRequest::default(), progress, report).await
                    };
                    self.console.say(self.run_analyses(as_json, analyse).await.line);
                }
            }
        }
        self.end_batch(&library).await
    }

    pub(super) async fn verify(&self, arguments: Verify) -> Result<()> {
        let (library, mut request) = (self.open_library().await?, VerifyRequest::default());
        if let Some(months) = arguments.every {
            return self.schedule(&library, &arguments.paths, months).await;
        }
        request.manifest = arguments.manifest.then(|| arguments.checksum.unwrap_or_default());
        request.accept = arguments.accept;
        match arguments.query {
            Some(query) => {
                request.clips =
                    Some(self.choose_clips(&library, arguments.paths, Some(query)).await?)
            }
            None => request.paths = arguments.paths,
        }
        let verify =
            async |show: Show<'_>, tell: Tell<'_>| library.verify(request, show, tell).await;
        if let Some(Report::Verify(report)) = self.run_checks(arguments.format.json, verify).await?
        {
            self.save_report(&library, report.id, arguments.report.as_deref()).await;
        }
        self.end_batch(&library).await
    }

    async fn schedule(&self, library: &Library, sources: &[PathBuf], months: u16) -> Result<()> {
        for source in sources {
            library
                .set_verifying(source_named(library, source).await?, months.try_into().ok())
                .await?;
            self.console.say(match months {
                0 => format!("{} is verified only when you ask.", source.display()),
                _ => format!(
                    "{} is verified every {}, by the app or `rushes queue run`.",
                    source.display(),
                    count(months.into(), "month", "months")
                ),
            });
        }
        Ok(())
    }

    pub(super) async fn reports(&self, Reports { number, output, format }: Reports) -> Result<()> {
        let (library, mut from) = (self.open_library_for_reading().await?, None);
        if let Some(number) = number {
            self.save_report(&library, number, output.as_deref()).await;
            return Ok(());
        }
        while let reports = library.reports(from, REPORTS_AT_ONCE).await?
            && !reports.is_empty()
        {
            for (report, (id, at)) in reports.iter().filter_map(|it| Some((it, id_of(it)?))) {
                let line = || printable(format_args!("{id:>5}  {at:.16}Z  {}", report.verdict()));
                self.console.print(&if format.json { json!(report).to_string() } else { line() });
                from = Some(id - 1);
            }
        }
        Ok(())
    }

    async fn save_report(&self, library: &Library, id: ReportId, output: Option<&Path>) {
        let Some(output) = output else { return };
        let save = async { library.save_export(library.report_page(id).await?, output).await };
        save.await.unwrap_or_else(|error| self.console.fail(error));
    }

    /// Runs jobs under a progress bar, and prints their results. Gives the last report, unless they were stopped.
    pub(super) async fn run_checks(
        &self,
        as_json: bool,
        jobs: impl AsyncFnOnce(Show<'_>, Tell<'_>) -> Result<(), Error>,
    ) -> Result<Option<Report>> {
        let last = Mutex::new(None);
        let tell = |outcome| match outcome {
            CheckOutcome::Finding(finding) => {
                let line = || printable(format_args!("{}: {finding}.", finding.state.name()));
                self.console.print(&if as_json { json!(finding).to_string() } else { line() });
            }
            CheckOutcome::Report(report) => self.print_report(lock(&last).insert(*report), as_json),
            CheckOutcome::Page(path) => {
                self.console.say(format_args!("The report is {}", path.display()))
            }
            CheckOutcome::Notice(notice) => self.console.notify(notice),
            _ => {}
        };
        let show = |job| self.show_job(&job);
        let outcome = self.tasks.token().run_until_cancelled(Box::pin(jobs(&show, &tell))).await;
        self.console.hide_progress();
        Ok(outcome.transpose()?.and_then(|()| lock(&last).take()))
    }

    pub(super) fn show_job(&self, job: &JobInfo) {
        let title = match (job.unit, job.destinations.is_empty()) {
            _ if job.kind == JobKind::Sync => "Listening",
            ("bytes", true) => "Verifying",
            ("bytes", false) => "Copying",
            ("thumbnails", _) => "Thumbnails",
            _ => "Listing",
        };
        let progress = Progress::default();
        progress.add_found(STEPS as u64);
        progress.add_done((job.share.unwrap_or(0.0) * STEPS) as u64);
        let is_reading = job.unit == "bytes";
        let lines = job
            .destinations
            .iter()
            .filter(|_| is_reading)
            .map(|it| format!("\n{}", destination_line(it)));
        let speed = pace(job.speed.filter(|_| is_reading));
        self.console.show_job(title, progress.snapshot(), speed + &String::from_iter(lines));
    }

    fn print_report(&self, report: &Report, as_json: bool) {
        let (problems, warnings, is_good) = match report {
            Report::Offload(OffloadReport { problems, copies, warnings, complete, .. }) => (
                Vec::from_iter(problems.iter().chain(copies.iter().flat_map(|it| &it.problems))),
                warnings,
                *complete,
            ),
            Report::Verify(VerifyReport { problems, warnings, whole, .. }) => {
                (problems.iter().collect(), warnings, *whole)
            }
            _ => return,
        };
        warnings.iter().for_each(|it| self.console.say(format_args!("warning: {it}")));
        problems.iter().for_each(|it| self.console.fail(it));
        if !is_good {
            self.console.count_failure();
        }
        let mut lines = Vec::new();
        match report {
            Report::Offload(report) => lines.extend(report.copies.iter().map(|it| {
                let files = count(report.files as u64, "file", "files");
                format!(
                    "{}: {} of {files} verified, {} written in {:.1} s.",
                    it.folder, it.verified_files, it.written_files, report.seconds
                )
            })),
            Report::Verify(report) => {
                lines.extend(report.manifests.iter().map(|it| format!("Wrote {it}")));
                lines.extend((report.resumed > 0).then(|| {
                    format!(
                        "{} read before it was interrupted.",
                        count(report.resumed as u64, "file was", "files were")
                    )
                }));
            }
            _ => {}
        }
        lines.iter().for_each(|line| self.console.say(line));
        self.console.print(&if as_json {
            json!(report).to_string()
        } else {
            printable(report.verdict())
        });
    }
}
