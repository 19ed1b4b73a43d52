//! What a person decides of a pair stands, can be undone, and shows in searches.

use serde_json::json;

use super::take_from;
use crate::support::app::App;
use crate::support::*;

fn synced_day() -> Bench {
    let bench = Bench::new();
    bench.picture_at("day/a.mov", "10:00:01:00");
    bench.write("day/t1.wav", &take_from(36_000.0, "<SCENE>7B</SCENE><TAKE>003</TAKE>").bytes());
    bench.write("day/t2.wav", &take_from(40_000.0, "<SCENE>8</SCENE>").bytes());
    bench.picture_at("day/silent.mov", "15:00:00:00");
    bench.ok("sync day --by timecode");
    bench
}

#[test]
fn each_change_is_one_undo_and_no_sync_takes_it_back() {
    let bench = synced_day();
    let pair = |name: &str, offset_s| Some((format!("day/{name}.wav"), offset_s));
    let steps = [
        ("pair day/a.mov --slip 2", pair("t1", 0.92)),
        ("pair day --slip -1", pair("t1", 0.96)),
        ("pair day/a.mov --unpair", None),
        ("pair day/a.mov --sound day/t2.wav --offset -1.5", pair("t2", -1.5)),
        ("sync day --by timecode --force", pair("t1", 1.0)),
    ];
    for (line, expected) in &steps {
        bench.ok(line);
        bench.ok("sync day --by timecode");
        assert_eq!(bench.sound_of("a.mov"), *expected, "after {line}");
    }
    for expected in steps.into_iter().rev().skip(1).map(|it| it.1).chain([pair("t1", 1.0), None]) {
        bench.ok("undo");
        assert_eq!(bench.sound_of("a.mov"), expected);
    }
    bench.run("pair day/a.mov --slip 1").exits(1).says("no synced sound");
    bench
        .run("pair day/a.mov --sound day/t1.wav --offset 10")
        .exits(1)
        .says("between -2.00 and 10.00");
    bench.run("pair day/a.mov --sound day/a.mov").exits(1).says("not a clip with sound alone");
}

#[test]
fn a_picture_follows_its_sounds_slate_unless_it_has_its_own() {
    let bench = synced_day();
    // Its index is open all the while.
    let app = App::start(&mut bench.command("serve"));
    let assert_found = |query: &str, expected: &[&str]| {
        let page = app.get(&format!("clips?q={query}"));
        let in_app = Vec::from_iter(
            page["clips"].as_array().unwrap().iter().map(|it| bench.relative(&it["path"])),
        );
        assert_eq!([in_app, bench.found(query)], [expected; 2], "{query}");
    };
    assert_found("take:3", &["day/a.mov", "day/t1.wav"]);
    assert_found("is:synced", &["day/a.mov", "day/t1.wav"]);
    assert_found("synced:timecode", &["day/a.mov"]);
    bench.ok("tag day/t1.wav --field Scene=9");
    assert_found("scene:9", &["day/a.mov", "day/t1.wav"]);
    bench.ok("tag day/a.mov --field take=4");
    assert_has(&bench.clip_named("a.mov"), json!({"scene": "9", "take": "4"}));

    let [picture, sound] = ["a.mov", "t2.wav"].map(|name| bench.clip_named(name)["id"].clone());
    app.ask(
        "POST",
        "pairs",
        &json!({"clips": [picture], "pairing": {"action": "pair", "sound": sound}}),
    );
    assert_found("is:synced", &["day/a.mov", "day/t2.wav"]);
    assert_found("scene:8", &["day/a.mov", "day/t2.wav"]);

    std::fs::remove_file(bench.path("day/t2.wav")).unwrap();
    bench.ok("scan day");
    bench.ok("purge --yes");
    assert_found("is:synced", &[]);
    app.ask("POST", "syncs", &json!({"clips": [picture], "by": "timecode"}));
    app.wait_for("queue", json!({"done": 1}));
    assert_found("scene:9", &["day/a.mov", "day/t1.wav"]);
}
