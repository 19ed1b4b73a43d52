//! A source's settings last.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

fn sources(bench: &Bench) -> Vec<Value> {
    bench.ok("sources --json").json()
}

#[test]
fn turning_watching_off_and_on_keeps_the_proxy_settings() {
    let bench = Bench::with_clips(1);
    let setting = || sources(&bench)[0]["source"]["proxies"].clone();
    bench.ok("watch root --proxies prores --burn-in --out out");
    let before = setting();
    bench.ok("watch root --off");
    let app = App::start(&mut bench.command("serve"));
    app.scan(&bench.path("root"));
    assert_has(&app.get("queue"), json!({"running": 0, "waiting": 0, "done": 0}));
    app.stop();
    bench.ok("watch root").says("get prores proxies");
    assert_eq!(setting(), before);
    bench.ok("watch root --no-proxies");
    assert_eq!(setting(), Value::Null);
}

#[test]
fn a_source_with_settings_stays_one_when_a_folder_above_it_is_added() {
    let bench = Bench::new();
    for (number, name) in (0..).zip(["disk/ingest/a", "disk/plain/b", "disk/c"]) {
        bench.small_clip(format!("{name}.mp4"), number);
    }
    bench.ok("scan disk/ingest disk/plain");
    bench.ok("watch disk/ingest --proxies h264 --out out");
    bench.ok("scan disk").says("3 clips");
    bench.small_clip("disk/ingest/day 2/d.mp4", 4);
    bench.ok("scan disk").says("4 clips");
    bench.ok("scan").says("4 clips").says("0 files new or changed, 0 gone");
    let counts = sources(&bench).into_iter().map(|it| json!([it["name"], it["clips"]]));
    assert_eq!(Value::from_iter(counts), json!([["disk", 2], ["ingest", 2]]));
    assert_eq!(bench.list("copies:1").len(), 4);

    let app = App::start(&mut bench.command("serve"));
    app.wait_for("queue", json!({"done": 2}));
    assert_eq!(bench.files_in("out"), ["out/ingest/a.mov", "out/ingest/day 2/d.mov"]);
    app.stop();
    bench.rename("disk", "moved");
    bench.ok("scan moved").says("4 clips").says("0 files new or changed, 0 gone");
}

#[test]
fn an_emptied_folder_is_online_and_another_empty_one_in_its_place_is_not() {
    let bench = Bench::with_clips(1);
    bench.rename("root", "away");
    fs::create_dir(bench.path("root")).unwrap();
    assert_eq!(bench.found("status:offline").len(), 1);
    bench.rename("away", "root");
    fs::remove_file(bench.path("root/0.mp4")).unwrap();
    bench.ok("scan").says("1 gone");
    assert_eq!(
        (&sources(&bench)[0]["online"], bench.found("status:missing").len()),
        (&json!(true), 1)
    );
}

#[test]
fn another_setting_asks_again_for_the_proxies_that_are_lacking() {
    let bench = Bench::with_clips(1);
    bench.ok("watch root --proxies dnxhr --out out");
    let app = App::start(&mut bench.command("serve"));
    app.wait_for("queue", json!({"failed": 1}));
    bench.ok("watch root --proxies prores --out out");
    app.wait_for("queue", json!({"done": 1}));
}

#[test]
fn saving_the_same_setting_asks_again_for_a_proxy_that_was_deleted() {
    let bench = Bench::with_clips(1);
    let app = App::start(&mut bench.command("serve"));
    for _ in 0..2 {
        bench.ok("watch root --proxies h264 --out out");
        app.wait_for("clips?q=has:proxy", json!({"total": 1}));
        fs::remove_file(bench.path("out/root/0.mov")).unwrap();
        app.wait_for("clips?q=has:proxy", json!({"total": 0}));
    }
}
