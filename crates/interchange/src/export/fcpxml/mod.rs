//! FCPXML 1.10: an event that holds every clip, and a project of the cuts.

mod logged;
mod shape;
mod sound;
mod time;

use std::fmt::Display;
use std::ops::Range;

use rushes_media::Editor;

use self::shape::{FormatIds, Shape};
use self::time::{time, time_of_day};
use super::bin::Bin;
use super::caveats;
use super::markup::{Attributes, Markup};
use super::source::Source;
use super::synced::Synced;
use super::text::file_url;
use super::timeline::{Event, Timeline};
use crate::Mark;

pub(super) fn write(
    title: &str,
    bin: &Bin,
    editor: Option<Editor>,
    warnings: &mut Vec<String>,
) -> String {
    let sources = &bin.sources;
    // First, as a dialog shows only so many.
    warnings.splice(..0, caveats::for_final_cut(sources, editor));
    let timeline = (!sources.is_empty()).then(|| Timeline::on_whole_frames(bin, warnings));
    let mut formats = FormatIds::new();
    let mut xml = Markup::xml("fcpxml");
    xml.parent("fcpxml", &[("version", &"1.10")], |xml| {
        xml.parent("resources", &[], |xml| {
            for (index, source) in sources.iter().enumerate() {
                let format = formats.entry(Shape::of(source)).or_insert_with_key(|shape| {
                    let id = format!("f{}", index + 1);
                    shape.write(xml, &id);
                    id
                });
                asset(xml, index, source, format);
            }
            if bin.sound.takes().len() > 0 {
                sound::format(xml);
            }
            bin.sound.takes().for_each(|take| sound::assets(xml, take));
        });
        xml.parent("event", &[("name", &title)], |xml| {
            for (index, source) in sources.iter().enumerate() {
                browser_clip(xml, index, source, &formats);
            }
            bin.sound.takes().for_each(|take| sound::browser_clips(xml, take));
            if let Some(timeline) = &timeline {
                xml.parent("project", &[("name", &title)], |xml| sequence(xml, timeline, &formats));
            }
        });
    });
    xml.finish()
}

fn asset_id(index: usize) -> String {
    format!("r{}", index + 1)
}

fn asset(xml: &mut Markup, index: usize, source: &Source, format: &str) {
    let (id, clip) = (asset_id(index), source.clip);
    let (start, duration) = (time_of_day(source, 0), time(source.frames, source.rate));
    let (tracks, channels) = (clip.metadata.audio.len(), clip.metadata.audio_channels());
    let mut attributes: Vec<(_, &dyn Display)> = vec![
        ("id", &id),
        ("name", &source.name),
        ("start", &start),
        ("duration", &duration),
        ("hasVideo", &1),
        ("videoSources", &1),
        ("format", &format),
    ];
    if let Some(track) = clip.metadata.audio.first() {
        attributes.push(("hasAudio", &1));
        attributes.push(("audioSources", &tracks));
        attributes.push(("audioChannels", &channels));
        attributes.push(("audioRate", &track.sample_rate_hz));
    }
    xml.parent("asset", &attributes, |xml| {
        let original = file_url(&source.whole_path(), "");
        xml.empty("media-rep", &[("kind", &"original-media"), ("src", &original)]);
        if let Some(proxy) = source.proxy {
            xml.empty("media-rep", &[("kind", &"proxy-media"), ("src", &file_url(proxy, ""))]);
        }
    });
}

fn browser_clip(xml: &mut Markup, index: usize, source: &Source, formats: &FormatIds) {
    let (clip, synced) = (source.clip, connected(source, &(0..source.frames)));
    let (start, duration) = (time_of_day(source, 0), time(source.frames, source.rate));
    let attributes: [(_, &dyn Display); _] = [
        ("name", &source.name),
        ("start", &start),
        ("duration", &duration),
        ("format", &formats[&Shape::of(source)]),
        ("tcFormat", &source.counting()),
    ];
    picture_clip(xml, index, source, synced.is_some(), &attributes, |xml| {
        clip.note.iter().for_each(|note| xml.leaf("note", note));
        synced.iter().for_each(|synced| storyline(xml, index, source, synced, formats));
        logged::keywords(xml, clip, &start, &duration);
        source.marks.iter().for_each(|each| mark(xml, source, each));
        synced.iter().for_each(|_| sound::mute_camera(xml, source));
        logged::metadata(xml, clip);
    });
}

fn sequence(xml: &mut Markup, timeline: &Timeline, formats: &FormatIds) {
    let rate = timeline.model.rate;
    let attributes: [(_, &dyn Display); _] = [
        ("format", &formats[&Shape::of(timeline.model)]),
        ("duration", &time(timeline.frames, rate)),
        ("tcStart", &time(timeline.start.frame().into(), rate)),
        ("tcFormat", &timeline.model.counting()),
    ];
    xml.parent("sequence", &attributes, |xml| {
        xml.parent("spine", &[], |xml| {
            timeline.events.iter().for_each(|event| spine_clip(xml, timeline, event, formats));
        });
    });
}

fn spine_clip(xml: &mut Markup, timeline: &Timeline, event: &Event, formats: &FormatIds) {
    let (source, rate) = (event.source, timeline.model.rate);
    let synced = connected(source, &event.taken());
    let attributes: [(_, &dyn Display); _] = [
        ("name", &source.name),
        ("offset", &time(u64::from(timeline.start.frame()) + event.record_first, rate)),
        ("start", &time_of_day(source, event.first)),
        ("duration", &time(event.record_frames, rate)),
        ("format", &formats[&Shape::of(source)]),
        ("tcFormat", &source.counting()),
    ];
    picture_clip(xml, event.index, source, synced.is_some(), &attributes, |xml| {
        if !event.text.is_empty() {
            xml.leaf("note", event.text);
        }
        // Left to itself, Final Cut changes the speed of a clip of a nearby rate.
        if source.rate != rate {
            xml.empty("conform-rate", &[("scaleEnabled", &0)]);
        }
        synced.iter().for_each(|synced| storyline(xml, event.index, source, synced, formats));
        event.markers().for_each(|marker| mark(xml, source, marker));
        synced.iter().for_each(|_| sound::mute_camera(xml, source));
    });
}

/// Its sound, if any plays during these frames from the one that it is connected at.
fn connected<'a>(source: &'a Source<'a>, frames: &Range<u64>) -> Option<&'a Synced<'a>> {
    let first = source.synced.as_ref()?.first_frame(source.rate);
    source.synced_during(&(frames.start.max(first)..frames.end))
}

/// A plain clip or a synchronised one, which keeps the picture's timecode.
fn picture_clip(
    xml: &mut Markup,
    index: usize,
    source: &Source,
    is_synced: bool,
    attributes: Attributes,
    fill: impl FnOnce(&mut Markup),
) {
    let (tag, name, value) = match is_synced {
        true => ("sync-clip", "tcStart", time_of_day(source, 0)),
        false => ("asset-clip", "ref", asset_id(index)),
    };
    let own: (_, &dyn Display) = (name, &value);
    xml.parent(tag, &[&[own], attributes].concat(), fill);
}

/// Inside a synchronised clip: all of the picture with its sound, so that an edit can be extended.
fn storyline(
    xml: &mut Markup,
    index: usize,
    source: &Source,
    synced: &Synced,
    formats: &FormatIds,
) {
    let start = time_of_day(source, 0);
    let attributes: [(_, &dyn Display); _] = [
        ("ref", &asset_id(index)),
        ("name", &source.name),
        ("offset", &start),
        ("start", &start),
        ("duration", &time(source.frames, source.rate)),
        ("format", &formats[&Shape::of(source)]),
        ("tcFormat", &source.counting()),
    ];
    xml.parent("asset-clip", &attributes, |xml| sound::connect(xml, source, synced));
}

fn mark(xml: &mut Markup, source: &Source, mark: &Mark) {
    logged::mark(xml, mark, &time_of_day(source, mark.frame), source.rate);
}
