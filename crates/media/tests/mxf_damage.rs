//! No damage to an MXF file makes its reader panic, describe the impossible or work without end.

#![allow(clippy::unwrap_used)]

use std::io::Cursor;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rushes_media::{Error, Header, limits, mxf, read_header};

static FILES: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
    let inputs = "-v error -y -f lavfi -i color=s=32x32 -f lavfi -i anullsrc=r=48000:cl=mono";
    let folder = tempfile::tempdir().unwrap();
    let film = |options: &str| {
        let (path, mut ffmpeg) = (folder.path().join("a.mxf"), Command::new("ffmpeg"));
        ffmpeg.args(inputs.split(' ')).args(options.split(' ')).arg(&path);
        assert!(ffmpeg.output().expect("FFmpeg is installed").status.success(), "{options}");
        std::fs::read(path).unwrap()
    };
    [
        "-t 0.16 -bf 2 -timecode 01:00:00:00 -metadata reel_name=A",
        "-t 0.16 -an -c:v libx264 -bsf:v filter_units=remove_types=6",
        "-t 0.08 -an -c:v jpeg2000 -f mxf_opatom",
        "-t 0.04 -vn -f mxf_opatom",
    ]
    .map(film)
});

fn read(bytes: &[u8]) -> Result<Header, Error> {
    read_header(Cursor::new(bytes), Path::new("a.mxf"))
}

fn read_everything(bytes: &[u8]) {
    if let Ok(Header { metadata, .. }) = read(bytes) {
        assert!(metadata.duration_s.is_none_or(f64::is_finite));
        assert!(metadata.timecode.is_none_or(|timecode| timecode.to_string().as_str() < "24"));
        assert!(metadata.audio.iter().all(|track| track.channels <= limits::MAX_CHANNELS));
        let video = metadata.video.unwrap_or_default();
        assert!(video.width.max(video.height) <= limits::MAX_SIDE_PX);
        assert!(video.frames <= Some(limits::MAX_FRAMES));
    }
    if let Ok(Some(frames)) = mxf::stored_frames(Cursor::new(bytes)) {
        assert!(frames.len() <= bytes.len());
        assert!(frames.iter().all(|frame| frame.shown_as < frames.len() as u64));
    }
    let _ = mxf::read_atom(Cursor::new(bytes));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn overwritten_words(
        file: Index,
        damage in vec((any::<Index>(), prop_oneof![any::<u64>(), 0..40u64, select(&[u64::MAX, 1 << 63, i64::MAX as u64][..])], select(&[1, 4, 8][..])), 1..8),
    ) {
        let mut bytes = file.get(&*FILES).clone();
        for (place, word, width) in damage {
            let at = place.index(bytes.len() - 8);
            bytes[at..at + width].copy_from_slice(&word.to_be_bytes()[..width]);
        }
        read_everything(&bytes);
    }
}

#[test]
fn a_file_cut_anywhere_before_its_footer_is_never_taken_for_whole() {
    let file = &FILES[0];
    let footer = file.windows(6).rposition(|it| it == [0x0D, 1, 2, 1, 1, 4]).unwrap() - 8;
    assert!(!read(file).unwrap().metadata.cut_short);
    for end in (64..=footer).rev().step_by(7) {
        assert!(read(&file[..end]).unwrap().metadata.cut_short, "cut at {end}");
        assert_eq!(mxf::stored_frames(Cursor::new(&file[..end])).unwrap(), None, "cut at {end}");
    }
}

fn item(key_end: [u8; 8], value: &[u8]) -> Vec<u8> {
    let kind = if key_end[2] == 2 { 0x05 } else { 0x53 };
    let length = (value.len() as u32).to_be_bytes();
    [&[6, 0x0E, 0x2B, 0x34, 2, kind, 1, 1], &key_end[..], &[0x84], &length, value].concat()
}

/// A set whose id is 16 of its class, with one more property.
fn set(class: u8, tag: u16, value: &[u8]) -> Vec<u8> {
    let property = [tag, value.len() as u16].map(u16::to_be_bytes).concat();
    let value = [&[0x3C, 0x0A, 0, 16], &[class; 16][..], &property, value].concat();
    item([0x0D, 1, 1, 1, 1, 1, class, 0], &value)
}

fn with_metadata(metadata: &[u8]) -> Vec<u8> {
    let pack = [&[0; 32], &(metadata.len() as u64).to_be_bytes()[..], &[0; 48]].concat();
    [&item([0x0D, 1, 2, 1, 1, 2, 4, 0], &pack), metadata].concat()
}

#[test]
fn a_file_that_claims_too_much_is_refused_by_the_name_of_the_limit() {
    let list = |class, count: usize| [vec![0; 8], vec![class; 16 * count]].concat();
    let nested = |tracks, clips| {
        with_metadata(
            &[
                set(0x18, 0x1901, &list(0x36, 1)),
                set(0x36, 0x4403, &list(0x3B, tracks)),
                set(0x3B, 0x4803, &[0x0F; 16]),
                set(0x0F, 0x1001, &list(0x11, clips)),
            ]
            .concat(),
        )
    };
    let with_number = |file: usize, tag_and_length: &[u8], number: &[u8]| {
        let mut bytes = FILES[file].clone();
        for at in 0..bytes.len() - 12 {
            if bytes[at..].starts_with(tag_and_length) {
                bytes[at + 4..][..number.len()].copy_from_slice(number);
            }
        }
        bytes
    };
    let mut wide = FILES[2].clone();
    let size_at = wide.windows(4).position(|it| it == b"\xFF\x4F\xFF\x51").unwrap() + 8;
    wide[size_at] = 1;
    let mut long_set = with_metadata(&set(0x18, 0, &[]));
    let length_at = long_set.len() - 28;
    long_set[length_at] = 2;
    for (bytes, limit) in [
        (nested(200, 4000), "packages, tracks and clips"),
        (nested(257, 1), "256 tracks"),
        (with_metadata(&item([9; 8], &[]).repeat(100_001)), "items of metadata"),
        (long_set, "bytes of metadata"),
        (wide, "pixels on a side"),
        (with_number(3, b"\x3D\x07\0\x04", &[1]), "channels"),
        (with_number(1, b"\x02\x02\0\x08", &[1]), "frames"),
    ] {
        let error = read(&bytes).map(drop).expect_err(limit);
        assert!(matches!(error, Error::OverLimit { .. }), "{limit}: {error}");
        assert!(error.to_string().contains(limit), "{limit}: {error}");
    }
}
