//! The `bext` chunk. Recorders fill its description with lines such as `sSCENE=12`.

use super::slate::{Slate, is_drop_frame, is_true, rate_in};
use crate::Created;
use crate::bytes::{array_at, text};

pub(super) fn read(chunk: &[u8], channels: usize) -> Slate {
    let field = |start: usize, bytes: usize| text(chunk.get(start..start + bytes)?);
    let mut slate = Slate {
        recorder: field(256, 32),
        created: field(320, 10).and_then(|date| created(&date, field(330, 8))),
        start_samples: array_at(chunk, 338).map(u64::from_le_bytes),
        ..Slate::default()
    };
    let (description, mut tracks) = (field(0, 256).unwrap_or_default(), Vec::new());
    let pairs = Vec::from_iter(description.split(['\r', '\n']).filter_map(key_and_value));
    if pairs.is_empty() && !description.is_empty() {
        slate.note = Some(description.clone());
    }
    for (key, value) in pairs.into_iter().filter(|(_, value)| !value.is_empty()) {
        match &*key {
            "PROJECT" => slate.project = Some(value.into()),
            "SCENE" => slate.scene = Some(value.into()),
            "TAKE" => slate.take = Some(value.into()),
            "TAPE" | "ROLL" => slate.roll = Some(value.into()),
            "NOTE" => slate.note = Some(value.into()),
            "CIRCLED" => slate.is_circled = Some(is_true(value)),
            "SPEED" | "FRAMERATE" => {
                (slate.rate, slate.is_drop_frame) = (rate_in(value), Some(is_drop_frame(value)));
            }
            _ => tracks.extend(track_number(&key).map(|number| (number, value))),
        }
    }
    // The numbers are the recorder's, and some list its every track in each file.
    if tracks.len() == channels {
        tracks.sort_unstable();
        slate.first_track = Some(tracks[0].0);
        slate.track_names = tracks.into_iter().map(|(_, name)| name.into()).collect();
    }
    slate
}

/// A maker may put one small letter of its own before a key in capitals.
fn key_and_value(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once('=')?;
    let key = match key.trim().as_bytes() {
        [b'a'..=b'z', rest @ ..] if !rest.iter().any(u8::is_ascii_lowercase) => &key.trim()[1..],
        _ => key.trim(),
    };
    let is_a_key = !key.is_empty() && !key.contains(' ');
    is_a_key.then(|| (key.to_ascii_uppercase(), value.trim()))
}

fn track_number(key: &str) -> Option<u32> {
    key.strip_prefix("TRK").or(key.strip_prefix("TR"))?.parse().ok()
}

/// The standard allows several signs between the numbers.
fn created(date: &str, time: Option<String>) -> Option<Created> {
    let joined = |text: &str, sign| text.replace(|it: char| !it.is_ascii_digit(), sign);
    let time = time.map_or_else(|| "00:00:00".into(), |time| joined(&time, ":"));
    Created::parse(&format!("{}T{time}", joined(date, "-")), "bext")
}
