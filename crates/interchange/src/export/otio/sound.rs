//! A recorder's file as a clip, counted in samples.

use serde_json::{Value, json};

use super::elements::{gap, time, time_range};
use crate::Mark;
use crate::export::log;
use crate::export::sound::{Channel, Sound, SoundFile};
use crate::export::text::file_url;
use crate::export::timeline::{Event, length};

/// What fills an event on the track of one channel, counted from 0.
pub(super) fn under(event: &Event, channel: usize) -> Vec<Value> {
    let rate = event.source.rate;
    let synced = event.source.synced_during(&event.taken());
    let found = synced.and_then(|it| Some((it, it.sound.channels().nth(channel)?)));
    let Some((synced, channel)) = found else { return vec![gap(event.frames as f64, rate)] };
    let (sound, first) = (&synced.sound, synced.sample_at(event.first, rate));
    // It keeps its fraction of a sample, or each cut would move the later ones against the picture.
    let length = event.frames as f64 * f64::from(rate.0.denominator()) * sound.rate.fps()
        / f64::from(rate.0.numerator());
    let (before, first) = ((-first).max(0) as f64, first.max(0) as u64);
    let samples = (length - before).min((sound.samples - first) as f64);
    let silence = |samples: f64| (samples > 0.0).then(|| gap(samples, sound.rate));
    let clip = channel_clip(sound, channel, first, samples);
    [silence(before), Some(clip), silence(length - before - samples)]
        .into_iter()
        .flatten()
        .collect()
}

/// The same for a whole take, in a timeline with no picture.
pub(super) fn whole_channel(sound: &Sound, channel: usize) -> Value {
    let samples = sound.samples as f64;
    match sound.channels().nth(channel) {
        Some(channel) => channel_clip(sound, channel, 0, samples),
        None => gap(samples, sound.rate),
    }
}

/// All of a file, with every mark of its take.
pub(super) fn whole_file(sound: &Sound, file: &SoundFile) -> Value {
    let mut clip = clip(sound, file, 0, sound.samples as f64);
    clip["metadata"]["rushes"]["track_names"] = json!(file.channel_names);
    clip
}

fn channel_clip(sound: &Sound, channel: Channel, first: u64, samples: f64) -> Value {
    let mut clip = clip(sound, channel.file, first, samples);
    clip["name"] = channel.label().into();
    let metadata = &mut clip["metadata"];
    metadata["rushes"]["channel"] = channel.number.into();
    metadata["rushes"]["track_name"] = channel.name.into();
    // The format cannot pick a channel of a file. This is how Resolve is reported to.
    let source = json!({ "Source Channel ID": channel.number - 1, "Source Track ID": 0 });
    metadata["Resolve_OTIO"] = json!({ "Channels": [source] });
    clip
}

fn clip(sound: &Sound, file: &SoundFile, first: u64, samples: f64) -> Value {
    let range = |first: u64, samples: f64| {
        time_range(time((sound.start + first) as f64, sound.rate), time(samples, sound.rate))
    };
    let is_inside = |mark: &Mark| mark.frame >= first && ((mark.frame - first) as f64) < samples;
    let markers = sound.marks(sound.rate).into_iter().filter(is_inside).map(|mark| {
        let (colour, samples) = mark.last_frame.map_or(("RED", 0), |_| ("GREEN", length(&mark)));
        json!({
            "OTIO_SCHEMA": "Marker.2",
            "name": mark.text,
            "color": colour,
            "marked_range": range(mark.frame, samples as f64),
        })
    });
    json!({
        "OTIO_SCHEMA": "Clip.2",
        "name": file.name,
        "source_range": range(first, samples),
        "media_references": { "DEFAULT_MEDIA": {
            "OTIO_SCHEMA": "ExternalReference.1",
            "target_url": file_url(file.path, ""),
            "available_range": range(0, sound.samples as f64),
        } },
        "active_media_reference_key": "DEFAULT_MEDIA",
        "markers": markers.collect::<Value>(),
        "metadata": { "rushes": {
            "reel": sound.clip.metadata.reel,
            "timecode": sound.timecode.map(|it| it.to_string()),
            "rating": sound.clip.rating,
            "keywords": log::keywords(sound.clip),
            "note": log::note(sound.clip),
            "fields": Vec::from_iter(log::fields(sound.clip)),
        } },
    })
}
