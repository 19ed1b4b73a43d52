//! LUTs, for a frame, a clip, a source and a run of proxies.

use std::fs;

use crate::support::*;

const SWAP_RED_AND_BLUE: &str = "\u{FEFF}TITLE \"Swap\"\r\n# A comment\r\nLUT_3D_SIZE 2\r\n\
    0 0 0\r\n0 0 1\r\n0 1 0\r\n0 1 1\r\n1 0 0\r\n1 0 1\r\n1 1 0\r\n1 1 1\r\n";
const ALL_GREEN: &str = "LUT_1D_SIZE 2\n0 1 0\n0 1 0\n";

fn shoot() -> Bench {
    let bench = Bench::new();
    bench.film("card/ordinary.mp4", QUADRANTS);
    raw_movie(3).write(&bench.path("card/raw.mov")).unwrap();
    bench.write("a:b,'c'.cube", SWAP_RED_AND_BLUE.as_bytes());
    bench.write("green.cube", ALL_GREEN.as_bytes());
    bench
}

fn looks(bench: &Bench, made: &str) -> Vec<String> {
    bench.list("").iter().map(|clip| quadrants(&picture(path_of(&clip[made])))).collect()
}

#[test]
fn a_clips_lut_beats_its_sources_in_thumbnails_and_proxies_of_raw_and_ordinary_clips() {
    let bench = shoot();
    bench.ok("scan card");
    let steps = [
        ("a:b,'c'.cube card", ["BGRW", "BGRW"]),
        ("green.cube card/raw.mov", ["BGRW", "GGGG"]),
        ("none card", ["RGBW", "RGBW"]),
    ];
    for (setting, expected) in steps {
        bench.ok(&format!("lut {setting}"));
        let cube = bench.path(setting.split(' ').next().unwrap());
        assert_eq!(fs::remove_file(cube).is_ok(), setting != "none card");
        bench.ok("proxy");
        assert_eq!(looks(&bench, "thumbnail"), expected, "{setting}");
        assert_eq!(looks(&bench, "proxy"), expected, "{setting}");
    }
}

#[test]
fn a_sources_lut_reaches_new_clips_and_a_run_can_take_another_or_none() {
    let bench = shoot();
    bench.ok("scan card");
    bench.ok("lut green.cube card");
    bench.film("card/later.mp4", &format!("{QUADRANTS} -t 0.5"));
    bench.ok("scan");
    assert_eq!(looks(&bench, "thumbnail"), ["GGGG"; 3]);
    for (lut, expected) in [("a:b,'c'.cube", "BGRW"), ("none", "RGBW")] {
        bench.ok(&format!("proxy --preset prores --lut {lut}"));
        assert_eq!(looks(&bench, "proxy"), [expected; 3]);
    }
    for file in ["card/raw.mov", "card/ordinary.mp4"] {
        assert_eq!(bench.look_at(&format!("{file} --lut a:b,'c'.cube")), "BGRW");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn video_range_keywords_count_in_stills_thumbnails_previews_and_proxies() {
    let bench = Bench::new();
    let halves = "color=black:64x36:d=0.2,drawbox=32:0:32:36:white:fill";
    bench.film("card/a.mp4", &format!("-f lavfi -i {halves}"));
    for (keywords, ends, expected) in [
        ("LUT_OUT_VIDEO_RANGE", [0.062_561, 0.918_866], [0, 255]),
        ("LUT_IN_VIDEO_RANGE", [0.0, 1.0], [16, 234]),
        ("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE", [0.0, 1.0], [0, 255]),
    ] {
        let row = |at: usize| format!("{} {} {}\n", ends[at & 1], ends[at >> 1 & 1], ends[at >> 2]);
        let rows = String::from_iter((0..8).map(row));
        bench.write("a.cube", format!("LUT_3D_SIZE 2\n{keywords}\n{rows}").as_bytes());
        bench.ok("frame card/a.mp4 --lut a.cube -o a.png");
        bench.ok("lut a.cube card");
        let app = app::App::start(&mut bench.command("serve"));
        let preview = bench.write("preview.mp4", &app.bytes("clips/1/preview"));
        app.stop();
        bench.ok("proxy");
        let clip = bench.list("").remove(0);
        let (thumbnail, proxy) = (path_of(&clip["thumbnail"]), path_of(&clip["proxy"]));
        for made in [&bench.path("a.png"), thumbnail, &preview, proxy] {
            let shown = picture(made);
            let found = [1, 3].map(|quarter| shown[(shown.width() * quarter / 4, 8)][1]);
            let is_near = found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3);
            assert!(is_near, "{keywords} in {made:?}: {found:?}");
        }
    }
}

#[test]
fn a_broken_lut_names_its_file_and_line_and_changes_nothing() {
    let bench = shoot();
    bench.write("bad.cube", SWAP_RED_AND_BLUE.replace("0 1 1", "0 1").as_bytes());
    bench.ok("scan card");
    bench.run("lut bad.cube card").exits(1).says("bad.cube").says("line 7");
    assert_eq!(looks(&bench, "thumbnail"), ["RGBW"; 2]);
}

#[test]
fn one_clip_can_be_exempted_from_its_source_s_lut() {
    let bench = shoot();
    bench.ok("lut green.cube card");
    bench.ok("lut off card/raw.mov");
    bench.ok("proxy");
    assert_eq!([looks(&bench, "thumbnail"), looks(&bench, "proxy")], [["GGGG", "RGBW"]; 2]);
    bench.ok("lut none card/raw.mov").says("lut off");
    assert_eq!(looks(&bench, "thumbnail"), ["GGGG"; 2]);
}

#[test]
fn an_offline_source_keeps_its_thumbnails_until_its_new_lut_can_be_shown() {
    let bench = shoot();
    bench.ok("scan card");
    fs::rename(bench.path("card"), bench.path("away")).unwrap();
    bench.ok("lut green.cube card");
    assert_eq!(looks(&bench, "thumbnail"), ["RGBW"; 2]);
    fs::rename(bench.path("away"), bench.path("card")).unwrap();
    bench.ok("scan");
    assert_eq!(looks(&bench, "thumbnail"), ["GGGG"; 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_thumbnail_whose_lut_changes_while_it_is_made_is_made_again() {
    use crate::support::processes::{Running, has_argument, wait_until};

    for (next, expected) in [("a:b,'c'.cube", "BGRW"), ("none", "RGBW")] {
        let bench = shoot();
        fs::remove_file(bench.path("card/raw.mov")).unwrap();
        let gate = bench.closed_gate("gate");
        let mut first = bench.command("lut green.cube card");
        let mut first = Running::start(
            first.env("RUSHES_FFMPEG", bench.ffmpeg_that(&[("*.h264*", &gate.wait)])),
        );
        wait_until("it is being made", || {
            first.children().into_iter().any(|it| has_argument(it, ".h264"))
        });
        bench.ok(&format!("lut {next} card"));
        drop(gate);
        assert_eq!(first.exit_code(), Some(0));
        assert_eq!(looks(&bench, "thumbnail"), [expected]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_shows_the_new_look_of_clips_that_were_never_on_screen() {
    let bench = shoot();
    bench.ok("scan card");
    bench.ok("lut green.cube card/raw.mov");
    bench.ok("watch card --off");
    let app = app::App::start(&mut bench.command("serve"));
    app.ask("PUT", "lut", &serde_json::json!({"lut": 1, "source_id": 1}));
    app.stop();
    bench.ok("export --format html -o report.html");
    assert_eq!(looks(&bench, "thumbnail"), ["GGGG"; 2]);
}
