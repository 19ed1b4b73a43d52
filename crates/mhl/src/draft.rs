//! One entry of a manifest, in either format, as far as it has been read.

use crate::digest::Digest;
use crate::xml::Element;
use crate::{Malformed, Result, path};

#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) path: Option<String>,
    pub(crate) previous_path: Option<String>,
    pub(crate) size_bytes: Option<u64>,
    /// Of those that have not failed, the one to check.
    pub(crate) digest: Option<Digest>,
    pub(crate) is_original: bool,
    pub(crate) has_failed: bool,
    /// Whether it has a checksum that is no such thing.
    pub(crate) is_garbled: bool,
}

/// Tools on Windows write its separator, and some put the path on a line of its own.
fn legacy_path(text: &str) -> String {
    let is_indented = text.trim_start_matches([' ', '\t']).starts_with('\n');
    (if is_indented { text.trim_ascii() } else { text }).replace('\\', "/")
}

impl Draft {
    fn set_size(&mut self, text: &str) -> Result<()> {
        let size = text.trim().parse().map_err(|_| Malformed(format!("{text:.40} is not a size")));
        size.map(|it| self.size_bytes = Some(it))
    }

    /// Takes one of its own elements.
    pub(crate) fn take(&mut self, name: &str, element: &Element<'_>) -> Result<()> {
        let is_action =
            |word| element.action.is_some_and(|it| it.trim().eq_ignore_ascii_case(word));
        match name {
            "path" => {
                self.path = Some(path::checked(element.text)?);
                element.size.map_or(Ok(()), |size| self.set_size(size))?;
            }
            "file" => self.path = Some(path::checked(&legacy_path(element.text))?),
            "previouspath" => self.previous_path = Some(path::checked(element.text)?),
            "size" => self.set_size(element.text)?,
            _ => match Digest::parse_legacy(name, element.text.trim()) {
                None => {}
                Some(_) if is_action("failed") => self.has_failed = true,
                Some(None) => self.is_garbled |= !element.text.trim().is_empty(),
                Some(digest) => {
                    self.digest = self.digest.take().into_iter().chain(digest).min();
                    self.is_original |= is_action("original");
                }
            },
        }
        Ok(())
    }
}
