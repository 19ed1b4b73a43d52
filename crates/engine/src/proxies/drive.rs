//! Whether the drive that an output is to go on is there. Writing would fill the disk beneath.

use std::path::{Path, PathBuf};

use rushes_catalog::jobs::OutputFolder;
use rushes_worker::ErrorKind;
use rushes_worker::storage::{QUICK_TIMEOUT, drives, is_bare};

use crate::error::{Error, Result};
use crate::library::Library;
use crate::sources::{Absence, check_source, real_path};

/// Where the drive that a folder is meant to be on is mounted, or would be.
pub(crate) async fn mount_point_for(library: &Library, folder: &Path) -> Result<PathBuf> {
    let real = real_path(library, folder).await?;
    let path = real.clone();
    let known = library.with_catalog(move |catalog| catalog.mount_point_above(&path)).await?;
    let path = real.clone();
    let usual = move || drives::usual_mount_point(&path).filter(|_| is_bare(&path).unwrap_or(true));
    let usual = library.storage().drive_of(&real).run_within(QUICK_TIMEOUT, usual).await;
    // They all lie above it, so the greatest is the innermost.
    Ok(drives::mount_point(&real).max(known.max(usual.ok().flatten()).unwrap_or_default()))
}

/// Why a job must wait before it writes in a folder. `what` is what it writes.
pub(crate) async fn absence_of(
    library: &Library,
    output: Option<&OutputFolder>,
    what: &str,
) -> Result<Option<Error>> {
    let Some(OutputFolder { path, mount_point, .. }) = output else { return Ok(None) };
    let away = |drive: &Path| {
        let remedy = format!("Connect {}", drive.display());
        Some(Error::new(ErrorKind::Unavailable, format!("its {what}'s drive is away"), remedy))
    };
    if !drives::is_mounted(mount_point) {
        return Ok(away(mount_point));
    }
    let folder = path.clone();
    let near = library.with_catalog(move |catalog| catalog.sources_near(&folder)).await?;
    let holders =
        near.iter().filter(|it| it.whole && it.root != *path && path.starts_with(&it.root));
    for source in holders {
        if let Some(Absence::Gone(_)) = check_source(library, source).await? {
            return Ok(away(&source.root));
        }
    }
    Ok(None)
}
