//! The tracks of a sequence or of a picture's master clip: picture, the camera's sound, synced sound.

use std::ops::Range;

use super::elements::{flag, marker, picture, rate, source_track};
use super::files::{Files, sound_key};
use crate::Mark;
use crate::clock::{convert, convert_up};
use crate::export::markup::Markup;
use crate::export::sound::{Channel, Sound};
use crate::export::source::Source;
use crate::export::synced::Overlap;
use crate::export::timeline::Event;

/// Each track is linked to every other, so the file grows with the square of this.
const MAX_CAMERA_TRACKS: usize = 16;

/// Where clip items stand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Bin,
    Sequence,
}

/// Sound is by its channel, from 1.
#[derive(Clone, Copy)]
enum Track {
    Picture,
    Camera(usize),
    Synced(usize),
}

/// An event's items, which are linked.
struct Edit<'a> {
    event: &'a Event<'a>,
    place: Place,
    /// It gives the rate.
    model: &'a Source<'a>,
    camera_channels: usize,
    synced: Option<(&'a Sound<'a>, Overlap)>,
    synced_channels: Vec<Channel<'a>>,
}

pub(super) fn media(
    xml: &mut Markup,
    files: &mut Files,
    place: Place,
    model: &Source,
    events: &[Event],
) {
    let edits = Vec::from_iter(events.iter().map(|event| Edit::new(event, place, model)));
    let mut write_track = |xml: &mut Markup, track: Track| {
        xml.parent("track", &[], |xml| edits.iter().for_each(|it| it.item(xml, files, track)));
    };
    let camera = edits.iter().map(|it| it.camera_channels).max().unwrap_or(0);
    let synced = edits.iter().map(|it| it.synced_channels.len()).max().unwrap_or(0);
    xml.parent("media", &[], |xml| {
        xml.parent("video", &[], |xml| {
            if place == Place::Sequence {
                xml.parent("format", &[], |xml| picture(xml, model));
            }
            write_track(xml, Track::Picture);
        });
        if camera + synced > 0 {
            xml.parent("audio", &[], |xml| {
                sound_tracks(camera, synced).for_each(|track| write_track(xml, track));
            });
        }
    });
}

fn sound_tracks(camera: usize, synced: usize) -> impl Iterator<Item = Track> {
    (1..=camera).map(Track::Camera).chain((1..=synced).map(Track::Synced))
}

impl<'a> Edit<'a> {
    fn new(event: &'a Event<'a>, place: Place, model: &'a Source<'a>) -> Self {
        let source = event.source;
        let first = convert_up(event.first, source.rate, model.rate);
        let synced = source.synced.as_ref().and_then(|it| {
            Some((&*it.sound, it.overlap(&(first..first + event.record_frames), model.rate)?))
        });
        Self {
            event,
            place,
            model,
            camera_channels: MAX_CAMERA_TRACKS.min(source.clip.metadata.audio_channels() as usize),
            synced_channels: synced.iter().flat_map(|&(sound, _)| sound.channels()).collect(),
            synced,
        }
    }

    /// Premiere and Resolve are reported to count an item at the sequence's rate, whatever it states.
    /// Rounding up keeps an in point from showing the frame before it.
    fn recount(&self, frames: u64) -> u64 {
        convert_up(frames, self.event.source.rate, self.model.rate)
    }

    fn id(&self, track: Track) -> String {
        let track = match track {
            Track::Picture => "0".into(),
            Track::Camera(channel) => channel.to_string(),
            Track::Synced(channel) => format!("s{channel}"),
        };
        match self.place {
            Place::Bin => format!("masteritem-{}-{track}", self.event.index + 1),
            Place::Sequence => format!("clipitem-{}-{track}", self.event.record_first),
        }
    }

    /// Nothing, if it has none on that track.
    fn item(&self, xml: &mut Markup, files: &mut Files, track: Track) {
        let is_on_track = match track {
            Track::Picture => true,
            Track::Camera(channel) => channel <= self.camera_channels,
            Track::Synced(channel) => channel <= self.synced_channels.len(),
        };
        if !is_on_track {
            return;
        }
        xml.parent("clipitem", &[("id", &self.id(track))], |xml| {
            match (track, &self.synced) {
                (Track::Synced(number), Some((sound, overlap))) => {
                    self.recorded(xml, files, sound, overlap, self.synced_channels[number - 1]);
                }
                _ => self.filmed(xml, files, track),
            }
            let sound =
                Vec::from_iter(sound_tracks(self.camera_channels, self.synced_channels.len()));
            for &linked in [Track::Picture].iter().chain(&sound).filter(|_| !sound.is_empty()) {
                xml.parent("link", &[], |xml| xml.leaf("linkclipref", self.id(linked)));
            }
        });
    }

    /// The picture, or a channel of the camera's sound.
    fn filmed(&self, xml: &mut Markup, files: &mut Files, track: Track) {
        let (event, source) = (self.event, self.event.source);
        xml.leaf("masterclipid", format!("masterclip-{}", event.index + 1));
        xml.leaf("name", &source.name);
        if matches!(track, Track::Camera(_)) && self.synced.is_some() {
            xml.leaf("enabled", flag(false));
        }
        xml.leaf("duration", convert(source.frames, source.rate, self.model.rate).0);
        rate(xml, self.model.rate);
        if self.place == Place::Sequence || self.synced.is_some() {
            self.times(xml, &(0..event.record_frames), self.recount(event.first));
        }
        files.picture(xml, event.index, source);
        if let Track::Camera(channel) = track {
            source_track(xml, channel);
        } else if self.place == Place::Sequence {
            xml.parent("comments", &[], |xml| xml.leaf("clipcommenta", event.text));
            for mark in event.markers() {
                marker(xml, &Mark { frame: self.recount(mark.frame), ..mark.clone() });
            }
        }
    }

    /// A channel of the synced sound. It has no `subframeoffset`, which Premiere and Resolve are
    /// reported to ignore: the frame that they would keep is not always the nearest.
    fn recorded(
        &self,
        xml: &mut Markup,
        files: &mut Files,
        sound: &Sound,
        overlap: &Overlap,
        channel: Channel,
    ) {
        let master = match self.place {
            Place::Bin => (self.event.index + 1).to_string(),
            Place::Sequence => sound_key(sound, channel.file),
        };
        xml.leaf("masterclipid", format!("masterclip-{master}"));
        xml.leaf("name", channel.label());
        xml.leaf("duration", sound.frames(self.model.rate));
        rate(xml, self.model.rate);
        self.times(xml, &overlap.frames, overlap.sound_first);
        files.sound(xml, sound, channel.file);
        source_track(xml, channel.number);
    }

    /// For an item that fills these frames of the edit, and starts with frame `first` of its file.
    fn times(&self, xml: &mut Markup, frames: &Range<u64>, first: u64) {
        xml.leaf("start", self.event.record_first + frames.start);
        xml.leaf("end", self.event.record_first + frames.end);
        xml.leaf("in", first);
        xml.leaf("out", first + frames.end - frames.start);
    }
}
