//! A panic of ours costs one file, does not blame it, and is tried again.

#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

/// A plain clip, and a RAW one whose frames we read ourselves.
fn footage() -> Bench {
    let bench = Bench::new();
    bench.small_clip("root/good.mp4", 1);
    raw_movie(3).write(&bench.path("root/unlucky.mov")).unwrap();
    bench
}

/// Rushes, which panics whenever it reads the unlucky clip.
fn panicking(bench: &Bench, line: &str) -> Command {
    let mut command = bench.faulty(line);
    // A backtrace would bring the names of functions into what it says.
    command.env("OVERREAD_UNDER", bench.path("root/unlucky.mov")).env("RUST_BACKTRACE", "0");
    command
}

#[track_caller]
fn assert_owns_up(message: &str) {
    assert!(message.contains("Rushes failed"), "{message}");
    assert!(!message.contains("damaged") && !message.contains("Copy it again"), "{message}");
}

fn unlucky(bench: &Bench) -> Value {
    bench.list("unlucky").remove(0)
}

#[track_caller]
fn assert_next_scan_mends_it(bench: &Bench) {
    assert!(bench.list("good.mp4 status:online")[0]["thumbnail"].is_string());
    bench.ok("scan");
    let clip = unlucky(bench);
    assert_has(&clip, json!({"status": "online", "error": null, "no_picture": null}));
    assert_eq!(quadrants(&picture(path_of(&clip["thumbnail"]))), "RGBW");
    assert_eq!(bench.list("").len(), 2);
}

#[test]
fn a_panic_in_a_header_costs_that_file_until_the_next_scan() {
    let bench = footage();
    assert_owns_up(
        &Run::of(&mut panicking(&bench, "scan root")).exits(1).says("unlucky.mov").stderr,
    );
    for error in bench.list("").iter().filter_map(|clip| clip["error"].as_str()) {
        assert_owns_up(error);
    }
    assert_next_scan_mends_it(&bench);
}

#[test]
fn a_panic_in_a_thumbnail_leaves_the_clip_online_and_the_next_scan_tries_again() {
    let bench = footage();
    bench.ok("scan root --no-thumbnails");
    assert_owns_up(
        &Run::of(&mut panicking(&bench, "scan root")).exits(1).says("unlucky.mov").stderr,
    );
    let clip = unlucky(&bench);
    assert_has(&clip, json!({"status": "online", "error": null, "thumbnail": null}));
    assert_owns_up(&clip["no_picture"].to_string());
    assert_next_scan_mends_it(&bench);
}

#[test]
fn a_command_that_meets_a_panic_says_whose_fault_it_is_and_does_the_rest() {
    let bench = footage();
    bench.ok("scan root");
    for line in ["probe root/unlucky.mov", "frame root/unlucky.mov -o a.png", "proxy --out out"] {
        assert_owns_up(&Run::of(&mut panicking(&bench, line)).exits(1).stderr);
    }
    assert_eq!(bench.files_in("out"), ["out/root/good.mov"]);
    assert_has(&unlucky(&bench), json!({"status": "online", "error": null}));
}

/// A queue with a proxy that is done, one that panicked, and one that FFmpeg failed.
fn queue_after_a_panic() -> Bench {
    let bench = footage();
    bench.small_clip("root/refused.mp4", 2);
    bench.ok("scan root");
    let refusing = bench.ffmpeg_that(&[("*refused.mp4*", "echo oops >&2; exit 1")]);
    let app = App::start(panicking(&bench, "serve").env("RUSHES_FFMPEG", refusing));
    app.queue_all(json!({}));
    app.wait_for("queue", json!({"done": 1, "failed": 2}));
    let job = app.jobs().into_iter().find(|job| job["name"] == "unlucky.mov").unwrap();
    assert_owns_up(&job["messages"].to_string());
    assert_has(&unlucky(&bench), json!({"status": "online", "error": null}));
    app.wait_until_idle();
    app.stop();
    bench
}

#[test]
fn a_proxy_that_panicked_is_not_tried_again_by_the_same_build() {
    let bench = queue_after_a_panic();
    bench.run("queue run");
    let app = App::start(&mut bench.command("serve"));
    app.scan(&bench.path("root"));
    assert_has(&app.get("queue"), json!({"done": 1, "failed": 2, "waiting": 0, "running": 0}));
    app.ask("POST", "queue/retry", &Value::Null);
    app.wait_for("queue", json!({"done": 3}));
}

#[test]
fn another_build_s_app_tries_it_again_and_no_other_failure() {
    let bench = queue_after_a_panic();
    let app = App::start(&mut bench.copied_command("serve"));
    app.wait_for("queue", json!({"done": 2, "failed": 1}));
    assert_eq!(bench.found("-has:proxy"), ["root/refused.mp4"]);
}

#[test]
fn another_build_s_queue_run_tries_it_again() {
    let bench = queue_after_a_panic();
    Run::of(&mut bench.copied_command("queue run")).says("1 proxy made");
    assert_eq!(bench.found("-has:proxy"), ["root/refused.mp4"]);
}
