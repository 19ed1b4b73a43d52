//! Sound files: as assets, as clips of their own, and connected to a picture.

use std::fmt::Display;

use super::logged;
use super::time::{time, time_of_day};
use crate::export::log;
use crate::export::markup::Markup;
use crate::export::sound::{Sound, SoundFile};
use crate::export::source::{Source, counting};
use crate::export::synced::Synced;
use crate::export::text::file_url;

const FORMAT_ID: &str = "f0";
const CAMERA_ROLE: &str = "dialogue.Camera";

fn asset_id(sound: &Sound, file: &SoundFile) -> String {
    format!("s{}-{}", sound.place + 1, file.number)
}

fn time_of(sound: &Sound, sample: u64) -> String {
    time(sound.start + sample, sound.rate)
}

/// The one that Final Cut gives to clips with no picture.
pub(super) fn format(xml: &mut Markup) {
    xml.empty("format", &[("id", &FORMAT_ID), ("name", &"FFVideoFormatRateUndefined")]);
}

pub(super) fn assets(xml: &mut Markup, sound: &Sound) {
    for file in &sound.files {
        let attributes: [(_, &dyn Display); _] = [
            ("id", &asset_id(sound, file)),
            ("name", &file.name),
            ("start", &time_of(sound, 0)),
            ("duration", &time(sound.samples, sound.rate)),
            ("hasAudio", &1),
            ("audioSources", &file.tracks.len()),
            ("audioChannels", &file.tracks.iter().map(|it| u64::from(it.channels)).sum::<u64>()),
            ("audioRate", &sound.rate.0.numerator()),
        ];
        xml.parent("asset", &attributes, |xml| {
            let url = file_url(file.path, "");
            xml.empty("media-rep", &[("kind", &"original-media"), ("src", &url)]);
        });
    }
}

/// A clip for each file, each with the take's log.
pub(super) fn browser_clips(xml: &mut Markup, sound: &Sound) {
    let (start, duration) = (time_of(sound, 0), time(sound.samples, sound.rate));
    let marks = sound.marks(sound.rate);
    for file in &sound.files {
        let attributes: [(_, &dyn Display); _] = [
            ("ref", &asset_id(sound, file)),
            ("name", &file.name),
            ("start", &start),
            ("duration", &duration),
            ("format", &FORMAT_ID),
            ("tcFormat", &sound.timecode.map_or("NDF", counting)),
            ("audioRole", &"dialogue"),
        ];
        xml.parent("asset-clip", &attributes, |xml| {
            log::note(sound.clip).iter().for_each(|note| xml.leaf("note", note));
            logged::keywords(xml, sound.clip, &start, &duration);
            for mark in &marks {
                logged::mark(xml, mark, &time_of(sound, mark.frame), sound.rate);
            }
            roles(xml, file);
            logged::metadata(xml, sound.clip);
        });
    }
}

/// What goes inside a picture's clip. The sound is connected at a whole frame, as edits must be, and
/// its own in point has the rest of the offset.
pub(super) fn connect(xml: &mut Markup, source: &Source, synced: &Synced) {
    let (sound, first) = (&synced.sound, synced.first_frame(source.rate));
    let Some(samples) = synced.samples_during(&(first..source.frames), source.rate) else { return };
    for file in &sound.files {
        let attributes: [(_, &dyn Display); _] = [
            ("ref", &asset_id(sound, file)),
            ("lane", &format!("-{}", file.number)),
            ("offset", &time_of_day(source, first)),
            ("name", &file.name),
            ("start", &time_of(sound, samples.start)),
            ("duration", &time(samples.end - samples.start, sound.rate)),
            ("format", &FORMAT_ID),
            ("audioRole", &"dialogue"),
        ];
        xml.parent("asset-clip", &attributes, |xml| roles(xml, file));
    }
    let mut earlier = 0;
    for track in source.clip.metadata.audio.iter().filter(|it| it.channels > 0) {
        let channels = (earlier + 1..=earlier + track.channels).map(|it| it.to_string());
        let channels = Vec::from_iter(channels).join(", ");
        xml.empty("audio-channel-source", &[("srcCh", &channels), ("role", &CAMERA_ROLE)]);
        earlier += track.channels;
    }
}

/// Turns off the role that [`connect`] gave the camera's channels.
pub(super) fn mute_camera(xml: &mut Markup, source: &Source) {
    if source.clip.metadata.audio_channels() > 0 {
        xml.parent("sync-source", &[("sourceID", &"storyline")], |xml| {
            xml.empty("audio-role-source", &[("role", &CAMERA_ROLE), ("active", &0)]);
        });
    }
}

/// A subrole for each channel, as Final Cut makes from a recorder's track names.
fn roles(xml: &mut Markup, file: &SoundFile) {
    let is_named = file.channel_names.iter().any(|name| !name.is_empty());
    for channel in file.channels().filter(|_| is_named) {
        let role = match channel.name {
            "" => format!("dialogue.dialogue-{}", channel.number),
            // These part a role from its subrole and its options.
            name => format!("dialogue.{}", name.replace(['.', '?'], "_")),
        };
        xml.empty("audio-channel-source", &[("srcCh", &channel.number), ("role", &role)]);
    }
}
