//! OpenTimelineIO.

use std::path::Path;

use rushes_media::Rate;
use serde_json::{Value, json};

use super::log;
use super::source::Source;
use super::text::file_url;
use super::timeline::{Event, Timeline};

pub(super) fn write(title: &str, sources: &[Source]) -> String {
    let timeline = Timeline::new(sources);
    let has_sound = |source: &Source| source.clip.metadata.audio_channels() > 0;
    let mut tracks = vec![track("V1", "Video", timeline.events.iter().map(clip))];
    if sources.iter().any(has_sound) {
        let sound = |event: &Event| if has_sound(event.source) { clip(event) } else { gap(event) };
        tracks.push(track("A1", "Audio", timeline.events.iter().map(sound)));
    }
    let mut document = json!({
        "OTIO_SCHEMA": "Timeline.1",
        "name": title,
        "global_start_time": time(timeline.start.frame().into(), timeline.model.rate),
        "tracks": { "OTIO_SCHEMA": "Stack.1", "name": "tracks" },
    });
    // Moved in, where the macro would copy.
    document["tracks"]["children"] = tracks.into();
    format!("{document:#}\n")
}

fn track(name: &str, kind: &str, items: impl Iterator<Item = Value>) -> Value {
    let mut track = json!({ "OTIO_SCHEMA": "Track.1", "name": name, "kind": kind });
    track["children"] = items.collect();
    track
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
