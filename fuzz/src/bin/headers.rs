//! The choice of reader, and the small ones: R3D, AVCHD, declared lengths and helper replies.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::io::Cursor;
use std::path::Path;

use rushes_fuzz::check_metadata;
use rushes_media::{Metadata, is_cut_short, limits, r3d, read_header, read_recording_data};
use rushes_vendor::helper::Reply;

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    for name in ["clip", "frame.dng"] {
        if let Ok(header) = read_header(Cursor::new(bytes), Path::new(name)) {
            check_metadata(&header.metadata);
        }
    }
    check_r3d(bytes);
    let mut metadata = Metadata::default();
    assert!(read_recording_data(Cursor::new(bytes), &mut metadata).is_ok());
    check_metadata(&metadata);
    assert!(is_cut_short(Cursor::new(bytes)).is_ok());
    if let Some(reply) = bytes.first_chunk().copied().and_then(Reply::from_heading) {
        assert!(reply.body_bytes() <= 3 * (limits::MAX_SIDE_PX as usize).pow(2));
    }
}

fn check_r3d(bytes: &[u8]) {
    if let Ok(Some(offsets)) = r3d::indexed_frames(Cursor::new(bytes)) {
        assert!(offsets.len() <= bytes.len());
    }
    let mut walk = r3d::Walk::default();
    while walk.advance(Cursor::new(bytes)).unwrap_or(false) {}
    let ends = walk.sound.iter().map(|samples| samples.end).chain(walk.frames);
    assert!(ends.max() <= Some(bytes.len() as u64));
}
