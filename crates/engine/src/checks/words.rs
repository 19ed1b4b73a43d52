//! Numbers and paths as reports give them.

use std::path::Path;

use bytesize::ByteSize;

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}

/// A report's time, to the minute.
pub(crate) fn minute(rfc_3339: &str) -> String {
    format!("{} UTC", rfc_3339.get(..16).unwrap_or_default().replace('T', " "))
}
