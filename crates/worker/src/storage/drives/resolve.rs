//! Resolving a path on a drive for which the system cannot.
//!
//! RAM disks and cloud drives that bypass Windows's mount manager fail `GetFinalPathNameByHandleW`,
//! and so [`Path::canonicalize`], though their files open as any others do.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf, Prefix};
use std::{fs, io};

const ERROR_INVALID_FUNCTION: i32 = 1;
const ERROR_NOT_SUPPORTED: i32 = 50;
/// No other system uses this number, so tests can inject it anywhere.
const ERROR_UNRECOGNIZED_VOLUME: i32 = 1005;
/// Windows's own limit.
const MOST_LINKS: u32 = 63;

/// Whether this is how such a drive answers a question about its volume.
pub(super) fn is_from_virtual_drive(error: &io::Error) -> bool {
    match error.raw_os_error() {
        Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED) => cfg!(windows),
        code => code == Some(ERROR_UNRECOGNIZED_VOLUME),
    }
}

/// Blocks. Links and letter case are resolved too, or a scan could loop, or add one folder twice.
pub(super) fn name_by_name(path: &Path) -> io::Result<PathBuf> {
    let mut links_left = MOST_LINKS;
    follow(&std::path::absolute(path)?, &mut links_left)
}

fn follow(path: &Path, links_left: &mut u32) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Prefix(prefix) if matches!(prefix.kind(), Prefix::Disk(_)) => {
                real.push(prefix.as_os_str().to_ascii_uppercase());
            }
            Component::Prefix(_) | Component::RootDir => real.push(part),
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) if real.join(name).symlink_metadata()?.is_symlink() => {
                let endless = || io::Error::other("its links lead round in a circle");
                *links_left = links_left.checked_sub(1).ok_or_else(endless)?;
                real = follow(&real.join(real.join(name).read_link()?), links_left)?;
            }
            Component::Normal(name) => real.push(as_stored(&real, name)),
        }
    }
    real.metadata().map(|_| real)
}

/// A name in the letter case that its folder has for it.
fn as_stored(folder: &Path, name: &OsStr) -> OsString {
    let upper = |name: &OsStr| name.to_string_lossy().to_uppercase();
    let (wanted, entries) = (upper(name), fs::read_dir(folder).into_iter().flatten().flatten());
    let alike = entries.map(|entry| entry.file_name()).filter(|it| upper(it) == wanted);
    alike.max_by_key(|it| it == name).unwrap_or_else(|| name.into())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn it_agrees_with_the_system() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path();
        fs::create_dir_all(top.join("Day 1/A001")).unwrap();
        symlink("Day 1/A001", top.join("card")).unwrap();
        symlink(top, top.join("Day 1/up")).unwrap();
        symlink("loop", top.join("loop")).unwrap();
        symlink("gone", top.join("broken")).unwrap();
        for path in ["Day 1/./A001/", "card/..", "card/../up/card", "loop", "broken", "gone/.."] {
            let path = top.join(path);
            assert_eq!(name_by_name(&path).ok(), path.canonicalize().ok(), "{path:?}");
        }
        assert_eq!(as_stored(top, "DAY 1".as_ref()), "Day 1");
    }
}
