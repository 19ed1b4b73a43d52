//! What an offload writes, and what it leaves alone.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use serde_json::json;

use crate::support::trees::*;
use crate::support::*;

#[test]
fn any_tree_is_copied_whole_and_a_second_try_writes_nothing() {
    for seed in 0..3 {
        let bench = Bench::new();
        bench.random_tree("card", seed, 30);
        let before = contents(&bench.path("card"));
        let report = bench.ok("offload card one deeper/two --json").report();
        assert_has(&report, json!({"complete": true, "files": 30}));
        let copies = ["one/card", "deeper/two/card"].map(|it| bench.path(it));
        copies.iter().for_each(|copy| assert_is_copy(&bench.path("card"), copy));
        assert!(contents(&bench.path("card")) == before, "the source was written to");

        let first = copies.each_ref().map(|it| contents(it));
        let again = bench.ok("--library other offload card one deeper/two --json").report();
        assert_has(
            &again["copies"][1],
            json!({"verified": true, "verified_files": 30, "written_files": 0}),
        );
        assert!(copies.each_ref().map(|it| contents(it)) == first, "seed {seed}");
        assert_has(
            &bench.ok("verify one/card --json").report(),
            json!({"matched": 30, "counts": []}),
        );
    }
}

#[test]
fn a_different_file_is_never_replaced_and_costs_only_its_own_destination() {
    let bench = Bench::new();
    for name in ["same size", "other size", "folder/a", "link", "fine"] {
        bench.write(format!("card/{name}"), b"new");
    }
    bench.write("one/card/same size", b"old");
    bench.write("one/card/other size", b"older");
    bench.write("one/card/folder", b"a file");
    symlink(bench.path("card/link"), bench.path("one/card/link")).unwrap();
    let before = contents(&bench.path("one/card"));
    let run = bench
        .run("offload card one two --json")
        .exits(1)
        .says("one/card/same size: something else has this name");
    assert_has(
        &run.report()["copies"][0],
        json!({"verified": false, "verified_files": 1, "manifest": null}),
    );
    let mut after = contents(&bench.path("one/card"));
    assert!(after.remove(Path::new("fine")).is_some() && after == before);
    assert_is_copy(&bench.path("card"), &bench.path("two/card"));
}

#[test]
fn another_card_of_the_same_name_is_not_mixed_into_a_finished_copy() {
    let bench = Bench::new();
    bench.write("card/C0001", b"first");
    bench.ok("offload card one");
    let before = contents(&bench.path("one"));
    bench.write("card/C0001", b"the second");
    bench.write("card/C0002", b"the second");
    bench.run("offload card one").exits(1).says("Offload under another name").never_says_safe();
    assert!(contents(&bench.path("one")) == before);
    bench.ok("offload card one --name second").prints("Do not format card:");
}

#[test]
fn what_would_write_on_the_source_or_copy_nothing_is_refused() {
    let bench = Bench::new();
    bench.write("top/card/a", b"a");
    bench.write("blank/.DS_Store", b"");
    symlink(bench.path("top/card"), bench.path("alias")).unwrap();
    let before = contents(&bench.path("top"));
    for (line, cause) in [
        ("top/card top/card/backup", "would write on the source"),
        ("top/card alias", "would write on the source"),
        ("top/card top", "would write on the source"),
        ("top/card . --name top", "lies inside that copy"),
        ("top/card one ./one/", "two of the copies"),
        ("top/card one --name ../x", "cannot have a slash"),
        ("top/card one --report alias/new/report.html", "would write on the source"),
        ("top/card/a one", "not a folder"),
        ("nothing one", "nothing: it cannot be read"),
        ("blank one", "holds no files"),
        (". /dev/shm", "the library lies on what is to be copied"),
    ] {
        bench.run(&format!("offload {line}")).exits(1).says(cause).never_says_safe();
    }
    assert!(contents(&bench.path("top")) == before && !bench.path("one").exists());
}

#[test]
fn odd_names_and_links_are_copied_and_an_unreadable_file_keeps_the_card() {
    let bench = Bench::new();
    let odd = Path::new(OsStr::from_bytes(b"caf\xE9\x01"));
    bench.write(Path::new("card").join(odd), b"odd");
    bench.write("card/line\nbreak", b"b");
    symlink("nowhere", bench.path("card/dangling")).unwrap();
    bench.ok("offload card one").says("a manifest cannot hold its name").says("it is a link");
    assert_eq!(fs::read(bench.path("one/card").join(odd)).unwrap(), b"odd");
    assert_eq!(fs::read_link(bench.path("one/card/dangling")).unwrap(), Path::new("nowhere"));
    rot(&bench.path("one/card").join(odd), 0);
    bench.run("verify one/card").exits(1).prints("1 changed");

    bench.write("card/locked", b"c");
    bench.set_mode("card/locked", 0);
    bench
        .run_unprivileged("offload card two")
        .exits(1)
        .says("card/locked: it cannot be read")
        .never_says_safe();
    assert!(bench.path("two/card/line\nbreak").exists() && !bench.path("two/card/ascmhl").exists());
}

/// The process's own counters, and those of its children, as they are when it ends.
fn counters(bench: &Bench, line: &str) -> impl Fn(&str) -> u64 + use<> {
    let script = format!("\"$0\" {line} >&2 && cat /proc/$$/io");
    let text = Run::of(
        bench.command_of("sh".as_ref(), "-c").args([&script, env!("CARGO_BIN_EXE_rushes")]),
    )
    .exits(0)
    .text();
    move |name| {
        text.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix(": ")?.parse().ok()).unwrap()
    }
}

#[test]
fn each_copy_is_read_back_from_the_device_and_nothing_is_read_twice() {
    const SIZE: u64 = 24 << 20;
    let bench = Bench::new();
    if !Path::new("/proc/self/io").exists()
        || bench.path("").metadata().unwrap().dev() & 0xfff00 == 0
    {
        return eprintln!(
            "skipped: the temporary folder is on no block device, or there are no I/O counters"
        );
    }
    // In memory, so that all that comes from a device is the copies.
    let _drive = bench.other_drive("card");
    let mut movie = fs::read(bench.small_clip("card/A001/a.mp4", 1)).unwrap();
    movie.extend(
        [&(SIZE as u32 / 2).to_be_bytes()[..], b"free", &noise(0, SIZE as usize / 2 - 8)].concat(),
    );
    bench.write("card/A001/a.mp4", &movie);
    (0..200).for_each(|it| {
        drop(bench.write(format!("card/A001/{it}"), &noise(it, SIZE as usize / 400)))
    });

    let of = counters(&bench, "offload card/A001 one two --no-thumbnails");
    assert!(of("read_bytes") >= 2 * SIZE, "{} bytes came from the device", of("read_bytes"));
    assert!(of("rchar") < 3 * SIZE + SIZE / 4, "{} bytes were read", of("rchar"));
    assert_eq!(bench.list("copies:2 verified:yes").len(), 1);
    contents(&bench.path("one"));
    assert!(
        counters(&bench, "verify one/A001")("read_bytes") >= SIZE,
        "a verification believed the cache"
    );
}

#[test]
fn the_report_has_every_file_as_text_and_the_copies_go_on_to_proxies() {
    let bench = Bench::new();
    bench.small_clip("card/<img src=x>.mp4", 1);
    bench.write("card/a.txt", b"abc");
    bench.ok(
        "offload card one two --checksum MD5 --report report.html --proxies h264 --out proxies",
    );
    let page = fs::read_to_string(bench.path("report.html")).unwrap();
    for part in [
        "&lt;img src=x&gt;.mp4",
        "900150983cd24fb0d6963f7d28e17f72",
        "data:image/jpeg",
        "two/card",
        "read back from its drive",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert_eq!(bench.files_in("proxies"), ["proxies/card/<img src=x>.mov"]);
    bench.ok("backup kept");
    bench.ok("--library kept reports 1 -o again.html");
    assert_eq!(fs::read_to_string(bench.path("again.html")).unwrap(), page);
}
