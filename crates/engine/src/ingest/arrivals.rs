//! Looking whether a clip that has turned up in a new place has left an old one.

use std::io;

use futures_util::future::join_all;
use rushes_catalog::Arrival;
use rushes_worker::storage::QUICK_TIMEOUT;

use crate::checks::carry_checks;
use crate::error::Result;
use crate::library::Library;

const AT_ONCE: u32 = 256;

/// An old place that does not answer counts as still there, so that its loss is reported later.
pub(super) async fn settle_arrivals(library: &Library) -> Result<()> {
    loop {
        let arrivals = library.with_catalog(|catalog| catalog.arrivals(AT_ONCE)).await?;
        if arrivals.is_empty() {
            return Ok(());
        }
        let arrivals =
            join_all(arrivals.into_iter().map(|it| with_origins_gone(library, it))).await;
        let moves = library.with_catalog(move |catalog| catalog.settle_arrivals(&arrivals)).await?;
        carry_checks(library, moves).await?;
    }
}

async fn with_origins_gone(library: &Library, mut arrival: Arrival) -> Arrival {
    for (id, path) in std::mem::take(&mut arrival.origins) {
        let (drive, owned) = (library.storage().drive_of(&path), path.clone());
        let has_gone =
            move || owned.symlink_metadata().is_err_and(|it| it.kind() == io::ErrorKind::NotFound);
        if drive.run_within(QUICK_TIMEOUT, has_gone).await == Ok(true) {
            arrival.origins.push((id, path));
        }
    }
    arrival
}
