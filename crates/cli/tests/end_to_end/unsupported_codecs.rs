//! A codec that FFmpeg lacks or misreads is not damage, and never becomes a picture.

use std::fs;

use rushes_synth::shared;
use serde_json::json;

use crate::support::*;

/// Scans the one clip in `root`, and asks for each kind of picture.
#[track_caller]
fn assert_is_unsupported(bench: &Bench, name: &str, remedy: &str) {
    bench.ok("scan root").says("unsupported");
    for line in [format!("frame root/{name} -o still.png"), format!("proxy root/{name} --out out")]
    {
        let run = bench.run(&line).exits(1).says(name).says("unsupported").says(remedy);
        assert!(!run.stderr.contains("damaged"), "{}", run.stderr);
    }
    assert!(!bench.path("still.png").exists() && bench.files_in("out").is_empty());
    let clip = bench.list("").remove(0);
    assert_has(&clip, json!({"status": "online", "error": null, "thumbnail": null, "proxy": null}));
    assert!(clip["no_picture"].as_str().unwrap().contains(remedy), "{clip}");
}

#[test]
fn a_codec_that_ffmpeg_does_not_know_is_listed_and_unsupported() {
    let bench = Bench::new();
    bench.film("root/a.avi", &format!("{PICTURE} -t 0.2 -c:v ffv1"));
    (0..2).for_each(|_| bench.patch("root/a.avi", b"FFV1", 0, b"Zz99"));
    assert_is_unsupported(&bench, "a.avi", "Install a newer FFmpeg");

    let bench = Bench::new();
    bench.film("root/a.mxf", &format!("{PICTURE} -t 0.2 -c:v prores"));
    bench.patch("root/a.mxf", b"\x04\x01\x02\x02\x03\x06", 0, b"\x0E\x7F");
    while fs::read(bench.path("root/a.mxf")).unwrap().windows(4).any(|it| it == b"\x03\x01\x02\x1C")
    {
        bench.patch("root/a.mxf", b"\x03\x01\x02\x1C", 3, b"\x6F");
    }
    assert_is_unsupported(&bench, "a.mxf", "Install a newer FFmpeg");
    assert_has(&bench.list("")[0], json!({"codec": "unknown", "height": 180, "frames": 6}));
}

#[test]
fn aces_is_listed_and_unsupported() {
    let Some(sample) = shared("samples/mxf/imf_aces_reel1.mxf") else { return };
    let bench = Bench::new();
    fs::copy(sample, bench.path("root/a.mxf")).unwrap();
    assert_is_unsupported(&bench, "a.mxf", "Render it to ProRes");
    let expected = json!({"codec": "aces", "width": 3840, "height": 2160, "frames": 4});
    assert_has(&bench.list("")[0], expected);
}

#[test]
fn htj2k_is_shown_only_by_an_ffmpeg_that_gets_it_right() {
    let Some(sample) = shared("samples/mxf/imf_htj2k_video.mxf") else { return };
    assert!(is_installed(&ffmpeg9()), "There is no FFmpeg 9. Run scripts/test, or set FFMPEG9.");
    let first_frame = |ffmpeg: &std::path::Path| {
        let mut command = std::process::Command::new(ffmpeg);
        command.args(["-v", "quiet", "-i"]).arg(&sample).args("-frames:v 1 -f md5 -".split(' '));
        Run::of(&mut command).stdout
    };
    let misreads_it = first_frame("ffmpeg".as_ref()) != first_frame(&ffmpeg9());
    for name in ["a.mxf", "a.mov"] {
        let bench = Bench::new();
        fs::copy(&sample, bench.path("sample.mxf")).unwrap();
        match name {
            "a.mxf" => drop(fs::copy(&sample, bench.path("root/a.mxf")).unwrap()),
            _ => drop(bench.film("root/a.mov", "-i sample.mxf -frames:v 2 -c copy")),
        }
        if misreads_it {
            assert_is_unsupported(&bench, name, "Install FFmpeg 7.1");
        }
        Run::of(bench.command("scan root").env("RUSHES_FFMPEG", ffmpeg9())).exits(0);
        let clip = bench.list("").remove(0);
        assert!(clip["thumbnail"].is_string() && clip["no_picture"].is_null(), "{clip}");
    }
}
