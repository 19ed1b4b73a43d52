//! Ratings, keywords, notes, marks and collections; sheets in, and exports out.

use std::fs;

use serde_json::json;

use crate::support::*;

fn with_clips() -> Bench {
    let bench = Bench::new();
    (0..3).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    bench
}

#[test]
fn a_log_is_searchable_and_survives_a_move_and_unplugging() {
    let bench = with_clips();
    let mut tag = bench.command("tag root/1.mp4 --rating 4 --keyword Café --field scene=12 --note");
    Run::of(tag.args(["--'; DROP TABLE clips"])).exits(0);
    fs::rename(bench.path("root/1.mp4"), bench.path("root/day/one.mp4")).unwrap();
    bench.ok("scan root");
    fs::rename(bench.path("root"), bench.path("away")).unwrap();
    bench.ok("tag root/day --keyword CAFE --keyword wide --collection Best");
    for query in [
        "rating:>=4",
        "cafe",
        "keyword:=wide",
        "note:drop",
        "has:note",
        "scene:12",
        "collection:best",
    ] {
        assert_eq!(bench.found(query), ["root/day/one.mp4"], "{query}");
    }
    assert_eq!((bench.found("scene:1").len(), bench.found("-has:keyword").len()), (0, 2));
    assert_has(
        &bench.list("wide")[0],
        json!({"rating": 4, "keywords": ["Café", "wide"], "note": "--'; DROP TABLE clips"}),
    );
    bench.run("tag root --rating 6").exits(2);
    bench.run("tag root").exits(2);
    bench.run("tag nowhere.mp4 --rating 1").exits(1).says("no such file");
}

#[test]
fn a_half_copied_clip_hands_its_log_to_the_whole_one() {
    let bench = Bench::new();
    let whole = fs::read(bench.small_clip("backup/a.mp4", 1)).unwrap();
    bench.write("root/a.mp4", &whole[..whole.len() / 2]);
    bench.ok("tag backup --keyword safe");
    bench.ok("tag root --rating 2 --keyword early");
    bench.write("root/a.mp4", &whole);
    bench.ok("scan");
    assert_eq!(bench.list("").len(), 1);
    assert_has(&bench.list("")[0], json!({"rating": 2, "keywords": ["safe", "early"]}));
    bench.ok("undo");
    bench.ok("undo").says("keyword safe");
    assert_eq!(bench.list("")[0]["keywords"], json!(["early"]));
}

#[test]
fn bulk_changes_are_undone_and_redone_whole_and_in_order() {
    let bench = with_clips();
    let ratings = || json!(Vec::from_iter(bench.list("").iter().map(|clip| &clip["rating"])));
    bench.ok("tag root/0.mp4 --rating 2");
    bench.ok("tag root --rating 5").says("Changed 3 of 3 clips");
    bench.ok("tag root --rating 5").says("Changed 0 of 3 clips");
    bench.ok("undo").says("Undid rating 5 on 3 clips");
    assert_eq!(ratings(), json!([2, null, null]));
    bench.ok("undo");
    bench.run("undo").exits(1).says("nothing to undo");
    bench.ok("redo");
    assert_eq!(ratings(), json!([2, null, null]));
    bench.ok("tag --query 2.mp4 --rating 1");
    bench.run("redo").exits(1);
    assert_eq!(ratings(), json!([2, null, 1]));
}

#[test]
fn marks_go_by_frame_or_timecode_and_a_search_lands_on_them() {
    let bench = Bench::new();
    bench.film("a.mov", &format!("{PICTURE} -timecode 23:59:59;20"));
    bench.ok("mark a.mov --at 00:00:00:05 --text boom");
    bench.ok("mark a.mov --at 3 --to 23:59:59;29 --text keeper");
    let marks = json!([
        {"frame": 3, "last_frame": 9, "text": "keeper"},
        {"frame": 15, "last_frame": null, "text": "boom"},
    ]);
    assert_has(&bench.list("")[0], json!({"marks": marks, "found_at": null}));
    for (query, frame) in [("BOOM", 15), ("a.mov marker:boo", 15), ("has:select", 3)] {
        assert_eq!(bench.list(query)[0]["found_at"], frame, "{query}");
    }
    bench.run("mark a.mov --at 60").exits(1).says("below 60");
    bench.run("mark a.mov --at 23:59:59;19").exits(1).says("is not in it");
    bench.run("mark a.mov --at 9 --to 3").exits(1).says("ends before it starts");
    bench.ok("mark a.mov --at 15 --remove");
    assert_eq!((bench.found("has:marker").len(), bench.found("has:select").len()), (0, 1));
}

#[test]
fn collections_and_saved_searches_are_listed_exported_and_deleted() {
    let bench = with_clips();
    bench.ok("tag root --rating 3");
    bench.ok("tag root/0.mp4 root/2.mp4 --collection Trailer --rating 5");
    bench.ok("collections save rest rating:3");
    bench.run("collections save TRAILER x").exits(1).says("a collection is called");
    bench.run("collections save bad fps:fast").exits(1).says("not understood");
    assert_eq!(bench.ok("list --collection Rest --json").json().len(), 1);
    bench.ok("export --format csv --collection trailer -o out.csv").says("2 clips");
    bench.run("export --format csv -o root/1.mp4").exits(1).says("overwrite footage");
    bench.run("export --format csv --query nothing -o none.csv").exits(1).says("no clip matches");
    bench.ok("collections delete trailer");
    assert_eq!(bench.ok("collections --json").json().len(), 1);
    bench.ok("undo");
    assert_eq!(bench.found("collection:trailer").len(), 2);
}

#[test]
fn a_sheet_is_tried_imported_once_and_undone() {
    let bench = with_clips();
    bench.film(
        "root/slated.mov",
        &format!("{PICTURE} -timecode 10:00:00:00 -metadata:s:v reel_name=A001"),
    );
    bench.ok("scan root --no-thumbnails");
    let sheet = "\u{FEFF}Day 4 continuity;;;;;\r\n\r\nCLIP NAME;Reel;TC In;TC Out;scene;Notes\r\n\
                 1.MP4;;;;12A;=good\r\n;;;;;\r\n;a001;10:00:00:10;10:00:01:00;13;print this\r\nlost;;;;14;\r\n";
    bench.write("day4.csv", sheet.as_bytes());
    let rows = bench.run("import day4.csv --dry-run --json").exits(1).says("line 7: lost").json();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["clip"].is_i64())), [true, true, false]);
    assert_eq!(bench.found("scene:12a").len(), 0);
    for _ in 0..2 {
        bench.run("import day4.csv").exits(1).says("2 of 3 rows matched");
    }
    assert_has(&bench.list("scene:12a")[0], json!({"note": "=good"}));
    assert_eq!(
        bench.list("scene:13")[0]["marks"],
        json!([{"frame": 10, "last_frame": 29, "text": "print this"}])
    );
    bench.ok("undo").says("importing day4.csv on 2 clips");
    assert_eq!(bench.found("has:note").len(), 0);
}
