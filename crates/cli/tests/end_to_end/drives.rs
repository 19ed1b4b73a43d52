//! Drives that leave, come back elsewhere, take turns at one path, or hang.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::json;

use crate::support::app::App;
use crate::support::processes::*;
use crate::support::*;

#[test]
fn an_unplugged_drive_keeps_everything_and_says_what_to_fetch() {
    let bench = Bench::new();
    bench.small_clip("A001/a.mp4", 1);
    bench.ok("scan A001");
    bench.ok("proxy");
    let before = bench.list("").remove(0);

    bench.rename("A001", "away");
    bench.write("A001/.DS_Store", b"");
    bench.run("scan").exits(1).says("Connect A001");
    let offline = bench.list("a.mp4").remove(0);
    assert_has(
        &offline,
        json!({"status": "offline", "thumbnail": before["thumbnail"], "proxy": before["proxy"]}),
    );
    assert!(String::from_utf8_lossy(&bench.ok("list").stdout).contains("(on A001)"));
    let app = App::start(&mut bench.command("serve"));
    app.get(&format!("clips/{}/frame", before["id"]));
    app.stop();
    bench.ok("purge --yes").says("Removed 0 clips");

    fs::remove_dir_all(bench.path("A001")).unwrap();
    bench.rename("away", "A001");
    Run::of(bench.command("scan").env("PATH", "")).exits(0).says("0 files new or changed");
    assert_eq!(bench.list(""), [before]);
    assert_eq!(bench.files_in("A001"), ["A001/a.mp4"]);
}

#[test]
fn drives_that_share_a_path_stay_apart_and_one_is_known_at_a_new_path() {
    let bench = Bench::new();
    // The same name and size, and one clip in common.
    for (name, number) in
        [("A/C0001.MP4", 1), ("A/C0002.MP4", 2), ("B/C0001.MP4", 3), ("B/C0002.MP4", 2)]
    {
        bench.small_clip(name, number);
    }
    bench.rename("A", "mnt");
    bench.ok("scan mnt");
    let first = bench.list("C0001")[0]["id"].clone();
    bench.rename("mnt", "A");
    bench.rename("B", "mnt");
    bench.run("scan").exits(1).says("another drive or folder is there now");
    bench.ok("scan mnt").says("0 gone");
    assert_eq!(bench.list("status:offline")[0]["id"], first);
    assert_eq!((bench.found("status:online").len(), bench.found("status:missing").len()), (2, 0));
    bench.run("remove mnt").exits(1).says("several drives");

    bench.rename("A", "shelf/mnt2");
    Run::of(bench.command("scan shelf/mnt2").env("PATH", ""))
        .exits(0)
        .says("0 files new or changed");
    assert_eq!(bench.found("copies:1"), ["mnt/C0001.MP4", "shelf/mnt2/C0001.MP4"]);
    assert_eq!(bench.list("copies:1 in:mnt2")[0]["id"], first);
    assert_eq!(bench.ok("sources --json").json().len(), 2);
}

#[test]
fn a_backup_is_a_second_copy_and_a_folder_that_moved_is_not() {
    let bench = Bench::new();
    bench.small_clip("disk/day/a.mp4", 1);
    bench.small_clip("backup/day/a.mp4", 1);
    bench.ok("scan disk/day");
    bench.rename("disk", "disk 2");
    bench.ok("scan backup");
    assert_eq!(bench.list("copies:2")[0]["locations"][1]["status"], "offline");
    Run::of(bench.command("scan").arg("disk 2")).exits(0).says("0 files new or changed");
    assert_eq!(bench.list("copies:2")[0]["locations"][1]["status"], "online");
}

#[test]
fn a_drive_that_is_pulled_out_in_mid_scan_loses_nothing() {
    let bench = Bench::new();
    (0..40).for_each(|number| drop(bench.small_clip(format!("root/{number}/a.mp4"), number)));
    bench.ok("scan root --no-thumbnails");
    let mut scan = bench.faulty("scan root --no-thumbnails");
    scan.env("PULL_AT", bench.path("root/17")).env("PULL_FROM", "root").env("PULL_TO", "away");
    Run::of(&mut scan).exits(1).says("the scan is incomplete");
    assert_eq!(bench.found("status:offline").len(), 40);
    bench.rename("away", "root");
    assert_eq!(bench.found("status:online").len(), 40);
}

#[test]
fn a_volume_mounted_inside_a_source_goes_offline_by_itself() {
    let bench = Bench::new();
    bench.small_clip("media/a.mp4", 1);
    bench.small_clip("b.mp4", 2);
    let script =
        "mkdir media/CARD; mount -t tmpfs none media/CARD; cp b.mp4 media/CARD; $0 scan media";
    let Some(mut mounted) = bench.with_own_mounts(script) else { return };
    Run::of(&mut mounted).exits(0).says("2 clips");
    bench.ok("scan media").says("0 gone");
    assert_eq!(bench.found("status:offline"), ["media/CARD/b.mp4"]);
    assert_eq!(bench.list("b.mp4")[0]["locations"][0]["volume"], "CARD");
}

#[test]
fn a_share_that_hangs_holds_up_neither_the_others_nor_stopping() {
    let bench = Bench::new();
    bench.small_clip("nas/a.mp4", 1);
    bench.small_clip("disk/b.mp4", 2);
    bench.ok("scan nas disk");
    let flag = bench.write("is-down", b"");
    let hung = |line: &str| {
        let mut command = bench.faulty(&format!("--stall-timeout 3600 {line}"));
        command.env("HANG_UNDER", bench.path("nas")).env("HANG_WHILE", &flag);
        command
    };
    for (number, line) in [(3, "scan"), (4, "scan nas disk")] {
        bench.small_clip(format!("disk/{number}.mp4"), number);
        let mut scan = Running::start(&mut hung(line));
        wait_until("the disk is done", || {
            bench.files_in("library/thumbnails").len() == number as usize
        });
        assert!(!scan.has_ended());
        scan.signal("INT");
        assert_eq!(scan.exit_code(), Some(130));
    }
    let listed = Run::of(&mut hung("list status:offline --json")).exits(0).json();
    assert_eq!(bench.relative(&listed[0]["path"]), "nas/a.mp4");

    let app = App::start(&mut hung("serve"));
    app.queue_all(json!({}));
    app.wait_for("queue", json!({"done": 3, "held": 1}));
    fs::remove_file(&flag).unwrap();
    app.wait_for("queue", json!({"done": 4}));
}

#[test]
fn removing_says_what_will_go_and_takes_only_that() {
    let bench = Bench::new();
    for (name, number) in
        [("A/only.mp4", 1), ("A/both.mp4", 2), ("B/both.mp4", 2), ("B/gone.mp4", 3)]
    {
        bench.small_clip(name, number);
    }
    bench.ok("scan A B");
    bench.ok("proxy");
    fs::remove_file(bench.path("B/gone.mp4")).unwrap();
    bench.ok("scan");
    for (line, name, left) in [("purge", "B/gone.mp4\n", 2), ("remove A", "A/only.mp4\n", 1)] {
        assert!(
            bench
                .ok(line)
                .says("1 clip (0 logged), with 1 proxy")
                .stdout
                .ends_with(name.as_bytes())
        );
        assert_eq!(bench.list("").len(), left + 1);
        bench.ok(&format!("{line} --yes"));
        let files = ["library/thumbnails", "library/proxies"].map(|it| bench.files_in(it).len());
        assert_eq!((bench.list("").len(), files), (left, [left; 2]));
    }
    assert_eq!(bench.found("copies:1"), ["B/both.mp4"]);
    assert_eq!(bench.files_in("A").len(), 2);
}

#[test]
fn footage_that_was_moved_off_a_source_or_with_it_has_one_copy() {
    let bench = Bench::new();
    for (name, number) in [("ingest/a.mp4", 1), ("card/b.mp4", 2), ("archive/c.mp4", 3)] {
        bench.small_clip(name, number);
    }
    bench.ok("scan ingest card archive");
    bench.rename("ingest/a.mp4", "archive/a.mp4");
    bench.rename("card", "archive/2026/March/card");
    bench.found("");
    bench.ok("scan archive");
    assert_eq!(bench.found("copies:1").len(), 3);
    bench.ok("scan");
}

#[test]
fn a_purge_spares_what_has_come_back_or_moved_or_may_be_on_a_drive_that_is_away() {
    let bench = Bench::new();
    for (number, name) in
        (0..).zip(["A/kept", "A/back", "A/moved", "B/kept", "C/kept", "C/doubtful"])
    {
        bench.small_clip(format!("{name}.mp4"), number);
    }
    bench.ok("scan A B C");
    for (from, to) in [("A/back", "back"), ("A/moved", "B/moved"), ("C/doubtful", "doubtful")] {
        bench.rename(&format!("{from}.mp4"), &format!("{to}.mp4"));
    }
    bench.ok("scan A C").says("3 gone");
    bench.rename("back.mp4", "A/back.mp4");
    bench.rename("C", "away");
    bench.ok("purge --yes").says("Removed 0 clips");
}

#[test]
fn a_volume_that_was_linked_or_bound_into_a_source_is_not_missing_when_it_leaves() {
    let bench = Bench::new();
    bench.small_clip("a.mp4", 1);
    bench.small_clip("store/b.mp4", 2);
    bench.small_clip("root/c.mp4", 3);
    let script = "mkdir nas root/bound; mount -t tmpfs none nas; cp a.mp4 nas; ln -s ../nas root/nas; \
                  mount --bind store root/bound; $0 scan root";
    let Some(mut mounted) = bench.with_own_mounts(script) else { return };
    Run::of(&mut mounted).exits(0).says("3 clips");
    bench.ok("scan root").says("0 gone");
}
