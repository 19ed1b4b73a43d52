//! Turns a sheet's bytes into text.

use std::fmt;
use std::str::FromStr;

use encoding_rs::{MACINTOSH, UTF_8, WINDOWS_1252};

use super::columns::heading_key;
use super::row::shorten;
use crate::Refusal;

/// How much a sample shows before its first letter that is not ASCII.
const SAMPLE_LEAD_BYTES: usize = 30;

/// The encoding of a sheet that has no byte-order mark and is not UTF-8. It is parsed from a label
/// of the Encoding Standard, such as `macintosh` or `shift_jis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

/// Windows-1252, which Excel writes in Western Europe and the Americas, and which takes any bytes.
impl Default for Encoding {
    fn default() -> Self {
        Self(WINDOWS_1252)
    }
}

impl FromStr for Encoding {
    type Err = Refusal;

    fn from_str(label: &str) -> Result<Self, Refusal> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            // The standard lacks the name by which people know it.
            .or((heading_key(label) == "macroman").then_some(MACINTOSH))
            .map(Self)
            .ok_or_else(|| {
                Refusal(format!(
                    "no encoding is called \"{}\". Give one such as windows-1252, macintosh or \
                     shift_jis",
                    shorten(label)
                ))
            })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.name())
    }
}

impl Encoding {
    /// The text, and whether this encoding was needed for it.
    pub(crate) fn decode(self, bytes: &[u8]) -> (String, bool) {
        // UTF-16 and ISO-2022-JP can pass for UTF-8, so naming one of them settles it.
        let is_utf8 = self.0.is_ascii_compatible() && str::from_utf8(bytes).is_ok();
        let has_mark = encoding_rs::Encoding::for_bom(bytes).is_some();
        let (text, ..) = if is_utf8 { UTF_8 } else { self.0 }.decode(bytes);
        (text.into_owned(), !is_utf8 && !has_mark)
    }
}

/// The first cell that is not ASCII, by which a person can tell whether the encoding is right.
pub(super) fn sample(text: &str, delimiter: u8) -> String {
    let mut cells = text.split([char::from(delimiter), '\n', '"']);
    let found = cells.find_map(|cell| Some((cell, cell.find(|letter: char| !letter.is_ascii())?)));
    found
        .map(|(cell, at)| shorten(&cell[at.saturating_sub(SAMPLE_LEAD_BYTES)..]))
        .unwrap_or_default()
}
