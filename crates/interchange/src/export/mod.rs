//! Writes clips in a format.

mod ale;
mod bin;
mod caveats;
mod check_page;
mod edl;
mod fcpxml;
mod html;
mod log;
mod markup;
mod otio;
mod picture;
mod reels;
mod sequence;
mod sound;
mod sound_bin;
mod source;
mod synced;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod timeline;
mod xmeml;

use crate::{Clip, ExportOptions, Format, Refusal};
use bin::Bin;
pub use check_page::CheckPage;

const MAX_TITLE_CHARS: usize = 200;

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
/// Sound goes in the bin, and in a timeline only under the pictures that are synced to it.
pub fn export(format: Format, title: &str, clips: &[Clip]) -> Result<Exported, Refusal> {
    export_with(format, title, clips, &ExportOptions::default())
}

/// The same for one editor, or with a timeline of chosen cuts.
///
/// A clip is in the bin once, however often it is cut. A cut is shortened to its clip or left out,
/// with a warning, and a timeline's bin has no clip that it does not use.
pub fn export_with(
    format: Format,
    title: &str,
    clips: &[Clip],
    options: &ExportOptions,
) -> Result<Exported, Refusal> {
    let title: String = text::one_line(title).trim().chars().take(MAX_TITLE_CHARS).collect();
    let title = if title.is_empty() { "Rushes" } else { &title };
    let (mut all_warnings, editor) = (Vec::new(), options.editor);
    let (warnings, mut held) = (&mut all_warnings, clips.len());
    let mut gather = |warnings: &mut _| {
        Bin::gather(format, clips, options, warnings).inspect(|bin| held = bin.clips)
    };
    let bytes = match format {
        Format::Csv => {
            held = (0..clips.len()).filter(|at| !options.unlisted.contains(at)).count();
            table::write(clips, options, warnings)?
        }
        Format::Html => html::write(title, clips, options).into(),
        Format::Ale => ale::write(&gather(warnings)?, warnings)?.into(),
        Format::Edl => edl::write(title, &gather(warnings)?, warnings)?.into(),
        Format::Fcpxml => fcpxml::write(title, &gather(warnings)?, editor, warnings).into(),
        Format::Xmeml => xmeml::write(title, &gather(warnings)?, editor, warnings).into(),
        Format::Otio => otio::write(title, &gather(warnings)?).into(),
    };
    Ok(Exported { bytes, clips: held, warnings: all_warnings })
}
