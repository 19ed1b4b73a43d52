//! A library on a disk that is full or read-only, or in a folder that may not be written to.

#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use serde_json::json;

use crate::support::app::App;
use crate::support::old_formats::copy_tables;
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Disk {
    Full,
    ReadOnly,
    Forbidden,
}

/// What lies beside the catalog.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Left {
    Nothing,
    Log,
    LogAndIndex,
}

impl Disk {
    /// Runs Rushes with the library on such a disk. `None` where a test cannot mount one.
    fn run(self, bench: &Bench, line: &str) -> Option<Run> {
        let spoil = match self {
            Self::Full => "cat /dev/zero > disk/filler 2> /dev/null || true",
            Self::ReadOnly => "mount -o remount,ro disk",
            Self::Forbidden => {
                let chmod = |mode| {
                    Run::of(Command::new("chmod").args(["-R", mode]).arg(bench.path("library")))
                };
                chmod("a-w").exits(0);
                let run = bench.run_unprivileged(line);
                chmod("u+w").exits(0);
                return Some(run);
            }
        };
        let mount = "mkdir -p disk; mount -t tmpfs -o size=4m none disk; cp -r library/. disk";
        let script = format!("{mount}; {spoil}; exec $0 --library disk {line}");
        Some(Run::of(&mut bench.with_own_mounts(&script)?))
    }

    fn cause_and_remedy(self) -> [&'static str; 2] {
        match self {
            Self::Full => ["space", "Free some space"],
            Self::ReadOnly => ["Read-only file system", "writable"],
            Self::Forbidden => ["Permission denied", "writable"],
        }
    }
}

/// Two sources, of which `away` has gone unnoticed. Every clip has four stars.
fn library(left: Left, is_old: bool) -> Bench {
    let bench = Bench::new();
    bench.small_clip("away/a.mp4", 1);
    bench.small_clip("here/b.mp4", 2);
    bench.ok("scan away here");
    if is_old {
        make_format_1(&bench);
    }
    let catalog = bench.catalog();
    catalog.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, left != Left::Nothing).unwrap();
    let rating = if is_old { "rating = 4" } else { "log = json_object('rating', 4)" };
    catalog.execute(&format!("UPDATE clips SET {rating}"), ()).unwrap();
    drop(catalog);
    if left == Left::Log {
        fs::remove_file(bench.path("library/catalog.sqlite-shm")).unwrap();
    }
    bench.rename("away", "elsewhere");
    bench
}

fn make_format_1(bench: &Bench) {
    bench.rename("library/catalog.sqlite", "new.sqlite");
    let old = bench.catalog();
    old.execute_batch(include_str!("../../../catalog/src/formats/1.sql")).unwrap();
    let tables = ["volumes", "sources", "clips", "locations"];
    copy_tables(&old, &bench.path("new.sqlite"), &tables);
    let finish = "UPDATE state SET revision = 99; PRAGMA journal_mode = WAL;
                  PRAGMA user_version = 1; PRAGMA application_id = 0x52555348";
    old.execute_batch(finish).unwrap();
}

#[track_caller]
fn assert_whole(listing: Run) {
    let clips = listing.exits(0).json();
    assert_eq!(clips.len(), 2);
    assert_has(&clips[0], json!({"rating": 4, "status": "offline"}));
    assert_has(&clips[1], json!({"rating": 4, "status": "online"}));
}

fn is_listed_exported_and_backed_up(disk: Disk) {
    for left in [Left::Nothing, Left::Log, Left::LogAndIndex] {
        for is_old in [false, true] {
            eprintln!("{left:?} is left, and it is {}", if is_old { "old" } else { "current" });
            let bench = library(left, is_old);
            let Some(listing) = disk.run(&bench, "list --json") else { return };
            assert_whole(listing);
            let run = |line| disk.run(&bench, line).unwrap().exits(0);
            run("export --format csv -o all.csv").says("2 clips");
            assert!(fs::read_to_string(bench.path("all.csv")).unwrap().contains("offline"));
            run("export --format csv -o some.csv here").says("1 clip");
            run("backup safe/copy");
            assert_eq!(fs::read_dir(bench.path("safe")).unwrap().count(), 1);
            assert_eq!(bench.files_in("safe/copy/thumbnails").len(), 2);
            assert_whole(bench.run("--library safe/copy list --json"));
            assert_whole(bench.run("list --json"));
        }
    }
}

#[test]
fn on_a_full_disk_it_is_listed_exported_and_backed_up() {
    is_listed_exported_and_backed_up(Disk::Full);
}

#[test]
fn on_a_read_only_disk_it_is_listed_exported_and_backed_up() {
    is_listed_exported_and_backed_up(Disk::ReadOnly);
}

#[test]
fn without_permission_to_write_it_is_listed_exported_and_backed_up() {
    is_listed_exported_and_backed_up(Disk::Forbidden);
}

#[test]
fn what_has_to_last_fails_with_the_cause_and_the_remedy() {
    for disk in [Disk::Full, Disk::ReadOnly, Disk::Forbidden] {
        for left in [Left::Nothing, Left::LogAndIndex] {
            let (bench, [cause, remedy]) = (library(left, false), disk.cause_and_remedy());
            bench.small_clip("here/new.mp4", 3);
            for line in
                ["tag here --rating 1", "collections save a b", "scan here", "proxy --out out"]
            {
                eprintln!("{disk:?}, {left:?} is left: {line}");
                let Some(run) = disk.run(&bench, line) else { continue };
                run.exits(1).says(cause).says(remedy);
            }
            assert_eq!(bench.files_in("out"), [""; 0]);
        }
    }
}

/// The app has made the log's index, so the catalog opens as usual and only a write fails.
#[test]
fn it_is_listed_beside_an_app_whose_disk_has_filled() {
    let bench = Bench::new();
    bench.small_clip("away/a.mp4", 1);
    bench.ok("--library drive/library scan away");
    let Some(mut serve) = bench.with_small_drive("--library drive/library serve") else { return };
    let app = App::start(&mut serve);
    app.fill_drive();
    bench.rename("away", "elsewhere");
    let beside_it = |line: &str| {
        let mut enter = bench.command_of("nsenter".as_ref(), "--preserve-credentials -U -m -w -t");
        enter.args([&app.process.0.id().to_string(), env!("CARGO_BIN_EXE_rushes")]);
        Run::of(enter.env("RUSHES_LIBRARY", "drive/library").args(line.split(' ')))
    };
    assert_has(&beside_it("list --json").exits(0).json()[0], json!({"status": "offline"}));
    beside_it("backup copy").exits(0);
    beside_it("tag --query a --rating 1").exits(1).says("Free some space");
    app.make_room();
    beside_it("tag --query a --rating 1").exits(0);
}
