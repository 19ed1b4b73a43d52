//! DNG files: their tags, and their packed or lossless JPEG samples.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::io::Cursor;

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    if let Ok(Some(metadata)) = rushes_media::dng::read(Cursor::new(bytes)) {
        rushes_fuzz::check_metadata(&metadata);
    }
    rushes_fuzz::check_frame("cinemadng", bytes, false);
}
