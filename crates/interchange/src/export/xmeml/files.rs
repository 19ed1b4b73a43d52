//! Files, each described where it is first met and named by its id after that.

use std::collections::HashSet;

use rushes_media::{AudioTrack, Editor, Timecode};

use super::elements::{picture, rate, timecode};
use crate::clock::Rounding;
use crate::export::markup::Markup;
use crate::export::sound::{Sound, SoundFile};
use crate::export::source::{Source, has_timebase};
use crate::export::text::{file_name, file_url};

pub(super) struct Files {
    editor: Option<Editor>,
    /// How sound, which has no frames of its own, is counted.
    pub clock: Timecode,
    described: HashSet<String>,
}

/// What ends the ids of a sound file and of its master clip.
pub(super) fn sound_key(sound: &Sound, file: &SoundFile) -> String {
    format!("s{}-{}", sound.place + 1, file.number)
}

impl Files {
    pub(super) fn new(editor: Option<Editor>, clock: Timecode) -> Self {
        Self { editor, clock, described: HashSet::new() }
    }

    pub(super) fn picture(&mut self, xml: &mut Markup, index: usize, source: &Source) {
        let id = format!("file-{}", index + 1);
        match self.described.insert(id.clone()) {
            true => picture_file(xml, &id, source, self.editor),
            false => xml.empty("file", &[("id", &id)]),
        }
    }

    pub(super) fn sound(&mut self, xml: &mut Markup, sound: &Sound, file: &SoundFile) {
        let id = format!("file-{}", sound_key(sound, file));
        match self.described.insert(id.clone()) {
            true => sound_file(xml, &id, sound, file, self.clock),
            false => xml.empty("file", &[("id", &id)]),
        }
    }
}

fn picture_file(xml: &mut Markup, id: &str, source: &Source, editor: Option<Editor>) {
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
            audio(xml, &clip.metadata.audio);
        });
    });
}

fn sound_file(xml: &mut Markup, id: &str, sound: &Sound, file: &SoundFile, clock: Timecode) {
    let own = sound.stated_timecode().filter(|it| has_timebase(it.rate()));
    let start = own.unwrap_or_else(|| sound.label(0, sound.clock_beside(clock), Rounding::Down));
    xml.parent("file", &[("id", &id)], |xml| {
        xml.leaf("name", file_name(file.path));
        xml.leaf("pathurl", file_url(file.path, "localhost"));
        rate(xml, clock.rate());
        xml.leaf("duration", sound.frames(clock.rate()));
        timecode(xml, start, sound.clip.metadata.reel.as_ref());
        xml.parent("media", &[], |xml| audio(xml, file.tracks));
    });
}

fn audio(xml: &mut Markup, tracks: &[AudioTrack]) {
    for track in tracks {
        xml.parent("audio", &[], |xml| {
            xml.parent("samplecharacteristics", &[], |xml| {
                xml.leaf("samplerate", track.sample_rate_hz);
            });
            xml.leaf("channelcount", track.channels);
        });
    }
}
