//! Paths as manifests have them: relative, in Unicode, and with `/`.

use std::path::{Component, Path};

use unicode_normalization::UnicodeNormalization;

use crate::{Malformed, Result};

/// Linux's limit, and four times that of macOS.
const MOST_PATH_BYTES: usize = 4096;

/// A relative path as a manifest would have it, or `None` if XML cannot hold it.
pub fn path_text(path: &Path) -> Option<String> {
    // XML 1.0, section 2.2.
    let is_forbidden = |letter| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    let text = path.to_str().filter(|text| !text.contains(is_forbidden))?;
    Some(if cfg!(windows) { text.replace('\\', "/") } else { text.into() })
}

/// What the spellings of one path share: drives store accents in two ways, and some tools on Windows
/// write its separator.
pub(crate) fn plain_form(path: &str) -> String {
    path.nfc().map(|letter| if letter == '\\' { '/' } else { letter }).collect()
}

/// A path from a manifest, which must stay inside that manifest's folder. Empty for the folder itself.
pub(crate) fn checked(text: &str) -> Result<String> {
    if text.len() > MOST_PATH_BYTES {
        return Err(Malformed(format!("it has a path of more than {MOST_PATH_BYTES} bytes")));
    }
    let names = Vec::from_iter(text.split('/').filter(|name| !["", "."].contains(name)));
    // On Windows, one of these may still be a drive or several names.
    let is_one_name =
        |name: &&str| Path::new(name).components().eq([Component::Normal(name.as_ref())]);
    match !text.starts_with('/') && !text.contains('\0') && names.iter().all(is_one_name) {
        true => Ok(names.join("/")),
        false => Err(Malformed(format!("its path {text:?} leads outside its folder"))),
    }
}
