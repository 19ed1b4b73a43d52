//! What a scan finds, and what it makes of files that change, move or go away.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use crate::support::*;

#[test]
fn only_regular_video_files_outside_housekeeping_become_clips() {
    let bench = Bench::new();
    bench.small_clip("root/a.MP4", 1);
    bench.write("root/._a.MP4", b"\0\x05\x16\x07\0\x02\0\0");
    bench.write("root/notes.txt", b"take 2 is good");
    for (number, folder) in
        (2..).zip(["@eaDir/a.MP4", "#recycle", ".Trashes", "$RECYCLE.BIN", ".AppleDouble"])
    {
        bench.small_clip(format!("root/{folder}/preview.mp4"), number);
    }
    Run::of(Command::new("mkfifo").arg(bench.path("root/stuck.mp4"))).exits(0);
    bench.small_clip("root/folder.mov/b.mp4", 9);
    assert!(!bench.ok("scan root").stderr.contains("warning"));
    assert_eq!(bench.found(""), ["root/a.MP4", "root/folder.mov/b.mp4"]);
}

#[test]
fn our_own_output_is_never_scanned_however_its_path_is_spelt() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    symlink(bench.path("root"), bench.path("alias")).unwrap();
    let run = |line: &str| bench.ok(&format!("--library alias/library {line}"));
    run("scan root");
    run("proxy root");
    run("proxy root --out ./alias/../root/Proxies");
    run("scan root");
    assert_eq!(bench.files_in("root").iter().filter(|file| file.ends_with("a.mov")).count(), 2);
    assert_eq!(run("list --json").json().len(), 1);
}

#[test]
fn a_link_loop_is_named_and_a_link_to_elsewhere_is_followed() {
    let bench = Bench::new();
    bench.small_clip("root/d/a.mp4", 1);
    bench.small_clip("elsewhere/b.mp4", 2);
    symlink("..", bench.path("root/d/up")).unwrap();
    symlink("../elsewhere", bench.path("root/more")).unwrap();
    symlink("../root", bench.path("elsewhere/back")).unwrap();
    bench.ok("scan root --no-thumbnails").says("d/up: the link was skipped");
    assert_eq!(bench.found(""), ["root/d/a.mp4", "root/more/b.mp4"]);

    fs::rename(bench.path("elsewhere"), bench.path("unplugged")).unwrap();
    bench.ok("scan root --no-thumbnails");
    assert_eq!(bench.found("status:missing"), [""; 0]);
}

#[test]
fn a_rescan_opens_only_what_changed_and_a_move_keeps_the_clip() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.film("root/b.mkv", PICTURE);
    bench.ok("scan root").says("2 files new or changed");
    let before = bench.list("a.mp4").remove(0);

    let without_tools = |line| Run::of(bench.command(line).env("PATH", "")).exits(0);
    without_tools("scan").says("0 files new or changed");
    fs::rename(bench.path("root/a.mp4"), bench.path("root/sub/c.mp4")).unwrap();
    without_tools("scan root").says("1 file new or changed");
    let after = bench.list("c.mp4").remove(0);
    assert_has(
        &after,
        json!({"id": before["id"], "thumbnail": before["thumbnail"], "status": "online"}),
    );
    assert_eq!(after["locations"].as_array().unwrap().len(), 1);

    bench.small_clip("backup/c.mp4", 1);
    without_tools("scan backup");
    assert_eq!(bench.list("copies:2")[0]["id"], before["id"]);
    assert_eq!(bench.list("").len(), 2);
}

#[test]
fn a_source_that_is_away_is_offline_and_a_deleted_file_is_missing() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.small_clip("root/b.mp4", 2);
    bench.ok("scan root");
    let before = bench.list("");

    fs::rename(bench.path("root"), bench.path("away")).unwrap();
    assert_eq!(bench.found("status:offline").len(), 2);
    fs::create_dir(bench.path("root")).unwrap();
    bench.run("scan root").exits(1).says("offline");
    assert_eq!(bench.found("status:offline").len(), 2);
    fs::rename(bench.path("away"), bench.path("root")).unwrap();
    bench.ok("scan");
    assert_eq!(bench.list(""), before);

    fs::remove_file(bench.path("root/b.mp4")).unwrap();
    bench.ok("scan");
    assert_eq!(bench.found("status:missing"), ["root/b.mp4"]);
}

#[test]
fn a_folder_that_cannot_be_read_keeps_its_clips() {
    let bench = Bench::new();
    bench.small_clip("root/sub/a.mp4", 1);
    bench.small_clip("root/b.mp4", 2);
    bench.ok("scan root --no-thumbnails");
    bench.set_mode("root/sub", 0);
    bench
        .run_unprivileged("scan root --no-thumbnails")
        .exits(1)
        .says("root/sub: it cannot be read");
    bench.set_mode("root/sub", 0o755);
    assert_eq!(bench.found("status:online").len(), 2);
}

#[test]
fn a_half_copied_file_becomes_the_whole_clip_under_the_same_number() {
    let bench = Bench::new();
    let whole =
        fs::read(bench.film("whole.mp4", &format!("{PICTURE} -movflags faststart"))).unwrap();
    bench.write("root/a.mp4", &whole[..whole.len() / 2]);
    bench.ok("scan root").says("cut short");
    let half = bench.list("").remove(0);
    assert_has(&half, json!({"status": "unreadable", "width": 320, "frames": 60}));
    assert!(path_of(&half["thumbnail"]).exists());
    bench.run("proxy root").exits(1).says("cut short");

    bench.write("root/a.mp4", &whole);
    bench.ok("scan root");
    let clips = bench.list("");
    assert_eq!(clips.len(), 1);
    assert_has(&clips[0], json!({"id": half["id"], "status": "online", "error": null}));
}

#[test]
fn nested_sources_and_single_files_give_each_file_one_location() {
    let bench = Bench::new();
    bench.small_clip("root/card/a.mp4", 1);
    bench.small_clip("root/b.mp4", 2);
    bench.small_clip("root/c.mp4", 3);
    bench.ok("scan root/card root/b.mp4 --no-thumbnails");
    bench.ok("scan --no-thumbnails");
    assert_eq!(bench.found("").len(), 2);
    bench.ok("scan root root/card/ --no-thumbnails").says("1 file new or changed");
    assert_eq!(bench.found("copies:1"), ["root/b.mp4", "root/c.mp4", "root/card/a.mp4"]);
}

#[test]
fn no_name_is_misread() {
    let bench = Bench::new();
    let mut names = vec![
        &b"take:1"[..],
        b"-b",
        b"50%d",
        b"it's \"x\", [y];",
        b"a\nb\x1b[2J",
        "cafe\u{301}".as_bytes(),
    ];
    // Only Linux has names that are not UTF-8.
    names.extend(cfg!(target_os = "linux").then_some(&b"th\xe9"[..]));
    for (number, name) in (0..).zip(&names) {
        bench.small_clip(OsStr::from_bytes(&[b"root/", *name, b".mp4"].concat()), number);
    }
    bench.ok("scan root");
    bench.ok("proxy root --out out");
    assert!(bench.list("").iter().all(|clip| path_of(&clip["thumbnail"]).exists()));
    for name in names {
        assert!(bench.path(OsStr::from_bytes(&[b"out/root/", name, b".mov"].concat())).exists());
    }
    assert_eq!(bench.found("CAFÉ").len(), 1);
    assert!(!bench.ok("list").stdout.contains(&0x1B));
}

#[test]
fn a_library_from_a_later_release_is_refused_untouched() {
    let bench = Bench::new();
    bench.ok("list");
    let catalog = bench.path("library/catalog.sqlite");
    rusqlite::Connection::open(&catalog).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(&catalog).unwrap();
    bench.run("scan").exits(1).says("Upgrade Rushes");
    assert_eq!(fs::read(&catalog).unwrap(), before);
}

#[test]
fn several_processes_can_create_and_fill_one_library() {
    let bench = &Bench::new();
    (0..120)
        .for_each(|number| drop(bench.small_clip(format!("{}/{number}.mp4", number % 3), number)));
    std::thread::scope(|scope| {
        for folder in [0, 1, 2, 0] {
            scope.spawn(move || bench.ok(&format!("scan {folder} --no-thumbnails")));
        }
    });
    assert_eq!(bench.found("copies:1").len(), 120);
}
