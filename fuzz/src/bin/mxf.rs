//! MXF files: header, first frame, index, and the recording that an atom belongs to.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::io::Cursor;
use std::path::Path;

use rushes_media::{mxf, read_header};

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    if let Ok(header) = read_header(Cursor::new(bytes), Path::new("clip.mxf")) {
        rushes_fuzz::check_metadata(&header.metadata);
    }
    if let Ok(Some(frames)) = mxf::stored_frames(Cursor::new(bytes)) {
        assert!(frames.len() <= bytes.len() && frames[0].is_keyframe);
        let mut places = Vec::from_iter(frames.iter().map(|frame| frame.shown_as));
        places.sort_unstable();
        assert!(places.into_iter().eq(0..frames.len() as u64));
    }
    let _ = mxf::has_channel_labels(Cursor::new(bytes));
    let _ = mxf::read_atom(Cursor::new(bytes));
}
