//! A stream that is scanned while it is being copied reads as a whole, shorter clip.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::json;

use crate::support::app::App;
use crate::support::processes::wait_until;
use crate::support::*;

/// Writes the first 40% of a stream in `ingest`, and gives all of it.
fn start_copy(bench: &Bench, is_allocated: bool) -> Vec<u8> {
    let options = "-f lavfi -i testsrc2=s=320x180:d=6 -c:v libx264 -g 10";
    let whole = fs::read(bench.film("card/00001.MTS", options)).unwrap();
    let mut so_far = whole[..whole.len() * 2 / 5].to_vec();
    so_far.resize(if is_allocated { whole.len() } else { so_far.len() }, 0);
    bench.write("ingest/00001.MTS", &so_far);
    whole
}

#[test]
fn a_scan_mends_the_clip_and_deletes_its_short_proxy() {
    for (is_allocated, is_card_known) in [(false, false), (true, false), (false, true)] {
        let bench = Bench::new();
        let whole = start_copy(&bench, is_allocated);
        if is_card_known {
            bench.ok("scan card");
        }
        bench.ok("tag ingest --rating 4");
        bench.ok("proxy ingest --beside").says("1 proxy made");
        bench.write("ingest/00001.MTS", &whole);
        bench.ok("scan ingest");
        let [clip] = &bench.list("")[..] else { panic!("{:?}", bench.list("")) };
        assert_has(clip, json!({"id": 1, "rating": 4, "size_bytes": whole.len(), "proxy": null}));
        assert_eq!(bench.files_in("ingest"), ["ingest/00001.MTS"]);
        assert_eq!(bench.files_in("library/thumbnails").len(), 1);
    }
}

#[test]
fn a_watched_folder_ends_with_one_clip_and_one_whole_proxy() {
    let bench = Bench::new();
    let whole = start_copy(&bench, true);
    bench.ok("scan ingest");
    bench.ok("watch ingest --proxies h264 --out out");
    let app = App::start(&mut bench.command("serve"));
    app.wait_for("queue", json!({"done": 1}));
    bench.write("ingest/00001.MTS", &whole);
    wait_until("it has grown and has a proxy", || {
        let clip = app.get("clips/1");
        clip["duration_s"].as_f64() > Some(5.9) && clip["proxy"].is_string()
    });
    assert_eq!((bench.list("").len(), bench.files_in("out").len()), (1, 1));
    assert_eq!(packets(&bench.path("out/ingest/00001.mov"), "pts").len(), 150);
}

#[test]
fn a_copy_that_is_started_again_leaves_no_ghost() {
    let bench = Bench::new();
    let whole = start_copy(&bench, false);
    bench.ok("tag ingest --rating 4");
    bench.ok("proxy ingest --beside");
    for bytes in [whole.len() / 5, whole.len()] {
        bench.write("ingest/00001.MTS", &whole[..bytes]);
        bench.ok("scan ingest");
    }
    let [clip] = &bench.list("")[..] else { panic!("{:?}", bench.list("")) };
    assert_has(clip, json!({"id": 1, "rating": 4, "proxy": null}));
    assert_eq!(bench.files_in("ingest"), ["ingest/00001.MTS"]);
}

#[test]
fn the_first_of_two_stalled_copies_to_finish_takes_the_relink_name() {
    let bench = Bench::new();
    let whole = start_copy(&bench, false);
    bench.copy("ingest/00001.MTS", "backup/00001.MTS", true);
    bench.ok("scan backup");
    bench.ok("proxy ingest --beside");
    bench.write("ingest/00001.MTS", &whole);
    bench.ok("proxy ingest --beside");
    assert_eq!(packets(&bench.path("ingest/Proxy/00001.mov"), "pts").len(), 150);
}
