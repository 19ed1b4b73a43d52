//! Keeping reports: each one's summary in the catalog, and its page beside that.

use std::path::PathBuf;

use rushes_interchange::CheckPage;
use rushes_runtime::{Priority, spawn_decode_at, spawn_local_io};
use rushes_worker::ErrorKind;
use rushes_worker::storage::Destination;

use super::outcome::{CheckOutcome, Listener};
use super::reports::{Report, ReportId};
use crate::error::{Error, Notice, Result};
use crate::jobs::ActiveJob;
use crate::library::{CATALOG, Library, REPORTS};

impl Report {
    /// `None` if a newer Rushes wrote a kind that this does not know.
    pub(crate) fn of_row((id, summary): &(ReportId, String)) -> Option<Self> {
        let mut report: Self = serde_json::from_str(summary).ok()?;
        *report.id_mut() = *id;
        Some(report)
    }

    fn id_mut(&mut self) -> &mut ReportId {
        match self {
            Self::Offload(report) => &mut report.id,
            Self::Verify(report) => &mut report.id,
        }
    }

    /// With only the first few of each list.
    pub(crate) fn abridged(mut self) -> Self {
        const MOST: usize = 10;
        let lists = match &mut self {
            Self::Offload(report) => {
                let of_copies = report.copies.iter_mut().map(|it| &mut it.problems);
                of_copies.chain([&mut report.problems, &mut report.warnings]).collect()
            }
            Self::Verify(report) => {
                report.findings.truncate(MOST);
                vec![&mut report.problems, &mut report.warnings]
            }
        };
        lists.into_iter().for_each(|list| list.truncate(MOST));
        self
    }

    /// What it came to, in a sentence.
    pub fn verdict(&self) -> &str {
        match self {
            Self::Offload(report) => &report.verdict,
            Self::Verify(report) => &report.verdict,
        }
    }
}

impl Library {
    /// At most `limit` reports, the newest first. With `from`, none is later than that one.
    pub async fn reports(&self, from: Option<ReportId>, limit: u32) -> Result<Vec<Report>> {
        let rows =
            self.with_catalog(move |it| it.reports(from.unwrap_or(ReportId::MAX), limit)).await?;
        Ok(rows.iter().filter_map(Report::of_row).collect())
    }

    /// The number of the newest.
    pub async fn last_report(&self) -> Result<Option<ReportId>> {
        self.with_catalog(rushes_catalog::Catalog::last_report).await
    }

    /// A report as one HTML file.
    pub async fn report_page(&self, id: ReportId) -> Result<Vec<u8>> {
        let path = page_path(self, id);
        let cause = format!(
            "report {id} has no page. An offload's is written when its thumbnails are made"
        );
        let bytes = spawn_local_io(move || std::fs::read(path)).await;
        bytes.map_err(|_| Error::without_remedy(ErrorKind::Unknown, cause))
    }
}

fn page_path(library: &Library, id: ReportId) -> PathBuf {
    library.folder.join(REPORTS).join(format!("{id}.html"))
}

/// Announces it too, even if the library cannot take it. Returns its number.
pub(crate) async fn store_report(
    job: &ActiveJob,
    listener: &Listener,
    mut report: Report,
) -> Result<ReportId> {
    let (batch, summary) = (job.queued.batch, serde_json::json!(report).to_string());
    let stored = job.library.with_catalog(move |catalog| catalog.add_report(batch, &summary)).await;
    *report.id_mut() = stored.clone().unwrap_or_default();
    job.library.log(|| tracing::info!("{}", report.verdict()));
    listener.tell(CheckOutcome::Report(report.into())).await;
    stored
}

/// A failure costs only the page.
pub(crate) async fn save_page(
    library: &Library,
    listener: &Listener,
    id: ReportId,
    page: CheckPage,
) {
    let save = async {
        let html = spawn_decode_at(Priority::Interactive, move || page.into_html()).await?;
        let (path, catalog) = (page_path(library, id), library.folder.join(CATALOG));
        Destination::check(library.storage(), &catalog, &path).await?.save(html.into()).await?;
        Ok(path)
    };
    let outcome = save.await.map_err(Notice::Warning).inspect_err(|it| library.log_notice(it));
    listener.tell(outcome.map_or_else(CheckOutcome::Notice, CheckOutcome::Page)).await;
}
