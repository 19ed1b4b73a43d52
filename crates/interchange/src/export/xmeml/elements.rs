//! The small elements that files, clips and sequences share.

use rushes_media::{FieldOrder, Rate, Timecode};

use crate::cells::join_keywords;
use crate::export::log;
use crate::export::markup::Markup;
use crate::export::source::{Source, counting, is_ntsc};
use crate::{Clip, Mark};

pub(super) fn flag(value: bool) -> &'static str {
    if value { "TRUE" } else { "FALSE" }
}

pub(super) fn rate(xml: &mut Markup, rate: Rate) {
    xml.parent("rate", &[], |xml| {
        xml.leaf("timebase", rate.fps().round());
        xml.leaf("ntsc", flag(is_ntsc(rate)));
    });
}

pub(super) fn timecode(xml: &mut Markup, start: Timecode, reel: Option<&String>) {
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

pub(super) fn picture(xml: &mut Markup, source: &Source) {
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

pub(super) fn marker(xml: &mut Markup, mark: &Mark) {
    xml.parent("marker", &[], |xml| {
        xml.leaf("name", &mark.text);
        xml.leaf("in", mark.frame);
        xml.leaf("out", mark.last_frame.map_or(-1, |last| last as i64 + 1));
    });
}

pub(super) fn logging(xml: &mut Markup, clip: &Clip) {
    let (mut fields, keywords) = (log::fields(clip), log::keywords(clip));
    xml.parent("logginginfo", &[], |xml| {
        for (tag, name) in
            [("description", "Description"), ("scene", "Scene"), ("shottake", "Take")]
        {
            xml.leaf(tag, log::cell(fields.remove(name)));
        }
        xml.leaf("lognote", log::cell(log::note(clip)));
        xml.leaf("good", flag(keywords.iter().any(|keyword| keyword == log::CIRCLED)));
    });
    let others: Vec<_> = fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    xml.parent("comments", &[], |xml| {
        xml.leaf("mastercomment1", join_keywords(&keywords));
        xml.leaf("mastercomment2", "*".repeat(clip.rating.unwrap_or(0).into()));
        xml.leaf("mastercomment3", others.join("; "));
    });
}

/// Which channel of its file an item plays, from 1.
pub(super) fn source_track(xml: &mut Markup, channel: usize) {
    xml.parent("sourcetrack", &[], |xml| {
        xml.leaf("mediatype", "audio");
        xml.leaf("trackindex", channel);
    });
}
