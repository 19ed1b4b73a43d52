//! Each kind of file reaches its reader, and only a malformed movie is left to another one.

#![allow(clippy::unwrap_used)]

use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use rushes_media::{Coverage, Error, Header, Metadata, read_header};

fn film(name: &str, codec: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut ffmpeg) = (folder.path().join(name), Command::new("ffmpeg"));
    ffmpeg.args("-v error -f lavfi -i color=s=32x32 -frames:v 1 -c:v".split(' '));
    assert!(ffmpeg.arg(codec).arg(&path).output().expect("FFmpeg is installed").status.success());
    std::fs::read(path).unwrap()
}

fn read(bytes: &[u8], name: &str) -> Result<Header, Error> {
    read_header(Cursor::new(bytes), Path::new(name))
}

fn complete_container(bytes: &[u8], name: &str) -> String {
    let header = read(bytes, name).unwrap();
    assert!(matches!(header.coverage, Coverage::Complete), "{name}: {header:?}");
    header.metadata.container
}

#[test]
fn movies_and_red_files_are_known_by_content_and_dng_by_name() {
    let movie = film("a.mov", "prores");
    assert_eq!(["a.mxf", "a.dng"].map(|name| complete_container(&movie, name)), ["mov"; 2]);
    let red = [&b"\0\0\0\x5ERED2"[..], &[0; 56], &[1], &[0; 29]].concat();
    assert_eq!(complete_container(&red, "a.mov"), "r3d");
    let tiff = film("a.tif", "tiff");
    assert_eq!(complete_container(&tiff, "a.DNG"), "dng");
    assert!(matches!(read(&tiff, "a.tif").unwrap().coverage, Coverage::UnknownContainer));
}

#[test]
fn a_movie_of_an_unfamiliar_codec_needs_a_decoder() {
    let header = read(&film("a.mov", "qtrle"), "a.mov").unwrap();
    assert!(matches!(header.coverage, Coverage::NeedsDecoder), "{header:?}");
    assert_eq!(header.metadata.video.unwrap().width, 32);
}

#[test]
fn an_unknown_container_is_only_checked_for_its_length() {
    let avi = film("a.avi", "mjpeg");
    for (end, cut_short) in [(avi.len(), false), (avi.len() / 2, true)] {
        let header = read(&avi[..end], "a.avi").unwrap();
        assert!(matches!(header.coverage, Coverage::UnknownContainer), "{header:?}");
        let mut expected = Metadata::default();
        expected.cut_short = cut_short;
        assert_eq!(header.metadata, expected);
    }
}

#[test]
fn a_malformed_movie_gets_a_second_chance_and_other_faults_do_not() {
    let coverage = read(b"\0\0\0\x08moov", "a.mov").unwrap().coverage;
    assert!(matches!(coverage, Coverage::Malformed(Error::Malformed { .. })), "{coverage:?}");
    assert!(matches!(read(b"\0\0\0\x08mdat", "a.mov"), Err(Error::NoIndex)));
    assert!(matches!(read(b"\0\0\0\x08RED2", "a.r3d"), Err(Error::Malformed { .. })));
    assert!(matches!(read(b"II*\0\xFF\0\0\0", "a.dng"), Err(Error::Malformed { .. })));
    let error = read(b"not a picture", "a.dng").unwrap_err();
    assert!(matches!(error, Error::NotDng));
    assert_eq!(error.to_string(), "it is not a DNG file");
}
