//! Makers' software, as far as stand-ins can show: Blackmagic's library, and REDline.

#![cfg(target_os = "linux")]

use std::process::Command;

use rushes_synth::{RawMovie, red_two};
use serde_json::json;

use crate::support::processes::*;
use crate::support::*;

fn build_library(bench: &Bench, name: &str, options: &str) {
    bench.write("stand_in.c", include_bytes!("support/braw_stand_in.c"));
    let line = format!("-shared -fPIC -pthread stand_in.c {options} -ldl -o");
    Run::of(bench.command_of("cc".as_ref(), &line).arg(bench.path(name))).exits(0);
}

/// A card of Blackmagic RAW clips, and a stand-in library in the folder `sdk`.
fn with_library(layout: u32, clips: &[&str]) -> Bench {
    let bench = Bench::new();
    build_library(&bench, "sdk/libBlackmagicRawAPI.so", &format!("-DLAYOUT={layout}"));
    for (frames, name) in (3..).zip(clips) {
        let movie = RawMovie {
            audio_channels: vec![2],
            ..RawMovie::new(vec![braw_frame((640, 352))], frames)
        };
        movie.write(&bench.path(format!("card/{name}.braw"))).unwrap();
    }
    bench
}

fn with_software(bench: &Bench, line: &str) -> Command {
    let mut command = bench.command(&format!("--threads 2 {line}"));
    command.env("RUSHES_BRAW_LIBRARY", "sdk").env("RUSHES_REDLINE", bench.path("REDline"));
    command
}

fn run(bench: &Bench, line: &str) -> Run {
    Run::of(&mut with_software(bench, line))
}

fn diagnosis(bench: &Bench, name: &str) -> String {
    let checks = run(bench, "doctor --json").exits(0).json();
    checks.iter().find(|check| check["name"] == name).unwrap()["detail"].as_str().unwrap().into()
}

#[test]
fn either_layout_of_the_library_gives_the_pictures() {
    for (layout, name) in [(5, "interface 5.x"), (6, "interface 6.0")] {
        let bench = with_library(layout, &["a"]);
        assert!(diagnosis(&bench, "Blackmagic RAW").contains(name));
        run(&bench, "scan card").exits(0);
        run(&bench, "proxy").exits(0);
        run(&bench, "frame card/a.braw --index 2 --width 64 -o a.png").exits(0);
        let clip = run(&bench, "list --json").json().remove(0);
        assert_has(&clip, json!({"approximate_colour": false}));
        for made in [path_of(&clip["thumbnail"]), path_of(&clip["proxy"]), &bench.path("a.png")] {
            assert_eq!(quadrants(&picture(made)), "WBGR", "{made:?}");
        }
        assert_eq!(ffprobe(path_of(&clip["proxy"])).channels(), [2]);
    }
}

#[test]
fn the_library_finds_those_beside_it_unless_they_keep_the_helper_from_starting() {
    let bench = with_library(6, &["a"]);
    let look = || {
        run(&bench, "frame card/a.braw -o a.png").exits(0);
        quadrants(&picture(&bench.path("a.png")))
    };
    let clash = bench.write("sdk/libgcc_s.so.1", b"not the system's");
    assert_eq!(look(), "WBGR");
    std::fs::remove_file(clash).unwrap();

    build_library(&bench, "sdk/libBlackmagicRawAPI.so", r#"-DLAYOUT=6 -DBESIDE="libDecoder.so""#);
    run(&bench, "frame card/a.braw -o a.png").exits(1).says("open the clip");
    build_library(&bench, "sdk/libDecoder.so", "-DLAYOUT=6");
    assert_eq!(look(), "WBGR");
}

#[test]
fn a_rotated_clip_is_turned_once_whether_or_not_the_library_turns_it() {
    let bench = with_library(6, &[]);
    for (frames, name) in [(2, "as_stored"), (3, "turned")] {
        let movie = RawMovie::new(vec![braw_frame((640, 352))], frames);
        let movie = RawMovie { tags: vec![("rotation", "90")], ..movie };
        movie.write(&bench.path(format!("card/{name}.braw"))).unwrap();
    }
    run(&bench, "scan card").exits(0);
    run(&bench, "proxy").exits(0);
    let clips = bench.list("");
    assert_eq!(clips.len(), 2);
    for made in clips.iter().flat_map(|clip| [&clip["thumbnail"], &clip["proxy"]]) {
        let shown = picture(path_of(made));
        assert_eq!((quadrants(&shown), shown.height() > shown.width()), ("GWRB".into(), true));
    }
}

#[test]
fn a_library_of_another_layout_is_refused_and_our_decoder_serves() {
    let bench = with_library(7, &["a"]);
    assert!(diagnosis(&bench, "Blackmagic RAW").contains("neither version 5's nor 6.0's"));
    run(&bench, "frame card/a.braw -o a.png").exits(0);
    assert_eq!(quadrants(&picture(&bench.path("a.png"))), "RGBW");
}

#[test]
fn a_crash_or_a_hang_in_the_library_costs_one_clip() {
    let bench = with_library(6, &["crash", "good", "hang"]);
    let outcome = run(&bench, "--stall-timeout 2 proxy card --out out").exits(1);
    outcome.says("it crashed").says("it gave no answer");
    assert_eq!(bench.files_in("out"), ["out/card/good.mov"]);
}

#[test]
fn the_library_does_not_outlive_rushes() {
    let bench = with_library(5, &["hang"]);
    let mut command = with_software(&bench, "frame card/hang.braw -o a.png");
    let rushes = Running::start(&mut command);
    // Only the helper that hangs has a second thread.
    let hung =
        || rushes.children().into_iter().find(|&id| stat(id, 20).is_some_and(|it| it == "2"));
    wait_until("the library hangs", || hung().is_some());
    let helper = hung().unwrap();
    rushes.signal("KILL");
    wait_until("the helper is gone", || !is_alive(helper));
}

fn working_files(bench: &Bench) -> Vec<String> {
    bench.files_in("library/in-progress").into_iter().filter(|it| !it.ends_with("/gate")).collect()
}

/// Two later RED clips of 24 frames, and a REDline that reads its options and then does `work`.
fn with_redline(work: &str) -> Bench {
    let bench = Bench::new();
    bench.write("card/A_001.R3D", &red_two((1280, 720), 24));
    bench.write("card/B_001.R3D", &red_two((1600, 900), 24));
    let options = r#"while [ $# -gt 0 ]; do
        case $1 in --i) clip=$2;; --outDir) out=$2;; --o) name=$2;; --format) format=$2;; esac; shift
    done
    [ -f "$clip" ] || exit 1"#;
    bench.script("REDline", &format!("{options}\n{work}"));
    bench
}

#[test]
fn redline_gives_stills_and_proxies_one_at_a_time_and_its_files_are_cleared() {
    let bench = with_redline(&format!(
        r#"mkdir "$0.turn" || exit 1
        echo "Export Job frame complete. 12 0.5"
        case $format in
            1) ffmpeg -v error {QUADRANTS} -frames:v 1 -pix_fmt rgb48le "$out/$name.000000.tif";;
            201) ffmpeg -v error {QUADRANTS} -r 24000/1001 -frames:v 24 -c:v prores "$out/$name.mov";;
        esac
        rmdir "$0.turn""#
    ));
    bench.ok("scan card");
    assert!(diagnosis(&bench, "later RED").contains("stand-in"));
    run(&bench, "scan").exits(0);
    run(&bench, "proxy").exits(0);
    for clip in bench.list("") {
        assert_has(&clip, json!({"no_picture": null}));
        assert_eq!(ffprobe(path_of(&clip["proxy"])).tag("timecode"), Some("12:34:56:07"));
        for made in ["thumbnail", "proxy"] {
            assert_eq!(quadrants(&picture(path_of(&clip[made]))), "RGBW");
        }
    }
    assert_eq!(working_files(&bench), [""; 0]);
}

#[test]
fn a_redline_that_fails_stalls_or_fills_the_disk_is_ended_with_the_reason() {
    // Only the stall has a short timeout, which on a busy machine the others would meet first.
    let faults = [
        ("echo 'Bad licence' >&2", 3600, "Bad licence"),
        ("exec sleep 600", 1, "no progress"),
        (r#"truncate -s 2G "$out/a.mov"; exec sleep 600"#, 3600, "it wrote more than"),
    ];
    for (work, timeout_s, reason) in faults {
        let bench = with_redline(work);
        let line = format!("--stall-timeout {timeout_s} proxy card/A_001.R3D --out out");
        run(&bench, &line).exits(1).says(reason);
        assert_eq!([bench.files_in("out"), working_files(&bench)].concat(), [""; 0]);
    }
}

#[test]
fn stopping_rushes_ends_redline_and_its_file_is_cleared() {
    for signal in ["INT", "KILL"] {
        let bench = with_redline(r#"echo part > "$out/a.mov"; exec sleep 600"#);
        let mut rushes = Running::start(&mut with_software(&bench, "proxy card"));
        let written = || bench.files_in("library").into_iter().find(|it| it.ends_with("a.mov"));
        wait_until("REDline writes", || written().is_some());
        let children = rushes.children();
        rushes.signal(signal);
        assert_eq!(rushes.exit_code(), (signal == "INT").then_some(130));
        wait_until("REDline is gone", || !children.iter().copied().any(is_alive));
        if signal == "KILL" {
            bench.ok("list");
        }
        assert_eq!(written(), None);
    }
}
