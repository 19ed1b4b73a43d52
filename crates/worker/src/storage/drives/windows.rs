//! Volumes on Windows: a disk is known by its serial number, and a share by its address.

use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use rushes_media::Volume;
use sysinfo::{DiskRefreshKind, Disks};

use super::identity::{FolderIdentity, Mount, UUID, birth, name_of, server_of};

/// Each local volume's top folder and label. Shares are not listed, so none is asked anything.
fn disks() -> Vec<(PathBuf, String)> {
    let disks = Disks::new_with_refreshed_list_specifics(DiskRefreshKind::nothing());
    let describe =
        |disk: &sysinfo::Disk| (disk.mount_point().into(), disk.name().to_string_lossy().into());
    disks.iter().flatten().map(describe).collect()
}

/// Every volume that may hold footage.
pub fn mounts() -> Vec<Mount> {
    let mount = |(point, _): (PathBuf, _)| Mount { origin: point.display().to_string(), point };
    disks().into_iter().map(mount).collect()
}

/// `E:\` or `\\nas\footage\`.
pub fn mount_point(path: &Path) -> PathBuf {
    path.components().take(2).collect()
}

/// Whether a drive has this letter. A share is not asked, and is taken to be there.
pub fn is_mounted(point: &Path) -> bool {
    let is_letter =
        |it| matches!(it, Component::Prefix(it) if matches!(it.kind(), Prefix::Disk(_)));
    !point.components().next().is_some_and(is_letter) || point.exists()
}

/// The drive that a path is meant to be on.
pub fn usual_mount_point(path: &Path) -> Option<PathBuf> {
    Some(mount_point(path))
}

pub(super) fn identify(folder: &Path, metadata: &Metadata) -> io::Result<FolderIdentity> {
    // A folder's time of birth is all that FAT keeps steady.
    let (point, folder_id) = (mount_point(folder), birth(metadata));
    if let Some(Component::Prefix(prefix)) = point.components().next()
        && let Prefix::UNC(server, share) = prefix.kind()
    {
        let identity = format!("//{}/{}", server.display(), share.display()).to_lowercase();
        let volume = Volume { identity, label: share.to_string_lossy().into() };
        return Ok(FolderIdentity { volume, folder_id, is_remote: true });
    }
    let handle = winapi_util::Handle::from_path_any(folder)?;
    let serial = winapi_util::file::information(handle)?.volume_serial_number();
    let disk = disks().into_iter().find(|(top, label)| *top == point && !label.is_empty());
    let label = disk.map_or_else(|| format!("{} ({serial:08X})", name_of(&point)), |it| it.1);
    let volume = Volume { identity: format!("{UUID}{serial:08X}"), label };
    Ok(FolderIdentity { volume, folder_id, is_remote: false })
}

/// Blocks. What a folder would be lost with: its volume, or its server.
pub fn devices(folder: &Path) -> io::Result<Vec<String>> {
    let identity = identify(folder, &folder.metadata()?)?.volume.identity;
    Ok(vec![server_of(&identity).filter(|_| !identity.starts_with(UUID)).unwrap_or(identity)])
}
