//! Avid Log Exchange.

use std::path::Path;

use rushes_media::Timecode;

use super::bin::Bin;
use super::log::{self, cell};
use super::sound::{Sound, SoundFile};
use super::source::Source;
use super::text::{file_name, one_line};
use crate::cells::{fold_lines, join_keywords};
use crate::clock::Rounding;
use crate::{Clip, Format, Refusal};

/// Avid's limit, which counts the four global headings.
const MAX_HEADINGS: usize = 64;
const MAX_AUDIO_TRACKS: usize = 8;

#[rustfmt::skip]
const HEADINGS: [&str; 13] = [
    "Name", "Tracks", "Start", "End", "FPS", "Tape", "Source File", "Filepath", "Rating", "Keywords",
    "Comments", "Selects", "Markers",
];

/// As dailies systems write them. They follow the fields, and a name for each track follows them.
const SOUND_HEADINGS: [&str; 4] = ["Soundroll", "Sound TC", "Auxiliary TC1", "Audiofile"];

/// A file of picture or sound.
struct Row<'a> {
    clip: &'a Clip,
    own: [String; HEADINGS.len()],
    sound: Vec<String>,
}

pub(super) fn write(bin: &Bin, warnings: &mut Vec<String>) -> Result<String, Refusal> {
    bin.require_one_rate(Format::Ale)?;
    let (picture, takes) = (bin.sources.first(), bin.sound.takes());
    let clock = picture.map_or_else(|| bin.sound_clock(), |it| it.start);
    let sound_headings = sound_headings(bin);
    let clips = bin.sources.iter().map(|it| it.clip).chain(takes.clone().map(|it| it.clip));
    let room = MAX_HEADINGS - 4 - HEADINGS.len() - sound_headings.len();
    let names = log::field_names(clips, room, warnings);
    let video_format = match picture.map(|it| (it.video.width, it.video.height)) {
        Some((1440 | 1920, 1080)) | None => "1080",
        Some((960 | 1280, 720)) => "720",
        Some((720, 576)) => "PAL",
        Some((720, 480 | 486)) => "NTSC",
        _ => "CUSTOM",
    };
    let heading = |name: &&str| match sound_headings.iter().any(|it| it.eq_ignore_ascii_case(name))
    {
        true => format!("Sheet {name}"),
        false => log::heading(name),
    };
    let headings = HEADINGS.map(String::from).into_iter().chain(names.iter().map(heading));
    let mut text = format!(
        "Heading\r\nFIELD_DELIM\tTABS\r\nVIDEO_FORMAT\t{video_format}\r\nAUDIO_FORMAT\t48khz\r\n\
         FPS\t{}\r\n\r\nColumn\r\n{}\r\nData\r\n",
        clock.rate().label(),
        line(headings.chain(sound_headings.iter().cloned()))
    );
    let sounds = takes.flat_map(|it| it.files.iter().map(move |file| sound_row(it, file, clock)));
    for Row { clip, own, mut sound } in bin.sources.iter().map(picture_row).chain(sounds) {
        let fields = log::fields(clip);
        let fields = names.iter().map(|name| cell(fields.get(name)));
        sound.resize(sound_headings.len(), String::new());
        text += &line(own.into_iter().chain(fields).chain(sound));
    }
    Ok(text)
}

/// None, in a bin without sound.
fn sound_headings(bin: &Bin) -> Vec<String> {
    let named = bin.sound.takes().map(|it| it.clip.metadata.track_names().len()).max();
    let Some(named) = named else { return Vec::new() };
    let tracks = (1..=named.min(MAX_AUDIO_TRACKS)).map(|number| format!("Audiotrack{number}"));
    SOUND_HEADINGS.map(String::from).into_iter().chain(tracks).collect()
}

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.map(|text| one_line(&fold_lines(&text))).collect::<Vec<_>>().join("\t") + "\r\n"
}

fn picture_row<'a>(source: &Source<'a>) -> Row<'a> {
    let marks = log::mark_cells(&source.marks, |mark| {
        log::times(mark, |frame, _| source.timecode(frame).to_string())
    });
    let tracks = format!("V{}", sound_tracks(source.clip.metadata.audio_channels() as usize));
    let times = [source.start, source.timecode(source.frames)];
    let sound = source.synced_during(&(0..source.frames)).map(|synced| {
        let (sound, timecode) = (&synced.sound, synced.timecode_beside(0, source.start));
        sound_cells(sound, &sound.files[0], timecode, sound.channels().map(|it| it.name))
    });
    let own = cells(source.clip, &source.name, &source.whole_path(), tracks, times, marks);
    Row { clip: source.clip, own, sound: sound.unwrap_or_default() }
}

/// Avid counts a sound's samples since midnight at the project's rate, whatever the recorder's was.
fn sound_row<'a>(sound: &Sound<'a>, file: &SoundFile, project: Timecode) -> Row<'a> {
    let clock = sound.clock_beside(project);
    let marks = log::mark_cells(&sound.marks(sound.rate), |mark| {
        log::times(mark, |at, is_up| {
            sound.label(at as i64, clock, log::rounding(is_up)).to_string()
        })
    });
    let start = sound.label(0, clock, Rounding::Down);
    let times = [start, start.plus(sound.frames(clock.rate()) as i64)];
    let tracks = sound_tracks(file.channel_names.len());
    Row {
        clip: sound.clip,
        own: cells(sound.clip, &file.name, file.path, tracks, times, marks),
        sound: sound_cells(sound, file, Some(start), file.channel_names.iter().copied()),
    }
}

fn sound_tracks(channels: usize) -> String {
    (1..=channels.min(MAX_AUDIO_TRACKS)).map(|channel| format!("A{channel}")).collect()
}

fn sound_cells<'a>(
    sound: &Sound,
    file: &SoundFile,
    timecode: Option<Timecode>,
    track_names: impl Iterator<Item = &'a str>,
) -> Vec<String> {
    let roll = cell(sound.clip.metadata.reel.as_ref());
    let cells = [roll, cell(timecode), cell(timecode), file_name(file.path)];
    cells.into_iter().chain(track_names.map(Into::into)).collect()
}

fn cells(
    clip: &Clip,
    name: &str,
    path: &Path,
    tracks: String,
    [start, end]: [Timecode; 2],
    [selects, markers]: [String; 2],
) -> [String; HEADINGS.len()] {
    // Readers skip a line that starts with `#` as a comment.
    let indent = if name.starts_with('#') { " " } else { "" };
    [
        format!("{indent}{name}"),
        tracks,
        start.to_string(),
        end.to_string(),
        start.rate().label(),
        cell(clip.metadata.reel.as_ref()),
        file_name(path),
        path.display().to_string(),
        cell(clip.rating),
        join_keywords(&log::keywords(clip)),
        cell(log::note(clip)),
        selects,
        markers,
    ]
}
