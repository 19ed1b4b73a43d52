//! A scan's one writer.

use std::time::Duration;

use rushes_catalog::{LocationId, Reading};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::links::Links;
use crate::error::Result;
use crate::library::Library;

pub(super) const FINDINGS_WAITING: usize = 256;
/// How long a finding waits for others. A commit writes much the same pages for few as for many.
const GATHERING: Duration = Duration::from_millis(50);

/// What a scan has learnt.
pub(super) enum Found {
    File(Box<Reading>),
    /// This waits its turn behind the files, as one of them may carry on a clip that has gone.
    Gone(Vec<LocationId>),
    /// So does this, which is about them.
    Links(Box<Links>),
}

/// Commits in batches, until every sender has gone.
pub(super) async fn write_findings(
    library: &Library,
    mut findings: mpsc::Receiver<Found>,
) -> Result<()> {
    let mut batch = Vec::new();
    while findings.recv_many(&mut batch, FINDINGS_WAITING).await > 0 {
        let fill = async {
            while let room @ 1.. = FINDINGS_WAITING - batch.len()
                && findings.recv_many(&mut batch, room).await > 0
            {}
        };
        let _ = timeout(GATHERING, fill).await;
        let (mut readings, mut gone, mut links) = (Vec::new(), Vec::new(), Vec::new());
        for found in batch.drain(..) {
            match found {
                Found::File(reading) => readings.push(*reading),
                Found::Gone(locations) => gone.extend(locations),
                Found::Links(of_root) => links.push(*of_root),
            }
        }
        if !readings.is_empty() {
            library.with_catalog(move |catalog| catalog.record_readings(&readings)).await?;
        }
        if !links.is_empty() {
            library
                .with_catalog(move |catalog| links.iter().try_for_each(|it| it.record(catalog)))
                .await?;
        }
        if !gone.is_empty() {
            library.with_catalog(move |catalog| catalog.mark_missing(&gone)).await?;
        }
    }
    Ok(())
}
