//! Final Cut Pro 7's XML, which Premiere reads: a bin of every clip, and a sequence of the cuts.

mod elements;
mod files;
mod tracks;

use rushes_media::{Editor, Rate};

use self::elements::{flag, logging, marker, rate, source_track, timecode};
use self::files::{Files, sound_key};
use self::tracks::{Place, media};
use super::bin::Bin;
use super::markup::Markup;
use super::sound::{Sound, SoundFile};
use super::source::Source;
use super::timeline::{Event, Timeline};

pub(super) fn write(
    title: &str,
    bin: &Bin,
    editor: Option<Editor>,
    warnings: &mut Vec<String>,
) -> String {
    let timeline = (!bin.sources.is_empty()).then(|| Timeline::on_whole_frames(bin, warnings));
    let clock = timeline.as_ref().map_or_else(|| bin.sound_clock(), |it| it.start);
    let files = &mut Files::new(editor, clock);
    let mut xml = Markup::xml("xmeml");
    xml.parent("xmeml", &[("version", &4)], |xml| {
        xml.parent("bin", &[], |xml| {
            xml.leaf("name", title);
            xml.parent("children", &[], |xml| {
                // First, because some readers look for a file's description in the sequence only.
                timeline.iter().for_each(|timeline| sequence(xml, files, title, timeline));
                for (index, source) in bin.sources.iter().enumerate() {
                    master_clip(xml, files, index, source);
                }
                for sound in bin.sound.takes() {
                    sound.files.iter().for_each(|file| sound_clip(xml, files, sound, file));
                }
            });
        });
    });
    xml.finish()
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

/// What every master clip starts with.
fn identity(xml: &mut Markup, id: &str, name: &str, frames: u64, own_rate: Rate) {
    xml.leaf("masterclipid", id);
    xml.leaf("ismasterclip", flag(true));
    xml.leaf("name", name);
    xml.leaf("duration", frames);
    rate(xml, own_rate);
}

fn master_clip(xml: &mut Markup, files: &mut Files, index: usize, source: &Source) {
    let (frames, id) = (source.frames, format!("masterclip-{}", index + 1));
    let whole =
        Event { index, source, first: 0, frames, text: "", record_first: 0, record_frames: frames };
    xml.parent("clip", &[("id", &id)], |xml| {
        identity(xml, &id, &source.name, frames, source.rate);
        media(xml, files, Place::Bin, source, &[whole]);
        logging(xml, source.clip);
        source.marks.iter().for_each(|mark| marker(xml, mark));
    });
}

/// The master clip of one file of a take, with the take's log.
fn sound_clip(xml: &mut Markup, files: &mut Files, sound: &Sound, file: &SoundFile) {
    let (key, own_rate) = (sound_key(sound, file), files.clock.rate());
    let (id, frames) = (format!("masterclip-{key}"), sound.frames(own_rate));
    let item_id = |channel: usize| format!("masteritem-{key}-{channel}");
    let mut item = |xml: &mut Markup, channel: usize| {
        xml.parent("clipitem", &[("id", &item_id(channel))], |xml| {
            xml.leaf("masterclipid", &id);
            xml.leaf("name", &file.name);
            xml.leaf("duration", frames);
            rate(xml, own_rate);
            files.sound(xml, sound, file);
            source_track(xml, channel);
            for linked in file.channels().filter(|_| file.channel_names.len() > 1) {
                xml.parent("link", &[], |xml| xml.leaf("linkclipref", item_id(linked.number)));
            }
        });
    };
    xml.parent("clip", &[("id", &id)], |xml| {
        identity(xml, &id, &file.name, frames, own_rate);
        xml.parent("media", &[], |xml| {
            xml.parent("audio", &[], |xml| {
                for channel in file.channels() {
                    xml.parent("track", &[], |xml| item(xml, channel.number));
                }
            });
        });
        logging(xml, sound.clip);
        sound.marks(own_rate).iter().for_each(|mark| marker(xml, mark));
    });
}
