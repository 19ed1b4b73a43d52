//! The shoot report: one file, with no scripts and nothing to fetch.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytesize::ByteSize;

use super::log::{self, cell};
use super::markup::Markup;
use crate::Clip;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub(super) fn write(title: &str, clips: &[Clip]) -> String {
    page(title, |html| {
        html.parent("header", &[], |html| {
            html.leaf("p", "Shoot report");
            html.leaf("h1", title);
            totals(html, clips);
        });
        for ((_, heading), clips) in groups(clips) {
            group(html, &heading, &clips);
        }
    })
}

/// A whole report, given its body.
pub(super) fn page(title: &str, body: impl FnOnce(&mut Markup)) -> String {
    let mut html = Markup::html();
    html.parent("html", &[("lang", &"en")], |html| {
        html.parent("head", &[], |html| {
            html.empty("meta", &[("charset", &"utf-8")]);
            html.empty("meta", &[("http-equiv", &"Content-Security-Policy"), ("content", &POLICY)]);
            html.empty("meta", &[("name", &"viewport"), ("content", &"width=device-width")]);
            html.leaf("title", title);
            html.parent("style", &[], |html| html.trusted(include_str!("report.css")));
        });
        html.parent("body", &[], body);
    });
    html.finish()
}

fn day(clip: &Clip) -> Option<&str> {
    clip.metadata.created.as_ref()?.clock.get(..10)
}

/// By day and reel, with the undated last.
fn groups(clips: &[Clip]) -> BTreeMap<(bool, String), Vec<&Clip>> {
    // Some cameras give every clip a reel of its own, which would make a group of each.
    let reels: BTreeSet<_> = clips.iter().map(|clip| &clip.metadata.reel).collect();
    let is_by_reel = reels.len() * 2 <= clips.len();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for clip in clips {
        let reel = clip.metadata.reel.as_ref().filter(|_| is_by_reel);
        let heading = joined([
            day(clip).unwrap_or("No date").into(),
            cell(reel.map(|reel| format!("Reel {reel}"))),
        ]);
        groups.entry((day(clip).is_none(), heading)).or_default().push(clip);
    }
    groups
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

fn clock(duration_s: f64) -> String {
    let seconds = duration_s.round() as u64;
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

/// Running time and size.
fn sums<'a>(clips: impl Iterator<Item = &'a Clip> + Clone) -> [String; 2] {
    let bytes = clips.clone().fold(0, |sum: u64, clip| sum.saturating_add(clip.size_bytes));
    [clock(clips.filter_map(log::duration_s).sum()), size(bytes)]
}

fn totals(html: &mut Markup, clips: &[Clip]) {
    let [duration, size] = sums(clips.iter());
    let distinct =
        |of: fn(&Clip) -> Option<&str>| clips.iter().filter_map(of).collect::<BTreeSet<_>>().len();
    let marks = clips.iter().flat_map(|clip| &clip.marks);
    let counts = [
        ("Days", distinct(day)),
        ("Reels", distinct(|clip| clip.metadata.reel.as_deref())),
        ("Selects", marks.filter(|mark| mark.last_frame.is_some()).count()),
        ("Unreadable", clips.iter().filter(|clip| clip.error.is_some()).count()),
    ];
    let counts = counts
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| (name, count.to_string()));
    let always = [("Clips", clips.len().to_string()), ("Running time", duration), ("Size", size)];
    facts(html, always.into_iter().chain(counts));
}

pub(super) fn facts(html: &mut Markup, facts: impl Iterator<Item = (&'static str, String)>) {
    html.parent("dl", &[], |html| {
        for (name, value) in facts {
            html.parent("div", &[], |html| {
                html.leaf("dt", name);
                html.leaf("dd", value);
            });
        }
    });
}

fn group(html: &mut Markup, heading: &str, clips: &[&Clip]) {
    let count = format!("{} clip{}", clips.len(), if clips.len() == 1 { "" } else { "s" });
    html.parent("h2", &[], |html| {
        html.leaf("span", heading);
        html.leaf("small", joined([count].into_iter().chain(sums(clips.iter().copied()))));
    });
    html.parent("table", &[], |html| {
        html.trusted(
            "<thead><tr><th>Picture</th><th>Clip</th><th>Timecode</th><th>Format</th><th>Log</th>\
             </tr></thead>",
        );
        for clip in clips {
            html.parent("tr", &[], |html| {
                for column in [thumbnail, identity, timecodes, format, notes] {
                    html.parent("td", &[], |html| column(html, clip));
                }
            });
        }
    });
}

/// A paragraph, if there is anything to say.
pub(super) fn line(html: &mut Markup, class: &str, text: &str) {
    if !text.is_empty() {
        html.leaf_with("p", &[("class", &class)], text);
    }
}

pub(super) fn picture(html: &mut Markup, jpeg: &[u8]) {
    let url = format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg));
    html.empty("img", &[("alt", &""), ("src", &url)]);
}

fn thumbnail(html: &mut Markup, clip: &Clip) {
    match &clip.thumbnail_jpeg {
        Some(jpeg) => picture(html, jpeg),
        None => line(html, "blank", "No thumbnail"),
    }
}

fn identity(html: &mut Markup, clip: &Clip) {
    let metadata = &clip.metadata;
    line(html, "name", &clip.name);
    let time = metadata.created.as_ref().and_then(|created| created.clock.get(11..16));
    let reel = metadata.reel.as_ref().map(|reel| format!("Reel {reel}"));
    line(html, "plain", &joined([cell(reel), cell(metadata.camera.as_ref()), cell(time)]));
    line(html, "faint", &clip.path.to_string_lossy());
    let status = Some(clip.status).filter(|&status| status != "online");
    line(html, "fault", &joined([cell(status), cell(clip.error.as_ref())]));
}

fn timecodes(html: &mut Markup, clip: &Clip) {
    line(html, "time", &cell(clip.metadata.timecode));
    line(html, "time", &cell(log::end(clip)));
    line(
        html,
        "faint",
        &cell(log::duration_s(clip).map(|seconds| format!("Length {}", clock(seconds)))),
    );
}

fn format(html: &mut Markup, clip: &Clip) {
    if let Some(video) = &clip.metadata.video {
        let scan = if video.is_interlaced() { " interlaced" } else { "" };
        let varies = if video.variable_rate { " variable" } else { "" };
        let rate = video.rate.map(|rate| format!("{}\u{a0}fps{varies}{scan}", rate.label()));
        line(html, "plain", &joined([format!("{}×{}", video.width, video.height), cell(rate)]));
        line(html, "plain", &joined([video.codec.clone(), cell(video.profile.as_ref())]));
    }
    let channels = Some(clip.metadata.audio_channels()).filter(|&channels| channels > 0);
    let sound = channels.map(|channels| format!("{channels} ch sound"));
    line(html, "faint", &joined([size(clip.size_bytes), cell(sound)]));
    line(html, "faint", &log::camera_details(clip));
}

fn notes(html: &mut Markup, clip: &Clip) {
    line(html, "stars", &"★".repeat(clip.rating.unwrap_or(0).into()));
    let fields = log::fields(clip).into_iter().map(|(name, value)| format!("{name}: {value}"));
    line(html, "fields", &joined(fields));
    line(html, "note", &cell(clip.note.as_ref()));
    if !clip.keywords.is_empty() {
        html.parent("ul", &[], |html| clip.keywords.iter().for_each(|word| html.leaf("li", word)));
    }
    let mut marks = Vec::from_iter(&clip.marks);
    marks.sort_by_key(|mark| mark.frame);
    for mark in marks {
        let class = if mark.last_frame.is_some() { "select" } else { "marker" };
        html.parent("p", &[("class", &class)], |html| {
            html.leaf_with("span", &[("class", &"time")], log::own_times(clip, mark));
            html.leaf("span", &mark.text);
        });
    }
}
