//! An MXF file's index gives the order and the keyframes that a full decode does.

#![allow(clippy::unwrap_used)]

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::Command;

use rushes_media::mxf::{StoredFrame, stored_frames};
use serde_json::Value;

const PICTURES: &str = "-f lavfi -i testsrc2=s=256x128:r=25";

fn run(program: &str, options: &str, folder: &Path) -> Vec<u8> {
    let mut command = Command::new(program);
    command.current_dir(folder).args(["-v", "error"]).args(options.split(' '));
    let output = command.output().expect("FFmpeg is installed");
    assert!(output.status.success(), "{options}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// For each picture that a full decode gives, in stored order: its number, its type, and whether
/// it is a keyframe.
fn decoded(folder: &Path) -> Vec<(u64, String, bool)> {
    let report = run("ffprobe", "-select_streams v -show_frames -of json a.mxf", folder);
    let report: Value = serde_json::from_slice(&report).unwrap();
    let mut frames = Vec::from_iter((0..).zip(report["frames"].as_array().unwrap()));
    frames.sort_by_key(|(_, it)| it["pkt_pos"].as_str().unwrap().parse::<u64>().unwrap());
    let kind = |frame: &Value| frame["pict_type"].as_str().unwrap().to_owned();
    frames.into_iter().map(|(number, it)| (number, kind(it), it["key_frame"] == 1)).collect()
}

fn film(options: &str) -> (tempfile::TempDir, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let bytes = match options.strip_suffix(" pipe:") {
        Some(_) => run("ffmpeg", &format!("{PICTURES} {options}"), folder.path()),
        None => {
            run("ffmpeg", &format!("{PICTURES} {options} a.mxf"), folder.path());
            std::fs::read(folder.path().join("a.mxf")).unwrap()
        }
    };
    std::fs::write(folder.path().join("a.mxf"), &bytes).unwrap();
    (folder, bytes)
}

fn frames_in(bytes: &[u8]) -> Option<Vec<StoredFrame>> {
    stored_frames(Cursor::new(bytes)).unwrap()
}

#[test]
fn every_frame_has_the_place_that_a_full_decode_gives_it() {
    for options in [
        // Long enough for several partitions, each with a segment.
        "-t 22 -c:v mpeg2video -g 12 -bf 2",
        "-t 22 -c:v mpeg2video -g 12 -bf 2 -f mxf pipe:",
        "-f lavfi -i sine=r=48000 -t 2 -c:v mpeg2video -bf 3 -flags +cgop -sc_threshold 1000000000",
        "-t 2 -c:v mpeg2video -g 15 -bf 2 -f mxf_opatom",
        "-t 2 -c:v libx264 -g 12 -bf 2 -x264-params b-pyramid=none:open-gop=1",
        "-t 2 -c:v libx264 -g 12 -bf 0",
        "-t 0.2 -c:v prores",
        "-t 0.2 -c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p",
        "-t 0.2 -c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p -f mxf_opatom",
        "-t 0.2 -s 720x576 -c:v dvvideo",
    ] {
        let (folder, bytes) = film(options);
        let frames = frames_in(&bytes).expect(options);
        let ours = Vec::from_iter(frames.iter().map(|it| (it.shown_as, it.is_keyframe)));
        let theirs = Vec::from_iter(decoded(folder.path()).into_iter().map(|it| (it.0, it.2)));
        assert_eq!(ours, theirs, "{options}");
    }
}

#[test]
fn among_b_frames_that_depend_on_each_other_the_rest_still_have_their_places() {
    for gops in ["open-gop=0", "open-gop=1"] {
        let (folder, bytes) =
            film(&format!("-t 3 -c:v libx264 -g 12 -x264-params b-adapt=0:{gops}"));
        let (frames, decoded) = (frames_in(&bytes).unwrap(), decoded(folder.path()));
        assert_eq!(frames.len(), decoded.len());
        for (frame, (number, kind, is_keyframe)) in frames.iter().zip(decoded) {
            assert_eq!(frame.is_keyframe, is_keyframe, "{gops}: {number}");
            assert!(kind == "B" || frame.shown_as == number, "{gops}: {number} is {frame:?}");
        }
    }
}

#[test]
fn a_file_that_is_cut_at_either_end_has_no_index_to_trust() {
    let (folder, whole) = film("-t 22 -c:v mpeg2video -g 12 -bf 2");
    assert_eq!(frames_in(&whole[..whole.len() * 3 / 4]), None);
    assert_eq!(frames_in(b"not MXF"), None);

    run("ffmpeg", "-ss 1 -i a.mxf -t 2 -c copy cut.mxf", folder.path());
    std::fs::rename(folder.path().join("cut.mxf"), folder.path().join("a.mxf")).unwrap();
    let packets = run("ffprobe", "-show_entries packet=size -of csv a.mxf", folder.path());
    let stored = String::from_utf8(packets).unwrap().matches("packet").count();
    assert!(decoded(folder.path()).len() < stored, "the cut must be at an open GOP");
    assert_eq!(frames_in(&std::fs::read(folder.path().join("a.mxf")).unwrap()), None);
}

#[test]
fn a_run_in_moves_every_offset() {
    let (_, bytes) = film("-t 22 -c:v mpeg2video -g 12 -bf 2");
    assert_eq!(frames_in(&[&[7; 1000], &bytes[..]].concat()).unwrap(), frames_in(&bytes).unwrap());
}

#[test]
fn the_essence_is_not_read() {
    struct Counted<'a>(Cursor<&'a [u8]>, usize);
    impl Read for Counted<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer).inspect(|bytes| self.1 += bytes)
        }
    }
    impl Seek for Counted<'_> {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }
    let (_, bytes) = film("-t 22 -c:v mpeg2video -q:v 1 -g 3 -bf 2");
    let mut file = Counted(Cursor::new(&bytes), 0);
    assert_eq!(stored_frames(&mut file).unwrap().unwrap().len(), 550);
    assert!(file.1 < 200_000 && bytes.len() > 2_000_000, "{} of {}", file.1, bytes.len());
}
