//! Text and paths, made safe for a file.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

const ESCAPED_IN_URLS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Replaces everything that some reader takes for the end of a line or a cell.
pub(super) fn one_line(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || "\u{2028}\u{2029}".contains(letter), " ")
}

/// The last part of a path of any system.
pub(super) fn file_name(path: &Path) -> String {
    let text = path.to_string_lossy();
    let separators: &[char] = if text.starts_with('/') { &['/'] } else { &['/', '\\'] };
    text.rsplit(separators).next().unwrap_or_default().into()
}

pub(super) fn url_escaped(bytes: &[u8]) -> String {
    percent_encode(bytes, ESCAPED_IN_URLS).to_string()
}

/// A `file:` URL. The path's form is told by its content, since a library can move between systems.
pub(super) fn file_url(path: &Path, local_host: &str) -> String {
    let windows = |bytes: &[u8]| url_escaped(bytes).replace("%5C", "/");
    let bytes = path.as_os_str().as_encoded_bytes();
    if let Some(share) = bytes.strip_prefix(br"\\?\UNC\") {
        return format!("file://{}", windows(share));
    }
    match bytes.strip_prefix(br"\\?\").unwrap_or(bytes) {
        [b'\\', b'\\', share @ ..] => format!("file://{}", windows(share)),
        [drive, b':', rest @ ..] if drive.is_ascii_alphabetic() => {
            format!("file://{local_host}/{}:{}", char::from(*drive), windows(rest))
        }
        [b'/', rest @ ..] | rest => format!("file://{local_host}/{}", url_escaped(rest)),
    }
}
