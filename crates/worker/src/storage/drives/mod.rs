//! What is mounted where, and what a folder and its volume are known by. Nothing is ever written.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "linux.rs")]
mod os;

use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use rushes_media::Volume;
use rushes_media::is_housekeeping;

pub use self::os::{mount_point, mounts};

/// Starts the identity of a volume that no other has. Any other is only a device or an address.
const UUID: &str = "uuid:";
/// Comes before the time of birth in a folder's id, which without it could be another's too.
const BORN: char = '@';

/// One mounted volume, as it is known without asking it anything.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mount {
    /// Its top folder.
    pub point: PathBuf,
    /// A device or a share, or failing those, the mount point again.
    pub origin: String,
}

/// What a folder is known by, whatever its path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FolderIdentity {
    /// The volume that it is on.
    pub volume: Volume,
    /// It survives renaming and remounting, and no copy has it.
    pub folder_id: Option<String>,
    /// Other machines' changes to it raise no events here.
    pub is_remote: bool,
}

impl FolderIdentity {
    /// Blocks, on a dead share for ever.
    pub fn of(folder: &Path) -> io::Result<Self> {
        os::identify(folder, &folder.metadata()?)
    }

    /// Whether its volume's identity would be no other's: a UUID or a share's address, and not
    /// just the slot that it is in.
    pub fn names_its_volume(&self, folder: &Path) -> bool {
        let identity = &self.volume.identity;
        !identity.starts_with("/dev/") && !folder.starts_with(identity)
    }
}

/// Whether both have UUIDs, and those differ. A bind mount adds its folder in brackets.
pub fn are_other_disks(identities: [&str; 2]) -> bool {
    let [a, b] = identities.map(|it| it.strip_prefix(UUID)?.split('[').next());
    a.zip(b).is_some_and(|(a, b)| a != b)
}

/// Whether no other folder could have this id.
pub fn is_conclusive(folder_id: &str) -> bool {
    folder_id.contains(BORN)
}

/// The end of a folder's id, if the file system keeps a time of birth.
fn birth(folder: &std::fs::Metadata) -> Option<String> {
    // FAT gives its top folder the first moment of 1980.
    const EARLIEST_S: u64 = 11 * 366 * 86_400;
    let born = folder.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    (born.as_secs() > EARLIEST_S).then(|| format!("{BORN}{}", born.as_nanos()))
}

fn name_of(mount_point: &Path) -> String {
    mount_point.file_name().unwrap_or(mount_point.as_os_str()).to_string_lossy().into()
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

/// Blocks. The room on the disk that holds a path, which need not exist yet.
pub(super) fn free_bytes(path: &Path) -> Option<u64> {
    let mut answers =
        path.ancestors().map(|it| it.metadata().and_then(|_| fs4::available_space(it)));
    answers.find(|it| !matches!(it, Err(error) if error.kind() == io::ErrorKind::NotFound))?.ok()
}

/// Blocks. False if a path's drive fails as a share does when its server has gone.
pub fn is_answering(path: &Path) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    let fault =
        path.metadata().and_then(|_| fs4::available_space(path)).err().map(|error| error.kind());
    matches!(fault, None | Some(NotFound | NotADirectory | PermissionDenied))
}

/// Blocks. An absolute path with its links resolved, spelt as people and FFmpeg spell it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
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
