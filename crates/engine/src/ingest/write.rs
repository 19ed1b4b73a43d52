//! A scan's one writer.

use rushes_catalog::{LocationId, Reading};
use tokio::sync::mpsc;

use crate::error::Result;
use crate::library::Library;

pub(super) const FINDINGS_WAITING: usize = 64;

/// What a scan has learnt.
pub(super) enum Found {
    File(Box<Reading>),
    /// This waits its turn behind the files, as one of them may carry on a clip that has gone.
    Gone(Vec<LocationId>),
}

/// Commits whatever has arrived, so batches grow by themselves when the writer falls behind.
pub(super) async fn write_findings(
    library: &Library,
    mut findings: mpsc::Receiver<Found>,
) -> Result<()> {
    let mut batch = Vec::new();
    while findings.recv_many(&mut batch, FINDINGS_WAITING).await > 0 {
        let (mut readings, mut gone) = (Vec::new(), Vec::new());
        for found in batch.drain(..) {
            match found {
                Found::File(reading) => readings.push(*reading),
                Found::Gone(locations) => gone.extend(locations),
            }
        }
        if !readings.is_empty() {
            library.with_catalog(move |catalog| catalog.record_readings(&readings)).await?;
        }
        if !gone.is_empty() {
            library.with_catalog(move |catalog| catalog.mark_missing(&gone)).await?;
        }
    }
    Ok(())
}
