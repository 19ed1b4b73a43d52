//! A camera's file as a clip.

use std::path::Path;

use serde_json::{Value, json};

use super::elements::{time, time_range};
use crate::export::log;
use crate::export::sequence::FrameSequence;
use crate::export::source::Source;
use crate::export::text::{file_url, url_escaped};
use crate::export::timeline::Event;

pub(super) fn clip(event: &Event) -> Value {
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
