//! Where proxies go, and when they are made again.

use std::fs;

use crate::support::*;

#[test]
fn clips_of_one_name_keep_it_and_do_not_collide() {
    let bench = Bench::new();
    for (number, name) in (0..).zip(["cardA/C0001.MP4", "cardA/C0001.MOV", "cardB/C0001.MP4"]) {
        bench.small_clip(format!("root/{name}"), number);
    }
    bench.ok("--threads 1 proxy root --out out");
    let expected =
        ["out/root/cardA/C0001.mov", "out/root/cardA/MP4/C0001.mov", "out/root/cardB/C0001.mov"];
    assert_eq!(bench.files_in("out"), expected);
    assert_eq!(
        Vec::from_iter(bench.list("").iter().map(|clip| bench.relative(&clip["proxy"]))),
        expected
    );
}

#[test]
fn finished_proxies_are_skipped_and_broken_or_deleted_ones_made_again() {
    let bench = Bench::new();
    (0..3).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    bench.ok("proxy root --out out").says("3 proxies made");
    for library in ["library", "another"] {
        let mut command = bench.command(&format!("--library {library} proxy root --out out"));
        Run::of(command.env("PATH", "")).exits(0).says("3 there already");
    }
    fs::remove_file(bench.path("out/root/0.mov")).unwrap();
    bench.write("out/root/1.mov", &fs::read(bench.path("out/root/1.mov")).unwrap()[..500]);
    bench.ok("proxy --out out").says("2 proxies made");
    bench.ok("proxy --query 2.mp4 --preset prores --out out").says("1 proxy made");
    assert_eq!(bench.files_in("out").len(), 3);
    assert_eq!(ffprobe(&bench.path("out/root/2.mov")).video()["codec_name"], "prores");
}

#[test]
fn no_original_is_ever_replaced() {
    let bench = Bench::new();
    let originals = [
        bench.small_clip("root/a.mov", 1),
        bench.small_clip("root/b.mp4", 2),
        bench.write("root/b.mov", b"mine"),
    ];
    let before = originals.each_ref().map(|path| fs::read(path).unwrap());
    bench.ok("proxy root/a.mov root/b.mp4 --out root");
    assert_eq!(originals.map(|path| fs::read(path).unwrap()), before);
    assert_eq!(
        bench.files_in("root"),
        ["root/MOV/a.mov", "root/MP4/b.mov", "root/a.mov", "root/b.mov", "root/b.mp4"]
    );
}

#[test]
fn a_source_that_changed_since_its_scan_is_refused() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.ok("scan root --no-thumbnails");
    bench.film("root/a.mp4", PICTURE);
    bench.run("proxy").exits(1).says("changed since it was scanned");
    assert_eq!(bench.found("has:proxy"), [""; 0]);
}
