//! What is mounted where, and what is known of a path's drive. Nothing is ever written.

mod identity;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "linux.rs")]
mod os;
mod resolve;

use std::io;
use std::path::{Path, PathBuf};

use rushes_media::is_housekeeping;

pub use self::identity::{FolderIdentity, Mount, are_other_disks, is_conclusive};
#[cfg(not(any(target_os = "macos", windows)))]
pub(crate) use self::os::can_flush_whole;
pub use self::os::{devices, is_mounted, mount_point, mounts, usual_mount_point};

impl FolderIdentity {
    /// Blocks, on a dead share for ever.
    pub fn of(folder: &Path) -> io::Result<Self> {
        os::identify(folder, &folder.metadata()?)
    }
}

/// The other volumes that are mounted inside a folder.
pub fn mounted_under(folder: &Path) -> Vec<PathBuf> {
    let (mounts, own_point) = (mounts(), mount_point(folder));
    let own = mounts.iter().rfind(|it| it.point == own_point).map(|it| &it.origin);
    let is_inside = |point: &Path| {
        point
            .strip_prefix(folder)
            .is_ok_and(|rest| !rest.as_os_str().is_empty() && !rest.iter().any(is_housekeeping))
    };
    let inside = mounts.iter().filter(|it| is_inside(&it.point) && Some(&it.origin) != own);
    inside.map(|it| it.point.clone()).collect()
}

/// Whether a path's volume is known to be lost when the machine stops.
pub fn is_in_memory(_path: &Path) -> bool {
    #[cfg(not(any(target_os = "macos", windows)))]
    return os::is_in_memory(_path);
    #[cfg(any(target_os = "macos", windows))]
    false
}

/// Blocks. The room on the disk that holds a path, which need not exist yet.
pub(crate) fn free_bytes(path: &Path) -> Option<u64> {
    let mut answers =
        path.ancestors().map(|it| it.metadata().and_then(|_| fs4::available_space(it)));
    answers.find(|it| !matches!(it, Err(error) if error.kind() == io::ErrorKind::NotFound))?.ok()
}

/// Blocks. False if a path's drive fails as a share does when its server has gone.
pub fn is_answering(path: &Path) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    let fault = path.metadata().and_then(|_| fs4::available_space(path)).err();
    let fault = fault.filter(|it| !resolve::is_from_virtual_drive(it)).map(|error| error.kind());
    matches!(fault, None | Some(NotFound | NotADirectory | PermissionDenied))
}

/// Blocks. An absolute path with its links resolved, spelt as people and FFmpeg spell it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = match path.canonicalize() {
        Err(error) if resolve::is_from_virtual_drive(&error) => resolve::name_by_name(path)?,
        real => real?,
    };
    Ok(real.to_str().filter(|_| cfg!(windows)).and_then(without_verbatim).map_or(real, Into::into))
}

/// Blocks. The same as far as the path exists, which is how a scan would meet it.
pub fn future_path(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => future_path(folder).join(name),
        _ => path.into(),
    })
}

/// Rust and FFmpeg both put the prefix back on a path that is too long to go without.
fn without_verbatim(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..2) == Some(":")).then(|| rest.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_lose_their_prefix_where_they_have_another_spelling() {
        assert_eq!(without_verbatim(r"\\?\E:\Day 1").unwrap(), r"E:\Day 1");
        assert_eq!(without_verbatim(r"\\?\UNC\nas\footage\A001").unwrap(), r"\\nas\footage\A001");
        assert_eq!(without_verbatim(r"\\?\Volume{0b1c}\A001"), None);
    }
}
