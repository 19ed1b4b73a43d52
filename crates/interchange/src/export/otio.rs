//! OpenTimelineIO.

use std::path::Path;

use rushes_media::Rate;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::log;
use super::source::Source;
use super::text::file_url;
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

pub(super) fn write(title: &str, sources: &[Source]) -> String {
    let timeline = Timeline::new(sources);
    let track =
        |name, kind, item| Track { children: Items { events: &timeline.events, item }, kind, name };
    let mut tracks = vec![track("V1", "Video", clip)];
    if sources.iter().any(has_sound) {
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
    json!({ "OTIO_SCHEMA": "Gap.1", "source_range": range(0, event.frames, event.source.rate) })
}

fn clip(event: &Event) -> Value {
    let (source, clip) = (event.source, event.source.clip);
    let mut references = json!({ "DEFAULT_MEDIA": reference(source, &clip.path) });
    if let Some(proxy) = &clip.proxy {
        references["proxy"] = reference(source, proxy);
    }
    let markers = event.markers().map(|marker| {
        json!({
            "OTIO_SCHEMA": "Marker.2",
            "name": marker.text,
            "color": "RED",
            "marked_range": range(source.of_day(marker.frame), 0, source.rate),
        })
    });
    json!({
        "OTIO_SCHEMA": "Clip.2",
        "name": clip.name,
        "source_range": range(source.of_day(event.first), event.frames, source.rate),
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
        "available_range": range(source.of_day(0), source.frames, source.rate),
    })
}

fn range(first: u64, frames: u64, rate: Rate) -> Value {
    json!({ "OTIO_SCHEMA": "TimeRange.1", "start_time": time(first, rate), "duration": time(frames, rate) })
}

fn time(frames: u64, rate: Rate) -> Value {
    json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": rate.fps(), "value": frames as f64 })
}
