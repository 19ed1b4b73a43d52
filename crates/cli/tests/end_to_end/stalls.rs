//! Work that is long, paused or out of room holds up no other work.

#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::support::app::{App, count};
use crate::support::processes::*;
use crate::support::tools::*;
use crate::support::*;

#[test]
fn a_slow_drive_is_scanned_while_the_queue_waits_for_room_on_it() {
    const CLIPS: u32 = 60;
    let bench = Bench::with_clips(1);
    (1..=CLIPS).for_each(|at| drop(bench.small_clip(format!("drive/card/{at}.mp4"), at)));
    let line = "--io-threads 1 --stall-timeout 3600 serve";
    let Some(mut serve) = bench.with_small_drive(line) else { return };
    serve.env("LD_PRELOAD", bench.faulty_disk()).env("SLOW_UNDER", bench.path("drive/card"));
    let app = App::start(serve.env("SLOW_WHILE", bench.write("is-slow", b"")));
    app.meet_full_drive(&bench);

    app.scan(&bench.path("drive/card"));
    assert_eq!(bench.count_thumbnails(), 1 + CLIPS as usize);
    assert_eq!(app.status_of("GET", "clips/2/frame", &Value::Null), 200);
    assert_has(&app.get("queue"), json!({"paused": true, "done": 0}));

    app.make_room();
    app.wait_for("queue", json!({"paused": false, "done": 1, "failed": 0}));
    app.wait_until_idle();
}

/// An app with a proxy on each of its cores, which lasts until the gate is dropped. Clip 3 has none.
fn busy_app(bench: &Bench, cores: usize, other_case: (&str, &str)) -> (App, Gate) {
    let gate = bench.closed_gate("proxy-gate");
    let mut serve = bench.command(&format!("--threads {cores} --stall-timeout 3600 serve"));
    serve.env("RUSHES_FFMPEG", bench.ffmpeg_that(&[(PROXY, &gate.wait), other_case]));
    let app = App::start(&mut serve);
    app.ask("POST", "proxies", &json!({"clips": Vec::from_iter(1..=cores)}));
    wait_until("every core has a proxy", || app.process.encoders().len() == cores);
    (app, gate)
}

fn finish(app: &App, gate: Gate, proxies: usize) {
    drop(gate);
    app.set_paused(false);
    app.wait_for("queue", json!({"done": proxies, "failed": 0}));
    app.wait_until_idle();
}

fn new_clips_get_thumbnails(app: &App, bench: &Bench) {
    // Matroska is read by ffprobe, which needs a core too.
    bench.film("new/probed.mkv", QUADRANTS);
    bench.small_clip("new/plain.mp4", 10);
    app.scan(&bench.path("new"));
    assert_eq!(bench.count_thumbnails(), 5);

    bench.film("root/watched card/probed.mkv", PICTURE);
    wait_until("the watched card has its thumbnail", || bench.count_thumbnails() == 6);
}

#[test]
fn new_clips_get_thumbnails_while_every_core_has_a_proxy() {
    let bench = Bench::with_clips(3);
    let (app, gate) = busy_app(&bench, 2, (PREVIEW, ""));
    let encoders = app.process.encoders();
    new_clips_get_thumbnails(&app, &bench);
    wait_until("both proxies go on", || !encoders.iter().copied().any(is_stopped));
    assert_eq!(app.process.encoders(), encoders, "no proxy starts afresh");
    finish(&app, gate, 2);
}

#[test]
fn paused_proxies_give_up_their_cores() {
    let bench = Bench::with_clips(3);
    let (app, gate) = busy_app(&bench, 2, (PREVIEW, ""));
    let encoders = app.process.encoders();
    app.set_paused(true);
    wait_until("both proxies stop", || encoders.iter().copied().all(is_stopped));
    new_clips_get_thumbnails(&app, &bench);
    wait_until("no core is claimed", || count(&app.pulse()["activity"], "cores_claimed") == 0);
    assert!(encoders.into_iter().all(is_stopped));
    finish(&app, gate, 2);
}

#[test]
fn a_proxy_stops_while_a_thumbnail_has_its_core() {
    let bench = Bench::with_clips(3);
    let thumbnail_gate = bench.closed_gate("thumbnail-gate");
    let (app, gate) = busy_app(&bench, 1, ("*.h264*", &thumbnail_gate.wait));
    let encoder = app.process.encoders()[0];
    bench.small_clip("new/held.mp4", 10);
    let scan = app.start_scan(&bench.path("new"));
    wait_until("the thumbnail has the core", || {
        app.process.children().iter().any(|&id| has_argument(id, ".h264")) && is_stopped(encoder)
    });
    drop(thumbnail_gate);
    app.wait_for_job(&scan, "done");
    wait_until("the proxy goes on", || !is_stopped(encoder));
    finish(&app, gate, 1);
}

#[test]
fn a_frame_waits_for_neither_a_preview_nor_proxies() {
    for is_paused in [true, false] {
        let bench = Bench::with_clips(3);
        let (app, gate) = busy_app(&bench, 2, (PREVIEW, LINGER));
        app.set_paused(is_paused);
        let preview = app.stream("clips/3/preview");
        assert_eq!(app.status_of("GET", "clips/3/frame?index=5", &Value::Null), 200);
        let is_preview = |&id: &u32| has_argument(id, "empty_moov") || has_argument(id, "sleep");
        assert!(app.process.children().iter().any(is_preview), "the preview was ended for it");
        drop(preview);
        finish(&app, gate, 2);
    }
}
