//! Writes clips in a format.

mod ale;
mod edl;
mod fcpxml;
mod html;
mod log;
mod markup;
mod otio;
mod reels;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod timeline;
mod xmeml;

use crate::{Clip, Format, Refusal};
use source::Source;

const MAX_TITLE_CHARS: usize = 200;

/// Takes the title, the clips and the warnings so far.
type EditorWriter = fn(&str, &[Source], &mut Vec<String>) -> Result<String, Refusal>;

/// A finished export.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exported {
    /// The file.
    pub bytes: Vec<u8>,
    /// How many clips it holds.
    pub clips: usize,
    /// What was left out or changed.
    pub warnings: Vec<String>,
}

/// Writes `clips`, in the order given.
///
/// CSV and HTML list every clip. The others leave out, with a warning, a clip that they cannot hold.
pub fn export(format: Format, title: &str, clips: &[Clip]) -> Result<Exported, Refusal> {
    let title: String = text::one_line(title).trim().chars().take(MAX_TITLE_CHARS).collect();
    let title = if title.is_empty() { "Rushes" } else { &title };
    let mut warnings = Vec::new();
    let write: EditorWriter = match format {
        Format::Csv => {
            let bytes = table::write(clips, &mut warnings)?;
            return Ok(Exported { bytes, clips: clips.len(), warnings });
        }
        Format::Html => {
            let bytes = html::write(title, clips).into_bytes();
            return Ok(Exported { bytes, clips: clips.len(), warnings });
        }
        Format::Ale => |_, sources, warnings| ale::write(sources, warnings),
        Format::Edl => edl::write,
        Format::Fcpxml => |title, sources, warnings| Ok(fcpxml::write(title, sources, warnings)),
        Format::Xmeml => |title, sources, warnings| Ok(xmeml::write(title, sources, warnings)),
        Format::Otio => |title, sources, _| Ok(otio::write(title, sources)),
    };
    let sources = source::gather(format, clips, &mut warnings)?;
    let bytes = write(title, &sources, &mut warnings)?.into_bytes();
    Ok(Exported { bytes, clips: sources.len(), warnings })
}
