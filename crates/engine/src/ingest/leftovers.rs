//! Deleting files of ours that scans have left with no use.

use std::fs;

use rushes_catalog::{Catalog, Proxy};
use rushes_runtime::spawn_local_io;
use rushes_worker::jobs::proxy::{Occupant, occupant_at};
use rushes_worker::storage::QUICK_TIMEOUT;

use crate::error::Result;
use crate::library::Library;

/// Returns whether there were any.
pub(super) async fn delete_leftovers(library: &Library) -> Result<bool> {
    let mut leftovers = library.with_catalog(Catalog::leftovers).await?;
    for proxy in std::mem::take(&mut leftovers.proxies) {
        let (drive, owned) = (library.storage().drive_of(&proxy.path), proxy.clone());
        if drive.run_within(QUICK_TIMEOUT, move || delete(&owned)).await == Ok(true) {
            let path = proxy.path.display();
            library.log(|| tracing::info!("deleted {path}, the proxy of an unfinished copy"));
            leftovers.proxies.push(proxy);
        }
    }
    if leftovers.clips.is_empty() && leftovers.proxies.is_empty() {
        return Ok(false);
    }
    let (owned, clips) = (library.clone(), leftovers.clips.clone());
    spawn_local_io(move || owned.remove_thumbnails(&clips)).await;
    library.with_catalog(move |catalog| catalog.forget_leftovers(&leftovers)).await.map(|()| true)
}

/// Blocks. Returns whether it is gone. One whose drive is away waits for a later scan.
fn delete(proxy: &Proxy) -> bool {
    match occupant_at(&proxy.path, &[]) {
        Occupant::Proxy(file) if proxy.is(&file) => fs::remove_file(&proxy.path).is_ok(),
        Occupant::Unknown => false,
        _ => proxy.path.parent().is_some_and(|folder| folder.exists()),
    }
}
