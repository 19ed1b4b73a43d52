//! Giving a file its name without taking that from another.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempPath;

/// Blocks. Fails with [`io::ErrorKind::AlreadyExists`] if anything has the name.
///
/// It is `renameat2` or a hard link on Linux, `renameatx_np` on macOS and `MoveFileExW` on Windows.
pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    let mut path = TempPath::try_from_path(from)?;
    path.disable_cleanup(true);
    match path.persist_noclobber(to).map_err(|failure| failure.error) {
        // exFAT and many shares can do none of those, but can all create a file exclusively.
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            File::create_new(to)?;
            fs::rename(from, to).inspect_err(|_| drop(fs::remove_file(to)))
        }
        outcome => outcome,
    }
}
