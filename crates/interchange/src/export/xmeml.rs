//! Final Cut Pro 7's XML, which Premiere reads: a bin of every clip, and a sequence of the cuts.

use std::collections::HashSet;

use rushes_media::{Editor, FieldOrder, Rate, Timecode};

use super::bin::Bin;
use super::log;
use super::markup::Markup;
use super::source::{Source, counting, has_timebase, is_ntsc};
use super::text::{file_name, file_url};
use super::timeline::{Event, Timeline};
use crate::Mark;
use crate::cells::join_keywords;
use crate::clock::{convert, convert_up};

/// Each track is linked to every other, so the file grows with the square of this.
const MAX_AUDIO_TRACKS: u32 = 16;

/// Track 0 is the picture, and the rest are the sound's channels.
const PICTURE: u32 = 0;

/// Where clip items stand.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Bin,
    Sequence,
}

/// A file is described where it is first met, and named by its id after that.
struct Files {
    editor: Option<Editor>,
    described: HashSet<usize>,
}

impl Files {
    fn write(&mut self, xml: &mut Markup, Event { index, source, .. }: &Event) {
        let id = format!("file-{}", index + 1);
        match self.described.insert(*index) {
            true => file(xml, &id, source, self.editor),
            false => xml.empty("file", &[("id", &id)]),
        }
    }
}

pub(super) fn write(
    title: &str,
    bin: &Bin,
    editor: Option<Editor>,
    warnings: &mut Vec<String>,
) -> String {
    let timeline = Timeline::on_whole_frames(bin, warnings);
    let files = &mut Files { editor, described: HashSet::new() };
    let mut xml = Markup::xml("xmeml");
    xml.parent("xmeml", &[("version", &4)], |xml| {
        xml.parent("bin", &[], |xml| {
            xml.leaf("name", title);
            xml.parent("children", &[], |xml| {
                // First, because some readers look for a file's description in the sequence only.
                sequence(xml, files, title, &timeline);
                for (index, source) in bin.sources.iter().enumerate() {
                    master_clip(xml, files, index, source);
                }
            });
        });
    });
    xml.finish()
}

fn channels(source: &Source) -> u32 {
    source.clip.metadata.audio_channels().min(MAX_AUDIO_TRACKS)
}

fn flag(value: bool) -> &'static str {
    if value { "TRUE" } else { "FALSE" }
}

fn rate(xml: &mut Markup, rate: Rate) {
    xml.parent("rate", &[], |xml| {
        xml.leaf("timebase", rate.fps().round());
        xml.leaf("ntsc", flag(is_ntsc(rate)));
    });
}

fn timecode(xml: &mut Markup, start: Timecode, reel: Option<&String>) {
    xml.parent("timecode", &[], |xml| {
        rate(xml, start.rate());
        xml.leaf("string", start);
        xml.leaf("frame", start.frame());
        xml.leaf("displayformat", counting(start));
        if let Some(reel) = reel {
            xml.parent("reel", &[], |xml| xml.leaf("name", reel));
        }
    });
}

fn picture(xml: &mut Markup, source: &Source) {
    let video = source.video;
    let (width, height) =
        if video.is_turned() { (video.height, video.width) } else { (video.width, video.height) };
    // The format has names for a few shapes of pixel. For the rest, the editor asks the file.
    let pixel = match (video.pixel_aspect.numerator(), video.pixel_aspect.denominator()) {
        (1, 1) => Some("square"),
        (4, 3) => Some("HD-(1440x1080)"),
        (3, 2) => Some("HD-(1280x1080)"),
        (8, 9) | (10, 11) => Some("NTSC-601"),
        (16, 15) | (12, 11) | (59, 54) => Some("PAL-601"),
        _ => None,
    };
    xml.parent("samplecharacteristics", &[], |xml| {
        rate(xml, source.rate);
        xml.leaf("width", width);
        xml.leaf("height", height);
        pixel.iter().for_each(|name| xml.leaf("pixelaspectratio", name));
        let dominance = match video.field_order {
            FieldOrder::Progressive => "none",
            FieldOrder::TopFirst => "upper",
            FieldOrder::BottomFirst => "lower",
        };
        xml.leaf("fielddominance", dominance);
    });
}

fn file(xml: &mut Markup, id: &str, source: &Source, editor: Option<Editor>) {
    let clip = source.clip;
    // Premiere knows a sequence by its first frame, and Resolve by the range of its numbers.
    let path = match editor {
        Some(Editor::Resolve) => source.whole_path(),
        _ => source.path.to_path_buf(),
    };
    let start = if has_timebase(source.origin.rate()) { source.origin } else { source.start };
    xml.parent("file", &[("id", &id)], |xml| {
        xml.leaf("name", file_name(&path));
        xml.leaf("pathurl", file_url(&path, "localhost"));
        rate(xml, source.rate);
        xml.leaf("duration", source.frames);
        timecode(xml, start, clip.metadata.reel.as_ref());
        xml.parent("media", &[], |xml| {
            xml.parent("video", &[], |xml| picture(xml, source));
            for track in &clip.metadata.audio {
                xml.parent("audio", &[], |xml| {
                    xml.parent("samplecharacteristics", &[], |xml| {
                        xml.leaf("samplerate", track.sample_rate_hz);
                    });
                    xml.leaf("channelcount", track.channels);
                });
            }
        });
    });
}

fn marker(xml: &mut Markup, mark: &Mark) {
    xml.parent("marker", &[], |xml| {
        xml.leaf("name", &mark.text);
        xml.leaf("in", mark.frame);
        xml.leaf("out", mark.last_frame.map_or(-1, |last| last as i64 + 1));
    });
}

fn master_clip(xml: &mut Markup, files: &mut Files, index: usize, source: &Source) {
    let (clip, frames, id) = (source.clip, source.frames, format!("masterclip-{}", index + 1));
    let whole =
        Event { index, source, first: 0, frames, text: "", record_first: 0, record_frames: frames };
    xml.parent("clip", &[("id", &id)], |xml| {
        xml.leaf("masterclipid", &id);
        xml.leaf("ismasterclip", flag(true));
        xml.leaf("name", &source.name);
        xml.leaf("duration", frames);
        rate(xml, source.rate);
        media(xml, files, Place::Bin, source, &[whole]);
        let mut fields = log::fields(clip);
        xml.parent("logginginfo", &[], |xml| {
            for (tag, name) in
                [("description", "Description"), ("scene", "Scene"), ("shottake", "Take")]
            {
                xml.leaf(tag, log::cell(fields.remove(name)));
            }
            xml.leaf("lognote", log::cell(clip.note.as_ref()));
            xml.leaf("good", flag(clip.keywords.iter().any(|keyword| keyword == "circled")));
        });
        let others: Vec<_> =
            fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        xml.parent("comments", &[], |xml| {
            xml.leaf("mastercomment1", join_keywords(&clip.keywords));
            xml.leaf("mastercomment2", "*".repeat(clip.rating.unwrap_or(0).into()));
            xml.leaf("mastercomment3", others.join("; "));
        });
        source.marks.iter().for_each(|mark| marker(xml, mark));
    });
}

fn sequence(xml: &mut Markup, files: &mut Files, title: &str, timeline: &Timeline) {
    xml.parent("sequence", &[("id", &"sequence-1")], |xml| {
        xml.leaf("name", title);
        xml.leaf("duration", timeline.frames);
        rate(xml, timeline.model.rate);
        timecode(xml, timeline.start, None);
        media(xml, files, Place::Sequence, timeline.model, &timeline.events);
    });
}

fn media(xml: &mut Markup, files: &mut Files, place: Place, model: &Source, events: &[Event]) {
    let mut write_track = |xml: &mut Markup, track: u32| {
        xml.parent("track", &[], |xml| {
            for event in events.iter().filter(|event| track <= channels(event.source)) {
                clip_item(xml, files, place, model, event, track);
            }
        });
    };
    let sound_tracks = events.iter().map(|event| channels(event.source)).max().unwrap_or(0);
    xml.parent("media", &[], |xml| {
        xml.parent("video", &[], |xml| {
            if place == Place::Sequence {
                xml.parent("format", &[], |xml| picture(xml, model));
            }
            write_track(xml, PICTURE);
        });
        if sound_tracks > 0 {
            xml.parent("audio", &[], |xml| {
                (1..=sound_tracks).for_each(|track| write_track(xml, track))
            });
        }
    });
}

fn clip_item(
    xml: &mut Markup,
    files: &mut Files,
    place: Place,
    model: &Source,
    event: &Event,
    track: u32,
) {
    // Premiere and Resolve are reported to count an item at the sequence's rate, whatever it states.
    // Rounding up keeps an in point from showing the frame before it.
    let recount = |frames| convert_up(frames, event.source.rate, model.rate);
    let (source, number) = (event.source, event.index + 1);
    let id = |track: u32| match place {
        Place::Bin => format!("masteritem-{number}-{track}"),
        Place::Sequence => format!("clipitem-{}-{track}", event.record_first),
    };
    xml.parent("clipitem", &[("id", &id(track))], |xml| {
        xml.leaf("masterclipid", format!("masterclip-{number}"));
        xml.leaf("name", &source.name);
        xml.leaf("duration", convert(source.frames, source.rate, model.rate).0);
        rate(xml, model.rate);
        if place == Place::Sequence {
            xml.leaf("start", event.record_first);
            xml.leaf("end", event.record_first + event.record_frames);
            xml.leaf("in", recount(event.first));
            xml.leaf("out", recount(event.first) + event.record_frames);
        }
        files.write(xml, event);
        if track != PICTURE {
            xml.parent("sourcetrack", &[], |xml| {
                xml.leaf("mediatype", "audio");
                xml.leaf("trackindex", track);
            });
        } else if place == Place::Sequence {
            xml.parent("comments", &[], |xml| xml.leaf("clipcommenta", event.text));
            for mark in event.markers() {
                marker(xml, &Mark { frame: recount(mark.frame), ..mark.clone() });
            }
        }
        for linked in (PICTURE..=channels(source)).filter(|_| channels(source) > 0) {
            xml.parent("link", &[], |xml| xml.leaf("linkclipref", id(linked)));
        }
    });
}
