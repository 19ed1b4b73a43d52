//! OpenTimelineIO.

use std::path::Path;

use rushes_media::Rate;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::bin::Bin;
use super::log;
use super::sequence::FrameSequence;
use super::source::Source;
use super::text::{file_url, url_escaped};
use super::timeline::{Event, Timeline};

// The fields of these three are in the order in which a `Value` writes its keys.
#[derive(Serialize)]
#[serde(tag = "OTIO_SCHEMA", rename = "Timeline.1")]
struct Document<'a> {
    global_start_time: Value,
    name: &'a str,
    tracks: Stack<'a>,
}

#[derive(Serialize)]
#[serde(tag = "OTIO_SCHEMA", rename = "Stack.1")]
struct Stack<'a> {
    children: Vec<Track<'a>>,
    name: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "OTIO_SCHEMA", rename = "Track.1")]
struct Track<'a> {
    children: Items<'a>,
    kind: &'a str,
    name: &'a str,
}

/// Each item is made as it is written, as a `Value` takes several times the memory of its text.
struct Items<'a> {
    events: &'a [Event<'a>],
    item: fn(&Event) -> Value,
}

impl Serialize for Items<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.events.iter().map(self.item))
    }
}

pub(super) fn write(title: &str, bin: &Bin) -> String {
    let timeline = Timeline::new(bin);
    let track =
        |name, kind, item| Track { children: Items { events: &timeline.events, item }, kind, name };
    let mut tracks = vec![track("V1", "Video", clip)];
    if bin.sources.iter().any(has_sound) {
        tracks.push(track("A1", "Audio", sound));
    }
    let document = Document {
        global_start_time: time(timeline.start.frame().into(), timeline.model.rate),
        name: title,
        tracks: Stack { children: tracks, name: "tracks" },
    };
    serde_json::to_string_pretty(&document).expect("every key is text") + "\n"
}

fn has_sound(source: &Source) -> bool {
    source.clip.metadata.audio_channels() > 0
}

fn sound(event: &Event) -> Value {
    if has_sound(event.source) { clip(event) } else { gap(event) }
}

fn gap(event: &Event) -> Value {
    let [start, duration] = [0, event.frames].map(|frames| time(frames as f64, event.source.rate));
    json!({ "OTIO_SCHEMA": "Gap.1", "source_range": time_range(start, duration) })
}

fn clip(event: &Event) -> Value {
    let (source, clip) = (event.source, event.source.clip);
    let original = match source.sequence() {
        Some(sequence) => sequence_reference(source, &sequence),
        None => reference(source, &source.path),
    };
    let mut references = json!({ "DEFAULT_MEDIA": original });
    if let Some(proxy) = source.proxy {
        references["proxy"] = reference(source, proxy);
    }
    let markers = event.markers().map(|marker| {
        json!({
            "OTIO_SCHEMA": "Marker.2",
            "name": marker.text,
            "color": "RED",
            "marked_range": range(source, marker.frame, 0),
        })
    });
    json!({
        "OTIO_SCHEMA": "Clip.2",
        "name": source.name,
        "source_range": range(source, event.first, event.frames),
        "media_references": references,
        "active_media_reference_key": "DEFAULT_MEDIA",
        "markers": markers.collect::<Value>(),
        "metadata": { "rushes": {
            "reel": clip.metadata.reel,
            "drop_frame": source.start.is_drop_frame(),
            "select": event.text,
            "rating": clip.rating,
            "keywords": clip.keywords,
            "note": clip.note,
            // A list, because a map with a key named OTIO_SCHEMA would be read as an object.
            "fields": Vec::from_iter(log::fields(clip)),
        } },
    })
}

fn reference(source: &Source, path: &Path) -> Value {
    json!({
        "OTIO_SCHEMA": "ExternalReference.1",
        "target_url": file_url(path, ""),
        "available_range": range(source, 0, source.frames),
    })
}

fn sequence_reference(source: &Source, sequence: &FrameSequence) -> Value {
    json!({
        "OTIO_SCHEMA": "ImageSequenceReference.1",
        "target_url_base": format!("{}/", file_url(sequence.folder, "").trim_end_matches('/')),
        "name_prefix": url_escaped(sequence.prefix.as_bytes()),
        "name_suffix": url_escaped(sequence.suffix.as_bytes()),
        "start_frame": sequence.first_number,
        "frame_step": 1,
        "frame_zero_padding": sequence.digits,
        "rate": source.rate.fps(),
        // As in a proxy.
        "missing_frame_policy": "black",
        "available_range": range(source, 0, source.frames),
    })
}

/// Some frames of a file. The start is at its timecode's rate, so it is right as a label and in seconds.
fn range(source: &Source, first: u64, frames: u64) -> Value {
    let clock = source.origin.rate();
    let labels = first as f64 * (clock.fps() / source.rate.fps());
    let start = time(f64::from(source.origin.frame()) + labels, clock);
    time_range(start, time(frames as f64, source.rate))
}

fn time_range(start: Value, duration: Value) -> Value {
    json!({ "OTIO_SCHEMA": "TimeRange.1", "start_time": start, "duration": duration })
}

fn time(frames: f64, rate: Rate) -> Value {
    json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": rate.fps(), "value": frames })
}
