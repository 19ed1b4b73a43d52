//! Watched sources.

#![cfg(target_os = "linux")]

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::FileExt;

use serde_json::json;

use crate::support::app::App;
use crate::support::processes::wait_until;
use crate::support::*;

#[test]
fn a_new_card_appears_when_it_has_stopped_growing_and_gets_its_proxies() {
    let bench = Bench::new();
    let whole =
        fs::read(bench.film("whole.mp4", &format!("{PICTURE} -movflags faststart"))).unwrap();
    bench.small_clip("root/old.mp4", 1);
    bench.small_clip("unwatched/old.mp4", 1);
    bench.ok("scan root unwatched");
    bench.ok("watch root --proxies h264 --out out");
    bench.ok("watch unwatched --off");
    let growing = bench.path("root").join("A002/CLIP/new.mp4");
    let mut serve = bench.faulty("serve --rescan-every 3600");
    let app = App::start(serve.env("GROW_AT", &growing).env("GROW_FROM", bench.path("whole.mp4")));
    app.wait_for("queue", json!({"done": 1}));

    bench.small_clip("unwatched/new.mp4", 2);
    let (file, mut scans) = (fs::File::create(bench.path(growing)).unwrap(), HashSet::new());
    file.write_all_at(&whole[..whole.len() / 2], 0).unwrap();
    // It grows whenever Rushes looks. The second scan has begun and ended in that time.
    wait_until("a third scan comes for it", || {
        let running = app.jobs().into_iter().filter(|job| job["state"] == "running");
        scans.extend(running.map(|job| job["id"].clone()));
        assert_eq!(app.get("clips")["total"], 1);
        scans.len() >= 3
    });
    file.write_all_at(&whole, 0).unwrap();
    app.wait_for("queue", json!({"done": 2, "failed": 0}));
    assert_eq!(bench.files_in("out"), ["out/root/A002/CLIP/new.mov", "out/root/old.mov"]);

    let id = bench.list("new")[0]["id"].clone();
    bench.rename("root/A002", "root/Day 2");
    app.wait_for(&format!("clips/{id}"), json!({"path": bench.path("root/Day 2/CLIP/new.mp4")}));
    app.wait_for("clips?q=copies:1", json!({"total": 1}));
    assert_eq!((bench.list("").len(), bench.files_in("out").len()), (2, 2));
}

#[test]
fn a_watcher_that_fails_is_shown_and_a_timer_takes_over() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.ok("scan root");
    let app = App::start(bench.faulty("serve --rescan-every 1").env("NO_WATCHES", "1"));
    wait_until("the fault shows", || app.get("sources")[0]["source"]["watch_fault"].is_string());
    bench.ok("sources").says("scanned on a timer, as its file events have failed");
    for number in [2, 3] {
        bench.small_clip(format!("root/{number}.mp4"), number);
        app.wait_for("clips", json!({"total": number}));
    }
}
