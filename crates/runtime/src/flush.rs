//! Flushing a file as far as its file system can.

#![cfg_attr(unix, allow(unsafe_code))]

use std::fs::File;
use std::io;

/// Blocks until what has been written to a file or a folder is on its disk.
///
/// On macOS, [`File::sync_data`] and [`File::sync_all`] are `F_FULLFSYNC`, which SMB shares and some
/// other file systems refuse. Those get a plain `fsync`. Any other failure is returned, as a second
/// flush can succeed though the data has been lost.
pub fn flush_file(file: &File) -> io::Result<()> {
    match file.sync_data() {
        #[cfg(unix)]
        Err(error) if is_refusal(&error) => plain_fsync(file),
        outcome => outcome,
    }
}

#[cfg(unix)]
fn is_refusal(error: &io::Error) -> bool {
    // The first two are one number on Linux, and two on macOS.
    let refusals = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL];
    error.raw_os_error().is_some_and(|code| refusals.contains(&code))
}

#[cfg(unix)]
fn plain_fsync(file: &File) -> io::Result<()> {
    use std::os::fd::AsRawFd;
    // SAFETY: the call takes no pointer, and the borrow keeps the descriptor open.
    while unsafe { libc::fsync(file.as_raw_fd()) } != 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}
