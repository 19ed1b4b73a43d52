//! FCPXML 1.10: an event that holds every clip, and a project of the cuts.

use std::collections::HashMap;
use std::fmt::Display;

use rushes_media::{Editor, FieldOrder, Rate, Ratio};

use super::bin::Bin;
use super::markup::Markup;
use super::source::Source;
use super::text::file_url;
use super::timeline::{Event, Timeline, length};
use super::{caveats, log};
use crate::Mark;

/// What a `format` resource says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    rate: Rate,
    size: (u32, u32),
    pixel: (u32, u32),
    field_order: Option<&'static str>,
}

impl Shape {
    fn of(source: &Source) -> Self {
        let video = source.video;
        let upright = |(a, b)| if video.is_turned() { (b, a) } else { (a, b) };
        let pixel: Ratio = video.pixel_aspect;
        Self {
            rate: source.rate,
            size: upright((video.width, video.height)),
            pixel: upright((pixel.numerator(), pixel.denominator())),
            field_order: match video.field_order {
                FieldOrder::Progressive => None,
                FieldOrder::TopFirst => Some("upper first"),
                FieldOrder::BottomFirst => Some("lower first"),
            },
        }
    }

    fn write(self, xml: &mut Markup, id: &str) {
        let frame = time(1, self.rate);
        let mut attributes: Vec<(_, &dyn Display)> = vec![
            ("id", &id),
            ("frameDuration", &frame),
            ("width", &self.size.0),
            ("height", &self.size.1),
        ];
        if let Some(order) = &self.field_order {
            attributes.push(("fieldOrder", order));
        }
        if self.pixel != (1, 1) {
            attributes.push(("paspH", &self.pixel.0));
            attributes.push(("paspV", &self.pixel.1));
        }
        xml.empty("format", &attributes);
    }
}

type FormatIds = HashMap<Shape, String>;

pub(super) fn write(
    title: &str,
    bin: &Bin,
    editor: Option<Editor>,
    warnings: &mut Vec<String>,
) -> String {
    let sources = &bin.sources;
    // First, as a dialog shows only so many.
    warnings.splice(..0, caveats::for_final_cut(sources, editor));
    let timeline = Timeline::on_whole_frames(bin, warnings);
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
        });
        xml.parent("event", &[("name", &title)], |xml| {
            for (index, source) in sources.iter().enumerate() {
                browser_clip(xml, index, source, &formats);
            }
            xml.parent("project", &[("name", &title)], |xml| sequence(xml, &timeline, &formats));
        });
    });
    xml.finish()
}

/// Seconds as a fraction, left over the rate's own denominator as Final Cut writes them.
fn time(frames: u64, rate: Rate) -> String {
    format!("{}/{}s", u128::from(frames) * u128::from(rate.0.denominator()), rate.0.numerator())
}

/// When a frame is shown: its file's timecode in seconds, by that timecode's own rate, and its own
/// time from there.
fn time_of_day(source: &Source, frame: u64) -> String {
    let (Rate(clock), Rate(rate)) = (source.origin.rate(), source.rate);
    // Ticks that both rates fall on or, as the format has only 32 bits for that, the picture's.
    let [labels, frames] = [clock, rate].map(|it| u64::from(it.numerator()));
    let factor = Ratio::new(labels, frames).map_or(1, Ratio::numerator);
    let timescale = u128::from(rate.numerator().checked_mul(factor).unwrap_or(rate.numerator()));
    let ticks = |count: u64, rate: Ratio| {
        u128::from(count) * u128::from(rate.denominator()) * timescale
            / u128::from(rate.numerator())
    };
    format!("{}/{timescale}s", ticks(source.origin.frame().into(), clock) + ticks(frame, rate))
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
    let clip = source.clip;
    let (start, duration) = (time_of_day(source, 0), time(source.frames, source.rate));
    let attributes: [(_, &dyn Display); _] = [
        ("ref", &asset_id(index)),
        ("name", &source.name),
        ("start", &start),
        ("duration", &duration),
        ("format", &formats[&Shape::of(source)]),
        ("tcFormat", &source.counting()),
    ];
    xml.parent("asset-clip", &attributes, |xml| {
        clip.note.iter().for_each(|note| xml.leaf("note", note));
        // Final Cut has no stars.
        let stars =
            clip.rating.map(|stars| format!("{stars} star{}", if stars == 1 { "" } else { "s" }));
        for keyword in clip.keywords.iter().chain(&stars) {
            xml.empty("keyword", &[("start", &start), ("duration", &duration), ("value", keyword)]);
        }
        source.marks.iter().for_each(|each| mark(xml, source, each));
        metadata(xml, source);
    });
}

/// A marker, or a select as a favourite range.
fn mark(xml: &mut Markup, source: &Source, mark: &Mark) {
    let start: (_, &dyn Display) = ("start", &time_of_day(source, mark.frame));
    let duration: (_, &dyn Display) = ("duration", &time(length(mark), source.rate));
    if mark.last_frame.is_some() {
        xml.empty("rating", &[start, duration, ("value", &"favorite"), ("note", &mark.text)]);
    } else {
        xml.empty("marker", &[start, duration, ("value", &mark.text)]);
    }
}

fn metadata(xml: &mut Markup, source: &Source) {
    let (reel, fields) = (&source.clip.metadata.reel, log::fields(source.clip));
    xml.parent("metadata", &[], |xml| {
        if let Some(reel) = reel {
            xml.empty("md", &[("key", &"com.apple.proapps.studio.reel"), ("value", reel)]);
        }
        for (name, value) in fields {
            let key = match name {
                "Scene" => "com.apple.proapps.studio.scene".into(),
                // Final Cut shows this key as Take.
                "Take" => "com.apple.proapps.studio.shot".into(),
                _ => format!("rushes.{name}"),
            };
            xml.empty(
                "md",
                &[("key", &key), ("value", &value), ("displayName", &name), ("type", &"string")],
            );
        }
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
    let attributes: [(_, &dyn Display); _] = [
        ("ref", &asset_id(event.index)),
        ("name", &source.name),
        ("offset", &time(u64::from(timeline.start.frame()) + event.record_first, rate)),
        ("start", &time_of_day(source, event.first)),
        ("duration", &time(event.record_frames, rate)),
        ("format", &formats[&Shape::of(source)]),
        ("tcFormat", &source.counting()),
    ];
    xml.parent("asset-clip", &attributes, |xml| {
        if !event.text.is_empty() {
            xml.leaf("note", event.text);
        }
        // Left to itself, Final Cut changes the speed of a clip of a nearby rate.
        if source.rate != rate {
            xml.empty("conform-rate", &[("scaleEnabled", &0)]);
        }
        event.markers().for_each(|marker| mark(xml, source, marker));
    });
}
