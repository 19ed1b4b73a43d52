//! The iXML chunk, of which every part is optional.

use super::slate::{Slate, is_drop_frame, is_true, rate_in};
use crate::bytes::text;
use crate::limits::{MAX_IXML_TAGS, MAX_SAMPLE_RATE_HZ};
use crate::xml::{Element, elements_up_to};

const ROOT: &str = "BWFXML";

/// One that is damaged says nothing.
pub(super) fn read(chunk: &[u8], channels: usize) -> Slate {
    // Recorders leave room after it, with whatever was there before.
    let xml = String::from_utf8_lossy(chunk);
    let xml = xml.split_inclusive("</BWFXML>").next().unwrap_or_default();
    let elements = elements_up_to(xml, MAX_IXML_TAGS).unwrap_or_default();
    let field = |parent: &str, name: &str| value(&elements, parent, name);
    let speed = |name: &str| field("SPEED", name);
    // One maker writes the lower half with a sign.
    let half = |name: &str| speed(name)?.parse::<i64>().ok().map(|it| u64::from(it as u32));
    let upper = half("TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_HI").unwrap_or(0);
    let mut slate = Slate {
        project: field(ROOT, "PROJECT"),
        scene: field(ROOT, "SCENE"),
        take: field(ROOT, "TAKE"),
        roll: field(ROOT, "TAPE"),
        note: field(ROOT, "NOTE"),
        is_circled: field(ROOT, "CIRCLED").map(|it| is_true(&it)),
        rate: speed("TIMECODE_RATE").and_then(|it| rate_in(&it)),
        is_drop_frame: speed("TIMECODE_FLAG").map(|it| is_drop_frame(&it)),
        start_samples: half("TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO").map(|it| upper << 32 | it),
        stamp_rate_hz: (speed("TIMESTAMP_SAMPLE_RATE").and_then(|it| it.parse().ok()))
            .filter(|rate_hz| (1..=MAX_SAMPLE_RATE_HZ).contains(rate_hz)),
        family: field("FILE_SET", "FAMILY_UID"),
        family_files: field("FILE_SET", "TOTAL_FILES").and_then(|it| it.parse().ok()),
        ..Slate::default()
    };
    let is_track = |it: &Element| it.name == "TRACK" && it.parent == "TRACK_LIST";
    for (place, track) in (1..).zip(elements.split(is_track).skip(1)) {
        let number = |name| value(track, "TRACK", name).and_then(|it| it.parse::<u32>().ok());
        // A file that was split from another may keep the place that it had there.
        let channel =
            number("INTERLEAVE_INDEX").filter(|&it| it as usize <= channels).unwrap_or(place);
        if channel == 1 {
            slate.first_track = number("CHANNEL_INDEX");
        }
        if let Some(name) = value(track, "TRACK", "NAME") {
            slate.name_channel(channel as usize, channels, name);
        }
    }
    slate.first_track =
        slate.first_track.or_else(|| field("FILE_SET", "FILE_SET_INDEX")?.parse().ok());
    slate
}

fn value(elements: &[Element], parent: &str, name: &str) -> Option<String> {
    text(elements.iter().find(|it| it.name == name && it.parent == parent)?.text.as_bytes())
}
