//! Which files are copies of one clip, where a fingerprint cannot tell.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::FileExt;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::support::*;

/// The colour of the title in a master's proxy.
fn title_of(clip: &Value) -> char {
    let pixel = decode(
        path_of(&clip["proxy"]),
        "-vf select=eq(n\\,12),scale=1:1 -frames:v 1 -pix_fmt rgb24 -f rawvideo",
    );
    if pixel[0] > pixel[2] { 'R' } else { 'B' }
}

fn fingerprints(bench: &Bench) -> usize {
    bench
        .rows("1", "(SELECT DISTINCT substr(fingerprint, 1, 16) FROM clips)")
        .as_array()
        .unwrap()
        .len()
}

/// Zeroes a tenth of its middle, and keeps its time.
fn damage(bench: &Bench, relative: &str) {
    let file = fs::File::options().write(true).open(bench.path(relative)).unwrap();
    let before = file.metadata().unwrap();
    file.write_all_at(&vec![0; before.len() as usize / 10], before.len() * 45 / 100).unwrap();
    file.set_modified(before.modified().unwrap()).unwrap();
}

#[test]
fn masters_that_differ_in_one_title_are_two_clips_with_a_proxy_each() {
    let bench = Bench::new();
    bench.master("d/blue.mov", "blue");
    let written = bench.master("d/red.mov", "red").metadata().unwrap().modified().unwrap();
    // Not even one time makes them one.
    let blue = fs::File::options().write(true).open(bench.path("d/blue.mov")).unwrap();
    blue.set_modified(written).unwrap();
    bench.ok("proxy d --out out").says("2 proxies made");
    assert_eq!(fingerprints(&bench), 1);
    assert_eq!(Vec::from_iter(bench.list("copies:1").iter().map(title_of)), ['B', 'R']);
}

#[test]
fn a_copy_is_read_in_full_only_if_its_time_says_nothing() {
    let bench = Bench::new();
    bench.master("card/a.mov", "red");
    bench.small_clip("card/camera.mp4", 1);
    bench.copy("card/a.mov", "offload/a.mov", true);
    bench.copy("card/camera.mp4", "offload/camera.mp4", false);
    bench.ok("scan card offload");
    assert_eq!(bench.list("copies:2").len(), 2);
    assert_eq!(bench.rows("id", "clips WHERE checksum NOT NULL"), json!([]));

    bench.copy("card/a.mov", "archive/a.mov", false);
    bench.ok("scan archive").says("1 clip in");
    assert_eq!(bench.list("copies:3").len(), 1);
    assert_eq!(bench.files_in("library/thumbnails").len(), 2);
}

#[test]
fn a_copy_whose_original_is_away_joins_it_when_that_returns() {
    let bench = Bench::new();
    bench.master("card/a.mov", "red");
    bench.ok("tag card --rating 2 --keyword sky");
    bench.copy("card/a.mov", "work/a.mov", false);
    bench.rename("card", "away");
    bench.ok("tag work --rating 4 --keyword sea");
    bench.ok("proxy work --out out");
    assert_eq!(bench.list("copies:1").len(), 2);
    bench.rename("away", "card");
    bench.ok("scan card");
    let [clip] = &bench.list("")[..] else { panic!() };
    assert_has(
        clip,
        json!({"id": 1, "rating": 4, "keywords": ["sky", "sea"], "proxy": bench.path("out/work/a.mov")}),
    );
}

#[test]
fn a_master_that_is_rendered_again_keeps_its_log_and_nothing_that_was_made_of_it() {
    let bench = Bench::new();
    bench.master("d/a.mov", "red");
    bench.ok("mark d/a.mov --at 8 --text title");
    bench.ok("scan d");
    bench.ok("proxy d --out out");
    let before = bench.list("").remove(0);
    bench.master("d/a.mov", "blue");
    bench.ok("scan d --no-thumbnails");
    let kept =
        json!({"id": before["id"], "marks": before["marks"], "proxy": null, "thumbnail": null});
    assert_has(&bench.list("")[0], kept);
    bench.ok("proxy --out out").says("its proxy replaces one that was made before");
    assert_eq!(Vec::from_iter(bench.list("").iter().map(title_of)), ['B']);
    assert_eq!(bench.files_in("out"), ["out/d/a.mov"]);

    // Nor does a library that never saw the first take its proxy for the second's.
    bench.master("d/a.mov", "red");
    bench.ok("--library another proxy d --out out").says("1 proxy made");
}

#[test]
fn a_master_with_a_new_mix_is_not_its_old_self() {
    let bench = Bench::new();
    for (name, muted_s) in [("a", "0.4\\,0.5"), ("b", "0.45\\,0.55")] {
        let sound = format!("-af volume=0:enable=between(t\\,{muted_s}) -ac 2 -c:a pcm_s24le");
        bench.film(&format!("d/{name}.mov"), &format!("{PICTURE} {TONE} {sound}"));
    }
    bench.ok("scan d");
    assert_eq!(fingerprints(&bench), 1);
    assert_eq!(bench.found("copies:1"), ["d/a.mov", "d/b.mov"]);
}

#[test]
fn a_damaged_backup_is_no_copy() {
    let bench = Bench::new();
    bench.film(
        "card/a.mov",
        "-f lavfi -i testsrc2=s=256x144:d=4 -c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p",
    );
    bench.copy("card/a.mov", "backup/a.mov", false);
    damage(&bench, "backup/a.mov");
    bench.ok("scan card backup").says("one of them is damaged");
    assert_eq!(bench.list("copies:1").len(), 2);
}

#[test]
fn a_proxy_is_made_from_a_good_copy_and_the_one_that_failed_is_set_apart_until_it_is_mended() {
    let bench = Bench::new();
    bench.film("card/a.mp4", "-f lavfi -i testsrc2=s=320x180:d=10 -vf noise=alls=30:allf=t");
    bench.copy("card/a.mp4", "backup/a.mp4", true);
    damage(&bench, "backup/a.mp4");
    bench.ok("tag backup card --rating 3");
    assert_eq!(bench.list("copies:2").len(), 1);
    bench.ok("proxy backup --out out").says("as another copy failed");
    assert_eq!(packets(&bench.path("out/backup/a.mov"), "pts").len(), 250);
    bench.ok("scan");
    assert_eq!(bench.found("copies:1 status:online has:proxy"), ["card/a.mp4"]);
    assert!(bench.list("status:unreadable")[0]["error"].to_string().contains("differs from"));

    bench.ok("tag card --rating 0");
    bench.copy("card/a.mp4", "backup/a.mp4", true);
    bench.ok("scan --reread");
    assert_eq!((bench.list("").len(), bench.list("copies:2 rating:0 status:online").len()), (1, 1));
}

#[test]
fn another_library_gives_each_of_two_masters_with_one_time_its_own_proxy() {
    let bench = Bench::new();
    for colour in ["blue", "red"] {
        let file =
            fs::File::options().write(true).open(bench.master(&format!("d/{colour}.mov"), colour));
        file.unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
    }
    bench.ok("--library another proxy d --out out");
    bench.ok("scan d");
    bench.ok("scan out");
    assert_eq!(Vec::from_iter(bench.list("").iter().map(title_of)), ['B', 'R']);
}

#[test]
fn masters_that_swap_names_keep_their_own_logs_and_proxies() {
    let bench = Bench::new();
    for (name, colour) in [("d/1.mov", "red"), ("d/2.mov", "blue")] {
        bench.master(name, colour);
        bench.ok("proxy d --out out");
        bench.ok(&format!("tag {name} --note {colour}"));
    }
    bench.rename("d/1.mov", "spare");
    bench.rename("d/2.mov", "d/1.mov");
    bench.rename("spare", "d/2.mov");
    assert!(!bench.ok("scan d").stderr.contains("warning"));
    let found = bench.list("").into_iter().map(|it| json!([it["note"], title_of(&it)]));
    assert_eq!(Value::from_iter(found), json!([["blue", "B"], ["red", "R"]]));
}

#[test]
fn files_that_were_taken_for_copies_while_one_was_away_are_compared_when_it_returns() {
    let bench = Bench::new();
    let written = bench.master("a/red.mov", "red").metadata().unwrap().modified().unwrap();
    let blue = fs::File::options().write(true).open(bench.master("b/blue.mov", "blue"));
    blue.unwrap().set_modified(written).unwrap();
    bench.ok("scan a");
    bench.rename("a", "away");
    bench.ok("list");
    for _ in 0..2 {
        bench.ok("scan b");
        assert_eq!(bench.list("copies:2").len(), 1);
    }
    bench.rename("away", "a");
    bench.ok("scan");
    assert_eq!(bench.found("copies:1"), ["a/red.mov", "b/blue.mov"]);
}

#[test]
fn a_new_render_takes_the_relink_name_and_the_log_while_a_backup_has_the_old_one() {
    let prores = |bench: &Bench, colour: &str| {
        let title = format!("drawbox=c={colour}:t=fill:enable=between(n\\,10\\,14)");
        bench.film(
            "work/a.mov",
            &format!("-f lavfi -i testsrc2=s=256x144:d=1 -vf {title} -c:v prores"),
        )
    };
    let renders: [fn(&Bench, &str) -> _; 2] =
        [|it, colour| it.master("work/a.mov", colour), prores];
    for render in renders {
        let bench = Bench::new();
        render(&bench, "red");
        bench.copy("work/a.mov", "archive/a.mov", true);
        bench.ok("tag work archive --rating 4 --keyword old");
        bench.ok("proxy work --beside");
        bench.write("work/a.mov", b"a render that has only begun");
        bench.ok("scan work");
        render(&bench, "blue");
        bench.ok("proxy work --beside").says("replaces one that was made before");
        assert_eq!(bench.files_in("work"), ["work/Proxy/a.mov", "work/a.mov"]);
        assert_eq!(title_of(&bench.list("in:work rating:4")[0]), 'B');

        // The backup's log is an untouched copy, so it brings nothing back.
        bench.ok("tag work --rating 2 --remove-keyword old");
        bench.copy("work/a.mov", "archive/a.mov", true);
        bench.ok("scan");
        let [clip] = &bench.list("")[..] else { panic!() };
        assert_has(clip, json!({"rating": 2, "keywords": []}));
    }
}

#[test]
fn a_master_that_is_scanned_in_mid_render_keeps_its_number_and_its_log() {
    let bench = Bench::new();
    let whole = fs::read(bench.master("d/a.mov", "red")).unwrap();
    bench.ok("tag d --rating 4");
    bench.write("d/a.mov", &whole[..whole.len() / 3]);
    bench.ok("scan d");
    let codec = "-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p";
    bench.film("d/a.mov", &format!("-f lavfi -i testsrc2=s=256x144:d=4 {codec}"));
    bench.ok("scan d");
    let [clip] = &bench.list("")[..] else { panic!() };
    assert_has(clip, json!({"id": 1, "rating": 4, "status": "online"}));
}

#[test]
fn a_stream_that_lacks_frames_gives_way_to_a_whole_copy_or_else_a_warning() {
    let bench = Bench::new();
    bench.film("card/a.MTS", "-f lavfi -i testsrc2=s=320x180:d=10 -c:v libx264 -g 10");
    bench.copy("card/a.MTS", "backup/a.MTS", true);
    damage(&bench, "backup/a.MTS");
    bench.ok("--library alone proxy backup").says("of its frames are missing or damaged");
    bench.ok("scan backup card");
    bench.ok("proxy backup --beside").says("as another copy failed");
    assert_eq!(packets(&bench.path("backup/Proxy/a.mov"), "pts").len(), 250);
}

#[test]
fn a_healthy_stream_with_a_variable_rate_is_not_taken_for_damaged() {
    let bench = Bench::new();
    let thinned = "select=lt(n\\,50)+not(mod(n\\,3)) -fps_mode passthrough";
    bench.film("d/a.ts", &format!("-f lavfi -i testsrc2=s=320x180:d=6 -vf {thinned} -c:v libx264"));
    assert!(!bench.ok("proxy d").stderr.contains("damaged"));
}

#[test]
fn an_old_master_keeps_its_own_log_when_it_is_renamed_or_put_back() {
    let bench = Bench::new();
    bench.master("d/a.mov", "red");
    bench.ok("tag d --rating 2 --keyword first");
    bench.rename("d/a.mov", "d/v1.mov");
    bench.master("d/a.mov", "blue");
    bench.ok("scan d");
    bench.ok("tag d/a.mov --rating 5 --remove-keyword first --keyword second");
    bench.rename("d/v1.mov", "d/old.mov");
    bench.ok("scan d");
    assert_has(&bench.list("old.mov")[0], json!({"rating": 2, "keywords": ["first"]}));
    bench.copy("d/old.mov", "d/a.mov", false);
    bench.ok("scan d");
    assert_eq!(bench.list("copies:2 rating:2 keyword:first keyword:second").len(), 1);
}

#[test]
fn an_old_master_keeps_a_proxy_that_was_made_after_the_new_render() {
    let bench = Bench::new();
    bench.master("work/job/a.mov", "red");
    bench.copy("work/job/a.mov", "archive/job/a.mov", true);
    bench.ok("scan work/job archive/job");
    bench.master("work/job/a.mov", "blue");
    bench.ok("scan");
    bench.ok("proxy archive/job --out out");
    bench.ok("proxy work/job --out out").says("must be linked by hand");
    assert_eq!(Vec::from_iter(bench.list("").iter().map(title_of)), ['R', 'B']);
}
