//! Corrections of reel, timecode and date, and all that reads them.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

const NTSC: &str = "-f lavfi -i testsrc2=s=64x36:r=30000/1001:d=0.4";
const LABELS: &str = "-timecode 05:00:00;00 -metadata:s:v reel_name=OLD \
                      -metadata creation_time=2000-01-01T23:30:00Z";

fn labels(clip: &Value) -> Value {
    json!([clip["reel"], clip["timecode"], clip["created"]])
}

fn only(bench: &Bench, query: &str) -> Value {
    let [clip] = &bench.list(query)[..] else { panic!("{query}: {:?}", bench.found(query)) };
    clip.clone()
}

#[test]
fn a_correction_is_what_everything_reads_and_the_file_is_left_alone() {
    let bench = Bench::new();
    let bytes = fs::read(bench.film("a.mov", &format!("{NTSC} {LABELS}"))).unwrap();
    let own = json!(["OLD", "05:00:00;00", "2000-01-01T23:30:00Z"]);
    let line = "correct a.mov --reel B007 --timecode 01:00:59:28 --date 2024-03-09";

    let listed = String::from_utf8(bench.ok(&format!("{line} --dry-run")).stdout).unwrap();
    assert!(listed.contains("timecode  05:00:00;00  ->  01:00:59;28"), "{listed}");
    assert_has(&only(&bench, "-is:corrected"), json!({"reel": "OLD", "original": null}));
    bench.ok(line).says("Corrected 1 of 1 clip");
    bench.ok(line).says("Nothing was changed");
    bench.ok("scan a.mov --reread --no-thumbnails");

    let clip = only(&bench, "is:corrected reel:=b007 b007 date:2024-03-09 -old -\"05:00:00\"");
    assert_eq!(labels(&clip), json!(["B007", "01:00:59;28", "2024-03-09T23:30:00Z"]));
    assert_eq!(labels(&clip["original"]), own);
    assert_eq!(labels(&bench.ok("probe a.mov --json").json()[0]), own);
    assert_eq!(fs::read(bench.path("a.mov")).unwrap(), bytes);

    bench.ok("export --format edl -o a.edl");
    let edl = fs::read_to_string(bench.path("a.edl")).unwrap();
    assert!(edl.lines().any(|it| it.contains("B007") && it.contains("01:00:59;28")), "{edl}");
    bench.ok("mark a.mov --at 01:01:00:03");
    bench.write("log.csv", b"Reel,Start,Scene\nB007,01:00:59:28,12A\n");
    bench.ok("import log.csv");
    let clip = only(&bench, "scene:12a");
    assert_eq!(clip["marks"][0]["frame"], 3);

    bench.ok("correct a.mov --reset timecode,date");
    assert_eq!(labels(&only(&bench, "")), json!(["B007", own[1], own[2]]));
    bench.ok("correct a.mov --reset");
    assert_eq!(labels(&only(&bench, "-is:corrected")), own);
}

#[test]
fn a_proxy_carries_a_correction_and_is_made_again_when_that_changes() {
    let bench = Bench::new();
    bench.film("card/a.mov", &format!("{NTSC} {LABELS}"));
    let proxy = || {
        let made = bench.ok("proxy card --out out --json").json().remove(0);
        let probed = ffprobe(path_of(&made["proxy"]));
        let tags = ["reel_name", "timecode", "date"].map(|name| probed.tag(name));
        json!([made["skipped"], tags])
    };
    let is_outdated = || only(&bench, "")["proxies"][0]["is_outdated"].clone();
    let own = json!([false, ["OLD", "05:00:00;00", "2000-01-01T23:30:00Z"]]);
    assert_eq!(proxy(), own);

    let line = "correct card --reel Rülle --timecode -1h --date 1965-03-09T14:02+01:00";
    bench.ok(line).says("the proxies of 1 of the clips");
    assert_eq!(is_outdated(), true);
    bench.ok("export --format fcpxml -o a.fcpxml").says("the proxies of 1 of the clips");
    let estimate = bench.ok("proxy card --out out --estimate --json").json().remove(0);
    assert_has(&estimate, json!({"to_make": 1, "existing": 0}));
    assert!(estimate["warnings"].to_string().contains("replaces"), "{estimate}");
    let corrected = json!(["Rülle", "04:00:00;00", "1965-03-09T14:02:00+01:00"]);
    assert_eq!([proxy(), proxy()], [json!([false, corrected]), json!([true, corrected])]);
    assert_eq!(is_outdated(), false);

    bench.ok("undo");
    assert_eq!(is_outdated(), true);
    assert_eq!(proxy(), own);
    assert_eq!(bench.files_in("out").len(), 1);
}

#[test]
fn trims_carry_a_correction_and_final_cut_is_given_the_timecode_that_it_reads() {
    let bench = Bench::new();
    bench.film("a.mov", &format!("{NTSC} {LABELS}"));
    let trim = || bench.ok("trim a.mov --out out --json").json().remove(0);
    assert_eq!(ffprobe(path_of(&trim()["trim"])).tag("timecode"), Some("05:00:00;00"));
    bench.ok("correct a.mov --reel NEW --timecode -1h");
    let probed = ffprobe(path_of(&trim()["trim"]));
    assert_eq!(
        ["reel_name", "timecode"].map(|it| probed.tag(it)),
        [Some("NEW"), Some("04:00:00;00")]
    );
    assert_eq!(bench.files_in("out").len(), 1);

    let made = bench.ok("proxy a.mov --for fcp --json").json().remove(0);
    assert_eq!(ffprobe(path_of(&made["proxy"])).tag("timecode"), Some("05:00:00;00"));
    assert_eq!(only(&bench, "")["proxies"][0]["is_outdated"], false);
    bench.ok("export --format fcpxml --for fcp -o a.fcpxml").says("not the corrected one");
    assert!(std::fs::read_to_string(bench.path("a.fcpxml")).unwrap().contains("proxy-media"));
}

#[test]
fn a_clip_that_cannot_take_a_correction_costs_only_itself() {
    let bench = Bench::new();
    bench.film("card/A001C001_240309_R1AB.mov", NTSC);
    bench.small_clip("card/A001C002_240309_R1AB.mp4", 1);
    bench.small_clip("card/C0003.mp4", 2);
    let all =
        || Value::from_iter(bench.list("").iter().map(|it| json!([it["reel"], it["timecode"]])));

    bench.run("correct card").exits(2).says("the reel of 2 of the clips").says("--reel-from name");
    bench.ok("export --format ale --query fps:25 -o a.ale").says("--reel-from name");
    bench.run("correct card --date 03/09/2024").exits(2).says("the day or the month first");
    bench.run("correct card --reel A --reset reel").exits(2).says("both set and reset");
    bench.run("correct card --reel=").exits(2).says("--reset reel");

    (bench.run("correct card --reel-from name --timecode 01:00:00:27").exits(1))
        .says("A001C002_240309_R1AB.mp4: its timecode counts at 25 fps")
        .says("C0003.mp4: its name does not start with a roll")
        .says("Corrected 1 of 3 clips");
    let first = json!([["A001", "01:00:00:27"], [null, null], [null, null]]);
    assert_eq!(all(), first);
    assert_eq!(only(&bench, "A001C002")["suggested_reel"], "A001");
    assert_eq!(only(&bench, "has:timecode")["suggested_reel"], Value::Null);

    bench.ok("correct --query fps:25 --reel-from folder");
    assert_eq!(bench.found("reel:=card").len(), 2);
    bench.ok("undo").says("reel from the folder on 2 clips");
    assert_eq!(all(), first);
}

#[test]
fn a_field_named_after_a_label_corrects_the_clip() {
    let bench = Bench::new();
    bench.small_clip("a.mp4", 1);
    bench.ok("scan a.mp4 --no-thumbnails");
    let stored = r#"UPDATE clips SET log = '{"fields": {"Reel": "Z9", "Date": "Day 3"}}'"#;
    bench.catalog().execute_batch(stored).unwrap();
    let expect = |fields| assert_has(&only(&bench, ""), fields);

    bench.ok("tag a.mp4 --field REEL=A001 --rating 3").says("reel A001, rating 3.");
    expect(json!({"reel": "A001", "rating": 3, "fields": {"Date": "Day 3"}}));
    bench.run("tag a.mp4 --field Timecode=+1h --rating 5").exits(1).says("no timecode to shift");
    bench.run("tag a.mp4 --field Date=Tuesday").exits(1).says("is not a date");
    bench.ok("undo");
    expect(json!({"reel": null, "rating": null, "fields": {"Reel": "Z9", "Date": "Day 3"}}));

    // Empty text removes the field first, and the correction only once there is none.
    bench.ok("correct a.mp4 --date 2024-03-09");
    bench.ok("tag a.mp4 --field date=");
    expect(json!({"created": "2024-03-09T00:00:00", "fields": {"Reel": "Z9"}}));
    bench.ok("tag a.mp4 --field date=");
    expect(json!({"created": null}));
}

#[test]
fn a_corrected_time_stays_on_its_picture_as_chapters_come_and_go() {
    let bench = Bench::new();
    let chapter = |number| format!("card/GX0{number}0007.MP4");
    let movie = fs::read(bench.film("one.mp4", "-f lavfi -i testsrc2=s=64x36:r=25:d=2")).unwrap();
    let add = |number| bench.write(chapter(number), &rushes_synth::distinct_copy(&movie, number));
    let expect = |timecode: &str, time: &str| {
        bench.ok("scan card --no-thumbnails");
        let expected = json!(["A001", timecode, format!("2024-03-09T{time}")]);
        assert_eq!(labels(&only(&bench, "status:online")), expected);
    };
    add(2);
    bench.ok("correct card --reel A001 --timecode 00:00:01:00 --date 2024-03-09T12:00");
    add(1);
    add(3);
    expect("23:59:59:00", "11:59:58");
    bench.ok("correct card --timecode +5");
    [1, 2].into_iter().for_each(|number| fs::remove_file(bench.path(chapter(number))).unwrap());
    expect("00:00:03:05", "12:00:02");
    bench.ok("undo");
    expect("00:00:03:00", "12:00:02");
}

#[test]
fn a_corrected_master_that_is_rendered_again_keeps_its_log_and_its_removal_is_a_loss() {
    let bench = Bench::new();
    let render = |source: &str| {
        let codec = "-c:v prores_ks -timecode 10:00:00:00";
        bench.film("out/master.mov", &format!("-f lavfi -i {source}=s=64x36:d=0.2 {codec}"))
    };
    render("testsrc2");
    bench.ok("correct out --reel M1 --timecode +1h");
    render("smptebars");
    bench.ok("scan out --no-thumbnails");
    assert_has(&only(&bench, ""), json!({"reel": "M1", "timecode": "11:00:00:00"}));

    fs::remove_file(bench.path("out/master.mov")).unwrap();
    bench.ok("scan out");
    let app = App::start(&mut bench.command("serve"));
    assert_has(&app.ask("POST", "purge", &Value::Null), json!({"clips": [1], "logged": 1}));
    // A clip that is named twice is shifted once.
    let order = json!({"clips": [1, 1], "correction": {"timecode": "+1"}});
    assert_eq!(app.ask("POST", "corrections", &order)["change"]["clips"], 1);
    assert_eq!(app.get("clips/1")["timecode"], "11:00:00:01");
    app.stop();
}

#[test]
fn two_clips_that_become_one_keep_both_their_corrections_and_the_later_wins() {
    let bench = Bench::new();
    bench.small_clip("card/GX010007.MP4", 1);
    bench.small_clip("other/GX020007.MP4", 2);
    bench.ok("correct card --reel A001 --date 2024-03-09");
    bench.ok("correct other --reel A002 --timecode 01:00:00:10");
    bench.copy("other/GX020007.MP4", "card/GX020007.MP4", true);
    bench.ok("scan card --no-thumbnails");
    let joined = json!(["A002", "01:00:00:00", "2024-03-09T00:00:00"]);
    assert_eq!(labels(&only(&bench, "in:card")), joined);
}
