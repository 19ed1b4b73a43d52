//! A clip's log, which picture and sound have alike.

use std::fmt::Display;

use rushes_media::Rate;

use super::time::time;
use crate::export::log;
use crate::export::markup::Markup;
use crate::export::timeline::length;
use crate::{Clip, Mark};

/// Each over the whole clip.
pub(super) fn keywords(xml: &mut Markup, clip: &Clip, start: &str, duration: &str) {
    // Final Cut has no stars.
    let stars =
        clip.rating.map(|stars| format!("{stars} star{}", if stars == 1 { "" } else { "s" }));
    for keyword in log::keywords(clip).iter().chain(&stars) {
        xml.empty("keyword", &[("start", &start), ("duration", &duration), ("value", keyword)]);
    }
}

/// A marker, or a select as a favourite range. It is counted at `rate`.
pub(super) fn mark(xml: &mut Markup, mark: &Mark, start: &str, rate: Rate) {
    let start: (_, &dyn Display) = ("start", &start);
    let duration: (_, &dyn Display) = ("duration", &time(length(mark), rate));
    if mark.last_frame.is_some() {
        xml.empty("rating", &[start, duration, ("value", &"favorite"), ("note", &mark.text)]);
    } else {
        xml.empty("marker", &[start, duration, ("value", &mark.text)]);
    }
}

pub(super) fn metadata(xml: &mut Markup, clip: &Clip) {
    let (reel, fields) = (&clip.metadata.reel, log::fields(clip));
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
