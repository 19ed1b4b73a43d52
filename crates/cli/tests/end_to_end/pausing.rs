//! The two reasons for a pause, a person and a full disk, and what ends each.

#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::processes::*;
use crate::support::tools::PROXY;
use crate::support::*;

fn app_with_full_drive(bench: &Bench) -> Option<App> {
    let app = App::start(&mut bench.with_small_drive("--threads 1 serve")?);
    app.meet_full_drive(bench);
    Some(app)
}

fn cancelling_ends_the_pause_for_a_full_disk(cancel_all: impl Fn(&App, &Bench)) {
    let bench = Bench::with_clips(2);
    let Some(app) = app_with_full_drive(&bench) else { return };
    cancel_all(&app, &bench);
    app.wait_for("queue", json!({"cancelled": 2}));
    app.queue_all(json!({"out": bench.path("roomy")}));
    app.wait_for("queue", json!({"paused": false, "pause_reason": null, "done": 2}));
    assert_eq!(bench.files_in("roomy"), ["roomy/root/0.mov", "roomy/root/1.mov"]);
}

#[test]
fn after_a_full_disk_and_cancel_all_a_batch_to_another_disk_runs() {
    cancelling_ends_the_pause_for_a_full_disk(|app, _| {
        app.ask("POST", "queue/cancel", &Value::Null);
    });
}

#[test]
fn another_process_s_cancel_ends_the_pause_for_a_full_disk_too() {
    cancelling_ends_the_pause_for_a_full_disk(|_, bench| drop(bench.ok("queue cancel")));
}

#[test]
fn the_end_of_a_full_disk_never_lifts_a_person_s_pause() {
    for is_cancelled in [true, false] {
        let bench = Bench::with_clips(2);
        let Some(app) = app_with_full_drive(&bench) else { return };
        app.set_paused(true);
        if is_cancelled {
            bench.ok("queue cancel");
            app.wait_for("queue", json!({"cancelled": 2}));
            app.queue_all(json!({}));
        } else {
            app.make_room();
        }
        app.wait_for("queue", json!({"pause_reason": null}));
        stays_paused(&app, &bench);
        app.set_paused(false);
        app.wait_for("queue", json!({"done": 2}));
    }
}

/// A scan goes through the same queue, so once one is done, proxies have had their chance.
#[track_caller]
fn stays_paused(app: &App, bench: &Bench) {
    app.scan(&bench.path("root"));
    assert_has(&app.get("queue"), json!({"paused": true, "pause_reason": null, "done": 0}));
}

#[test]
fn a_person_s_pause_outlasts_a_quit_and_a_kill() {
    let bench = Bench::with_clips(2);
    let start = || App::start(&mut bench.command("serve"));
    let app = start();
    app.set_paused(true);
    app.queue_all(json!({}));
    // Dropping it kills it.
    drop(app);
    for _ in 0..2 {
        let app = start();
        stays_paused(&app, &bench);
        app.stop();
    }
    bench.ok("queue").says("paused").says("0 running, 2 waiting");

    let app = start();
    app.set_paused(false);
    app.wait_for("queue", json!({"done": 2}));
    drop(app);
    assert_eq!(start().get("queue")["paused"], false);
}

#[test]
fn a_command_pauses_and_resumes_a_running_app() {
    let bench = Bench::with_clips(2);
    let gate = bench.closed_gate("gate");
    let mut serve = bench.command("--threads 1 --stall-timeout 3600 serve");
    let app = App::start(serve.env("RUSHES_FFMPEG", bench.ffmpeg_that(&[(PROXY, &gate.wait)])));
    app.queue_all(json!({}));
    wait_until("a proxy runs", || !app.process.encoders().is_empty());

    bench.ok("queue pause");
    bench.ok("queue").says("paused");
    wait_until("it stops", || app.process.encoders().into_iter().any(is_stopped));
    drop(gate);
    stays_paused(&app, &bench);

    bench.ok("queue resume");
    assert!(!bench.ok("queue").stderr.contains("paused"));
    app.wait_for("queue", json!({"paused": false, "done": 2}));
}

#[test]
fn commands_run_their_proxies_although_the_queue_is_paused() {
    let bench = Bench::with_clips(2);
    let app = App::start(&mut bench.command("serve"));
    app.set_paused(true);
    app.queue_all(json!({}));
    app.stop();
    for line in ["proxy --out out", "queue run"] {
        // Started so that one that obeys the pause fails the test, and does not hang it.
        assert_eq!(Running::start(&mut bench.command(line)).exit_code(), Some(0));
    }
    assert_eq!(["out", "library/proxies"].map(|folder| bench.files_in(folder).len()), [2, 2]);
    bench.ok("queue").says("paused").says("0 waiting");
}

#[test]
fn a_command_does_not_wait_for_a_clip_that_a_paused_app_holds() {
    let bench = Bench::with_clips(1);
    let gate = bench.closed_gate("gate");
    let mut serve = bench.command("--stall-timeout 3600 serve");
    let app = App::start(serve.env("RUSHES_FFMPEG", bench.ffmpeg_that(&[(PROXY, &gate.wait)])));
    app.queue_all(json!({}));
    wait_until("a proxy runs", || !app.process.encoders().is_empty());
    app.set_paused(true);
    app.queue_all(json!({"preset": "dnxhr"}));
    for line in ["queue run", "proxy --preset prores --out out"] {
        assert_eq!(Running::start(&mut bench.command(line)).exit_code(), Some(0));
    }
    assert_eq!(bench.files_in("out"), ["out/root/0.mov"]);
    drop(gate);
    app.set_paused(false);
    app.wait_for("queue", json!({"running": 0, "waiting": 0, "cancelled": 0}));
    assert!(bench.path("library/proxies/h264/root/0.mov").exists());
}

#[test]
fn commands_show_a_full_disk_and_have_it_tried_again() {
    let bench = Bench::with_clips(1);
    let fill = "if [ -e is-full ]; then echo No space left on device >&2; exit 1; fi";
    let (flag, tool) = (bench.write("is-full", b""), bench.ffmpeg_that(&[(PROXY, fill)]));
    let app = App::start(bench.command("serve").env("RUSHES_FFMPEG", tool));
    app.queue_all(json!({}));
    wait_until("the job says why it waits", || {
        bench
            .ok("queue --json")
            .json()
            .iter()
            .any(|job| job["messages"].to_string().contains("is full"))
    });
    std::fs::remove_file(flag).unwrap();
    bench.ok("queue resume");
    app.wait_for("queue", json!({"paused": false, "done": 1}));
}
