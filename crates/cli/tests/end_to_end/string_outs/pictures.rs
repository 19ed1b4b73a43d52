//! Entries stay on their pictures, and on their copies, as footage changes on the drives.

use std::fs;

use rushes_catalog::Catalog;
use rushes_media::Checksum;
use serde_json::json;

use super::shown;
use crate::support::*;

const CHAPTERS: [&str; 3] = ["card/GX010007.MP4", "card/GX020007.MP4", "card/GX030007.MP4"];

#[test]
fn entries_and_their_earlier_states_follow_chapters_that_come_and_go() {
    let (bench, [one, two, three]) = (Bench::new(), CHAPTERS);
    bench.small_clip(two, 2);
    bench.ok("string-out create cut card");
    bench.ok("string-out add cut card --at 2 --to 4");
    bench.ok("string-out trim cut 2 --to 6");
    bench.small_clip(one, 1);
    bench.small_clip(three, 3);
    bench.ok("string-out add cut card --at 8 --to 22");
    bench.ok("string-out add cut card --at 1 --to 2");
    let whole = json!([[one, 10, 19], [one, 12, 16], [one, 8, 22], [one, 1, 2]]);
    assert_eq!(shown(&bench, "cut"), whole);

    fs::remove_file(bench.path(one)).unwrap();
    bench.ok("scan card");
    let entries = bench.ok("string-out show cut --json").json();
    assert_has(&entries[1], json!({"first_frame": 2, "last_frame": 6, "gap": null}));
    assert_has(&entries[2], json!({"first_frame": 0, "last_frame": 12, "gap": "partial"}));
    assert_has(&entries[3], json!({"gap": "total", "duration_s": null}));
    let export = "export --format csv --string-out cut -o a.csv";
    bench.run(export).exits(1).says("on a part of it that is missing");
    bench.ok("undo");
    bench.ok(export).says("1 entry is cut short");

    bench.small_clip(one, 1);
    bench.ok("scan card");
    bench.ok("redo");
    assert_eq!(shown(&bench, "cut"), whole);
    (0..3).for_each(|_| drop(bench.ok("undo")));
    assert_eq!(shown(&bench, "cut"), json!([[one, 10, 19], [one, 12, 14]]));
}

#[test]
fn entries_go_with_chapters_that_are_joined_or_moved_away() {
    let (bench, [one, two, _]) = (Bench::new(), CHAPTERS);
    bench.small_clip(one, 1);
    bench.small_clip("other/GX020007.MP4", 2);
    bench.ok("string-out create cut card other");
    bench.rename("other/GX020007.MP4", two);
    bench.ok("scan");
    assert_eq!(shown(&bench, "cut"), json!([[one, 0, 9], [one, 10, 19]]));

    // Only the second lives on, and the take that had both is missing.
    bench.rename(two, "other/GX020007.MP4");
    bench.small_clip("card/unrelated.mp4", 3);
    fs::remove_file(bench.path(one)).unwrap();
    bench.ok("scan card");
    bench.ok("scan other");
    assert_eq!(shown(&bench, "cut"), json!([[one, 0, 9], ["other/GX020007.MP4", 0, null]]));
    bench.ok("purge").says("The string-out cut would lose 1 entry.");
    bench.ok("purge --yes").says("The string-out cut has lost 1 entry.");
    bench.ok("undo");
    bench.ok("redo");
    assert_eq!(shown(&bench, "cut"), json!([["other/GX020007.MP4", 0, null]]));
}

#[test]
fn entries_keep_their_copies_through_a_merge_and_an_unplugging() {
    let bench = Bench::new();
    bench.master("a/master.mov", "red");
    bench.ok("string-out create cut a --at 1 --to 2");
    bench.copy("a/master.mov", "b/master.mov", false);
    bench.ok("string-out add cut b --at 3 --to 4");
    bench.ok("scan");
    assert_eq!(bench.list("").len(), 1);
    let cuts = json!([["a/master.mov", 1, 2], ["b/master.mov", 3, 4]]);
    assert_eq!(shown(&bench, "cut"), cuts);
    bench.rename("b", "away");
    assert_eq!(bench.ok("string-out show cut --json").json()[1]["status"], "offline");
    assert_eq!(shown(&bench, "cut"), cuts);
}

#[test]
fn a_copy_that_proves_to_be_other_footage_takes_the_entries_that_meant_it() {
    let bench = Bench::new();
    bench.small_clip("a/clip.mp4", 1);
    bench.copy("a/clip.mp4", "b/clip.mp4", true);
    bench.ok("string-out create cut a");
    bench.ok("string-out add cut b");
    let catalog = Catalog::open(&bench.path("library/catalog.sqlite")).unwrap();
    let clip = catalog.clips(&[1]).unwrap().remove(0);
    catalog.split_off(&clip, &clip.locations[1], Checksum(Default::default()), None).unwrap();
    assert_eq!(bench.list("").len(), 2);
    assert_eq!(shown(&bench, "cut"), json!([["a/clip.mp4", 0, null], ["b/clip.mp4", 0, null]]));
}
