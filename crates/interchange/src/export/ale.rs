//! Avid Log Exchange.

use super::bin::Bin;
use super::log::{self, cell};
use super::source::Source;
use super::text::{file_name, one_line};
use crate::cells::{fold_lines, join_keywords};
use crate::{Format, Refusal};

/// Avid's limit, which counts the four global headings.
const MAX_HEADINGS: usize = 64;
const MAX_AUDIO_TRACKS: u32 = 8;

#[rustfmt::skip]
const HEADINGS: [&str; 13] = [
    "Name", "Tracks", "Start", "End", "FPS", "Tape", "Source File", "Filepath", "Rating", "Keywords",
    "Comments", "Selects", "Markers",
];

pub(super) fn write(bin: &Bin, warnings: &mut Vec<String>) -> Result<String, Refusal> {
    bin.require_one_rate(Format::Ale)?;
    let sources = &bin.sources;
    let clips = sources.iter().map(|source| source.clip);
    let names = log::field_names(clips, MAX_HEADINGS - 4 - HEADINGS.len(), warnings);
    let video_format = match (sources[0].video.width, sources[0].video.height) {
        (1440 | 1920, 1080) => "1080",
        (960 | 1280, 720) => "720",
        (720, 576) => "PAL",
        (720, 480 | 486) => "NTSC",
        _ => "CUSTOM",
    };
    let headings =
        HEADINGS.map(String::from).into_iter().chain(names.iter().map(|name| log::heading(name)));
    let mut text = format!(
        "Heading\r\nFIELD_DELIM\tTABS\r\nVIDEO_FORMAT\t{video_format}\r\nAUDIO_FORMAT\t48khz\r\n\
         FPS\t{}\r\n\r\nColumn\r\n{}\r\nData\r\n",
        sources[0].rate.label(),
        line(headings)
    );
    for source in sources {
        let fields = log::fields(source.clip);
        text +=
            &line(cells(source).into_iter().chain(names.iter().map(|name| cell(fields.get(name)))));
    }
    Ok(text)
}

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.map(|text| one_line(&fold_lines(&text))).collect::<Vec<_>>().join("\t") + "\r\n"
}

fn cells(source: &Source) -> [String; HEADINGS.len()] {
    let (clip, path) = (source.clip, source.whole_path());
    let channels = 1..=clip.metadata.audio_channels().min(MAX_AUDIO_TRACKS);
    let [selects, markers] = log::mark_cells(&source.marks, |mark| {
        log::times(mark, |frame, _| source.timecode(frame).to_string())
    });
    // Readers skip a line that starts with `#` as a comment.
    let indent = if source.name.starts_with('#') { " " } else { "" };
    [
        format!("{indent}{}", source.name),
        channels.fold("V".into(), |tracks, channel| format!("{tracks}A{channel}")),
        source.start.to_string(),
        source.timecode(source.frames).to_string(),
        source.rate.label(),
        cell(clip.metadata.reel.as_ref()),
        file_name(&path),
        path.display().to_string(),
        cell(clip.rating),
        join_keywords(&clip.keywords),
        cell(clip.note.as_ref()),
        selects,
        markers,
    ]
}
