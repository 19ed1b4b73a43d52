//! Which files are copies of one clip, where a fingerprint cannot tell.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::FileExt;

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
    bench.ok("tag card --rating 4");
    bench.copy("card/a.mov", "work/a.mov", false);
    bench.rename("card", "away");
    bench.ok("tag work --keyword sea");
    bench.ok("proxy work --out out");
    assert_eq!(bench.list("copies:1").len(), 2);
    bench.rename("away", "card");
    bench.ok("scan card");
    let [clip] = &bench.list("")[..] else { panic!() };
    assert_has(
        clip,
        json!({"id": 1, "rating": 4, "keywords": ["sea"], "proxy": bench.path("out/work/a.mov")}),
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

    bench.copy("card/a.mp4", "backup/a.mp4", true);
    bench.ok("scan --reread");
    assert_eq!((bench.list("").len(), bench.list("copies:2 rating:3 status:online").len()), (1, 1));
}
