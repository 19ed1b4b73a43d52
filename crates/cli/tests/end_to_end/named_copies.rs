//! Work follows the copy that a path or a search names.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

/// The same two clips in sources 1 and 2, whose names sort the other way round in each.
fn archive_then_work() -> Bench {
    let bench = Bench::new();
    for (name, number) in [("ARCHIVE/a", 1), ("ARCHIVE/b", 2), ("WORK/day/z", 1), ("WORK/day/y", 2)]
    {
        bench.small_clip(format!("{name}.mp4"), number);
    }
    bench.ok("scan ARCHIVE");
    bench.ok("scan WORK");
    bench
}

#[test]
fn lists_proxies_and_exports_take_the_named_copy() {
    let bench = archive_then_work();
    assert_eq!(bench.found(""), ["ARCHIVE/a.mp4", "ARCHIVE/b.mp4"]);
    for query in ["source:2", "in:day", &format!("in:{}", bench.path("WORK").display())] {
        assert_eq!(bench.found(query), ["WORK/day/y.mp4", "WORK/day/z.mp4"], "{query}");
    }
    bench.ok("proxy --query source:2 --beside");
    assert_eq!(bench.files_in("ARCHIVE").len(), 2);
    assert_eq!(bench.files_in("WORK/day/Proxy"), ["WORK/day/Proxy/y.mov", "WORK/day/Proxy/z.mov"]);
    bench.ok("proxy ARCHIVE --beside");

    for which in ["--query source:2", "WORK"] {
        bench.ok(&format!("export {which} --format fcpxml -o cut.fcpxml"));
        let text = fs::read_to_string(bench.path("cut.fcpxml")).unwrap();
        assert!(text.contains("WORK/day/z.mp4") && text.contains("WORK/day/Proxy/z.mov"), "{text}");
        assert!(!text.contains("ARCHIVE"), "{text}");
    }
}

#[test]
fn a_named_copy_that_is_away_is_waited_for_only_if_the_proxy_goes_beside_it() {
    let bench = archive_then_work();
    bench.rename("WORK", "away");
    let clip = bench.list("source:2").remove(0);
    assert_has(&clip, json!({"status": "online", "path": bench.path("ARCHIVE/b.mp4")}));
    assert_eq!(clip["copy"]["status"], "offline");
    assert_eq!(bench.relative(&clip["copy"]["path"]), "WORK/day/y.mp4");
    bench.ok("proxy --query source:2 --out out");
    assert_eq!(bench.files_in("out"), ["out/WORK/day/y.mov", "out/WORK/day/z.mov"]);

    bench
        .run("proxy --query source:2 --beside")
        .exits(1)
        .says("Connect WORK")
        .says("2 proxies wait");
    assert!(!bench.path("WORK").exists());
    bench.ok("scan away");
    bench.ok("queue run").says("2 proxies made");
    assert_eq!((bench.files_in("away/day/Proxy").len(), bench.files_in("ARCHIVE").len()), (2, 2));
}

#[test]
fn the_app_follows_the_search_that_it_is_given() {
    let bench = archive_then_work();
    bench.small_clip("WORK/day/again.mp4", 1);
    bench.ok("scan WORK");
    bench.write("green.cube", b"LUT_1D_SIZE 2\n0 1 0\n0 1 0\n");
    bench.ok("lut green.cube ARCHIVE");
    let app = App::start(&mut bench.command("serve"));
    assert_has(&app.get("sources")[1], json!({"name": "WORK", "clips": 2}));
    let look = |query: &str| {
        let clip = app.get(&format!("clips/1?q={query}"));
        let jpeg = app.bytes(&format!("clips/1/thumbnail?copy={}", clip["copy"]["id"]));
        (clip["lut"].clone(), quadrants(&picture(&bench.write("look.jpg", &jpeg))) == "GGGG")
    };
    assert_eq!(
        [look("source:1"), look("source:2")],
        [(json!("green.cube"), true), (Value::Null, false)]
    );

    app.queue_all(json!({"q": "source:2", "beside": true}));
    app.wait_for("queue", json!({"done": 2}));
    assert_eq!((bench.files_in("WORK/day/Proxy").len(), bench.files_in("ARCHIVE").len()), (2, 2));
    let order = json!({"format": "csv", "title": "t", "clips": [1, 2], "q": "source:2"});
    assert!(!app.ask("POST", "exports", &order)["text"].to_string().contains("ARCHIVE"));
}

#[test]
fn two_cards_that_took_turns_at_one_path_are_told_apart() {
    let bench = Bench::new();
    for (card, folder) in [(1, "X"), (2, "Z")] {
        bench.small_clip("CARD/C0001.MP4", card);
        bench.small_clip(format!("CARD/{folder}/same.mp4"), 9);
        bench.small_clip(format!("CARD/X/own {card}.mp4"), 10 + card);
        bench.ok("proxy CARD --beside").says("3 proxies made");
        assert!(bench.path("CARD/Proxy/C0001.mov").is_file());
        bench.rename("CARD", &format!("shelf/{card}"));
    }
    let inside =
        |source| bench.found(&format!("source:{source} in:{}", bench.path("CARD/X").display()));
    assert_eq!(inside(1), ["CARD/X/own 1.mp4", "CARD/X/same.mp4"]);
    assert_eq!(inside(2), ["CARD/X/own 2.mp4"]);
    bench.rename("shelf/1", "CARD");
    let has_proxy = |source| bench.list(&format!("source:{source} C0001"))[0]["proxy"].is_string();
    assert_eq!([has_proxy(1), has_proxy(2)], [true, false]);
}

#[test]
fn a_search_chooses_among_the_copies_under_a_path() {
    let bench = Bench::new();
    bench.small_clip("disk/backup/a.mp4", 1);
    bench.small_clip("disk/work/a.mp4", 1);
    bench.ok("proxy disk --query in:work --beside");
    assert!(bench.path("disk/work/Proxy/a.mov").is_file());
    bench.ok("export disk --query in:work --format csv -o all.csv");
    assert!(!fs::read_to_string(bench.path("all.csv")).unwrap().contains("backup"));
}

#[test]
fn no_other_copy_stands_in_for_one_that_has_changed_or_gone_from_beside_its_proxy() {
    let bench = archive_then_work();
    bench.small_clip("WORK/day/z.mp4", 3);
    bench.run("proxy --query source:2 --out out").exits(1).says("changed since it was scanned");
    assert_eq!(bench.files_in("out"), ["out/WORK/day/y.mov"]);
    bench.rename("WORK/day", "WORK/night");
    bench.run("proxy --query source:2 --beside").exits(1).says("2 failed");
    assert!(!bench.path("WORK/day").exists());
}

#[test]
fn jobs_that_wait_to_write_beside_a_source_that_is_then_removed_write_nowhere() {
    let bench = archive_then_work();
    bench.rename("WORK", "away");
    bench.run("proxy --query source:2 --beside").exits(1).says("2 proxies wait");
    bench.ok("remove 2 --yes");
    bench.run("queue run").exits(1).says("no longer in the library");
    assert_eq!(bench.files_in("ARCHIVE").len(), 2);
}
