//! The names of working files and partial outputs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, io};

const PART_PREFIX: &str = ".rushes-";
const AFTER_TAG: char = '_';
const PART_SUFFIX: &str = ".part";

/// A name that no other call or process has, on this machine or one that shares its drives.
pub(super) fn unique_name() -> String {
    use std::hash::{BuildHasher, RandomState};
    static PROCESS: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
    static CALLS: AtomicU64 = AtomicU64::new(0);
    format!("{:016x}-{}", *PROCESS, CALLS.fetch_add(1, Relaxed))
}

/// A hidden name beside an output, for it to have until it is whole.
pub(super) fn part_beside(target: &Path, tag: Option<&str>) -> PathBuf {
    let tag = tag.map(|tag| format!("{tag}{AFTER_TAG}")).unwrap_or_default();
    target.with_file_name(format!("{PART_PREFIX}{tag}{}{PART_SUFFIX}", unique_name()))
}

/// Blocks. Removes a folder's partial files that have any of these tags, whichever machine left them.
pub fn remove_tagged_parts(folder: &Path, tags: &HashSet<String>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let tag = name.to_str().and_then(|it| it.strip_prefix(PART_PREFIX)?.split_once(AFTER_TAG));
        if tag.is_some_and(|(tag, _)| tags.contains(tag)) && is_part_file(name.as_ref()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub(crate) fn is_part_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name.starts_with(PART_PREFIX) && name.ends_with(PART_SUFFIX))
}

pub(super) fn remove_part(part: &Path) -> io::Result<()> {
    let remove = || if part.is_dir() { fs::remove_dir_all(part) } else { fs::remove_file(part) };
    // On Windows a killed FFmpeg holds its file for a moment longer.
    for _ in (0..10).take_while(|_| cfg!(windows) && remove().is_err() && part.exists()) {
        std::thread::sleep(Duration::from_millis(20));
    }
    remove()
}
