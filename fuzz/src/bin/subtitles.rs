//! SRT and WebVTT.

#![cfg_attr(feature = "libfuzzer", no_main)]

use rushes_interchange::{SubtitleClock, is_telemetry, read_subtitles};
use rushes_media::{Rate, Timecode};

rushes_fuzz::target!(check);

const DURATION_US: i64 = 60_000_000;

fn check(bytes: &[u8]) {
    let mut clock = SubtitleClock::default();
    clock.duration_us = Some(DURATION_US);
    clock.timecode = Rate::new(25, 1).and_then(|rate| Timecode::parse("10:00:00:00", rate));
    let words = read_subtitles(bytes, clock).unwrap_or_default();
    assert!(words.iter().all(|word| [0, word.start_us, word.end_us, DURATION_US].is_sorted()));
    assert!(words.iter().all(|word| word.text.split_whitespace().eq([&*word.text])));
    assert!(words.is_empty() || !is_telemetry(bytes));
}
