//! What claims too much is refused from its header, and by the check that is meant for it.

#![allow(clippy::unwrap_used)]

use std::io::Cursor;

use rushes_media::{Error, dng, mov, r3d};
use rushes_raw::{Lut, parser_for};
use rushes_synth::hostile::{self, Hostile};

#[track_caller]
fn assert_refused(file: &Hostile, error: Option<impl ToString>) {
    let message = error.map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(file.reason), "{}: {message:?}", file.name);
}

#[test]
fn headers() {
    for file in hostile::headers() {
        let input = Cursor::new(&file.bytes);
        let error = match file.name.split_once('.').unwrap().1 {
            // A movie that was only malformed would be handed to ffprobe.
            "mov" => mov::read(input).err().filter(|it| matches!(it, Error::OverLimit { .. })),
            "r3d" => r3d::read(input).err(),
            _ => dng::read(input).err(),
        };
        assert_refused(&file, error);
    }
}

#[test]
fn frames() {
    for file in hostile::frames().unwrap() {
        let parse = parser_for(file.name.split_once('.').unwrap().1).unwrap();
        assert_refused(&file, parse(file.bytes.clone().into()).err());
    }
}

#[test]
fn luts() {
    for file in hostile::luts() {
        assert_refused(&file, Lut::parse(str::from_utf8(&file.bytes).unwrap()).err());
    }
}
