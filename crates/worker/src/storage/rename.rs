//! Giving a file its name without taking that from another.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempPath;

/// Blocks. Fails with [`io::ErrorKind::AlreadyExists`] if anything has the name.
///
/// It is `renameat2` or a hard link on Linux, `renameatx_np` on macOS and `MoveFileExW` on Windows.
pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match rename_exclusively(from, to) {
        // exFAT and many shares can do none of those, but can all create a file exclusively.
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            File::create_new(to)?;
            fs::rename(from, to).inspect_err(|_| drop(fs::remove_file(to)))
        }
        outcome => outcome,
    }
}

/// Blocks. The same, but where a drive has no such rename it looks first, which leaves a short gap.
/// A kill then cannot leave an empty file under the name, which would pass for somebody else's.
pub(crate) fn rename_if_free(from: &Path, to: &Path) -> io::Result<()> {
    match rename_exclusively(from, to) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => match to.symlink_metadata() {
            Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
            Err(absence) if absence.kind() == io::ErrorKind::NotFound => fs::rename(from, to),
            Err(_) => Err(error),
        },
        outcome => outcome,
    }
}

fn rename_exclusively(from: &Path, to: &Path) -> io::Result<()> {
    let mut path = TempPath::try_from_path(from)?;
    path.disable_cleanup(true);
    path.persist_noclobber(to).map_err(|failure| failure.error)
}
