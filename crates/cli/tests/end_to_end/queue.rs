//! Jobs that outlast quits, kills, unplugging and full disks.

#![cfg(target_os = "linux")]

use std::collections::HashSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use serde_json::json;

use crate::support::app::App;
use crate::support::processes::*;
use crate::support::tools::PROXY;
use crate::support::*;

#[test]
fn the_next_start_resumes_however_often_the_app_is_quit() {
    let bench = Bench::with_clips(3);
    let stuck = bench.ffmpeg_that(&[("*", "exec sleep 600")]);
    for round in 0..5 {
        let app = App::start(bench.command("--threads 2 serve").env("RUSHES_FFMPEG", &stuck));
        app.queue_all(json!({}));
        app.wait_for("queue", json!({"running": 2, "waiting": 1}));
        // Dropping it kills it.
        if round < 4 {
            app.stop();
        }
    }
    App::start(&mut bench.command("serve")).wait_for("queue", json!({"done": 3, "failed": 0}));
    assert_eq!(bench.found("has:proxy").len(), 3);
}

#[test]
fn an_interrupted_command_leaves_its_jobs_to_be_run_or_cancelled() {
    let bench = Bench::with_clips(3);
    let stuck = bench.ffmpeg_that(&[("*", "exec sleep 600")]);
    let mut rushes = Running::start(bench.command("proxy --out out").env("RUSHES_FFMPEG", stuck));
    wait_until("it has begun", || !rushes.children().is_empty());
    rushes.signal("INT");
    assert_eq!(rushes.exit_code(), Some(130));
    let jobs = bench.ok("queue --json").says("3 waiting").json();
    bench.ok(&format!("queue cancel {}", jobs[0]["id"]));
    bench.ok("queue run").says("2 proxies made");
    assert_eq!(bench.files_in("out"), ["out/root/1.mov", "out/root/2.mov"]);
}

#[test]
fn three_processes_make_each_proxy_once() {
    let bench = &Bench::with_clips(8);
    let (gate, encodes) = (bench.closed_gate("gate"), bench.write("encodes", b""));
    let counting = bench.ffmpeg_that(&[(PROXY, &format!("echo $PPID >> encodes; {}", gate.wait))]);
    let command = |line| {
        let mut command = bench.command(&format!("--threads 2 --stall-timeout 3600 {line}"));
        command.env("RUSHES_FFMPEG", &counting);
        command
    };
    let wait_for_processes = |count| {
        wait_until(&format!("{count} processes encode"), || {
            HashSet::<&str>::from_iter(fs::read_to_string(&encodes).unwrap().lines()).len() == count
        });
    };
    let app = App::start(&mut command("serve"));
    app.queue_all(json!({}));
    wait_for_processes(1);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let run = Run::of(&mut command("proxy --json"));
                assert_eq!(run.exits(0).json().len(), 8);
            });
        }
        wait_for_processes(3);
        drop(gate);
    });
    app.wait_for("queue", json!({"running": 0, "waiting": 0, "failed": 0}));
    assert_eq!(fs::read_to_string(encodes).unwrap().lines().count(), 8);
}

/// Starts the app until it no longer dies before `is_settled`, and counts its deaths.
fn deaths(bench: &Bench, fatal: &PathBuf, is_settled: impl Fn() -> bool) -> u32 {
    const SIGKILL: i32 = 9;
    for deaths in 0..10 {
        let mut app = Running::start(bench.command("serve").env("RUSHES_FFMPEG", fatal));
        wait_until("it dies or settles", || app.has_ended() || is_settled());
        // A death can be recorded before it can be seen, so the way that it ends must tell.
        if !app.has_ended() {
            app.signal("TERM");
            app.exit_code();
        }
        if app.0.wait().unwrap().signal() != Some(SIGKILL) {
            return deaths;
        }
    }
    panic!("it loops");
}

#[test]
fn a_clip_whose_proxy_crashes_the_app_is_set_aside_and_its_neighbours_are_not() {
    let bench = Bench::with_clips(4);
    let app = App::start(&mut bench.command("serve"));
    app.set_paused(true);
    app.queue_all(json!({}));
    app.stop();
    bench.ok("queue resume");
    let fatal = bench.ffmpeg_that(&[("*root/1.mp4*", "kill -9 $PPID; exit")]);
    let is_settled =
        || bench.ok("queue").stderr.contains("0 running, 0 waiting (0 for a drive), 1 failed");
    assert_eq!(deaths(&bench, &fatal, is_settled), 3);
    assert_eq!(bench.found("-has:proxy"), ["root/1.mp4"]);
    assert!(
        String::from_utf8_lossy(&bench.ok("queue").stdout)
            .contains("1.mp4: Rushes has died 3 times")
    );
    bench.ok("queue retry");
    bench.ok("queue run").says("1 proxy made");
}

#[test]
fn a_clip_whose_thumbnail_crashes_the_app_is_set_aside_until_a_person_scans() {
    let bench = Bench::with_clips(3);
    // Of this codec, FFmpeg is given the file, and so can know it by name.
    bench.film("root/bad.mp4", &format!("{QUADRANTS} -c:v mpeg4"));
    bench.ok("scan");
    fs::remove_dir_all(bench.path("library/thumbnails")).unwrap();
    let fatal = bench.ffmpeg_that(&[("*root/bad.mp4*", "kill -9 $PPID; exit")]);
    assert_eq!(
        deaths(&bench, &fatal, || bench.list("bad.mp4")[0]["no_picture"].is_string()
            && bench.count_thumbnails() == 3),
        3
    );
    bench.ok("scan");
    assert_eq!(bench.count_thumbnails(), 4);
}

#[test]
fn jobs_wait_for_their_drive_and_go_on_when_it_returns() {
    let bench = Bench::with_clips(3);
    let unplugging =
        bench.ffmpeg_that(&[("*root/1.mp4*", "test -e once || { touch once; mv root away; }")]);
    let app = App::start(bench.command("--threads 1 serve").env("RUSHES_FFMPEG", unplugging));
    app.queue_all(json!({}));
    let queue = app.wait_for("queue", json!({"done": 1, "held": 2, "failed": 0}));
    assert!(queue.to_string().contains("it is offline. Connect root"), "{queue}");
    bench.rename("away", "root");
    app.wait_for("queue", json!({"done": 3}));
}

#[test]
fn a_full_disk_pauses_the_queue_until_there_is_room() {
    let bench = Bench::with_clips(3);
    let fill =
        "mkdir -p out; mount -t tmpfs -o size=4m none out; cat /dev/zero > out/filler || true";
    let Some(mut command) =
        bench.with_own_mounts(&format!("{fill}; exec $0 proxy --out out --force"))
    else {
        return;
    };
    Run::of(&mut command).exits(1).says("Free some space").says("3 proxies wait");
    // That disk has gone, and its proxies must not land on the one beneath.
    bench.run("queue run").exits(1).says("its proxy's drive is away");
    assert_eq!(bench.files_in("out"), [""; 0]);

    let app = App::start(
        &mut bench.with_own_mounts(&format!("{fill}; exec $0 --threads 1 serve")).unwrap(),
    );
    let queue = app.wait_for("queue", json!({"paused": true, "failed": 0, "done": 0}));
    assert!(queue["pause_reason"].as_str().unwrap().contains("Free some space"));
    fs::remove_file(format!("/proc/{}/cwd/out/filler", app.process.0.id())).unwrap();
    app.wait_for("queue", json!({"paused": false, "done": 3}));
}

#[test]
fn a_watched_source_s_proxies_wait_for_their_own_drive() {
    let bench = Bench::with_clips(1);
    let script = "mkdir edit; mount -t tmpfs none edit; $0 watch root --proxies h264 --out edit/P";
    let Some(mut mounted) = bench.with_own_mounts(script) else { return };
    Run::of(&mut mounted).exits(0);
    App::start(&mut bench.command("serve")).wait_for("queue", json!({"held": 1}));
    assert_eq!(bench.files_in("edit"), [""; 0]);
}

#[test]
fn an_output_share_that_hangs_pauses_the_queue_until_it_answers() {
    let (bench, order) = (Bench::with_clips(3), |out| json!({"out": out, "force": true}));
    let (flag, mut serve) =
        (bench.write("is-down", b""), bench.faulty("--stall-timeout 2 --threads 1 serve"));
    let app = App::start(serve.env("HANG_UNDER", bench.path("nas")).env("HANG_WHILE", &flag));
    app.queue_all(order(bench.path("nas")));
    let queue = app.wait_for("queue", json!({"paused": true, "failed": 0}));
    assert!(queue["pause_reason"].as_str().unwrap().contains("nas has stopped answering"));
    fs::remove_file(&flag).unwrap();
    app.wait_for("queue", json!({"done": 3}));
}

#[test]
fn a_job_that_waits_for_a_drive_goes_on_with_a_copy() {
    let bench = Bench::with_clips(2);
    bench.rename("root", "away");
    bench.run("proxy").exits(1).says("2 proxies wait");
    bench.ok("queue").says("2 waiting (2 for a drive)");
    // First with no app, as one that has just started tries such jobs again by itself.
    bench.small_clip("backup/0.mp4", 0);
    bench.ok("scan backup");
    assert!(!bench.ok("queue").stderr.contains("(2 for a drive)"));
    let app = App::start(&mut bench.command("serve"));
    app.wait_for("queue", json!({"done": 1, "held": 1}));
    bench.small_clip("other/1.mp4", 1);
    bench.ok("scan other");
    app.wait_for("queue", json!({"done": 2}));
}
