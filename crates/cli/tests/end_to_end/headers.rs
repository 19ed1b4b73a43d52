//! Rates, sound formats, timecodes and rotations that a header gives in a roundabout way.

use std::fs;
use std::path::Path;
use std::process::Command;

use rushes_synth::{RawMovie, shared};
use serde_json::{Value, json};

use crate::support::*;

fn probe(bench: &Bench, path: impl AsRef<Path>) -> Value {
    Run::of(bench.command("probe --json").arg(path.as_ref())).json().remove(0)
}

#[test]
fn a_constant_rate_survives_a_remux_from_matroska() {
    let bench = Bench::new();
    let rates =
        ["24000/1001", "24/1", "30000/1001", "30/1", "60000/1001", "60/1", "120/1", "144/1"];
    for (rate, seconds) in rates.into_iter().flat_map(|rate| [(rate, 1), (rate, 3)]) {
        bench.film("a.mkv", &format!("-f lavfi -i testsrc2=s=32x18:r={rate}:d={seconds} -bf 3"));
        for ffmpeg in each_ffmpeg() {
            let mut remux = bench.command_of(&ffmpeg, "-v error -y -i a.mkv -c copy a.mp4");
            Run::of(&mut remux).exits(0);
            assert_has(
                &probe(&bench, "a.mp4"),
                json!({"frame_rate": rate, "variable_rate": false}),
            );
        }
    }
    bench.film(
        "b.mkv",
        "-f lavfi -i testsrc2=s=32x18:r=60:d=3 -vf select=mod(n+1\\,40) -fps_mode vfr",
    );
    assert_eq!(probe(&bench, bench.film("b.mp4", "-i b.mkv -c copy"))["variable_rate"], true);
}

#[track_caller]
fn assert_sound_is_as_ffprobe_finds_it(bench: &Bench, path: &Path) {
    let mut ffprobe = Command::new("ffprobe");
    ffprobe.args("-v quiet -select_streams a -show_streams -of json".split(' '));
    let report = Run::of(ffprobe.arg(path)).json().remove(0);
    let Some(theirs) = report["streams"].as_array() else { return };
    let theirs = theirs.iter().filter(|it| it["channels"] != 0);
    let theirs = theirs.map(|it| json!([it["channels"], number(&it["sample_rate"]) as u32]));
    let clip = probe(bench, path);
    let ours = clip["audio_tracks"].as_array().unwrap().iter();
    let ours = ours.map(|it| json!([it["channels"], it["sample_rate_hz"]]));
    assert_eq!(Vec::from_iter(ours), Vec::from_iter(theirs), "{path:?}");
}

#[test]
fn every_real_files_sound_has_the_rate_and_channels_that_ffprobe_finds() {
    let Some(footage) = shared("footage") else { return };
    let bench = Bench::new();
    for entry in fs::read_dir(footage).unwrap() {
        assert_sound_is_as_ffprobe_finds_it(&bench, &entry.unwrap().path());
    }
}

#[test]
fn a_codecs_own_record_beats_a_wrong_sample_entry() {
    let bench = Bench::new();
    for (codec, format, channels, rate_hz) in [
        ("aac", b"mp4a", 6, 96_000),
        ("aac", b"mp4a", 1, 22_050),
        ("ac3", b"ac-3", 6, 44_100),
        ("eac3", b"ec-3", 1, 32_000),
        ("alac", b"alac", 6, 192_000),
        ("flac", b"fLaC", 4, 88_200),
        ("libopus", b"Opus", 1, 48_000),
    ] {
        let options = format!("{TONE} -c:a {codec} -ac {channels} -ar {rate_hz} -strict -2");
        bench.film("a.mp4", &format!("{options} -movflags faststart"));
        // Two channels of 16 bits, at 50 Hz.
        bench.patch("a.mp4", format, 20, &[0, 2, 0, 16, 0, 0, 0, 0, 0, 50]);
        let expected = json!({"channels": channels, "sample_rate_hz": rate_hz});
        assert_has(&probe(&bench, "a.mp4")["audio_tracks"][0], expected);
    }
    bench.film("amr.mp4", &format!("{TONE} -movflags faststart"));
    bench.patch("amr.mp4", b"mp4a", 28, &[0, 50]);
    bench.patch("amr.mp4", b"mp4a", 0, b"samr");
    assert_eq!(probe(&bench, "amr.mp4")["audio_tracks"][0]["sample_rate_hz"], 8000);
    assert_sound_is_as_ffprobe_finds_it(
        &bench,
        &bench.film("mp3.mp4", &format!("{TONE} -c:a mp3")),
    );
}

/// A clip of 30 frames whose timecode is only in an `rtmd` track, with a flag of 0.
fn sony_clip(bench: &Bench, name: &str, rate: &str, [hours, minutes, seconds, frames]: [u8; 4]) {
    let picture = format!("-f lavfi -i color=s=64x36:r={rate} -frames:v 30");
    let mut movie = fs::read(bench.film(name, &format!("{picture} -timecode 0:0:0:0"))).unwrap();
    // FFmpeg's timecode track, which is the last, is made to point at a sample of Sony's.
    let sample =
        [&[0, 0, 0, 28][..], b"free", &[0; 5], &[hours, minutes, seconds, 0, frames], &[0; 10]];
    let sample_at = movie.len() as u32;
    let mut set = |kind: &[u8], skip: usize, with: &[u8]| {
        let at = movie.windows(4).rposition(|it| it == kind).unwrap();
        movie[at + skip..][..4].copy_from_slice(with);
    };
    set(b"stsd", 16, b"rtmd");
    set(b"stsz", 8, &28u32.to_be_bytes());
    set(b"stco", 12, &sample_at.to_be_bytes());
    bench.write(name, &[movie, sample.concat()].concat());
}

#[test]
fn sonys_proxy_starts_at_zero_for_final_cut_and_is_made_again_for_another_editor() {
    let bench = Bench::new();
    sony_clip(&bench, "card/C0001.MP4", "25", [17, 0, 0, 12]);
    for (editor, timecode, skipped) in [
        ("fcp", "00:00:00:00", false),
        ("fcp", "00:00:00:00", true),
        ("resolve", "17:00:00:12", false),
    ] {
        let made = bench.ok(&format!("proxy card --beside --for {editor} --json")).json().remove(0);
        assert_has(&made, json!({"proxy": bench.path("card/Proxy/C0001.mov"), "skipped": skipped}));
        assert_eq!(ffprobe(path_of(&made["proxy"])).tag("timecode"), Some(timecode));
    }
    let export = "export --format fcpxml --for fcp -o a.fcpxml";
    bench.ok(export).says("they have another timecode");

    // Nothing that an earlier release recorded of it says that it is Sony's.
    #[cfg(target_os = "linux")]
    {
        let forget = "UPDATE clips SET metadata = json_remove(metadata, '$.timecode_origin')";
        bench.catalog().execute_batch(forget).unwrap();
        bench.ok(export).says("they have another timecode");
    }
}

fn clip_xml(ltc: &str, frames: u32) -> String {
    format!(
        r#"<NonRealTimeMeta><Duration value="{frames}"/><LtcChangeTable tcFps="30">
        <LtcChange frameCount="0" value="{ltc}"/></LtcChangeTable></NonRealTimeMeta>"#
    )
}

#[test]
fn sonys_clip_xml_decides_on_drop_frame_whether_inside_the_clip_or_beside_it() {
    let bench = Bench::new();
    for (rate, frames, ltc, xml_frames, expected) in [
        ("30000/1001", 12, "52000017", 30, "17:00:00;12"),
        ("30000/1001", 12, "12000017", 30, "17:00:00:12"),
        ("60000/1001", 24, "52000017", 30, "17:00:00;24"),
        ("60000/1001", 25, "52800017", 30, "17:00:00;25"),
        ("60000/1001", 24, "12000017", 30, "17:00:00:24"),
        ("60000/1001", 12, "52000017", 30, "17:00:00;24"),
        ("25", 12, "52000017", 30, "17:00:00:12"),
        // The XML of a longer recording, from which this was cut.
        ("30000/1001", 12, "00000016", 900, "17:00:00:12"),
    ] {
        let xml = clip_xml(ltc, xml_frames);
        for name in ["beside/C0001.MP4", "inside/C0001.MP4"] {
            sony_clip(&bench, name, rate, [17, 0, 0, frames]);
        }
        let alone = format!("17:00:00:{frames}");
        assert_eq!(probe(&bench, "inside/C0001.MP4")["timecode"], alone);
        bench.write("beside/C0001M01.XML", xml.as_bytes());
        let size = |header: usize| ((header + xml.len()) as u32).to_be_bytes();
        let meta = [&size(24)[..], b"meta\0\0\0\0", &size(12), b"xml \0\0\0\0", xml.as_bytes()];
        let movie = fs::read(bench.path("inside/C0001.MP4")).unwrap();
        bench.write("inside/C0001.MP4", &[movie, meta.concat()].concat());
        for name in ["beside/C0001.MP4", "inside/C0001.MP4"] {
            assert_eq!(probe(&bench, name)["timecode"], expected, "{name} with {ltc}");
        }
        let made = bench.ok("proxy --json inside/C0001.MP4").json().remove(0);
        assert_eq!(ffprobe(path_of(&made["proxy"])).tag("timecode"), Some(expected));
    }
}

#[test]
fn blackmagics_rotation_tag_turns_the_picture_once_whatever_its_type() {
    let bench = Bench::new();
    let text = |value: &'static str| (1u32, value.as_bytes().try_into().unwrap());
    for ((kind, value), is_turned, rotation, look) in [
        (text("90.0"), false, 90, "BRWG"),
        (text("90.0"), true, 90, "BRWG"),
        ((77, 180u32.to_be_bytes()), false, 180, "WBGR"),
        ((67, (-90i32).to_be_bytes()), false, 270, "GWRB"),
        ((23, 270f32.to_be_bytes()), false, 270, "GWRB"),
        ((77, [0; 4]), false, 0, "RGBW"),
    ] {
        let movie = RawMovie::new(vec![braw_frame((320, 176))], 2);
        let movie = RawMovie { tags: vec![("rotation", "????")], is_turned, ..movie };
        movie.write(&bench.path("a.braw")).unwrap();
        let item = [kind.to_be_bytes(), [0; 4], value].concat();
        bench.patch("a.braw", b"\0\0\0\x01\0\0\0\0????", 0, &item);
        assert_has(&probe(&bench, "a.braw"), json!({"rotation": rotation, "width": 320}));
        assert_eq!(bench.look_at("a.braw"), look);
    }
}
