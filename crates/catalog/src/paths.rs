//! Paths as the catalog stores them: the file system's own bytes, which need not be UTF-8.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::text::lower_unaccented;

pub(crate) fn to_bytes(path: &Path) -> Vec<u8> {
    let mut bytes = path.as_os_str().as_encoded_bytes().to_vec();
    if cfg!(windows) && path.is_relative() {
        bytes.iter_mut().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'/');
    }
    bytes
}

/// The same for paths that one file system or another would take for one.
pub(crate) fn key_of(path: &Path) -> String {
    match path.to_string_lossy() {
        ascii if ascii.is_ascii() => ascii.to_ascii_lowercase(),
        text => lower_unaccented(&text).collect(),
    }
}

#[cfg(unix)]
pub(crate) fn from_bytes(bytes: Vec<u8>) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
}

#[cfg(not(unix))]
pub(crate) fn from_bytes(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).replace('/', std::path::MAIN_SEPARATOR_STR).into()
}

/// Matches the path `?2` and everything under it, given [`descendants`] as `?3` and `?4`.
pub(crate) const AT_OR_UNDER: &str = "path >= ?2 AND path < ?4 AND (path = ?2 OR path >= ?3)";

/// The stored paths that lie under a relative one.
pub(crate) fn descendants(folder: &Path) -> Range<Vec<u8>> {
    match to_bytes(folder) {
        // No name is a run of 0xFF longer than the longest name.
        root if root.is_empty() => root..vec![0xFF; 1024],
        folder => [&folder[..], b"/"].concat()..[&folder[..], &[b'/' + 1]].concat(),
    }
}

/// The same for an absolute one, which keeps the system's separator. A top folder is the start.
pub(crate) fn under_absolute(folder: &Path) -> Range<Vec<u8>> {
    let start = to_bytes(&folder.join(""));
    let mut end = start.clone();
    end.last_mut().into_iter().for_each(|separator| *separator += 1);
    start..end
}

pub(crate) fn list_to_bytes(paths: &[PathBuf]) -> Vec<u8> {
    paths.iter().flat_map(|path| to_bytes(path).into_iter().chain([0])).collect()
}

pub(crate) fn list_from_bytes(bytes: &[u8]) -> Vec<PathBuf> {
    bytes
        .split(|&byte| byte == 0)
        .filter(|it| !it.is_empty())
        .map(|it| from_bytes(it.into()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_what_catalogs_have_stored_and_not_what_search_compares() {
        let key = key_of(Path::new("/Tromsø/Zoë’s Straße – ΚΟΣΜΟΣ ς が.MOV"));
        assert_eq!(key, "/tromsø/zoe’s straße – κοσμοσ ς か\u{3099}.mov");
    }
}
