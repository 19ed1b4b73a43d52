//! CMX 3600 edit decision lists.

use super::bin::{Bin, USE_ANOTHER_TIMELINE};
use super::source::{Source, warning};
use super::text::{file_name, one_line};
use super::timeline::{Event, Timeline};
use super::{log, reels};
use crate::{Format, Refusal};

const MAX_EVENTS: usize = 999;
const MAX_TITLE_CHARS: usize = 70;
const MAX_REMARK_CHARS: usize = 200;

pub(super) fn write(title: &str, bin: &Bin, warnings: &mut Vec<String>) -> Result<String, Refusal> {
    bin.require_one_rate(Format::Edl)?;
    let timeline = Timeline::new(bin);
    check_size(&timeline)?;
    let reels = reels::shorten(&bin.sources.iter().filter_map(reel).collect::<Vec<_>>());
    let mut lines = vec![format!("TITLE: {title:.MAX_TITLE_CHARS$}"), counting(timeline.model)];
    let mut previous = timeline.model;
    for (number, event) in (1..).zip(&timeline.events) {
        let source = event.source;
        lines.push(String::new());
        if source.counting() != previous.counting() {
            lines.push(counting(source));
        }
        previous = source;
        let short = reel(source).map_or("AX", |reel| &reels[reel]);
        let tracks = match source.clip.metadata.audio_channels() {
            0 => "V",
            1 => "B",
            _ => "AA/V",
        };
        let [first, end] = [0, event.frames].map(|frame| source.timecode(event.first + frame));
        let record = |frame: u64| timeline.start.plus((event.record_first + frame) as i64);
        lines.push(format!(
            "{number:03}  {short:8} {tracks:5} C        {first} {end} {} {}",
            record(0),
            record(event.frames)
        ));
        lines.push(format!("* FROM CLIP NAME: {}", source.name));
        lines.push(format!("* SOURCE FILE: {}", source.whole_path().display()));
        if let Some(full) = reel(source).filter(|&full| full != short) {
            lines.push(format!("* FULL REEL NAME: {full}"));
        }
        lines.extend(sound_notes(event));
        lines.extend(remarks(event));
        for marker in event.markers() {
            let at = record(marker.frame - event.first);
            lines.push(format!("* LOC: {at} RED     {:.MAX_REMARK_CHARS$}", marker.text));
        }
        if end.frame() < first.frame() {
            let what = format!("crosses midnight in event {number}, which some readers refuse");
            warnings.push(warning(&source.path, &what));
        }
    }
    Ok(lines.iter().map(|line| one_line(line).trim_end().to_owned() + "\r\n").collect())
}

fn check_size(timeline: &Timeline) -> Result<(), Refusal> {
    let events = timeline.events.len();
    let frames_to_midnight = timeline.start.plus(-1 - i64::from(timeline.start.frame())).frame()
        - timeline.start.frame();
    let cause = if events > MAX_EVENTS {
        format!("an EDL holds {MAX_EVENTS} events, and this one would have {events}")
    } else if timeline.frames > frames_to_midnight.into() {
        "an EDL holds 23 hours, and these clips last longer".into()
    } else {
        return Ok(());
    };
    Err(Refusal(format!("{cause}. Export fewer clips at a time, or {USE_ANOTHER_TIMELINE}")))
}

fn reel<'a>(source: &Source<'a>) -> Option<&'a str> {
    source.clip.metadata.reel.as_deref()
}

fn counting(source: &Source) -> String {
    format!("FCM: {}DROP FRAME", if source.start.is_drop_frame() { "" } else { "NON-" })
}

/// What a sound editor conforms by: the roll, the file, and its timecode at the in and out points.
fn sound_notes(event: &Event) -> Vec<String> {
    let (source, taken) = (event.source, event.taken());
    let Some(synced) = source.synced_during(&taken) else { return Vec::new() };
    let clip = synced.sound.clip;
    let [first, end] = [taken.start, taken.end].map(|it| synced.timecode_beside(it, source.start));
    let notes = [
        clip.metadata.reel.as_ref().map(|roll| format!("* SOUND ROLL: {roll:.MAX_REMARK_CHARS$}")),
        Some(format!("* SOUND FILE: {}", file_name(&clip.path))),
        first.zip(end).map(|(first, end)| format!("* SOUND TC: {first} {end}")),
    ];
    notes.into_iter().flatten().collect()
}

/// Each starts with a word of ours, so that no text can pass for an instruction.
fn remarks(event: &Event) -> impl Iterator<Item = String> {
    let note = log::cell(event.source.clip.note.as_ref());
    [("SELECT", event.text.to_owned()), ("COMMENT", note)]
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(kind, text)| format!("* {kind}: {text:.MAX_REMARK_CHARS$}"))
}
