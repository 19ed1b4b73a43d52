//! An analysis's results on the farm's server: a record for each stretch, known by where it starts.
//!
//! Each says where the next starts. So a worker that takes over goes on from the last, and whichever
//! mix of workers wrote them, they join up.

use rushes_farm::Records;
use rushes_worker::jobs::analysis::{AnalysisOutput, Place};
use rushes_worker::models::ModelKind;

use super::asking::Done;
use super::session::Farm;
use crate::error::Result;

/// It rises from each stretch to the next.
pub(super) fn number_of(kind: ModelKind, start: Place) -> u64 {
    match kind {
        ModelKind::Speech => start.time_us.max(0).cast_unsigned(),
        ModelKind::Pictures => start.frame,
    }
}

fn decoded(record: &[u8]) -> Result<AnalysisOutput> {
    Ok(postcard::from_bytes(record).map_err(rushes_worker::Error::internal)?)
}

pub(super) async fn get(records: &Records, number: u64) -> Result<Option<AnalysisOutput>> {
    records.get(number).await?.map(|record| decoded(&record)).transpose()
}

/// Gives the one that counts, which may be another worker's.
pub(super) async fn add(
    records: &Records,
    number: u64,
    output: &AnalysisOutput,
) -> Result<AnalysisOutput> {
    let record = postcard::to_extend(output, Vec::new()).map_err(rushes_worker::Error::internal)?;
    decoded(&records.add(number, record).await?)
}

/// What a worker has found from some place on. `None` if the server no longer has that.
pub(crate) async fn stored_stretch(
    farm: &Farm,
    done: &Done,
    kind: ModelKind,
    start: Place,
) -> Option<AnalysisOutput> {
    let records = farm.sender().await?.records(&done.ticket);
    get(&records, number_of(kind, start)).await.ok()?
}
