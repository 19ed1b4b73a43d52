//! Filmstrips, and what else shows a clip whose drive is away.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::json;

use crate::support::app::App;
use crate::support::numbered::*;
use crate::support::processes::wait_until;
use crate::support::*;

const GREEN: &[u8] = b"LUT_1D_SIZE 2\n0 1 0\n0 1 0";

#[test]
fn the_app_makes_them_by_itself_and_they_follow_the_lut_and_outlast_the_drive() {
    let bench = Bench::new();
    bench.film("drive/a.mp4", QUADRANTS);
    raw_movie(30).write(&bench.path("drive/b.mov")).unwrap();
    bench.ok("scan drive");
    let app = App::start(&mut bench.command("serve"));
    let colours = |jpeg: &[u8]| quadrants(&picture(&bench.write("tile.jpg", jpeg)));
    let shows = |id, look: &str| {
        app.filmstrip(&json!(id))
            .is_some_and(|tiles| tiles.len() == 12 && colours(&tiles[5].1) == look)
    };
    wait_until("both have filmstrips", || shows(1, "RGBW") && shows(2, "RGBW"));
    bench.write("green.cube", GREEN);
    bench.ok("lut green.cube drive/a.mp4");
    let id = bench.list("a.mp4")[0]["id"].as_u64().unwrap();
    wait_until("one has the LUT", || shows(id, "GGGG"));
    assert_eq!(colours(&app.bytes(&format!("clips/{id}/frame"))), "GGGG");
    assert_eq!(colours(&app.bytes(&format!("clips/{id}/frame?lut=false"))), "RGBW");
    let preview = bench.write("preview.mp4", &app.bytes(&format!("clips/{id}/preview?lut=false")));
    assert_eq!(quadrants(&picture(&preview)), "RGBW");

    fs::rename(bench.path("drive"), bench.path("shelf")).unwrap();
    app.wait_for("clips/1", json!({"status": "offline"}));
    assert!(shows(id, "GGGG") && shows(3 - id, "RGBW"));
    bench.ok("backup saved");
    assert_eq!(
        bench.files_in("saved/thumbnails").iter().filter(|it| it.ends_with(".filmstrip")).count(),
        2
    );
    bench.ok("remove drive --yes");
    assert_eq!(bench.files_in("library/thumbnails"), [""; 0]);
}

#[test]
fn a_keyframe_that_is_near_says_which_frame_it_is() {
    let bench = Bench::new();
    bench.film("a.mp4", &format!("{} {OPEN_GROUPS}", numbered("25", 200, "160:96")));
    bench.ok("scan a.mp4");
    let app = App::start(&mut bench.command("serve"));
    let (jpeg, frame) = app.bytes_with("clips/1/frame?index=100&near=true", "rushes-frame");
    assert_eq!(frame.as_deref(), Some("104"));
    assert_eq!(numbers_in("ffmpeg".as_ref(), &bench.write("a.mjpeg", &jpeg)), [104]);
}

#[test]
fn a_still_says_when_it_comes_from_a_proxy() {
    let bench = Bench::new();
    bench.film("drive/a.mp4", QUADRANTS);
    bench.ok("proxy drive");
    let app = App::start(&mut bench.command("serve"));
    let source = || app.bytes_with("clips/1/frame?index=3&format=png", "rushes-source").1;
    assert_eq!(source(), None);
    fs::rename(bench.path("drive"), bench.path("shelf")).unwrap();
    app.wait_for("clips/1", json!({"status": "offline"}));
    assert_eq!(source().as_deref(), Some("proxy"));
}
