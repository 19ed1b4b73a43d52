//! A clip's log as text, for the formats that list clips.

use std::collections::{BTreeMap, BTreeSet};

use rushes_media::{Recording, Timecode};

use super::picture::picture_frames;
use super::sound::{Sound, is_sound};
use crate::clock::Rounding;
use crate::sheet::{LOGGING_FIELDS, heading_key, is_reserved};
use crate::{Clip, Mark, clock};

pub(super) const CIRCLED: &str = "circled";

/// The sheet's fields, and the camera's own scene, take and the like where the sheet has none.
pub(super) fn fields(clip: &Clip) -> BTreeMap<&str, &str> {
    let details = clip.metadata.details.iter();
    let logged = details.filter(|(name, _)| LOGGING_FIELDS.contains(&name.as_str()));
    logged.chain(&clip.fields).map(|(name, value)| (name.as_str(), value.as_str())).collect()
}

/// Its keywords, with `circled` for a take that its recordist circled.
pub(super) fn keywords(clip: &Clip) -> Vec<String> {
    let mut keywords = clip.keywords.clone();
    let is_circled = clip.metadata.recording.as_ref().is_some_and(|it| it.is_circled);
    if is_circled && !keywords.iter().any(|it| it == CIRCLED) {
        keywords.push(CIRCLED.into());
    }
    keywords
}

/// Its note, after any that its recordist made.
pub(super) fn note(clip: &Clip) -> Option<String> {
    let recordists = clip.metadata.details.get("Comment").filter(|_| is_sound(clip));
    match (recordists, &clip.note) {
        (Some(first), Some(own)) if !own.contains(first) => Some(format!("{first}\n{own}")),
        (first, own) => own.as_ref().or(first).cloned(),
    }
}

/// The rest of what the camera noted, as `Lens: 35mm; ISO: 800`.
pub(super) fn camera_details(clip: &Clip) -> String {
    let fields = fields(clip);
    let details =
        clip.metadata.details.iter().filter(|(name, _)| !fields.contains_key(name.as_str()));
    details.map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join("; ")
}

/// The names of at most `room` fields, logging ones first.
pub(super) fn field_names<'a>(
    clips: impl Iterator<Item = &'a Clip>,
    room: usize,
    warnings: &mut Vec<String>,
) -> Vec<&'a str> {
    let names: BTreeSet<_> = clips.flat_map(|clip| fields(clip).into_keys()).collect();
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| {
        LOGGING_FIELDS.iter().position(|known| known == name).unwrap_or(usize::MAX)
    });
    if names.len() > room {
        let lost = names.split_off(room);
        let first = super::text::one_line(lost[0]);
        warnings
            .push(format!("there is no room for {} of the fields, from {first} on", lost.len()));
    }
    names
}

/// A field's heading, which must not pass for one of the export's own.
pub(super) fn heading(name: &str) -> String {
    if is_reserved(name) || heading_key(name) == "data" {
        format!("Sheet {name}")
    } else {
        name.into()
    }
}

/// The clip's own timecode at a picture frame, rounded down or up where it counts more slowly.
fn timecode_at(clip: &Clip, frame: u64, round_up: bool) -> Option<Timecode> {
    let start = clip.metadata.timecode?;
    if let Some(sound) = Sound::of(clip, None) {
        let frame = frame.try_into().ok()?;
        let sample = clock::count_at(frame, Recording::USUAL_RATE, sound.rate, Rounding::Nearest);
        return Some(sound.label(sample, start, rounding(round_up)));
    }
    let rate = clip.metadata.clock_rate()?;
    let tick = clip.metadata.video.as_ref()?.clock_frame(frame, rate);
    let labels = tick as f64 / clock::frames_a_label(start, rate);
    Some(start.plus(if round_up { labels.ceil() } else { labels.floor() } as i64))
}

pub(super) fn rounding(is_up: bool) -> Rounding {
    if is_up { Rounding::Up } else { Rounding::Down }
}

/// One past the last frame.
pub(super) fn end(clip: &Clip) -> Option<Timecode> {
    match Sound::of(clip, None) {
        Some(sound) => sound.timecode.map(|start| start.plus(sound.frames(start.rate()) as i64)),
        None => timecode_at(clip, picture_frames(clip)?, true),
    }
}

pub(super) fn duration_s(clip: &Clip) -> Option<f64> {
    let video = clip.metadata.video.as_ref();
    let counted = || Some(picture_frames(clip)? as f64 / video?.rate?.fps());
    counted().or(clip.metadata.duration_s).filter(|seconds| seconds.is_finite())
}

/// A mark's time: its timecode, or a select's in and exclusive out.
pub(super) fn times(mark: &Mark, label: impl Fn(u64, bool) -> String) -> String {
    let first = label(mark.frame, false);
    match mark.last_frame {
        Some(last) => format!("{first} - {}", label(last.saturating_add(1), true)),
        None => first,
    }
}

/// [`times`] by the clip's own timecode, or by frame number if it has none.
pub(super) fn own_times(clip: &Clip, mark: &Mark) -> String {
    times(mark, |frame, round_up| {
        timecode_at(clip, frame, round_up).map_or(format!("frame {frame}"), |at| at.to_string())
    })
}

/// The cells for selects and for markers, a line to a mark.
pub(super) fn mark_cells(marks: &[Mark], times: impl Fn(&Mark) -> String) -> [String; 2] {
    let mut marks = Vec::from_iter(marks);
    marks.sort_by_key(|mark| mark.frame);
    [true, false].map(|is_select| {
        let marks = marks.iter().filter(|mark| mark.last_frame.is_some() == is_select);
        let lines =
            marks.map(|mark| format!("{} {}", times(mark), mark.text).trim_end().to_owned());
        lines.collect::<Vec<_>>().join("\n")
    })
}

/// Text, or nothing.
pub(super) fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
