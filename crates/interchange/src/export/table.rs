//! CSV.

use super::log::{self, cell};
use super::picture::picture_frames;
use super::synced::Synced;
use crate::cells::{guard, join_keywords};
use crate::{ChapterFile, Clip, ExportOptions, Refusal};

const MAX_FIELDS: usize = 256;

/// The sheet reader knows each of these, so that none comes back as a field.
#[rustfmt::skip]
const HEADINGS: [&str; 25] = [
    "Name", "Filepath", "File Status", "Reel", "Start", "End", "Duration", "Frames", "FPS",
    "Timecode FPS", "Width", "Height", "Codec", "Audio Channels", "Camera Model", "Camera Details",
    "Created", "Size Bytes", "Rating", "Keywords", "Notes", "Selects", "Markers", "Proxy", "Error",
];

/// These follow the fields. The reader knows them too.
#[rustfmt::skip]
const SOUND_HEADINGS: [&str; 5] = [
    "Synced Sound File", "Synced Sound Roll", "Synced Sound TC", "Synced Sound Offset",
    "Audio Track Names",
];

pub(super) fn write(
    clips: &[Clip],
    options: &ExportOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<u8>, Refusal> {
    let failed = |error: &dyn std::error::Error| Refusal(format!("{error}. Try another format"));
    let listed = clips.iter().enumerate().filter(|(at, _)| !options.unlisted.contains(at));
    let names = log::field_names(listed.clone().map(|(_, clip)| clip), MAX_FIELDS, warnings);
    let mut out = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        // Where a spreadsheet splits at semicolons, bare text after one would start a cell.
        .quote_style(csv::QuoteStyle::Always)
        // Without a byte-order mark, Excel does not read UTF-8.
        .from_writer(Vec::from("\u{feff}"));
    let headings =
        HEADINGS.map(String::from).into_iter().chain(names.iter().map(|name| log::heading(name)));
    let headings = headings.chain(SOUND_HEADINGS.map(String::from));
    out.write_record(headings.map(|text| guard(&text))).map_err(|error| failed(&error))?;
    for (at, clip) in listed {
        let (fields, chapters) = (log::fields(clip), options.chapters.get(&at));
        let own = cells(clip, chapters.map_or(&[], Vec::as_slice));
        let row = own.into_iter().chain(names.iter().map(|name| cell(fields.get(name))));
        let sound = sound_cells(clip, Synced::at(at, clips, options).as_ref());
        out.write_record(row.map(|text| guard(&text)).chain(sound))
            .map_err(|error| failed(&error))?;
    }
    out.into_inner().map_err(|error| failed(&error))
}

/// The clip's proxy or else its chapters', a line each.
fn proxies(clip: &Clip, chapters: &[ChapterFile]) -> String {
    let of_chapters = || chapters.iter().filter_map(|file| file.proxy.as_ref()).collect();
    let paths: Vec<_> = clip.proxy.as_ref().map_or_else(of_chapters, |whole| vec![whole]);
    Vec::from_iter(paths.iter().map(|path| path.to_string_lossy())).join("\n")
}

fn cells(clip: &Clip, chapters: &[ChapterFile]) -> [String; HEADINGS.len()] {
    let (metadata, video) = (&clip.metadata, clip.metadata.video.as_ref());
    let [selects, markers] = log::mark_cells(&clip.marks, |mark| log::own_times(clip, mark));
    [
        clip.name.clone(),
        clip.path.display().to_string(),
        clip.status.into(),
        cell(metadata.reel.as_ref()),
        cell(metadata.timecode),
        cell(log::end(clip)),
        cell(log::duration_s(clip).map(|seconds| format!("{seconds:.3}"))),
        cell(picture_frames(clip)),
        cell(video.and_then(|video| video.rate).map(|rate| rate.label())),
        cell(metadata.timecode.map(|timecode| timecode.rate().label())),
        cell(video.map(|video| video.width)),
        cell(video.map(|video| video.height)),
        cell(video.map(|video| &video.codec)),
        metadata.audio_channels().to_string(),
        cell(metadata.camera.as_ref()),
        log::camera_details(clip),
        cell(metadata.created.as_ref()),
        clip.size_bytes.to_string(),
        cell(clip.rating),
        join_keywords(&log::keywords(clip)),
        cell(clip.note.as_ref()),
        selects,
        markers,
        proxies(clip, chapters),
        cell(clip.error.as_ref()),
    ]
}

/// They are guarded already, so that a negative offset stays a number.
fn sound_cells(clip: &Clip, synced: Option<&Synced>) -> [String; SOUND_HEADINGS.len()] {
    let sound = synced.map(|it| it.sound.clip);
    let files = synced.iter().flat_map(|it| &it.sound.files).map(|it| it.path.to_string_lossy());
    [
        guard(&Vec::from_iter(files).join("\n")),
        guard(&cell(sound.and_then(|it| it.metadata.reel.as_ref()))),
        cell(synced.and_then(Synced::own_timecode)),
        cell(synced.map(|it| format!("{:.6}", it.offset_s()))),
        guard(&join_keywords(sound.unwrap_or(clip).metadata.track_names())),
    ]
}
