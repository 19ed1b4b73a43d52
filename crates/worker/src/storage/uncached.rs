//! Reading a file from its drive and not from the system's cache, and writing past that cache.
//!
//! | | To read | To write |
//! |---|---|---|
//! | Linux | Its pages are dropped first | Its pages are dropped once they are on the disk |
//! | macOS | `F_NOCACHE` | The same, as a read is still served from pages that are there |
//! | Windows | `FILE_FLAG_NO_BUFFERING` | As usual |

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

/// Windows reads past its cache only whole sectors, into memory that is aligned likewise.
pub(crate) const ALIGNMENT_BYTES: usize = 4096;

/// Blocks. Nothing that is read from it comes from the cache, unless that is still to be flushed.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::custom_flags(&mut options, 0x2000_0000);
    let file = options.read(true).open(path)?;
    bypass(&file);
    release(&file, 0..0);
    Ok(file)
}

/// Blocks. A new, empty file.
pub(crate) fn create(path: &Path) -> io::Result<File> {
    File::create_new(path).inspect(bypass)
}

fn bypass(_file: &File) {
    // A file system that refuses it has no other way.
    #[cfg(target_os = "macos")]
    let _ = rustix::fs::fcntl_nocache(_file, true);
}

/// Drops a range from the cache, and starts to write what of it is unwritten. An empty range runs
/// to the end. A copy then neither pushes other programs' files out nor piles up unwritten.
pub(crate) fn release(_file: &File, _bytes: Range<u64>) {
    #[cfg(target_os = "linux")]
    advise(_file, _bytes, rustix::fs::Advice::DontNeed);
}

/// Has the drive start on a range that is soon to be read.
pub(crate) fn read_ahead(_file: &File, _bytes: Range<u64>) {
    #[cfg(target_os = "linux")]
    advise(_file, _bytes, rustix::fs::Advice::WillNeed);
}

#[cfg(target_os = "linux")]
fn advise(file: &File, Range { start, end }: Range<u64>, advice: rustix::fs::Advice) {
    // posix_fadvise(2) refuses only pipes and bad arguments.
    let _ = rustix::fs::fadvise(file, start, std::num::NonZero::new(end - start), advice);
}

/// Blocks. Flushes all of a folder's volume, if that can be done. For many small files it is far
/// quicker than flushing each.
pub(crate) fn flush_volume(_folder: &Path) -> Option<io::Result<()>> {
    #[cfg(target_os = "linux")]
    if super::drives::can_flush_whole(_folder) {
        return Some(File::open(_folder).and_then(|it| Ok(rustix::fs::syncfs(it)?)));
    }
    None
}

/// Blocks. Hands a file's bytes to its drive. On macOS, [`flush_drive`] must follow.
pub(crate) fn flush(path: &Path) -> io::Result<()> {
    let file = File::options().read(true).write(cfg!(windows)).open(path)?;
    #[cfg(target_os = "macos")]
    return Ok(rustix::fs::fsync(file)?);
    #[cfg(not(target_os = "macos"))]
    rushes_runtime::flush_file(&file)
}

/// Blocks. Has the drive under a folder empty its own cache, which macOS takes too long over to do
/// for each file.
pub(crate) fn flush_drive(folder: &Path) -> io::Result<()> {
    match cfg!(target_os = "macos") {
        true => rushes_runtime::flush_file(&File::open(folder)?),
        false => Ok(()),
    }
}
