//! The library's own safety: backups, damage and older formats.

use std::fs;

use crate::support::old_formats::copy_tables;
use crate::support::*;

#[test]
fn a_backup_taken_in_mid_scan_opens_whole_and_replaces_nothing() {
    let bench = &Bench::new();
    bench.small_clip("first/a.mp4", 0);
    (1..600).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    bench.ok("scan first");
    std::thread::scope(|scope| {
        scope.spawn(|| bench.ok("scan root --no-thumbnails"));
        (0..3).for_each(|number| drop(bench.ok(&format!("backup copies/{number}"))));
    });
    bench.run("backup copies/0").exits(1).says("replaces nothing");
    bench.run("backup first").exits(1).says("replaces nothing");
    fs::remove_dir_all(bench.path("library")).unwrap();
    for number in 0..3 {
        let clips = bench.ok(&format!("--library copies/{number} list a.mp4 --json")).json();
        assert!(path_of(&clips[0]["thumbnail"]).exists());
        bench.ok(&format!("--library copies/{number} scan root --no-thumbnails")).says("599 clips");
    }
}

#[test]
fn a_damaged_library_is_reported_and_never_written_to() {
    let bench = Bench::new();
    (0..50).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    bench.ok("scan root --no-thumbnails");
    let whole = fs::read(bench.path("library/catalog.sqlite")).unwrap();
    let mut holed = whole.clone();
    holed[whole.len() - 4096..].fill(0x55);
    for damaged in [&[][..], &[0x55; 8192], &whole[..whole.len() / 2], &holed] {
        let catalog = bench.write("library/catalog.sqlite", damaged);
        for line in ["scan root", "list", "backup copy"] {
            bench.run(line).exits(1).says("it is damaged").says("rushes backup");
        }
        assert!(fs::read(catalog).unwrap() == damaged && !bench.path("copy").exists());
    }
    bench.run("doctor").exits(1).says("needs library");
}

#[test]
fn a_library_of_format_1_opens_whole() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.ok("--library new proxy root --out out");
    bench.ok("--library new tag root --rating 4 --keyword sea --note calm");
    let old = rusqlite::Connection::open(bench.path("library/catalog.sqlite")).unwrap();
    old.execute_batch(include_str!("../../../catalog/src/formats/1.sql")).unwrap();
    let tables = ["volumes", "sources", "clips", "locations", "proxies"];
    copy_tables(&old, &bench.path("new/catalog.sqlite"), &tables);
    old.execute_batch(
        "UPDATE clips SET rating = 4, keywords = '[\"sea\"]', note = 'calm';
         UPDATE proxies SET finished_at = 98;
         UPDATE state SET revision = 99; PRAGMA journal_mode = WAL;
         PRAGMA user_version = 1; PRAGMA application_id = 0x52555348",
    )
    .unwrap();
    drop(old);
    assert_eq!(bench.list(""), bench.ok("--library new list --json").json());
    bench.ok("scan").says("0 files new or changed");
}
