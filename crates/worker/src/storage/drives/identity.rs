//! What a folder and its volume are known by.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use rushes_media::Volume;

/// Starts the identity of a volume that no other has. Any other is only a device or an address.
pub(super) const UUID: &str = "uuid:";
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
pub(super) fn birth(folder: &std::fs::Metadata) -> Option<String> {
    // FAT gives its top folder the first moment of 1980.
    const EARLIEST_S: u64 = 11 * 366 * 86_400;
    let born = folder.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    (born.as_secs() > EARLIEST_S).then(|| format!("{BORN}{}", born.as_nanos()))
}

pub(super) fn name_of(mount_point: &Path) -> String {
    mount_point.file_name().unwrap_or(mount_point.as_os_str()).to_string_lossy().into()
}

/// The server in a share's address, as in `//user@nas/footage` or `nas:/footage`.
pub(super) fn server_of(origin: &str) -> Option<String> {
    let address = match origin.strip_prefix("//") {
        Some(share) => share.split('/').next()?,
        None => {
            origin.rsplit_once(":/").or(origin.split_once(':')).filter(|it| !it.0.contains('/'))?.0
        }
    };
    Some(format!("server {}", address.rsplit('@').next()?.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_known_by_their_server() {
        for origin in ["//NAS/a", "//dit@nas/b/c", "nas:/volume1/a", "dit@nas:footage"] {
            assert_eq!(server_of(origin).unwrap(), "server nas", "{origin}");
        }
        assert_eq!(["/dev/sda1", "/mnt/a:b", "tank/a"].map(server_of), [None, None, None]);
    }
}
