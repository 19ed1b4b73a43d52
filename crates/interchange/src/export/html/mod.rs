//! The shoot report: one file, with no scripts and nothing to fetch.

mod page;
mod row;

use std::collections::{BTreeMap, BTreeSet};

use self::page::{clock, joined, size};
pub(super) use self::page::{facts, line, page, picture};
use super::log::{self, cell};
use super::markup::Markup;
use super::sound::is_sound;
use super::synced::Synced;
use crate::{Clip, ExportOptions};

/// A clip, and what to say that it is synced to.
type Entry<'a> = (&'a Clip, String);

pub(super) fn write(title: &str, clips: &[Clip], options: &ExportOptions) -> String {
    let entries = clips.iter().zip(pairings(clips, options));
    let (sounds, pictures): (Vec<_>, Vec<_>) = entries.partition(|(clip, _)| is_sound(clip));
    page(title, |html| {
        html.parent("header", &[], |html| {
            html.leaf("p", "Shoot report");
            html.leaf("h1", title);
            totals(html, clips);
        });
        for ((_, heading), entries) in groups(&pictures, "Reel") {
            group(html, &heading, &entries, false);
        }
        for ((_, heading), entries) in groups(&sounds, "Roll") {
            group(html, &joined(["Sound".into(), heading]), &entries, true);
        }
    })
}

/// For each clip, a line that names its sound or its pictures, or nothing.
fn pairings(clips: &[Clip], options: &ExportOptions) -> Vec<String> {
    let mut lines = vec![String::new(); clips.len()];
    for (at, picture) in clips.iter().enumerate() {
        let Some(pair) = options.synced.get(&at) else { continue };
        let Some(sound) = clips.get(pair.sound) else { continue };
        let timecode = Synced::at(at, clips, options).and_then(|it| it.own_timecode());
        lines[at] = joined([
            format!("Synced to {}", sound.name),
            cell(sound.metadata.reel.as_ref().map(|roll| format!("Roll {roll}"))),
            cell(timecode.map(|timecode| format!("Sound TC {timecode}"))),
            format!("Offset {:.3}\u{a0}s", pair.offset_ns as f64 / 1e9),
        ]);
        let of_sound = &mut lines[pair.sound];
        *of_sound += if of_sound.is_empty() { "Sound of " } else { ", " };
        *of_sound += &picture.name;
    }
    lines
}

fn day(clip: &Clip) -> Option<&str> {
    clip.metadata.created.as_ref()?.clock.get(..10)
}

/// By day and reel, with the undated last. `kind` is the word for a reel.
fn groups<'a>(
    entries: &'a [Entry<'a>],
    kind: &str,
) -> BTreeMap<(bool, String), Vec<&'a Entry<'a>>> {
    // Some cameras give every clip a reel of its own, which would make a group of each.
    let reels: BTreeSet<_> = entries.iter().map(|(clip, _)| &clip.metadata.reel).collect();
    let is_by_reel = reels.len() * 2 <= entries.len();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for entry @ (clip, _) in entries {
        let reel = clip.metadata.reel.as_ref().filter(|_| is_by_reel);
        let heading = joined([
            day(clip).unwrap_or("No date").into(),
            cell(reel.map(|reel| format!("{kind} {reel}"))),
        ]);
        groups.entry((day(clip).is_none(), heading)).or_default().push(entry);
    }
    groups
}

/// Running time and size.
fn sums<'a>(clips: impl Iterator<Item = &'a Clip> + Clone) -> [String; 2] {
    let bytes = clips.clone().fold(0, |sum: u64, clip| sum.saturating_add(clip.size_bytes));
    [clock(clips.filter_map(log::duration_s).sum()), size(bytes)]
}

/// Sound is counted apart, as it runs at the same time as the pictures.
fn totals(html: &mut Markup, clips: &[Clip]) {
    let (sounds, pictures): (Vec<_>, Vec<_>) = clips.iter().partition(|clip| is_sound(clip));
    let [duration, size] = sums(pictures.iter().copied());
    let distinct = |clips: &[&Clip], of: fn(&Clip) -> Option<&str>| {
        clips.iter().filter_map(|clip| of(clip)).collect::<BTreeSet<_>>().len()
    };
    let marks = clips.iter().flat_map(|clip| &clip.marks);
    let counts = [
        ("Days", distinct(if pictures.is_empty() { &sounds } else { &pictures }, day)),
        ("Reels", distinct(&pictures, |clip| clip.metadata.reel.as_deref())),
        ("Sound takes", sounds.len()),
        ("Sound rolls", distinct(&sounds, |clip| clip.metadata.reel.as_deref())),
        ("Selects", marks.filter(|mark| mark.last_frame.is_some()).count()),
        ("Unreadable", clips.iter().filter(|clip| clip.error.is_some()).count()),
    ];
    let counts = counts
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| (name, count.to_string()));
    let of_pictures =
        [("Clips", pictures.len().to_string()), ("Running time", duration), ("Size", size)];
    let is_only_sound = pictures.is_empty() && !sounds.is_empty();
    facts(html, of_pictures.into_iter().filter(|_| !is_only_sound).chain(counts));
}

fn group(html: &mut Markup, heading: &str, entries: &[&Entry], is_sound: bool) {
    let noun = if is_sound { "take" } else { "clip" };
    let count = format!("{} {noun}{}", entries.len(), if entries.len() == 1 { "" } else { "s" });
    html.parent("h2", &[], |html| {
        html.leaf("span", heading);
        html.leaf("small", joined([count].into_iter().chain(sums(entries.iter().map(|it| it.0)))));
    });
    html.parent("table", &[], |html| {
        html.trusted(match is_sound {
            true => "<thead><tr><th>Waveform</th><th>Take</th><th>Timecode</th><th>Tracks</th>",
            false => "<thead><tr><th>Picture</th><th>Clip</th><th>Timecode</th><th>Format</th>",
        });
        html.trusted("<th>Log</th></tr></thead>");
        entries.iter().for_each(|(clip, synced)| row::write(html, clip, synced));
    });
}
