//! A clip's row in the shoot report.

use super::page::{clock, joined, line, picture, size};
use crate::Clip;
use crate::export::log::{self, cell};
use crate::export::markup::Markup;
use crate::export::sound::is_sound;

/// `synced` says what it is synced to.
pub(super) fn write(html: &mut Markup, clip: &Clip, synced: &str) {
    html.parent("tr", &[], |html| {
        html.parent("td", &[], |html| thumbnail(html, clip));
        html.parent("td", &[], |html| {
            identity(html, clip);
            line(html, "plain", synced);
        });
        for column in [timecodes, format, notes] {
            html.parent("td", &[], |html| column(html, clip));
        }
    });
}

fn thumbnail(html: &mut Markup, clip: &Clip) {
    match &clip.thumbnail_jpeg {
        Some(jpeg) => picture(html, jpeg),
        None => line(html, "blank", "No thumbnail"),
    }
}

fn identity(html: &mut Markup, clip: &Clip) {
    let metadata = &clip.metadata;
    let kind = if is_sound(clip) { "Roll" } else { "Reel" };
    line(html, "name", &clip.name);
    let time = metadata.created.as_ref().and_then(|created| created.clock.get(11..16));
    let reel = metadata.reel.as_ref().map(|reel| format!("{kind} {reel}"));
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
    if is_sound(clip) {
        return tracks(html, clip);
    }
    let channels = Some(clip.metadata.audio_channels()).filter(|&channels| channels > 0);
    let sound = channels.map(|channels| format!("{channels} ch sound"));
    line(html, "faint", &joined([size(clip.size_bytes), cell(sound)]));
    line(html, "faint", &log::camera_details(clip));
}

fn tracks(html: &mut Markup, clip: &Clip) {
    let metadata = &clip.metadata;
    if let Some(track) = metadata.audio.first() {
        let rate = format!("{}\u{a0}kHz", f64::from(track.sample_rate_hz) / 1e3);
        let channels = format!("{} ch", metadata.audio_channels());
        line(html, "plain", &joined([channels, rate, track.codec.clone()]));
    }
    let names = (1..).zip(metadata.track_names()).filter(|(_, name)| !name.is_empty());
    line(html, "plain", &joined(names.map(|(number, name)| format!("{number}\u{a0}{name}"))));
    let files = (metadata.sound_atoms > 0).then(|| format!("{} files", metadata.sound_atoms + 1));
    let rate = metadata.timecode.map(|it| format!("{}\u{a0}fps timecode", it.rate().label()));
    line(html, "faint", &joined([size(clip.size_bytes), cell(files), cell(rate)]));
}

fn notes(html: &mut Markup, clip: &Clip) {
    line(html, "stars", &"★".repeat(clip.rating.unwrap_or(0).into()));
    let fields = log::fields(clip).into_iter().map(|(name, value)| format!("{name}: {value}"));
    line(html, "fields", &joined(fields));
    line(html, "note", &cell(log::note(clip)));
    let keywords = log::keywords(clip);
    if !keywords.is_empty() {
        html.parent("ul", &[], |html| keywords.iter().for_each(|word| html.leaf("li", word)));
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
