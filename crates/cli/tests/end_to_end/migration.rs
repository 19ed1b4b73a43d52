//! A library of format 3 with work in its queue. Its rows are as the release of that format wrote them.

#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::support::app::App;
use crate::support::old_formats::copy_tables;
use crate::support::processes::wait_until;
use crate::support::*;

const SCHEMA: &str = concat!(
    include_str!("../../../catalog/src/formats/1.sql"),
    include_str!("../../../catalog/src/formats/2.sql"),
    include_str!("../../../catalog/src/formats/3.sql"),
    "PRAGMA journal_mode = WAL; PRAGMA user_version = 3; PRAGMA application_id = 0x52555348;",
);

/// In the order of their numbers, from 1.
const CLIPS: [&str; 5] =
    ["root/burnt.mp4", "root/queued.mp4", "root/panicked.mp4", "root/damaged.mp4", "watched/w.mp4"];

const METADATA: &str = r#"{"container":"mov","duration_s":0.4,"video":{"stream":{"track":1},"codec":"h264","profile":"Baseline","width":64,"height":36,"rotation":0,"mirrored":false,"pixel_aspect":"1/1","rate":"25/1","variable_rate":false,"frames":10,"duration_s":0.4,"start_s":0.0,"timescale":12800,"field_order":"progressive","bit_depth":8,"colour":{"primaries":null,"transfer":null,"matrix":null,"full_range":false}},"audio":[],"timecode":null,"reel":null,"created":null,"camera":null,"details":{},"cut_short":false}"#;
const PANIC: &str =
    "decoding failed: the work panicked: x. This is a fault in Rushes; please report it";
const DAMAGE: &str = "the file is cut short. Copy it again";
const BURNT_IN: &str = "proxy root/burnt.mp4 --size quarter --burn-in --out done";

fn folder_that_is_not_utf8(bench: &Bench) -> PathBuf {
    bench.path(OsStr::from_bytes(b"caf\xE9"))
}

/// A blob in SQL.
fn blob(bytes: &[u8]) -> String {
    format!("x'{}'", String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))))
}

fn path_list(paths: &[PathBuf]) -> String {
    blob(
        &Vec::from_iter(paths.iter().map(|it| [it.as_os_str().as_bytes(), b"\0"].concat()))
            .concat(),
    )
}

/// What depends on the machine comes from a library that is made today: the volume, the
/// folders' ids, and the fingerprints of what this FFmpeg made.
fn add_clips(bench: &Bench, old: &rusqlite::Connection) {
    for (number, name) in (1..).zip(CLIPS) {
        bench.small_clip(name, number);
    }
    bench.ok("--library today scan root watched");
    bench.ok(&format!("--library today {BURNT_IN}"));
    old.execute("ATTACH ? AS today", [bench.path("today/catalog.sqlite").to_str()]).unwrap();
    old.execute_batch(
        "INSERT INTO volumes SELECT id, identity, label FROM today.volumes;
         INSERT INTO sources SELECT id, volume_id, root, 1, 1, NULL, folder_id, 1, NULL, NULL
         FROM today.sources",
    )
    .unwrap();
    for (id, name) in (1..).zip(CLIPS) {
        let file = fs::metadata(bench.path(name)).unwrap();
        let (size, modified_ns) = (file.len(), file.mtime() * 1_000_000_000 + file.mtime_nsec());
        let path = blob(name.split_once('/').unwrap().1.as_bytes());
        let (error, thumbnail) = match id {
            3 => (format!("'{PANIC}'"), 2),
            4 => (format!("'{DAMAGE}'"), 2),
            _ => ("NULL".into(), 1),
        };
        let insert = format!(
            "INSERT INTO clips SELECT {id}, fingerprint, NULL, {id}, {size}, {error}, {thumbnail}, NULL,
                 NULL, 'h264', 64, 36, 25.0, 0.4, 8, 0, NULL, NULL, NULL, NULL, 130, 'h264',
                 '{METADATA}', 0, 0, NULL, NULL, NULL
             FROM today.clips WHERE id = (SELECT clip_id FROM today.locations WHERE path = {path});
             INSERT INTO locations SELECT {id}, {id}, source_id, path, {size}, {modified_ns}, x'', 1, 0
             FROM today.locations WHERE path = {path}"
        );
        old.execute_batch(&insert).unwrap();
        if thumbnail == 1 {
            let made = bench.path("today/thumbnails/0/1.jpg");
            fs::copy(made, bench.path(format!("library/thumbnails/0/{id}.jpg"))).unwrap();
        }
    }
    old.execute_batch("DETACH today; UPDATE state SET revision = 16").unwrap();
}

fn add_work(bench: &Bench, old: &rusqlite::Connection) {
    let mount_point = Run::of(Command::new("stat").arg("--printf=%m").arg(bench.path(""))).stdout;
    let mount_point = PathBuf::from(OsStr::from_bytes(&mount_point));
    let [out, odd_out] = [bench.path("out"), folder_that_is_not_utf8(bench)]
        .map(|it| path_list(&[mount_point.clone(), it]));
    let (root, scanned) =
        (blob(bench.path("root").as_os_str().as_bytes()), path_list(&[bench.path("root")]));
    let [h264, prores] = ["h264", "prores"].map(|preset| {
        format!(
            r#"{{"beside":false,"burn_in":false,"editor":null,"hardware":false,"into_cards":false,"lut":"own","out":null,"preset":"{preset}","size":"auto"}}"#
        )
    });
    let setting = format!(
        r#"{{"request":{{"preset":"h264","out":{},"lut":"own","editor":null,"beside":false,"into_cards":false,"burn_in":false,"size":"auto","hardware":false}},"mount_point":{}}}"#,
        json!(bench.path("automatic")),
        json!(mount_point),
    );
    let [finished, reserved] = ["done/root/burnt.mov", "out/root/queued.mov"].map(|path| {
        let path = bench.path(path).display().to_string();
        format!("'{}', {}", path.to_lowercase(), blob(path.as_bytes()))
    });
    let insert = format!(
        "UPDATE sources SET proxy_request = '{setting}' WHERE root != {root};
         INSERT INTO proxies VALUES
             ({finished}, 1, 'h264 1/4 burnt-in', NULL, 12), ({reserved}, 2, 'h264', NULL, NULL);
         INSERT INTO batches VALUES
             (1, '{h264}', {out}, NULL, 0), (2, '{h264}', {odd_out}, NULL, 0),
             (3, '{prores}', x'', NULL, 0), (4, 'null', {scanned}, NULL, 0);
         INSERT INTO jobs VALUES
             (1, 1, 1, 2, {root}, 0, '00000000deadbeef-0', 0, 0, '[]'),
             (2, 1, 1, 1, {root}, 1, '00000000deadbeef-0', 0, 0, '[]'),
             (3, 2, 1, 2, {root}, 1, NULL, 0, 0, '[]'),
             (4, 3, 1, 2, NULL, 1, NULL, 0, 0, '[]'),
             (5, 4, 0, NULL, NULL, 1, NULL, 0, 0, '[]')"
    );
    old.execute_batch(&insert).unwrap();
}

fn old_library() -> Bench {
    let bench = Bench::new();
    let old = bench.catalog();
    old.execute_batch(SCHEMA).unwrap();
    add_clips(&bench, &old);
    add_work(&bench, &old);
    // For the waiting scan to find.
    bench.small_clip("root/new.mp4", 6);
    bench
}

#[track_caller]
fn assert_jobs_are_done(bench: &Bench) {
    assert_eq!(bench.files_in("out"), ["out/root/burnt.mov", "out/root/queued.mov"]);
    assert!(folder_that_is_not_utf8(bench).join("root/queued.mov").is_file());
    assert_eq!(bench.files_in("library/proxies"), ["library/proxies/prores/root/queued.mov"]);
    let in_library = ffprobe(&bench.path("library/proxies/prores/root/queued.mov"));
    assert_eq!(in_library.video()["codec_name"], "prores");
    for name in ["new.mp4", "panicked.mp4"] {
        let clip = bench.list(name).remove(0);
        assert_has(&clip, json!({"status": "online", "error": null, "no_picture": null}));
        assert!(path_of(&clip["thumbnail"]).is_file());
    }
}

#[test]
fn it_opens_whole() {
    if !has_drawtext() {
        return;
    }
    let bench = old_library();
    let jobs = bench.ok("queue --json").says("0 running, 4 waiting").json();
    assert_eq!(jobs.len(), 5);
    for (id, name) in (1..).zip(CLIPS) {
        let error = (id == 4).then(|| format!("{}: {DAMAGE}", bench.path(name).display()));
        let clip = bench.list(name.split_once('/').unwrap().1).remove(0);
        assert_has(
            &clip,
            json!({"id": id, "path": bench.path(name), "frames": 10, "error": error}),
        );
    }
    assert_eq!(bench.found("has:proxy"), ["root/burnt.mp4"]);

    assert_eq!(bench.rows("user_version", "pragma_user_version"), json!([[12]]));
    assert_eq!(bench.rows("integrity_check", "pragma_integrity_check"), json!([["ok"]]));
    assert_eq!(bench.rows("rowid", "pragma_foreign_key_check"), json!([]));
    assert_eq!(bench.rows("is_queue_paused", "state"), json!([[0]]));
    let finished = bench.rows("preset, divisor, has_burn_in", "proxies WHERE shows NOT NULL");
    assert_eq!(finished, json!([["h264", 4, 1]]));
}

#[test]
fn its_proxy_is_known_and_not_made_again() {
    if !has_drawtext() {
        return;
    }
    let bench = old_library();
    // The file was made today, and must bear the mark that the old one would.
    let fingerprint = bench.rows("lower(hex(fingerprint))", "clips WHERE id = 1");
    let mark = format!("Rushes h264 1/4 burnt-in proxy of {}", fingerprint[0][0].as_str().unwrap());
    assert_eq!(ffprobe(&bench.path("done/root/burnt.mov")).tag("comment"), Some(&*mark));
    bench.ok(BURNT_IN).says("0 proxies to make").says("1 there already");
    assert_eq!(bench.files_in("done"), ["done/root/burnt.mov"]);
}

#[test]
fn a_command_finishes_its_jobs() {
    if !has_drawtext() {
        return;
    }
    let bench = old_library();
    bench.ok("queue run").says("4 proxies made");
    assert_jobs_are_done(&bench);
}

#[test]
fn the_app_finishes_its_jobs_and_goes_on_watching() {
    if !has_drawtext() {
        return;
    }
    let bench = old_library();
    let app = App::start(&mut bench.command("serve"));
    app.wait_for("queue", json!({"done": 5, "failed": 0}));
    wait_until("the scan has ended", || {
        !app.jobs().iter().any(|job| job["id"] == 5 && job["state"] != "done")
    });
    assert_eq!(bench.files_in("automatic"), ["automatic/watched/w.mov"]);
    assert_jobs_are_done(&bench);
}

/// Makes `library` one of format 3 that has what `today` has, as far as that format could.
fn copy_as_format_3(bench: &Bench) -> rusqlite::Connection {
    let old = bench.catalog();
    old.execute_batch(SCHEMA).unwrap();
    let tables = ["volumes", "sources", "clips", "locations"];
    copy_tables(&old, &bench.path("today/catalog.sqlite"), &tables);
    old.execute_batch(
        "UPDATE state SET revision = 99;
         UPDATE clips SET metadata = json_remove(metadata, '$.part_list')",
    )
    .unwrap();
    old
}

#[test]
fn masters_that_it_took_for_copies_are_parted_and_true_copies_stay_one() {
    let bench = Bench::new();
    // The odd one comes first, so both of the others are split off from it.
    bench.master("root/b.mov", "blue");
    bench.ok("--library today scan root");
    bench.master("root/a.mov", "red");
    bench.copy("root/a.mov", "root/c.mov", false);
    bench.ok("--library today tag root --rating 4");
    let merge = "UPDATE locations SET clip_id = (SELECT min(id) FROM clips);
                 DELETE FROM clips WHERE id NOT IN (SELECT clip_id FROM locations);
                 UPDATE clips SET fingerprint = substr(fingerprint, 1, 16)";
    copy_as_format_3(&bench).execute_batch(merge).unwrap();
    assert_eq!(bench.list("copies:3").len(), 1);
    bench.ok("scan").says("2 clips");
    assert_eq!(bench.found("copies:1 rating:4"), ["root/b.mov"]);
    assert_eq!(bench.list("copies:2 rating:4").len(), 1);
}

#[test]
fn its_marks_follow_chapters_and_a_proxy_that_it_listed_goes_back_to_its_clip() {
    let bench = Bench::new();
    (2..5).for_each(|at| drop(bench.small_clip(format!("root/GX0{at}0007.MP4"), at)));
    bench.small_clip("other/a.mp4", 9);
    bench.ok("--library unknown proxy other --out out");
    bench.ok("--library today scan out");
    bench.ok("--library today mark root --at 25 --text fourth");
    drop(copy_as_format_3(&bench));
    bench.small_clip("root/GX010007.MP4", 1);
    bench.ok("scan root other");
    assert_eq!(bench.list("GX01")[0]["marks"][0]["frame"], 35);
    assert_eq!((bench.list("").len(), bench.found("has:proxy")), (2, vec!["other/a.mp4".into()]));
}
