//! A sound recorder's files: listing them, syncing pictures to them, and hearing them.

#![cfg(target_os = "linux")]

mod by_hand;
mod by_timecode;
mod by_waveform;
mod files;
mod in_outputs;
mod playing;

use rushes_synth::BroadcastWav;
use serde_json::Value;

use crate::support::*;

/// Ten silent seconds from a time of day, with these elements of iXML.
fn take_from(start_s: f64, ixml: &str) -> BroadcastWav {
    let start_samples = (start_s * 8000.0).round() as u64;
    BroadcastWav { start_samples, ixml: ixml.into(), ..BroadcastWav::silence(10.0) }
}

/// One track of a take of mono files.
fn track_of(family: &str, number: u32, name: &str) -> BroadcastWav {
    let track =
        format!("<TRACK><CHANNEL_INDEX>{number}</CHANNEL_INDEX><NAME>{name}</NAME></TRACK>");
    let family = format!(
        "<FILE_SET><FAMILY_UID>{family}</FAMILY_UID><TOTAL_FILES>3</TOTAL_FILES></FILE_SET>"
    );
    take_from(
        36_000.0,
        &format!("<SCENE>7B</SCENE><TAKE>003</TAKE>{family}<TRACK_LIST>{track}</TRACK_LIST>"),
    )
}

impl Bench {
    /// Two silent seconds at 25 frames a second.
    fn picture_at(&self, relative: &str, timecode: &str) {
        self.film(relative, &format!("-f lavfi -i color=s=32x18:r=25:d=2 -timecode {timecode}"));
    }

    #[track_caller]
    fn clip_named(&self, name: &str) -> Value {
        let [clip] = self.list(&format!("name:={name}")).try_into().unwrap();
        clip
    }

    /// A picture's sound, and the time in that at its first frame.
    #[track_caller]
    fn sound_of(&self, name: &str) -> Option<(String, f64)> {
        let sound = &self.clip_named(name)["synced_sound"];
        Some((sound["offset_s"].as_f64()?, sound))
            .map(|(offset_s, it)| (self.relative(&it["path"]), offset_s))
    }
}
