//! All that is in a folder, footage or not.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rushes_media::{FileStamp, is_housekeeping};
use rushes_runtime::Drive;
use serde::{Deserialize, Serialize};

use super::folders::is_bare;
use super::temporary::is_part_file;
use crate::error::{Error, Result};

/// A huge folder is read in parts, each with a deadline of its own.
const NAMES_AT_ONCE: usize = 256;

/// What tells that a file has been touched, even by a program that puts its time back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// Its length.
    pub size_bytes: u64,
    /// When it was last written, from 1970.
    pub modified_ns: i64,
    /// When anything about it last changed. Zero on Windows.
    pub changed_ns: i64,
}

impl Stamp {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        let modified_ns = match metadata.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH)
        {
            Ok(after) => after.as_nanos() as i64,
            Err(before) => (before.duration().as_nanos() as i64).wrapping_neg(),
        };
        #[cfg(unix)]
        let changed_ns = {
            use std::os::unix::fs::MetadataExt;
            metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed_ns = 0;
        Self { size_bytes: metadata.len(), modified_ns, changed_ns }
    }

    /// As a scan has it.
    pub fn brief(self) -> FileStamp {
        FileStamp { size_bytes: self.size_bytes, modified_ns: self.modified_ns }
    }

    pub(crate) fn modified(self) -> SystemTime {
        let distance = Duration::from_nanos(self.modified_ns.unsigned_abs());
        if self.modified_ns < 0 { UNIX_EPOCH - distance } else { UNIX_EPOCH + distance }
    }
}

/// What has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A file, or a link to one.
    File,
    /// A folder.
    Folder,
    /// A link to a folder, or to nothing.
    Link,
    /// A device, a pipe or a socket.
    Special,
}

/// What is known of a name without opening it.
pub(crate) struct Described {
    pub(crate) kind: Kind,
    pub(crate) is_linked_file: bool,
    pub(crate) stamp: Stamp,
}

/// Blocks. `None` if nothing has the name. What cannot be asked about passes for a file, so that
/// reading it says why.
fn describe(path: &Path) -> Option<Described> {
    let plain = |kind, stamp| Described { kind, is_linked_file: false, stamp };
    let own = match path.symlink_metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return None,
        Err(_) => return Some(plain(Kind::File, Stamp::default())),
        Ok(own) => own,
    };
    Some(match own.is_symlink().then(|| path.metadata()) {
        Some(Ok(target)) if target.is_file() => {
            Described { is_linked_file: true, ..plain(Kind::File, Stamp::of(&target)) }
        }
        Some(_) => plain(Kind::Link, Stamp::of(&own)),
        None if own.is_file() => plain(Kind::File, Stamp::of(&own)),
        None => plain(if own.is_dir() { Kind::Folder } else { Kind::Special }, Stamp::of(&own)),
    })
}

/// Whether a relative path is one that systems keep for themselves, and change when they like.
pub fn is_litter(path: &Path) -> bool {
    path.iter().any(|name| is_housekeeping(name) || name == ".DS_Store")
}

/// The names in a folder, in order, without our own unfinished files.
pub(crate) async fn names_in(drive: &Drive, folder: &Path) -> Result<Vec<OsString>> {
    let (mut names, mut reader) = (Vec::new(), None);
    loop {
        let folder = folder.to_owned();
        let read = move || {
            let mut reader = reader.map_or_else(|| fs::read_dir(folder), Ok)?;
            let some = reader.by_ref().take(NAMES_AT_ONCE).map(|it| Ok(it?.file_name()));
            let some = some.collect::<std::io::Result<Vec<_>>>()?;
            Ok((Some(reader).filter(|_| some.len() == NAMES_AT_ONCE), some))
        };
        let some;
        (reader, some) = drive.run(read).await?.map_err(Error::reading)?;
        names.extend(some.into_iter().filter(|name| !is_part_file(name.as_ref())));
        if reader.is_none() {
            names.sort_unstable();
            return Ok(names);
        }
    }
}

/// What each of some names in a folder is. Those that nothing has are left out.
pub(crate) async fn describe_all(
    drive: &Drive,
    folder: &Path,
    names: Vec<OsString>,
) -> Result<Vec<(OsString, Described)>> {
    let (folder, mut all) = (Arc::<Path>::from(folder), Vec::with_capacity(names.len()));
    let mut names = names.into_iter();
    while names.len() > 0 {
        let (some, folder) = (Vec::from_iter(names.by_ref().take(NAMES_AT_ONCE)), folder.clone());
        let one = move |name| describe(&folder.join(&name)).map(|it| (name, it));
        all.extend(drive.run(move || Vec::from_iter(some.into_iter().filter_map(one))).await?);
    }
    Ok(all)
}

/// Whether the drive of a folder that had something in it has been pulled out, or has hung.
pub async fn has_gone(drive: &Drive, folder: &Path) -> bool {
    let folder = folder.to_owned();
    !matches!(drive.run(move || is_bare(&folder)).await, Ok(Ok(false)))
}
