//! `probe` and `doctor`.

use rushes_synth::RawMovie;
use serde_json::{Value, json};

use crate::support::*;

fn probe(bench: &Bench, file: &str) -> Value {
    bench.ok(&format!("probe --json {file}")).json().remove(0)
}

#[test]
fn a_mov_is_read_without_ffprobe_or_a_library() {
    let bench = Bench::new();
    let tags = "-timecode 01:00:59;28 -metadata:s:v reel_name=A001 -metadata creation_time=2024-03-09T13:02:11Z";
    let colour = "-color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc";
    let filters =
        "-vf setsar=4/3,setparams=field_mode=tff:color_primaries=9:color_trc=18:colorspace=9";
    let codecs = "-c:v prores -flags +ildct -c:a pcm_s24le -ac:a:1 6";
    bench.film(
        "a.mov",
        &format!("{PICTURE} {TONE} -map 0 -map 1 -map 1 {tags} {colour} {filters} {codecs}"),
    );
    bench.orient("a.mov", [0, 1, -1, 0]);
    let run = Run::of(bench.command("probe --json a.mov").env("PATH", "")).exits(0);
    assert_has(
        &run.json()[0],
        json!({
            "path": bench.path("a.mov"), "status": "online", "codec": "prores", "width": 320, "height": 180,
            "rotation": 90, "frame_rate": "30000/1001", "frames": 60, "duration_s": 2.002,
            "audio_channels": 7, "timecode": "01:00:59;28", "created": "2024-03-09T13:02:11Z", "reel": "A001",
            "pixel_aspect": "4/3", "field_order": "top_first", "bit_depth": 10, "hdr": "hlg", "error": null,
        }),
    );
    assert!(!bench.path("library").exists());
}

#[test]
fn other_containers_are_read_by_ffprobe() {
    let bench = Bench::new();
    let picture = "-f lavfi -i testsrc2=s=720x576:r=25:d=1";
    bench.film("a.mxf", &format!("{picture} {TONE} -shortest -timecode 10:00:00:00"));
    let expected = json!({"codec": "mpeg2video", "frame_rate": "25/1", "frames": 25, "timecode": "10:00:00:00"});
    assert_has(&probe(&bench, "a.mxf"), expected);
    bench
        .film("a.MTS", &format!("{picture} -c:v libx264 -vf setfield=tff -flags +ildct -f mpegts"));
    assert_has(&probe(&bench, "a.MTS"), json!({"frame_rate": "25/1", "field_order": "top_first"}));
    bench.film("matroska.mp4", &format!("{PICTURE} -f matroska"));
    assert_has(
        &probe(&bench, "matroska.mp4"),
        json!({"container": "matroska", "frame_rate": "30000/1001"}),
    );
}

#[test]
fn the_makers_time_with_its_zone_beats_the_containers() {
    let bench = Bench::new();
    let tags = "-movflags use_metadata_tags -metadata creation_time=2024-02-02T08:09:57Z \
                -metadata com.apple.quicktime.creationdate=2019-02-12T23:27:12-0800";
    bench.film("root/a.mov", &format!("{PICTURE} {tags}"));
    let expected = json!({"created": "2019-02-12T23:27:12-08:00", "created_tag": "com.apple.quicktime.creationdate"});
    assert_has(&probe(&bench, "root/a.mov"), expected);
    bench.ok("scan root --no-thumbnails");
    assert_eq!(bench.found("date:2019-02-12").len(), 1);

    bench.film("b.avi", &format!("{PICTURE} -metadata date=2009-10-27T12:14:34"));
    assert_eq!(probe(&bench, "b.avi")["created"], "2009-10-27T12:14:34");
}

#[test]
fn frames_are_those_shown_and_a_variable_rate_is_its_average() {
    let bench = Bench::new();
    bench.film("whole.mp4", "-f lavfi -i testsrc2=s=64x36:r=25:d=2");
    bench.film("trimmed.mp4", "-ss 0.4 -i whole.mp4 -c copy");
    assert_has(&probe(&bench, "trimmed.mp4"), json!({"frames": 40, "variable_rate": false}));

    let timing = vec![(10, 1000), (10, 2000)];
    RawMovie { timing, ..raw_movie(0) }.write(&bench.path("variable.mov")).unwrap();
    assert_has(
        &probe(&bench, "variable.mov"),
        json!({"frame_rate": "16/1", "variable_rate": true}),
    );
}

#[test]
fn doctor_reports_the_budgets_and_what_to_do_without_ffmpeg() {
    let bench = Bench::new();
    let find =
        |run: Run, name: &str| run.json().into_iter().find(|check| check["name"] == name).unwrap();
    assert_eq!(find(bench.ok("--memory 512MiB doctor --json"), "memory")["detail"], "512 MiB");
    let without =
        Run::of(bench.command("doctor --json").env("RUSHES_FFMPEG", "/nowhere/ffmpeg")).exits(1);
    assert!(find(without, "ffmpeg")["remedy"].as_str().unwrap().contains("RUSHES_FFMPEG"));
}
