//! Removing a source while it has work in hand.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::app::{App, is_unfinished};
use crate::support::processes::{Running, wait_until};
use crate::support::tools::{LINGER, PROXY};
use crate::support::*;

type Remove = fn(&App, &Bench);

fn by_the_api(app: &App, bench: &Bench) {
    let id = &bench.rows("id", "sources WHERE CAST(root AS TEXT) LIKE '%/gone'")[0][0];
    app.ask("POST", &format!("sources/{id}/remove?yes=true"), &Value::Null);
}

fn by_a_command(_: &App, bench: &Bench) {
    bench.ok("remove gone --yes");
}

/// The source `gone`, whose first clip has a proxy, and the source `root`, which stays.
fn two_sources() -> Bench {
    let bench = Bench::with_clips(1);
    (1..=4).for_each(|number| drop(bench.small_clip(format!("gone/{number}.mp4"), number)));
    bench.ok("scan gone");
    bench.ok("proxy gone/1.mp4");
    bench
}

/// Nothing is left of `gone` but its footage, and nothing brings it back.
#[track_caller]
fn assert_forgotten(app: App, bench: &Bench, proxies_left: &[&str]) {
    wait_until("only the other source has jobs, and they are done", || {
        let is_kept = |job: &Value| job["name"] == "0.mp4" || job["name"] == "root";
        app.jobs().iter().all(|job| is_kept(job) && !is_unfinished(job))
    });
    wait_until("no child is left", || app.process.children().is_empty());
    wait_until("its files have gone", || {
        bench.files_in("library/proxies") == proxies_left && bench.count_thumbnails() == 1
    });
    app.wait_until_idle();
    assert_has(&app.get("queue"), json!({"done": proxies_left.len(), "failed": 0, "cancelled": 0}));
    app.stop();

    bench.ok("queue run");
    assert_eq!(bench.rows("CAST(root AS TEXT)", "sources"), json!([[bench.path("root")]]));
    assert_eq!(bench.found(""), ["root/0.mp4"]);
    assert_eq!(bench.files_in("library/proxies"), proxies_left);
    assert_eq!(bench.count_thumbnails(), 1);
    assert_eq!(bench.files_in("gone").len(), 5);
}

fn remove_in_mid_encode(remove: Remove) {
    let bench = two_sources();
    let mut serve = bench.command("--threads 2 --stall-timeout 3600 serve");
    let app = App::start(serve.env("RUSHES_FFMPEG", bench.ffmpeg_that(&[("*/gone/*", LINGER)])));
    for query in ["in:gone+-has:proxy", "in:root"] {
        app.ask("POST", "proxies", &json!({"clips": app.get(&format!("clip-ids?q={query}"))}));
    }
    app.wait_for("queue", json!({"running": 2, "waiting": 2}));
    wait_until("a partial file exists", || {
        bench.files_in("library/proxies").iter().any(|file| file.ends_with(".part"))
    });
    // Its thumbnail never ends, so one scan stays running and the next waits for it.
    bench.small_clip("gone/new.mp4", 5);
    app.start_scan(&bench.path("gone"));
    app.wait_for("clips", json!({"total": 6}));
    app.start_scan(&bench.path("gone"));

    remove(&app, &bench);
    assert_forgotten(app, &bench, &["library/proxies/h264/root/0.mov"]);
}

#[test]
fn removing_a_source_ends_its_jobs_and_leaves_none_of_their_files() {
    remove_in_mid_encode(by_the_api);
}

#[test]
fn another_process_s_removal_ends_them_too() {
    remove_in_mid_encode(by_a_command);
}

#[test]
fn a_scan_that_is_still_reading_does_not_bring_its_source_back() {
    for remove in [by_the_api, by_a_command] {
        let bench = two_sources();
        let (flag, mut serve) =
            (bench.write("is-down", b""), bench.faulty("--stall-timeout 3600 serve"));
        bench.small_clip("gone/late/new.mp4", 5);
        let app =
            App::start(serve.env("HANG_UNDER", bench.path("gone/late")).env("HANG_WHILE", &flag));
        app.start_scan(&bench.path("gone"));
        wait_until("a scan has found the other files", || {
            app.jobs().iter().any(|job| job["name"] == "gone" && job["count"] != 0)
        });
        app.start_scan(&bench.path("gone"));

        remove(&app, &bench);
        fs::remove_file(flag).unwrap();
        assert_forgotten(app, &bench, &[]);
    }
}

#[test]
fn a_job_that_a_killed_process_was_running_goes_with_its_source() {
    let bench = two_sources();
    let fatal = bench.ffmpeg_that(&[("*", "kill -9 $PPID; exit")]);
    bench.command("proxy gone/2.mp4").env("RUSHES_FFMPEG", fatal).output().unwrap();
    assert_eq!(bench.rows("state", "jobs"), json!([[0]]));
    bench.ok("remove gone --yes");
    assert!(bench.ok("queue --json").json().is_empty());
}

#[test]
fn a_scan_of_every_source_stops_reading_one_that_is_removed() {
    let bench = two_sources();
    bench.film("gone/new.mkv", PICTURE);
    let mut scan = bench.command("--stall-timeout 3600 scan");
    let mut scan =
        Running::start(scan.env("RUSHES_FFPROBE", bench.script("stuck", "exec sleep 600")));
    wait_until("it is reading", || !scan.children().is_empty());
    bench.ok("remove gone --yes");
    assert_eq!(scan.exit_code(), Some(0));
    assert_eq!(bench.found(""), ["root/0.mp4"]);
}

#[test]
fn a_command_whose_clips_are_removed_says_so() {
    let bench = two_sources();
    let tool = bench.ffmpeg_that(&[(PROXY, "touch begun; exec sleep 600")]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut proxy = bench.command("--stall-timeout 3600 proxy gone");
            Run::of(proxy.env("RUSHES_FFMPEG", &tool)).exits(1).says("removed from the library");
        });
        wait_until("it has begun", || bench.path("begun").exists());
        bench.ok("remove gone --yes");
    });
}

#[test]
fn only_what_was_announced_goes() {
    let bench = Bench::with_clips(5);
    bench.small_clip("other/5.mp4", 5);
    bench.small_clip("other/6.mp4", 6);
    bench.ok("tag root/2.mp4 other --rating 5");
    let take_away =
        |names: &[&str]| names.iter().for_each(|it| bench.rename(it, &format!("away/{it}")));
    take_away(&["root/0.mp4", "root/1.mp4", "other/5.mp4"]);
    bench.ok("scan");
    bench.ok("purge --query source:1").says("would remove 2 clips");
    take_away(&["root/2.mp4", "root/3.mp4"]);
    bench
        .ok("purge --query source:1 --yes")
        .says("Removed 2 clips")
        .says("2 more clips are missing");
    bench.ok("purge --yes").says("Removed 0 clips");
    assert_eq!(bench.found("status:missing"), ["other/5.mp4", "root/2.mp4", "root/3.mp4"]);

    // Somebody else is shown more, between this announcement and its confirmation.
    let app = App::start(&mut bench.command("serve"));
    let announced = app.ask("POST", "purge?q=source:2", &json!(null));
    assert_eq!(announced["named"], json!([{"path": bench.path("other/5.mp4"), "is_logged": true}]));
    app.ask("POST", "purge", &json!(null));
    let removed = app.ask("POST", "purge?yes=true", &json!({"clips": announced["clips"]}));
    assert_has(&removed, json!({"clips": announced["clips"], "spared": 2}));
}

#[test]
fn a_source_stays_if_more_would_go_with_it_than_was_announced() {
    let bench = Bench::with_clips(2);
    bench.small_clip("backup/0.mp4", 0);
    bench.ok("scan backup");
    bench.ok("remove root").says("and 1 clip");
    bench.ok("remove backup --yes");
    for _ in 0..2 {
        bench.run("remove root --yes").exits(1).says("nothing was removed");
    }
    assert_eq!(bench.list("").len(), 2);
}

#[test]
fn an_announcement_of_no_clips_lets_none_go() {
    let bench = Bench::with_clips(2);
    bench.ok("purge").says("would remove 0 clips");
    bench.rename("root/0.mp4", "away/0.mp4");
    bench.ok("scan");
    bench.ok("purge --yes").says("Removed 0 clips").says("1 more clip is missing");
}

#[test]
fn a_source_inside_another_gives_its_clips_to_that() {
    let bench = Bench::new();
    bench.small_clip("disk/day/a.mp4", 1);
    bench.ok("tag disk/day --rating 4");
    bench.ok("watch disk/day --off");
    bench.ok("scan disk");
    bench.ok("remove disk/day --yes").says("and 0 clips");
    assert_eq!(bench.ok("sources --json").json().len(), 1);
    assert_eq!(bench.found("rating:4 source:2"), ["disk/day/a.mp4"]);
}
