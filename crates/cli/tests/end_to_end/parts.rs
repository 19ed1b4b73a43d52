//! Marks on takes that gain and lose parts.

#![cfg(target_os = "linux")]

use std::fs;

use rushes_raw::Pattern;
use rushes_synth::{Dng, distinct_copy};
use serde_json::{Value, json};

use crate::support::*;

fn marks(bench: &Bench) -> Value {
    let [clip] = &bench.list("")[..] else { panic!("{:?}", bench.found("")) };
    let marks = clip["marks"].as_array().unwrap().iter();
    marks.map(|it| json!([it["frame"], it["last_frame"], it["text"]])).collect()
}

#[test]
fn marks_stay_on_their_pictures_as_chapters_come_and_go() {
    let bench = Bench::new();
    let chapter = |number| format!("card/GX0{number}0007.MP4");
    let add = |number| drop(bench.small_clip(chapter(number), number));
    let expect = |expected: Value| {
        bench.ok("scan card");
        assert_eq!(marks(&bench), expected);
    };
    add(2);
    bench.ok(&format!("mark {} --at 3 --text two", chapter(2)));
    add(1);
    add(3);
    expect(json!([[13, null, "two"]]));
    bench.ok(&format!("mark {} --at 3 --text one", chapter(1)));
    bench.ok(&format!("mark {} --at 8 --to 22 --text all", chapter(1)));
    let whole = json!([[3, null, "one"], [8, 22, "all"], [13, null, "two"]]);

    fs::remove_file(bench.path(chapter(1))).unwrap();
    expect(json!([[0, 12, "all"], [3, null, "two"]]));
    assert!(bench.list("")[0]["warnings"].to_string().contains("2 of its marks"));
    bench.write(chapter(1), &fs::read(bench.path(chapter(2))).unwrap()[..20]);
    fs::remove_file(bench.path(chapter(3))).unwrap();
    expect(json!([[0, 9, "all"], [3, null, "two"]]));
    add(1);
    add(3);
    expect(whole);

    // Earlier states of the log have followed too.
    bench.ok("undo");
    bench.ok("undo");
    assert_eq!(marks(&bench), json!([[13, null, "two"]]));
}

#[test]
fn marks_at_one_frame_of_two_clips_that_become_one_are_both_kept() {
    let bench = Bench::new();
    bench.small_clip("card/GX010007.MP4", 1);
    bench.small_clip("other/GX020007.MP4", 2);
    bench.ok("mark card/GX010007.MP4 --at 3 --text one");
    bench.ok("mark other/GX020007.MP4 --at 3 --text two");
    bench.copy("other/GX020007.MP4", "card/GX020007.MP4", true);
    bench.ok("scan");
    bench.ok("mark other/GX020007.MP4 --at 3 --text again");
    bench.rename("card/GX010007.MP4", "other/GX010007.MP4");
    fs::remove_file(bench.path("card/GX020007.MP4")).unwrap();
    bench.ok("scan other");
    bench.ok("scan");
    assert_eq!(marks(&bench), json!([[3, null, "one"], [13, null, "two\nagain"]]));
}

#[test]
fn marks_follow_the_frames_of_a_sequence() {
    let bench = Bench::new();
    let dng =
        Dng { size: (32, 16), pattern: Pattern::Rggb, bits: 12, lossless: None, is_cinema: true };
    let frame = |number: u32| format!("clip/A001_{number:04}.dng");
    let add = |number: u32| {
        let light = move |_, _| [0.01 * number as f32; 3];
        bench.write(frame(number), &dng.encode(light));
    };
    (5..10).for_each(add);
    bench.ok("mark clip --at 2 --text seven");
    (1..5).for_each(add);
    bench.ok("scan clip");
    assert_eq!(marks(&bench), json!([[6, null, "seven"]]));
    (1..7).for_each(|number| fs::remove_file(bench.path(frame(number))).unwrap());
    bench.ok("scan clip");
    assert_eq!(marks(&bench), json!([[0, null, "seven"]]));
}

#[test]
fn an_offload_that_catches_up_brings_back_nothing_that_was_removed_meanwhile() {
    let bench = Bench::new();
    bench.small_clip("card/GX010007.MP4", 1);
    bench.small_clip("card/GX020007.MP4", 2);
    bench.ok("mark card --at 13 --text old");
    bench.copy("card/GX020007.MP4", "work/GX020007.MP4", true);
    bench.ok("scan work");
    assert_eq!(bench.list("marker:old").len(), 2);
    bench.ok("mark card --remove");
    bench.copy("card/GX010007.MP4", "work/GX010007.MP4", true);
    bench.ok("scan work");
    assert_eq!(marks(&bench), json!([]));
}

#[test]
fn what_was_said_of_half_an_offload_is_kept_and_can_still_be_undone() {
    let bench = Bench::new();
    bench.small_clip("card/GX010007.MP4", 1);
    bench.small_clip("card/GX020007.MP4", 2);
    bench.ok("mark card --at 13 --text old");
    bench.copy("card/GX020007.MP4", "work/GX020007.MP4", true);
    bench.ok("mark work --at 3 --text new");
    bench.copy("card/GX010007.MP4", "work/GX010007.MP4", true);
    bench.ok("scan work");
    assert_eq!(marks(&bench), json!([[13, null, "new"]]));
    bench.ok("undo");
    assert_eq!(marks(&bench), json!([[13, null, "old"]]));
}

#[test]
fn chapters_that_are_left_alone_keep_their_logs_however_many_there_are() {
    const TAKES: u32 = 100;
    let bench = Bench::new();
    let movie = fs::read(bench.small_clip("movie.MP4", 1)).unwrap();
    let chapter = |folder, part, take| format!("{folder}/GX0{part}{take:04}.MP4");
    for take in 1..=TAKES {
        for (folder, part) in [("card", 1), ("card", 2), ("work", 1), ("work", 2), ("spare", 2)] {
            bench.write(chapter(folder, part, take), &distinct_copy(&movie, take * 2 + part));
        }
    }
    bench.ok("scan card work spare --no-thumbnails");
    bench.ok("tag card --keyword late");
    for take in 1..=TAKES {
        fs::remove_file(bench.path(chapter("work", 1, take))).unwrap();
    }
    bench.ok("scan work --no-thumbnails");
    assert_eq!(bench.list("keyword:late").len(), 2 * TAKES as usize);
}
