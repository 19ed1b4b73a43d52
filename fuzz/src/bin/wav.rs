//! WAV and RF64: chunks, `bext`, iXML, the take that a file belongs to, and sampled peaks.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::io::Cursor;
use std::path::Path;

use rushes_media::{read_header, wav};

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    if let Ok(header) = read_header(Cursor::new(bytes), Path::new("take.wav")) {
        let metadata = header.metadata;
        rushes_fuzz::check_metadata(&metadata);
        assert!([0, metadata.audio_channels() as usize].contains(&metadata.track_names().len()));
        assert!(metadata.time_of_day().is_none_or(|it| it.start_ns >= 0 && it.day_ns > 0));
    }
    let _ = wav::read_member(Cursor::new(bytes));
    if let Ok(Some(steps)) = wav::sample_peaks(Cursor::new(bytes), 4) {
        assert!(steps.len() == 4 && steps.iter().flatten().all(|peak| *peak >= 0.0));
    }
}
