//! Watched sources.

#![cfg(target_os = "linux")]

use std::fs;
use std::io::Write;
use std::time::Duration;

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
    let app = App::start(&mut bench.command("serve --rescan-every 3600"));
    app.wait_for("queue", json!({"done": 1}));

    bench.small_clip("unwatched/new.mp4", 2);
    let mut file = fs::File::create(bench.path("root/A002/CLIP/new.mp4")).unwrap();
    for piece in whole.chunks(whole.len() / 25) {
        file.write_all(piece).unwrap();
        assert_eq!(app.get("clips")["total"], 1);
        std::thread::sleep(Duration::from_millis(200));
    }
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
