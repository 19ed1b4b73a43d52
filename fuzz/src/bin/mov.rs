//! QuickTime and MP4 files, with the codec headers and makers' tags inside them.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::io::Cursor;

use rushes_media::{Rate, StreamId, Timecode, mov};

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    if let Ok(Some(header)) = mov::read(Cursor::new(bytes)) {
        rushes_fuzz::check_metadata(&header.metadata);
    }
    if let Ok(places) = mov::frame_places(Cursor::new(bytes)) {
        assert!(places.len() <= bytes.len());
    }
    if let Ok(times) = mov::frame_times(Cursor::new(bytes)) {
        assert!(times.shown_at.len() <= bytes.len());
        assert!(times.keyframes.iter().all(|&frame| frame < times.shown_at.len()));
    }
    if let Ok(Some(stored)) = mov::stored_frames(Cursor::new(bytes), 0..2) {
        let mut places = stored.frames.iter().map(|it| &it.bytes);
        assert!(places.all(|it| it.start <= it.end && it.end <= bytes.len() as u64));
    }
    if let Ok(Some(abridged)) = mov::abridged(Cursor::new(bytes), &[0, 3]) {
        assert!(abridged.shown_at_s.iter().all(|&time_s| time_s < abridged.frames as u64));
    }
    if let Ok(Some(samples)) = mov::text_samples(Cursor::new(bytes), StreamId::Track(3)) {
        assert!(samples.len() <= bytes.len());
        assert!(samples.iter().all(|it| it.shown_s.start <= it.shown_s.end));
    }
    let _ = mov::lone_keyframe(Cursor::new(bytes), 0.5);
    if let Ok(durations) = mov::track_durations_s(Cursor::new(bytes)) {
        assert!(durations.iter().all(|(_, duration_s)| duration_s.is_finite()));
    }
    if let Ok(layouts) = mov::channel_layouts(Cursor::new(bytes)) {
        let layouts = Vec::from_iter(layouts.into_iter().map(|(_, layout)| layout));
        let _ = mov::set_channel_layouts(Cursor::new(bytes.to_vec()), &layouts);
    }
    if let Some(timecode) = Rate::new(30_000, 1001).and_then(|rate| Timecode::new(1800, rate, true))
    {
        let _ = mov::add_timecode_track(Cursor::new(bytes.to_vec()), timecode, Some("A001"));
    }
}
